package dev.cistern.internal.jdbc.replicas;

import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;

import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import dev.cistern.internal.jdbc.multiplex.ConnectionSource;
import dev.cistern.internal.jdbc.multiplex.Pin;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.sql.Fact;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.monitor.ReplicaStats.Fallback;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A borrower's logical connection on the replicas, which takes each connection from the best of
 * them.
 */
final class ReplicaLeg extends Leg {
  /** A wait for a connection is cut into these, as the replica may die in the meantime. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

  private final ConnectionSource ofPrimary;
  private final Scheduler scheduler;

  /** What the read for which it next borrows must see. */
  private Need need = Need.NOTHING;

  private @Nullable Replica replica;
  private volatile boolean hasRun;
  private volatile boolean hasOwnProperties;

  private boolean endedBySql;

  /** The transaction is known to read from the snapshot that it began with. */
  private boolean keepsSnapshot;

  /** The mark that its replica was last found to have. */
  private long confirmed;

  ReplicaLeg(Router router, ConnectionSource ofPrimary) {
    super(router);
    this.ofPrimary = ofPrimary;
    this.scheduler = router.replicas.scheduler;
  }

  /** Returns the replica on which it has, or last had, a connection. */
  Replica replica() {
    return Objects.requireNonNull(replica);
  }

  /**
   * Takes a connection unless it has one, and keeps it until the caller leaves the logical
   * connection.
   */
  void attach(Need wanted) throws SQLException {
    need = wanted;
    try {
      logical().attach();
    } finally {
      need = Need.NOTHING;
    }
  }

  @Override
  public ConnectionHandle borrow() throws SQLException {
    Replicas replicas = router.replicas;
    Duration timeout = ofPrimary.timeout();
    long start = scheduler.nanoTime();
    for (boolean first = true; ; first = false) {
      Replicas.Choice choice = replicas.choose(need);
      Replica chosen = choice.replica();
      if (chosen == null) {
        throw new PassedOver(choice.reason());
      }
      boolean queues = replicas.isFull(chosen);
      if (queues && router.primary.logical().handle() != null) {
        // Those that it would wait for may be waiting for its connection to the primary.
        throw new PassedOver(Fallback.BUSY);
      }
      long queuedAt = scheduler.nanoTime();
      Duration left = timeout.minusNanos(queuedAt - start);
      boolean isLast = left.compareTo(LONGEST_WAIT) <= 0;
      countIn(chosen.inUse);
      try {
        ConnectionSource source = chosen.pool.sourceLike(ofPrimary);
        Duration wait = isLast ? (left.isNegative() ? Duration.ZERO : left) : LONGEST_WAIT;
        replica = chosen;
        return vetted(first ? source.lend(wait) : source.lendAgain(wait, null));
      } catch (SQLException failure) {
        countOut();
        boolean timedOut = isLast || scheduler.nanoTime() - queuedAt >= LONGEST_WAIT.toNanos();
        if (!queues || !timedOut || failure instanceof PassedOver) {
          throw new PassedOver(queues ? Fallback.BUSY : Fallback.DOWN);
        } else if (isLast) {
          throw failure;
        }
      } catch (RuntimeException | Error failure) {
        countOut();
        throw failure;
      }
    }
  }

  private ConnectionHandle vetted(ConnectionHandle handle) throws SQLException {
    boolean isSound = false;
    try {
      router.lifeline.tie(replica().watch, handle);
      isSound = replica().vouchesFor(handle);
    } finally {
      if (!isSound) {
        router.lifeline.untie();
        handle.close();
      }
    }
    if (!isSound) {
      throw new PassedOver(Fallback.DOWN);
    }
    return handle;
  }

  /** Counts a read in that is about to begin, or returns why the primary must serve it. */
  @Nullable Fallback admit(SqlFacts sql, Need wanted) throws SQLException {
    ConnectionHandle handle = Objects.requireNonNull(logical().handle());
    // Under auto-commit a driver may let a read-only connection write, as through a function.
    if (Pin.on(handle.session()) != null
        || (router.autoCommit && router.rules.canMultiplex() && mayWrite(handle, sql))) {
      return Fallback.STATEMENT;
    }
    Fallback obstacle = catchUp(wanted);
    if (obstacle == null) {
      replica().reads.increment();
    }
    return obstacle;
  }

