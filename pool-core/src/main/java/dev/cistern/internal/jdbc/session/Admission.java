package dev.cistern.internal.jdbc.session;

import static dev.cistern.internal.jdbc.session.transaction.TransactionState.NONE;
import static dev.cistern.internal.jdbc.session.transaction.TransactionState.READING;

import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.internal.jdbc.session.physical.PendingCommits;
import dev.cistern.internal.jdbc.session.physical.Property;
import dev.cistern.internal.jdbc.session.physical.SessionLink;
import dev.cistern.internal.jdbc.session.reset.Leftover;
import dev.cistern.internal.jdbc.session.reset.Leftovers;
import dev.cistern.internal.jdbc.session.reset.RoutineWatch;
import dev.cistern.internal.jdbc.session.state.Carrier;
import dev.cistern.internal.jdbc.session.state.JdbcState;
import dev.cistern.internal.jdbc.session.state.OwedWork;
import dev.cistern.internal.jdbc.session.transaction.Transaction;
import dev.cistern.internal.sql.Fact;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.internal.sql.SqlKind;
import dev.cistern.internal.sql.Verb;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gets a session ready for its borrower's next statement, and notes what that may do to it. */
final class Admission {
  /** A carrier's text is copied, and kept in the driver's cache beside the statement's own. */
  private static final int LONGEST_CARRIER = 16 << 10;

  private final SessionLink link;
  private final Scheduler scheduler;
  private final Transaction transaction;
  private final Leftovers leftovers;
  private final RoutineWatch routines;
  private final JdbcState state;
  private final OwedWork owed;
  private final boolean carriesWork;

  /** The borrower's SQL has made the session or a transaction read-only. */
  boolean readOnlyBySql;

  Admission(
      SessionLink link,
      Scheduler scheduler,
      Transaction transaction,
      Leftovers leftovers,
      RoutineWatch routines,
      JdbcState state,
      OwedWork owed,
      boolean carriesWork) {
    this.link = link;
    this.scheduler = scheduler;
    this.transaction = transaction;
    this.leftovers = leftovers;
    this.routines = routines;
    this.state = state;
    this.owed = owed;
    this.carriesWork = carriesWork;
  }

  /** Sends the owed work, after any look-up in the catalog that cannot wait for the return. */
  void sendWaiting() throws SQLException {
    sendWaiting(/* mayCheckCatalog= */ true);
  }

  private void sendWaiting(boolean mayCheckCatalog) throws SQLException {
    if (mayCheckCatalog) {
      checkCatalogAhead();
    }
    owed.send();
  }

  private void checkCatalogAhead() throws SQLException {
    try {
      if (isBetweenTransactions()) {
        routines.checkAhead();
      }
    } catch (SQLException e) {
      link.borrow().discard(link.borrow().learnFrom(e));
      throw e;
    }
  }

  private boolean isBetweenTransactions() {
    return transaction.state() == NONE && leftovers.areOnlyVariables();
  }

  void settleDoubts() throws SQLException {
    if (!isBetweenTransactions()) {
      return;
    }
    Map<SqlFacts, Reach> missed = routines.missedSoFar();
    if (leftovers.wereMissed(missed)) {
      sendWaiting();
      missed.values().forEach(leftovers::add);
    }
  }

  /** Gets ready for a text that is about to be prepared. What it can carry waits until it runs. */
  void admit(SqlFacts sql) throws SQLException {
    if (!canCarry(sql)) {
      expect(sql);
    }
  }

  void expectInBatch(SqlFacts sql) throws SQLException {
    expect(sql);
    // A later setSchema may run before the batch does, and be taken to have the last word.
    if (leftovers.variables.leavesSearchPathToState(sql)) {
      leftovers.add(Leftover.SETTING, "a batch that sets the search path");
    }
  }

  /** Whether a statement behaves behind others as it does alone, and leaves its session known. */
  boolean canCarry(SqlFacts sql) {
    if (!carriesWork || transaction.state() != NONE || sql.text().length() > LONGEST_CARRIER) {
      return false;
    }
    return sql.verb() != Verb.OTHER
        && !leftovers.isOpaque()
        && (leftovers.mayBeLeftBy(sql) ? onlySetsVariables(sql) : !sql.endsTransaction());
  }

  private boolean onlySetsVariables(SqlFacts sql) {
    return !leftovers.watchesStatements() && !leftovers.variables.setBy(sql).isEmpty();
  }

  void expect(SqlFacts sql) throws SQLException {
    routines.meet(sql);
    sendWaiting(/* mayCheckCatalog= */ !sql.asksAboutPrevious());
    awaitEarlierCommits(sql);
    note(sql);
  }

  private void note(SqlFacts sql) throws SQLException {
    readOnlyBySql |= sql.asksForReadOnly();
    if (leftovers.variables.leavesSearchPathToState(sql)) {
      state.forget(Property.SCHEMA);
    }
    transaction.admit(sql);
  }

  /**
   * Only a plain read or write is sure not to run into the locks of a transaction that has read.
   */
  private void awaitEarlierCommits(SqlFacts sql) {
    PendingCommits earlier = link.rules.pendingCommits;
    if (!earlier.isEmpty() && !isPlain(sql)) {
      earlier.await(scheduler);
    }
  }

  private boolean isPlain(SqlFacts sql) {
    return sql.kind() == SqlKind.QUERY ? !routines.mayWrite(sql) : sql.verb() != Verb.OTHER;
  }

  /** Runs a statement with the owed work in front of it, if it can be. */
  <T extends @Nullable Object> T carry(Carrier carrier, SqlFacts sql, JdbcCall<T> execution)
      throws SQLException {
    routines.meet(sql);
    checkCatalogAhead();
    if (!canCarry(sql)) {
      expect(sql);
      noteWrites(sql);
      return execution.call();
    }
    awaitEarlierCommits(sql);
    owed.collect();
    note(sql);
    try {
      return owed.carry(carrier, sql, execution);
    } finally {
      noteWrites(sql);
    }
  }

  void noteWrites(SqlFacts sql) {
    boolean callsWriter =
        sql.kind() == SqlKind.QUERY
            && sql.callsFunction()
            && (!routines.followsNames() || routines.reachOf(sql).includes(Reach.WRITE));
    Questions.note(sql, callsWriter, link.trail);
    if (transaction.state() == READING && !onlyReads(sql)) {
      transaction.mayWrite();
    }
  }

  /** Whether a statement can neither write, lock, notify nor change the session. */
  private boolean onlyReads(SqlFacts sql) {
    return sql.kind() == SqlKind.QUERY && sql.isOrdinary() && !routines.mayWrite(sql);
  }

  /** A look-up must neither overwrite a row count, nor take a snapshot before the borrower does. */
  private void settle(SqlFacts sql) throws SQLException {
    if (sql.asksAboutPrevious()) {
      return;
    } else if (transaction.state() == NONE && !leftovers.isOpaque()) {
      routines.settle(sql);
    } else if (sql.kind() == SqlKind.QUERY || sql.has(Fact.LOCKS_ROWS)) {
      routines.settleInTransaction(sql);
    }
  }

  /** Like {@link #onlyReads}, but first looks up the names that the pool does not know. */
  boolean provesToOnlyRead(SqlFacts sql) throws SQLException {
    if (sql.kind() == SqlKind.QUERY && sql.isOrdinary()) {
      settle(sql);
    }
    return onlyReads(sql);
  }

  /** Whether a statement may write through its routines, once its names have been looked up. */
  boolean provesToWrite(SqlFacts sql) throws SQLException {
    settle(sql);
    return routines.mayWrite(sql);
  }
}
