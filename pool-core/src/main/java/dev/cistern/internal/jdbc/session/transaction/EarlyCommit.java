package dev.cistern.internal.jdbc.session.transaction;

import static dev.cistern.internal.jdbc.session.transaction.TransactionState.READING;

import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.session.physical.CommitTimes;
import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.internal.jdbc.session.physical.PendingCommits;
import dev.cistern.internal.jdbc.session.physical.Profile;
import dev.cistern.internal.jdbc.session.physical.SessionCounters;
import dev.cistern.internal.jdbc.session.physical.SessionLink;
import dev.cistern.internal.jdbc.session.reset.Leftovers;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Ends a transaction without making its borrower wait. That is done only where the server itself
 * has forbidden the transaction to write, so that a commit which then fails loses nothing. What the
 * pool makes of the statements' texts can only rule out more.
 */
public final class EarlyCommit {
  private final SessionLink link;
  private final CommitTimes commitTimes;
  private final PendingCommits pendingCommits;
  private final SessionCounters counters;
  private final Scheduler scheduler;
  private final Transaction transaction;
  private final Leftovers leftovers;
  private final JdbcCall<@Nullable Object> isolation;
  private final Demand demand = new Demand();

  /** Whether a commit can travel in front of the next statement. If not, a worker sends it. */
  private final boolean travels;

  /** A call has failed since a transaction last ended. */
  private volatile boolean failedLately;

  /** Takes what gives the isolation level of a transaction in which SQL has not set one. */
  public EarlyCommit(
      SessionLink link,
      Profile profile,
      Transaction transaction,
      Leftovers leftovers,
      JdbcCall<@Nullable Object> isolation,
      boolean travels) {
    this.link = link;
    this.commitTimes = profile.rules().commitTimes;
    this.pendingCommits = profile.rules().pendingCommits;
    this.counters = profile.counters();
    this.scheduler = profile.scheduler();
    this.transaction = transaction;
    this.leftovers = leftovers;
    this.isolation = isolation;
    this.travels = travels;
  }

  /**
   * Needs no lock. A query of the driver's own may have failed in a transaction whose commit is
   * held back, and a statement that carried that would fail too.
   */
  public void afterFailure() {
    failedLately = true;
    link.backlog.releaseHeld();
  }

  /**
   * Whether an early end would pay. A worker's would delay a queue, for which what counts is how
   * soon the connection is free. One that travels saves a round trip even on a short link.
   */
  public boolean isWorthwhile() {
    return travels ? commitTimes.areLong() || isInDemand() : isWorthAWorker();
  }

  private boolean isWorthAWorker() {
    return commitTimes.areLong() && !link.borrow().keepsOthersWaiting();
  }

  private boolean isInDemand() {
    return demand.isHigh(link.borrow().waitsInPool());
  }

  /**
   * Call once for a return. Returns whether what it could send is better left for the next
   * statement: either that is about to come, or the link is so short that waking a worker would
   * cost more.
   */
  public boolean leavesWorkToNextBorrower() {
    boolean leaves = travels && (isInDemand() || !link.rules.commitTimes.areLong());
    demand.countReturn();
    return leaves;
  }

  /** Commits or rolls back, early if it can. */
  public void end(boolean commit) throws SQLException {
    if (tryEnd(commit)) {
      return;
    }
    if (transaction.state() == TransactionState.NONE) {
      transaction.end(commit); // Nothing is sent, so its time says nothing of the link.
    } else {
      if (travels) {
        demand.countCommit(scheduler.nanoTime());
      }
      time(() -> transaction.end(commit));
    }
  }

  /** Returns false, and does nothing, if the borrower must wait. */
  public boolean tryEnd(boolean commit) throws SQLException {
    boolean early =
        transaction.state() == READING
            && isWorthwhile()
            && commitTimes.areMeasured()
            && link.forbidsWrites()
            && hasNothingToReport();
    failedLately = false;
    if (!early) {
      return false;
    }
    counters.committedEarly();
    transaction.ended();
    Runnable ending =
        () -> {
          demand.forget(scheduler.nanoTime());
          link.orDiscard(() -> time(() -> Transaction.tellDriver(link.physical, commit)));
        };
    if (travels) {
      demand.noteEarlyCommit(scheduler.nanoTime());
      pendingCommits.hold(link.backlog, !commit, ending, scheduler);
    } else {
      pendingCommits.start(link.backlog, ending);
    }
    return true;
  }

  /** Like {@link #tryEnd}, for the pool's own read-only transaction around cursors. */
  boolean tryEndCursors(JdbcAction tidying) throws SQLException {
    boolean early = isWorthAWorker() && hasNothingToReport();
    failedLately = false;
    if (early) {
      JdbcAction ending = transaction.endPrivateLater(() -> time(link.physical::commit), tidying);
      pendingCommits.start(link.backlog, () -> link.orDiscard(ending));
    }
    return early;
  }

  /** Under SERIALIZABLE even a transaction that has only read can be refused at its commit. */
  private boolean hasNothingToReport() throws SQLException {
    return !failedLately
        && leftovers.areOnlyVariables()
        && !link.borrow().hasOtherCallers()
        && isolation.call() instanceof Integer level
        && level != Connection.TRANSACTION_SERIALIZABLE
        && link.driver().getWarnings() == null;
  }

  /** Ends a transaction, and learns how long the link is. */
  void time(JdbcAction ending) throws SQLException {
    commitTimes.time(scheduler, ending);
  }
}
