package dev.cistern.internal.jdbc.replicas;

import dev.cistern.internal.dialects.Position;
import dev.cistern.internal.jdbc.multiplex.ConnectionSource;
import dev.cistern.internal.jdbc.multiplex.MultiplexedConnection;
import dev.cistern.internal.jdbc.multiplex.Multiplexer;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.internal.sql.SqlKind;
import dev.cistern.monitor.ReplicaStats.Fallback;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Decides for one borrower which {@link Leg} each statement goes to. The legs share the borrower's
 * JDBC state, and each has a physical connection only while it needs one.
 *
 * <p>A statement is routed twice. When it is prepared, it goes where it will probably run. When it
 * runs, the replica must have what the read needs at that very moment, or the statement moves.
 */
final class Router {
  /** A call that both legs must hear. */
  interface Change {
    void on(Connection logical) throws SQLException;
  }

  final Connection connection;
  final Replicas replicas;
  final SessionRules rules;
  final PrimaryLeg primary;
  final boolean hasReplicas;
  final Lifeline lifeline = new Lifeline();

  volatile boolean readOnly;
  volatile boolean autoCommit;

  /** A standby refuses this level, whose guarantee it could not give. */
  volatile boolean serializable;

  private final ReentrantLock lock = new ReentrantLock();
  private final @Nullable Position after;
  private final ConnectionSource source;
  private final boolean mayUseReplicas;

  /** Null until a read goes to a replica. Set under the lock. */
  private volatile @Nullable ReplicaLeg replica;

  private volatile boolean isShut;

  /** Where the latest statement went, and where the transaction is if one has begun. */
  private volatile Leg current;

  private volatile @Nullable Leg ranOn;

  /** Why the statement that will begin the next read has been prepared on the primary. */
  private @Nullable Fallback expected;

  Router(
      Connection connection,
      Replicas replicas,
      boolean readsFromThem,
      Multiplexer multiplexer,
      ConnectionSource source,
      SessionRules rules,
      @Nullable String token)
      throws SQLException {
    this.connection = connection;
    this.replicas = replicas;
    this.rules = rules;
    this.hasReplicas = replicas.areConfigured();
    this.readOnly = Boolean.TRUE.equals(rules.settings.readOnly());
    this.autoCommit = rules.settings.autoCommit();
    this.serializable =
        Objects.equals(rules.settings.isolation(), Connection.TRANSACTION_SERIALIZABLE);
    RequestScope scope = hasReplicas ? RequestScope.of(replicas.name) : null;
    this.after = Position.demandedBy(token, scope == null ? null : scope.token);
    this.primary = new PrimaryLeg(this, source, multiplexer.servers, scope);
    this.current = primary;
    this.source = source;
    this.mayUseReplicas = hasReplicas && readsFromThem;
    primary.heldBy(multiplexer.hold(primary, rules));
  }

  /**
   * Places a statement on the leg that it belongs on.
   *
   * @param sql null for a statement that has no text yet
   * @param runs whether the statement is about to run
   */
  Statement route(MovableStatement statement, @Nullable SqlFacts sql, boolean runs)
      throws SQLException {
    if (!mayUseReplicas) {
      return statement.placeOn(primary);
    }
    lock.lock();
    try {
      dropLostReplica();
      if (sql != null && sql.asksForEarlierKey() && !hasStateOnReplica()) {
        return statement.placeOn(primary);
      } else if (isOnReplica() || (sql != null && sql.asksAboutPrevious())) {
        return statement.placeOn(
            runs && current instanceof ReplicaLeg leg ? keepFresh(leg) : current);
      } else if (!readOnly || primary.hasBegun()) {
        current = primary;
        return statement.placeOn(primary);
      }
      return beginRead(statement, sql, runs);
    } finally {
      lock.unlock();
    }
  }

  private Statement beginRead(MovableStatement statement, @Nullable SqlFacts sql, boolean runs)
      throws SQLException {
    if (primary.keepsReads()) {
      return fallBack(statement, Objects.requireNonNullElse(expected, Fallback.PINNED), runs);
    } else if (serializable || (sql != null && !isRead(sql))) {
      return fallBack(statement, Fallback.STATEMENT, runs);
    }
    Need need = replicas.need(after);
    if (attachedReplica() == null) {
      // Under constant writes most reads end here, and must not pay for an exception.
      Replicas.Choice choice = replicas.choose(need);
      if (choice.replica() == null) {
        return fallBack(statement, choice.reason(), runs);
      }
    }
    ReplicaLeg leg = openReplicaLeg();
    current = leg;
    try {
      leg.attach(need);
    } catch (PassedOver passed) {
      return fallBack(statement, passed.reason, runs);
    }
    Fallback obstacle;
    try {
      obstacle = runs ? leg.admit(Objects.requireNonNull(sql), need) : null;
      if (obstacle == null) {
        expected = null;
        return statement.placeOn(leg);
      }
      leg.end(Connection::rollback);
    } finally {
      leg.logical().leave();
    }
    return fallBack(statement, obstacle, true);
  }

  /**
   * This sets {@code replica} and then reads {@code isShut}, and {@link #shut} does the reverse.
   */
  private ReplicaLeg openReplicaLeg() {
    ReplicaLeg leg = replica;
    if (leg == null) {
      leg = new ReplicaLeg(this, source);
      leg.heldBy(primary.logical().beside(leg));
      replica = leg;
      if (isShut) {
        leg.logical().close();
      }
    }
    return leg;
  }

