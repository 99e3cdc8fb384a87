package dev.cistern.internal.jdbc.session.physical;

import static java.util.Objects.requireNonNull;

import dev.cistern.internal.dialects.Canceller;
import dev.cistern.internal.dialects.ReadOnlyProof;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.engine.Trail;
import dev.cistern.internal.jdbc.activity.ActivitySampler;
import dev.cistern.internal.jdbc.activity.LostStateWatch;
import dev.cistern.internal.jdbc.activity.Observed;
import dev.cistern.internal.jdbc.activity.StatementCounter;
import dev.cistern.internal.jdbc.activity.StatementTimes;
import dev.cistern.monitor.Activity;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.Statement;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A physical connection, and what any thread may do with it at any time: ping, cancel, close and
 * abort it, and see who has it. It knows nothing of the state that borrowers change.
 */
public final class SessionLink {
  private static final Logger log = LoggerFactory.getLogger(SessionLink.class);

  private final Profile profile;
  private final Scheduler scheduler;
  public final SessionRules rules;
  public final Backlog backlog;
  public final StatementCounter statementCounter;
  public final LostStateWatch lostState;
  public final StatementTimes statementTimes;

  /** Use {@link #driver}, unless the call must not wait for the backlog. */
  public final Connection physical;

  /** A borrow of this session has been used by more than one thread. Only a hint. */
  public boolean seenSeveralThreads;

  public final Trail trail = new Trail();

  private final @Nullable Canceller canceller;
  private final ActivitySampler sampler = new ActivitySampler();

  /** The latest one that made a call. It stays after its return, which saves that a store. */
  private @Nullable BorrowControl borrow;

  /** Null until it is first needed, as it takes reflection to set up. */
  private volatile @Nullable ReadOnlyProof readOnlyProof;

  private String server = "";
  private final boolean mayCommitEarly;
  private volatile boolean lost;
  private volatile boolean rolledBackByAbort;
  private volatile @Nullable Throwable lostTo;
  private boolean closed;

  public SessionLink(Connection physical, Profile profile) throws SQLException {
    this.physical = physical;
    this.profile = profile;
    this.scheduler = profile.scheduler();
    this.rules = profile.rules();
    this.mayCommitEarly = rules.commitTimes.areMeasured();
    this.backlog = new Backlog(profile.scheduler());
    this.statementTimes = profile.counters().statementTimes;
    this.statementCounter = profile.newStatementCounter();
    this.lostState =
        new LostStateWatch(
            profile.poolName(),
            profile.counters().lostState,
            statementCounter,
            profile.scheduler());
    this.canceller = rules.capabilities.prepareCancel(physical);
  }

  /** Returns the driver's connection, once it has caught up with the calls made so far. */
  public Connection driver() throws SQLException {
    if (backlog.held() != null) {
      sendHeldCommit();
    }
    awaitBacklog();
    return physical;
  }

  /** Only a worker's call can be given up when a timeout has passed. */
  private void sendHeldCommit() throws SQLException {
    if (borrow().shortestQueryTimeout() != 0) {
      backlog.releaseHeld();
    }
    PendingCommit commit = backlog.take();
    if (commit != null) {
      commit.run();
    }
    awaitBacklog();
    if (lost) {
      throw lostError();
    }
  }

  /** Waits for the backlog. A borrower that runs out of patience loses the connection. */
  public void awaitBacklog() throws SQLException {
    if (backlog.isUnderWay()) {
      try {
        backlog.await(borrow().shortestQueryTimeout());
      } catch (SQLException overdue) {
        borrow().discard(overdue);
        throw overdue;
      }
    }
  }

  /** Whether the server itself forbids the open transaction to write. It takes no round trip. */
  public boolean forbidsWrites() throws SQLException {
    ReadOnlyProof proof = readOnlyProof;
    if (proof == null) {
      proof = rules.capabilities.readOnlyProof(physical);
      readOnlyProof = proof;
    }
    return proof.holds();
  }

  public void lendTo(BorrowControl borrow) {
    this.borrow = borrow;
    lostState.beginBorrow();
  }

  /** Returns the latest borrow. A session that was never lent has none, and throws. */
  public BorrowControl borrow() {
    return requireNonNull(borrow);
  }

  /** Whether the borrower is in a call to the driver, or has made one since the last poll. */
  public boolean pollActivity(boolean isInTransaction) {
    BorrowControl current = borrow;
    sampler.sample(current, isInTransaction, scheduler.nanoTime());
    return current != null && current.pollActivity();
  }

  /** Returns what the borrower is doing. Call it, like the poll, under the pool's lock. */
  public Activity activity(Duration heldFor, boolean isInTransaction) {
    long now = scheduler.nanoTime();
    sampler.sample(borrow, isInTransaction, now);
    return sampler.activity(heldFor, now);
  }

