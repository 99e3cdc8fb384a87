package dev.cistern.internal.jdbc.handle;

import dev.cistern.internal.jdbc.fetch.BlockFetch;
import dev.cistern.internal.jdbc.handle.Forwards.After;
import dev.cistern.internal.jdbc.handle.Forwards.Around;
import dev.cistern.internal.jdbc.handle.Forwards.Before;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.internal.sql.SqlKind;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement, and the base of the prepared and callable ones. */
@Forwards(api = Statement.class, base = Resource.class)
public class StatementHandle extends ForwardingStatement {
  /** What the text that runs next may do. */
  private SqlFacts sql;

  /** Null until a text is added to a batch. */
  private @Nullable BatchTexts batch;

  private @Nullable ResultSetHandle result;

  /** Null until a run needs more than its call to the driver. */
  private @Nullable StatementRuns runs;

  /** Null until the pool or the borrower sets one. */
  private @Nullable StatementTimeout timeout;

  private boolean hasOwnFetchSize;
  private boolean closesOnCompletion;

  StatementHandle(Borrow borrow, Statement target, SqlFacts sql) {
    super(borrow, target);
    this.sql = sql;
  }

  /** Returns a borrow's open statements, newest first. From another thread it may miss one. */
  static List<StatementHandle> openIn(Borrow borrow) {
    return openFrom(borrow.newest).stream()
        .filter(StatementHandle.class::isInstance)
        .map(StatementHandle.class::cast)
        .toList();
  }

  @Override
  final void enter() throws SQLException {
    borrow.enter();
    if (closed) {
      leave();
      checkNotClosed();
    }
  }

  final void checkNotClosed() throws SQLException {
    if (closed) {
      throw new SQLException("The statement is closed", "HY010");
    }
  }

  @Override
  @Before("execute.*")
  final void beforeText(String text) {
    sql = Executions.read(borrow, text);
  }

  @Override
  @Before("addBatch")
  final void beforeBatchedText(String text) throws SQLException {
    if (batch == null) {
      batch = new BatchTexts();
    }
    SqlFacts added = Executions.read(borrow, text);
    batch.add(added, borrow.session.statements.admitToBatch(added));
  }

  @Override
  @Around("execute.*Batch")
  final <T> T aroundBatch(JdbcCall<T> execution) throws SQLException {
    endRun();
    SqlFacts judged = batch != null ? batch.judgedAs() : sql;
    SqlFacts label = batch != null ? batch.latest() : sql;
    borrow.noteBatch(label);
    return isTimed()
        ? runs().executeBatch(judged, label, execution)
        : Executions.run(borrow, judged, target, execution);
  }

  /** Every statement that may have a result passes here. */
  @Override
  @Around("execute(Query|(Large)?Update)?")
  final <T> T aroundStatement(JdbcCall<T> execution) throws SQLException {
    borrow.noteStatement(sql);
    if (runs != null) {
      runs.stopClock();
    }
    return isTimed() || borrow.fetch != null
        ? executeTimed(execution)
        : Executions.send(borrow, sql, target, execution);
  }

  private <T> T executeTimed(JdbcCall<T> execution) throws SQLException {
    if (hasDeadline() || !Executions.canGoDirectly(borrow, sql) || mayLeaveRowsToFetch(sql)) {
      return runs().execute(sql, execution);
    }
    return Executions.send(
        borrow, sql, target, () -> StatementClock.measure(borrow.session, sql, execution));
  }

  final boolean isTimed() {
    return hasDeadline() || borrow.link.statementTimes.areWanted();
  }

  final boolean hasDeadline() {
    return timeout != null && timeout.isEnforced();
  }

  /** Whether the driver, left to itself, may fetch rows after the query has returned. */
  final boolean mayLeaveRowsToFetch(SqlFacts text) throws SQLException {
    return text.kind() == SqlKind.QUERY
        && (!borrow.link.rules.capabilities.fetchStyle().buffersByDefault()
            || target.getFetchSize() != 0);
  }

  final boolean hasOwnFetchSize() {
    return hasOwnFetchSize;
  }

  private StatementRuns runs() {
    if (runs == null) {
      runs = new StatementRuns(this);
    }
    return runs;
  }

  private void endRun() throws SQLException {
    if (runs != null) {
      runs.stopClock();
      runs.closeRead();
    }
  }