  /** Returns the replica's leg, if it has a physical connection. */
  private @Nullable ReplicaLeg attachedReplica() {
    ReplicaLeg leg = replica;
    return leg != null && leg.logical().handle() != null ? leg : null;
  }

  /** Gives up a lost connection to a replica, unless the borrower must hear of the loss. */
  private void dropLostReplica() {
    ReplicaLeg leg = replica;
    if (leg != null && leg.isLost() && !isOnReplica()) {
      leg.logical().dropConnection();
    }
  }

  private boolean hasStateOnReplica() {
    ReplicaLeg leg = replica;
    return leg != null && leg.hasState();
  }

  /**
   * Under READ COMMITTED, and on a logical connection with state, each statement is a read of its
   * own.
   */
  private Leg keepFresh(ReplicaLeg leg) throws SQLException {
    Fallback obstacle = leg.keepFresh(replicas.need(after));
    if (obstacle != null) {
      replicas.countFallback(obstacle);
      current = primary;
    }
    return current;
  }

  private Statement fallBack(MovableStatement statement, Fallback reason, boolean runs)
      throws SQLException {
    current = primary;
    expected = runs ? null : reason;
    if (runs) {
      replicas.countFallback(reason);
    }
    return statement.placeOn(primary);
  }

  /** Places a statement on a connection of the primary that has just been checked. */
  Statement routeAgain(MovableStatement statement, boolean runs) throws SQLException {
    lock.lock();
    try {
      boolean failedOnReplica = !current.equals(primary);
      primary.attachChecked();
      try {
        return failedOnReplica
            ? fallBack(statement, Fallback.RETRY, runs)
            : statement.placeOn(primary);
      } finally {
        primary.logical().leave();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Whether a statement, to go by its text, neither writes nor leaves anything behind. */
  boolean isRead(SqlFacts sql) {
    return sql.kind() == SqlKind.QUERY
        || (!autoCommit
            && sql.changesTransaction()
            && !sql.changesSession()
            && !sql.mayChangeRows());
  }

  /** Whether the next statement is the first of a read-only transaction, on a clean slate. */
  boolean beginsRead() {
    return readOnly && !primary.hasBegun() && !isOnReplica();
  }

  /** Returns the primary's logical connection, if a statement made now can only belong there. */
  @Nullable MultiplexedConnection forWriting() {
    if (readOnly || isOnReplica()) {
      return null;
    }
    current = primary;
    return primary.logical();
  }

  /** Whether the borrower has a transaction or state on a replica. */
  private boolean isOnReplica() {
    return current instanceof ReplicaLeg leg && (leg.hasBegun() || leg.hasState());
  }

  /** Notes a statement, or refuses a question about one that may have run on another server. */
  void follow(SqlFacts sql, Leg leg) throws SQLException {
    if (!mayUseReplicas) {
      return;
    }
    if (sql.asksAboutPrevious() && (ranOn == null ? readOnly : !leg.equals(ranOn))) {
      throw new SQLNonTransientException(
          "This statement asks about the one before it, which may have run on another server. Run"
              + " both in one transaction: "
              + sql.shape(),
          "HY010");
    }
    ranOn = leg;
  }

  Leg current() {
    return current;
  }

  /** Returns the logical connection for a call that is no statement. */
  MultiplexedConnection forCall() {
    return (isOnReplica() ? current : primary).logical();
  }

  /** Returns the logical connection for a call that belongs with the latest statement. */
  MultiplexedConnection forLatest() {
    MultiplexedConnection latest = current.logical();
    return latest.handle() != null ? latest : primary.logical();
  }

  /**
   * Returns the logical connection for a change that ties the borrower to its physical connection.
   */
  MultiplexedConnection forChangeOfState() {
    if (current instanceof ReplicaLeg leg && isOnReplica()) {
      leg.propertyChanged();
    }
    return forCall();
  }

  /** Changes the JDBC state. The replica's leg hears of it only while it has a connection. */
  void change(Change change) throws SQLException {
    lock.lock();
    try {
      dropLostReplica();
      ReplicaLeg leg = attachedReplica();
      if (leg != null) {
        change.on(leg.logical());
      }
      change.on(primary.logical());
    } finally {
      lock.unlock();
    }
  }

  /** Makes a call that ends the transaction, if there is one. */
  void end(Change ending) throws SQLException {
    lock.lock();
    try {
      ReplicaLeg leg = replica;
      if (leg != null) {
        leg.end(ending);
      }
      primary.end(ending);
    } finally {
      expected = null;
      primary.transactionEnded();
      lock.unlock();
    }
  }

  boolean isClosed() {
    ReplicaLeg leg = replica;
    return primary.logical().isClosed() || (leg != null && leg.isLost() && leg.hasState());
  }

  /**
   * Closes or aborts both logical connections. It takes no lock, so it may come from any thread.
   */
  void shut(Change ending) throws SQLException {
    isShut = true;
    ReplicaLeg leg = replica;
    try {
      if (leg != null) {
        ending.on(leg.logical());
      }
    } finally {
      ending.on(primary.logical());
    }
  }
}
