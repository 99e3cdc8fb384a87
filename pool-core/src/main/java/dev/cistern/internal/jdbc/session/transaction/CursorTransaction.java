package dev.cistern.internal.jdbc.session.transaction;

import static dev.cistern.internal.jdbc.session.transaction.TransactionState.CURSOR;
import static dev.cistern.internal.jdbc.session.transaction.TransactionState.NONE;

import dev.cistern.internal.dialects.Cursors;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import dev.cistern.internal.jdbc.session.physical.SessionLink;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;

/**
 * The private transaction that a cursor needs while its borrower is under auto-commit. Guarded by
 * the session's lock.
 *
 * <p>It is read-only, so the server itself sees to it that no write waits in it for a commit that
 * might never come. It ends with the last of its readers.
 */
public final class CursorTransaction {
  /** How long another thread's statement waits for a cursor that nobody seems to be reading. */
  private static final long PATIENCE_SECONDS = 1;

  /** How long a server without limits is spared the round trip. A reload can give it some. */
  private static final long LIMITS_MEMORY = TimeUnit.SECONDS.toNanos(10);

  /** A result that is being read. */
  public interface Reader {
    /** Returns the thread that read from it last. */
    Thread thread();

    /** Returns how many rows have been read. */
    long position();
  }

  private final SessionLink link;
  private final Scheduler scheduler;
  private final Transaction transaction;
  private final EarlyCommit earlyCommit;
  private final Cursors cursors;
  private final Condition ended;
  private final Set<Reader> readers = new HashSet<>();
  private int waitingThreads;
  private boolean wasReadOnly;
  private boolean hadCursors;
  private boolean allowsPauses;
  private boolean foundNoLimits;
  private long lookedForLimitsAt;
  private boolean driverSendsReadOnly;

  public CursorTransaction(
      SessionLink link,
      Scheduler scheduler,
      Transaction transaction,
      EarlyCommit earlyCommit,
      Cursors cursors,
      Condition ended) {
    this.link = link;
    this.scheduler = scheduler;
    this.transaction = transaction;
    this.earlyCommit = earlyCommit;
    this.cursors = cursors;
    this.ended = ended;
  }

  /** Whether the transaction is open. */
  public boolean isOpen() {
    return transaction.state() == CURSOR;
  }

  /** Returns what {@code isReadOnly} would say but for this transaction. */
  public boolean wasReadOnly() {
    return wasReadOnly;
  }

  /** Begins the transaction, unless one is open that a cursor can use. */
  public void beginIfNeeded() throws SQLException {
    Connection driver = link.driver();
    if (transaction.state() != NONE || !transaction.autoCommit() || wasBegunInSql(driver)) {
      return;
    }
    wasReadOnly = driver.isReadOnly();
    hadCursors = false;
    allowsPauses = false;
    transaction.beginPrivate(CURSOR);
    driver.setReadOnly(true);
    // A driver can be told to ignore setReadOnly.
    driverSendsReadOnly = driverSendsReadOnly || link.forbidsWrites();
    if (!driverSendsReadOnly) {
      link.execute("SET TRANSACTION READ ONLY");
    }
  }

  /** JDBC forbids setReadOnly in a transaction, and the driver knows of one from the server. */
  private static boolean wasBegunInSql(Connection driver) throws SQLException {
    boolean readOnly = driver.isReadOnly();
    try {
      driver.setReadOnly(readOnly);
      return false;
    } catch (SQLException e) {
      return true;
    }
  }

  /** Whether the driver is known to hold all the rows of a result that it has just returned. */
  public boolean isWhole(ResultSet result) throws SQLException {
    return cursors.isWhole(result);
  }

  /**
   * Exempts the transaction from the server's time limits for transactions. The borrower is under
   * auto-commit, where it may take as long as it likes to read a result.
   *
   * @param isAsFound whether the borrower has left the session's settings alone
   */
  public void allowPauses(boolean isAsFound) throws SQLException {
    long now = scheduler.nanoTime();
    boolean isNeedless = isAsFound && foundNoLimits && now - lookedForLimitsAt < LIMITS_MEMORY;
    if (!allowsPauses && !isNeedless) {
      foundNoLimits = !cursors.liftTransactionTimeouts(link.driver()) && isAsFound;
      lookedForLimitsAt = now;
      allowsPauses = true;
    }
  }

  /** Keeps the transaction, if it is open, from ending before the reader has left. */
  public void join(Reader reader) {
    if (isOpen()) {
      readers.add(reader);
    }
  }

  /**
   * Ends the transaction if this was its last reader.
   *
   * @param mayBeEarly whether the borrower's call now returns, so that a worker may do the commit
   */
  public void leave(Reader reader, boolean mayBeEarly) throws SQLException {
    if (readers.remove(reader) && readers.isEmpty() && !link.isLost()) {
      if (!mayBeEarly || !earlyCommit.tryEndCursors(restoringReadOnly())) {
        end();
      }
    }
  }

  /**
   * Gets ready for a statement. A query may share the transaction, though not for the sake of a
   * result that is small. Anything else must be committed when it returns, or not run.
   */
  public void makeWay(boolean forQuery) throws SQLException {
    if (!forQuery || !hadCursors) {
      endUnlessNeeded();
    }
    if (!forQuery || waitingThreads > 0) {
      awaitOtherThreads();
    }
    if (!forQuery && isOpen()) {
      throw new SQLNonTransientException(
          "This statement was not run: under auto-commit it must be committed at once, and that"
              + " would close a result that block fetch is still reading. Close the result first,"
              + " use a second connection, or turn auto-commit off before the query",
          "25001");
    }
  }

  /** Waits for as long as other threads go on reading, as it would for their whole query. */
  private void awaitOtherThreads() throws SQLException {
    waitingThreads++;
    try {
      long seen = -1;
      while (isOpen() && isReadByOthersOnly() && seen != (seen = rowsRead())) {
        var unused = ended.await(PATIENCE_SECONDS, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      waitingThreads--;
    }
    if (link.isLost()) {
      throw link.lostError();
    }
  }

  private boolean isReadByOthersOnly() {
    return readers.stream().noneMatch(reader -> reader.thread() == Thread.currentThread());
  }

  private long rowsRead() {
    return readers.stream().mapToLong(Reader::position).sum();
  }

  /**
   * Ends it if the driver already holds the rest of each result, which only the server can tell.
   */
  public void endUnlessNeeded() throws SQLException {
    try {
      hadCursors = isOpen() && cursors.areOpen(link.driver());
    } catch (SQLException failedTransaction) {
      end(false);
      return;
    }
    if (!hadCursors) {
      end();
    }
  }

  /** Commits, since even a read-only transaction may fill a temporary table or notify. */
  public void end() throws SQLException {
    end(true);
  }

  private void end(boolean commit) throws SQLException {
    if (isOpen()) {
      readers.clear();
      ended.signalAll();
      Connection driver = link.driver();
      transaction.endPrivate(
          () -> earlyCommit.time(() -> Transaction.tellDriver(driver, commit)),
          restoringReadOnly());
    }
  }

  private JdbcAction restoringReadOnly() {
    boolean readOnly = wasReadOnly;
    return () -> link.physical.setReadOnly(readOnly);
  }
}