  /** Returns the clock of a run that is timed and has not ended. From any thread. */
  final @Nullable StatementClock runningClock() {
    StatementRuns followed = runs;
    return followed == null ? null : followed.runningClock();
  }

  /** An execution has loaded any stream beforehand, and the other calls are the driver's own. */
  @Override
  final SQLException failed(SQLException error) {
    return StatementCancel.explained(borrow, error);
  }

  @Override
  @After("setFetchSize")
  final void afterSetFetchSize() {
    hasOwnFetchSize = true;
    if (borrow.fetch == null && borrow.link.rules.streams) {
      borrow.fetch = BlockFetch.ofBorrowersStreams(borrow.session, borrow);
    }
  }

  @Override
  public final boolean getMoreResults() throws SQLException {
    closeRead();
    return super.getMoreResults();
  }

  @Override
  public final boolean getMoreResults(int current) throws SQLException {
    if (current != KEEP_CURRENT_RESULT) {
      closeRead();
    }
    return super.getMoreResults(current);
  }

  private void closeRead() throws SQLException {
    if (runs != null && runs.hasRead()) {
      run(runs::closeRead);
    }
  }

  @Override
  final @Nullable ResultSet adopt(@Nullable ResultSet driverResult) {
    if (driverResult == null) {
      return null;
    }
    ResultSetHandle handle = result;
    if (handle == null || handle.target != driverResult) {
      handle = new ResultSetHandle(borrow, driverResult, this);
      if (runs != null) {
        runs.follow(handle);
      }
      result = handle;
    }
    return handle;
  }

  final StatementTimeout timeout() {
    if (timeout == null) {
      timeout = new StatementTimeout(borrow, target);
    }
    return timeout;
  }

  @Override
  public final void setQueryTimeout(int seconds) throws SQLException {
    run(() -> timeout().set(seconds));
  }

  /** Comes from another thread, so it neither counts as activity nor minds being late. */
  @Override
  public final void cancel() throws SQLException {
    if (closed || borrow.isOver()) {
      return;
    }
    borrow.countCancel(1);
    try {
      if (!borrow.isOver()) { // A return that has missed the count is seen here.
        target.cancel();
        StatementRuns followed = runs;
        if (followed != null) {
          followed.cancelFetch();
        }
      }
    } catch (SQLException e) {
      throw borrow.learnFrom(e);
    } finally {
      borrow.countCancel(-1);
    }
  }

  @Override
  @After("closeOnCompletion")
  final void afterCloseOnCompletion() {
    closesOnCompletion = true;
  }

  @Override
  final void resultClosed() throws SQLException {
    if (closesOnCompletion && !closed && target.isClosed()) {
      markClosed();
      if (timeout != null) {
        timeout.undoAfterClose();
      }
    }
  }

  @Override
  public final void close() throws SQLException {
    if (closed || borrow.link.isLost() || !borrow.tryEnter()) {
      return;
    }
    try {
      if (borrow.link.isBusy()) {
        closeBehindCommit();
      } else {
        closeTarget();
      }
      markClosed();
    } catch (SQLException e) {
      throw failed(e);
    } catch (RuntimeException | Error e) {
      crashed(e);
      throw e;
    } finally {
      leave();
    }
  }

  /** The driver would wait for the early commit. Only the result must be seen to close now. */
  private void closeBehindCommit() throws SQLException {
    endRun();
    if (result != null) {
      result.target.close();
    }
    borrow.session.defer(this::closeTarget);
  }

  @Override
  final void closeTarget() throws SQLException {
    endRun();
    if (borrow.link.rules.streams) {
      BlockFetch.skipRest(target);
    }
    if (timeout != null) {
      timeout.undo();
    }
    target.close();
  }

  /** Watchdogs ask from other threads, which must not count as a call. */
  @Override
  public final boolean isClosed() throws SQLException {
    return closed || borrow.isOver() || target.isClosed();
  }

  @Override
  final Statement statement() {
    return this;
  }

  @Override
  public final Connection getConnection() {
    return borrow.connection();
  }

  /** The driver's text, which programs log for the SQL in it. */
  @Override
  public final String toString() {
    return borrow.isOver() ? "Statement (closed)" : target.toString();
  }
}
