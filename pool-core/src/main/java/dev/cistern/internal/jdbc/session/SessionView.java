package dev.cistern.internal.jdbc.session;

import static dev.cistern.internal.jdbc.session.transaction.TransactionState.CURSOR;
import static dev.cistern.internal.jdbc.session.transaction.TransactionState.NONE;

import dev.cistern.internal.dialects.ChangeReport;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import dev.cistern.internal.jdbc.session.reset.Leftover;
import dev.cistern.internal.jdbc.session.reset.RoutineWatch;
import dev.cistern.internal.jdbc.session.transaction.CursorTransaction;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.SqlFacts;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that is asked of a session's guarded parts without the lock. A thread that does not have the
 * connection may get an answer that is a moment out of date.
 */
public final class SessionView {
  private final SessionRules rules;
  private final RoutineWatch routines;
  private final LockedSession parts;
  private final boolean mayCommitEarly;

  /** Whether the owed work can travel in front of a statement. */
  final boolean carriesWork;

  SessionView(SessionRules rules, LockedSession parts) {
    this.rules = rules;
    this.routines = parts.routines;
    this.parts = parts;
    this.mayCommitEarly = rules.commitTimes.areMeasured();
    this.carriesWork = parts.carriesWork;
  }

  /** Whether a transaction may be open. */
  public boolean isInTransaction() {
    return parts.transaction.state() != NONE;
  }

  boolean isInCursorTransaction() {
    return parts.transaction.state() == CURSOR;
  }

  /** Whether the server's session goes to another client whenever a transaction ends. */
  public boolean sharesServerSession() {
    return parts.transaction.shareServerSession();
  }

  /** Returns the borrower's auto-commit mode, or null if only the driver knows it. */
  @Nullable Boolean knownAutoCommit() {
    return parts.transaction.knownAutoCommit();
  }

  /** Whether a refused write may be the borrower's own doing, and no sign of a failover. */
  public boolean askedForReadOnly() {
    return parts.admission.readOnlyBySql
        || isInCursorTransaction()
        || parts.state.wantsReadOnly()
        || rules.asksForReadOnly();
  }

  /** Returns the borrower's tags, whether or not they have reached the server. */
  public Map<String, String> tags() {
    return parts.band.borrowersTags();
  }

  /** Whether the server has these tags, and these variables beside the pool's. */
  public boolean serverHas(Map<String, String> tags, Map<String, String> variables) {
    return parts.band.isSent(tags, variables);
  }

  /** Whether the borrower has tags or variables beyond the pool's. */
  public boolean hasOwnBand() {
    return parts.band.isBorrowers();
  }

  /** Whether the borrower has left this behind. */
  public boolean has(Leftover kinds) {
    return parts.leftovers.has(kinds);
  }

  /** Whether the borrower is not known to have left anything. */
  public boolean isClean() {
    return parts.leftovers.isEmpty();
  }

  /** Whether the borrower holds something that must be gone by the time that its close returns. */
  public boolean holdsOthersUp() {
    return parts.leftovers.holdOthersUp() || parts.band.hasIdentityOnServer();
  }

  /** Whether restoring the session will take a reset, or a look at the catalog. */
  public boolean restoringTakesRoundTrip() {
    return parts.baseline.needsRoundTrip();
  }

  /** Whether restoring it will take a reset, or the unsetting of variables. */
  public boolean needsUndoing() {
    return parts.leftovers.needsRoundTrip();
  }

  boolean hasDoubts() {
    return routines.hasDoubts();
  }

  /** Whether neither the catalog nor an earlier commit has a bearing on a statement. */
  boolean ignores(SqlFacts sql) {
    return sql.isOrdinary()
        && routines.ignores(sql)
        && (!mayCommitEarly || rules.pendingCommits.isEmpty());
  }

  boolean mayBeChangedBy(SqlFacts sql) {
    return parts.leftovers.mayBeLeftBy(sql);
  }

  boolean mayRunHiddenCode(SqlFacts sql) {
    return routines.mayRunHiddenCode(sql);
  }

  boolean follows(SqlFacts sql) {
    return routines.follows(sql);
  }

  boolean followsNames() {
    return routines.followsNames();
  }

  boolean isNewTo(SqlFacts sql) {
    return routines.isNewTo(sql);
  }

  Reach reachOf(SqlFacts sql) {
    return routines.reachOf(sql);
  }

  ChangeReport changeReport() {
    return routines.report();
  }

  /**
   * Returns the transaction for cursors, which block fetch uses within {@link Session#exclusively}.
   */
  public @Nullable CursorTransaction cursorTransaction() {
    return parts.cursor;
  }

  /** The one write: a call has failed, which is kept in a volatile field. */
  void noteFailure() {
    parts.earlyCommit.afterFailure();
  }
}