  private static boolean mayWrite(ConnectionHandle handle, SqlFacts sql) throws SQLException {
    return handle.ask(() -> handle.session().statements.mayWrite(sql));
  }

  /**
   * Sees to it that a further statement, of a transaction or on a session with state, misses no
   * write. Returns null, or why the primary must take over the rest of the transaction.
   */
  @Nullable Fallback keepFresh(Need wanted) throws SQLException {
    if (logical().handle() == null
        || isLost()
        || (hasBegun() && (wanted.mark() <= confirmed || keepsSnapshot))) {
      return null;
    }
    Fallback obstacle = catchUp(wanted);
    if (obstacle != null && hasBegun()) {
      keepsSnapshot =
          !endedBySql && logical().getTransactionIsolation() >= TRANSACTION_REPEATABLE_READ;
      if (keepsSnapshot) {
        return null;
      } else if (hasOnlyQueried()) {
        return obstacle;
      }
    }
    if (obstacle != null && !(replica().catchUp(wanted, ofPrimary.timeout()) && isWatched())) {
      throw new SQLTransientException(
          "This connection must stay on its replica, where it has a transaction or state, and that"
              + " replica has not caught up within borrow-timeout",
          "40001");
    }
    if (!hasBegun()) {
      replica().reads.increment();
    }
    return null;
  }

  private @Nullable Fallback catchUp(Need wanted) throws SQLException {
    Fallback obstacle = replica().catchUp(wanted);
    if (obstacle != null || !isWatched()) {
      return Objects.requireNonNullElse(obstacle, Fallback.DOWN);
    }
    confirmed = wanted.mark();
    return null;
  }

  private boolean isWatched() throws SQLException {
    ConnectionHandle handle = logical().handle();
    return handle != null && replica().watches(handle);
  }

  /** A replica of MariaDB may be writable, and older drivers never say that a session is not. */
  @Override
  public void beforeStatement(SqlFacts sql, Session session) throws SQLException {
    if (sql.mayChangeRows() || sql.has(Fact.CHANGES_CATALOG)) {
      throw new SQLNonTransientException(
          "This statement may write, and the connection is on a replica, where it has "
              + (hasState() ? "session state" : "begun a read-only transaction")
              + ": "
              + sql.shape(),
          "25006");
    }
    super.beforeStatement(sql, session);
    hasRun = true;
    endedBySql |= sql.endsTransaction();
    keepsSnapshot &= !endedBySql;
  }

  /** Notes that the borrower has set a property that does not travel between connections. */
  void propertyChanged() {
    hasOwnProperties = true;
  }

  /** Whether its session has something that the borrower would miss on any other. */
  boolean hasState() {
    ConnectionHandle handle = logical().handle();
    Pin state = handle == null ? null : Pin.on(handle.session());
    return hasOwnProperties || state == Pin.UNWRAP || (state != null && hasRun);
  }

  /** Ends its transaction. That has written nothing, so it is of no matter how it ends. */
  void end(Router.Change ending) throws SQLException {
    if (router.autoCommit || logical().handle() == null) {
      return;
    }
    boolean isExpendable = !hasState();
    if (isExpendable) {
      router.lifeline.beginExpendable();
    }
    try {
      ending.on(logical());
    } catch (SQLException failure) {
      if (hasState()) {
        throw failure;
      }
      logical().dropConnection();
    } finally {
      if (isExpendable) {
        router.lifeline.endExpendable();
      }
      transactionEnded();
    }
  }

  @Override
  void transactionEnded() {
    super.transactionEnded();
    endedBySql = false;
    keepsSnapshot = false;
  }

  @Override
  public void returned() {
    transactionEnded();
    hasRun = false;
    router.lifeline.untie();
    super.returned();
  }
}