  /** Returns the current borrow, from any thread, or null if that has made no call. */
  public @Nullable Observed observed() {
    BorrowControl latest = borrow;
    return latest == null || latest.isOver() ? null : latest;
  }

  /** Refuses all further calls. The caller sees to it that the connection is aborted. */
  public void markLost(@Nullable Throwable cause) {
    if (lostTo == null) {
      lostTo = cause;
    }
    lost = true;
  }

  /** Whether a worker is using the connection. Only an early commit starts one during a borrow. */
  public boolean isBusy() {
    return mayCommitEarly && backlog.isUnderWay();
  }

  /** Whether the connection has failed for good, or been aborted. */
  public boolean isLost() {
    return lost;
  }

  /** Returns the error for a call on a connection that {@link #isLost}. */
  public SQLException lostError() {
    Throwable cause = lostTo;
    return cause == null
        ? new SQLNonTransientConnectionException("The pool has aborted the connection", "08003")
        : new SQLNonTransientConnectionException(
            "The connection is closed, since it failed earlier", "08003", cause);
  }

  /** Reaches the server. The caller enforces the timeout. */
  public void reachServer(Duration timeout) throws SQLException {
    if (!rules.pingsNatively || !rules.gaps.optional("isValid", () -> validate(timeout), false)) {
      trail.forgetRowCount();
      execute(rules.pingQuery);
    }
  }

  private boolean validate(Duration timeout) throws SQLException {
    if (!physical.isValid(SessionRules.wholeSeconds(timeout))) {
      throw new SQLNonTransientConnectionException("The connection is not valid", "08006");
    }
    return true;
  }

  /** Runs a statement of the pool's own. Some servers count an unread result as cancelled. */
  public static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      while (result != null && result.next()) {}
    }
  }

  /** Asks which server this is, for {@link #server}. */
  public void identifyServer() throws SQLException {
    server = String.valueOf(Sql.value(physical, requireNonNull(rules.capabilities.serverQuery())));
  }

  /** Returns, under {@code multiplex}, a text that is equal for sessions on the same database. */
  public String server() {
    return server;
  }

  public void execute(String sql) throws SQLException {
    execute(driver(), sql);
  }

  /** Whether {@link #cancel} also reaches a fetch, or a statement whose socket has closed. */
  public boolean cancelsOnServer() {
    return canceller != null;
  }

  /** Asks the server to stop whatever the session is running. */
  public void cancel() throws SQLException {
    BorrowControl current = borrow;
    if (current == null || !current.mayBeRunning()) {
      return;
    }
    if (canceller != null) {
      canceller.cancel();
    } else {
      current.cancelStatements();
    }
  }

  /** Closes a connection that has no transaction open. */
  public void close() throws SQLException {
    if (!closed) {
      physical.close();
      closed = true;
    }
  }

  /** Ends the connection without committing, even while it is in use. */
  public void abort() {
    markLost(null);
    BorrowControl current = borrow;
    if (current != null) {
      current.releaseHeap();
    }
    quietly("abort", () -> rules.gaps.attempt("abort", () -> physical.abort(Runnable::run)));
    if (!isClosed()) {
      // The driver's abort is missing or does nothing, and its close may commit.
      quietly("cancel", this::cancel);
      quietly("roll back", this::rollBackForAbort);
      quietly("close", physical::close);
    }
  }

  /** Whether the physical connection has been closed or aborted. */
  public boolean isClosed() {
    try {
      return physical.isClosed();
    } catch (SQLException | RuntimeException e) {
      return false;
    }
  }

  private void rollBackForAbort() throws SQLException {
    if (!physical.getAutoCommit()) {
      rolledBackByAbort = true;
      physical.rollback();
    }
  }

  /** Throws if an abort has overtaken a commit, which then succeeds with nothing to commit. */
  public void confirmCommit() throws SQLException {
    if (rolledBackByAbort) {
      throw new SQLNonTransientConnectionException(
          "The connection was aborted during the commit, which may not have taken effect", "08007");
    }
  }

  /** Does something whose failure is of no consequence. */
  public void quietly(String what, JdbcAction action) {
    try {
      action.run();
    } catch (Throwable failure) {
      log.debug(
          "Pool {} could not {} on a connection",
          profile.poolName(),
          what,
          profile.secrets().scrub(failure));
    }
  }

  /**
   * Does something whose failure costs the connection, and is no news for the caller. By then the
   * borrow may be over, and the connection idle or another borrower's.
   */
  public void orDiscard(JdbcAction action) {
    BorrowControl current = borrow();
    try {
      action.run();
    } catch (SQLException | RuntimeException | Error failure) {
      try {
        if (failure instanceof SQLException error) {
          current.learnFrom(error);
        }
      } finally {
        current.discard(failure);
        markLost(failure);
        current.retire(failure);
      }
    }
  }
}
