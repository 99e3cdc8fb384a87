package dev.cistern.internal.jdbc.replicas;

import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import dev.cistern.internal.jdbc.multiplex.ConnectionSource;
import dev.cistern.internal.jdbc.multiplex.MultiplexedConnection;
import dev.cistern.internal.jdbc.multiplex.Pin;
import dev.cistern.internal.jdbc.multiplex.Servers;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.internal.sql.SqlKind;
import dev.cistern.internal.sql.Verb;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A borrower's logical connection on the primary, which reports each moment at which it may have
 * committed.
 *
 * <p>Whatever runs outside a read-only transaction counts as a write, so no guess about SQL can
 * hide one. If it was none, the primary's position shows that.
 */
final class PrimaryLeg extends Leg {
  private final ConnectionSource source;
  private final Servers servers;
  private final @Nullable RequestScope scope;
  private final AtomicBoolean writesUnseen = new AtomicBoolean();

  /** The server whose rows the borrower may have seen, and which it therefore keeps to. */
  private @Nullable String home;

  private @Nullable String server;

  /** It may have written something whose commit has not been reported. */
  private volatile boolean unreported;

  private volatile boolean lastMayCommit;

  /** Its transaction has run only queries, none of which can have made it read-write. */
  private volatile boolean keepsMode;

  /** The query under way has written, unless the server turns out to have forbidden that. */
  private volatile boolean writesIfAllowed;

  PrimaryLeg(
      Router router, ConnectionSource source, Servers servers, @Nullable RequestScope scope) {
    super(router);
    this.source = source;
    this.servers = servers;
    this.scope = scope;
  }

  @Override
  public ConnectionHandle borrow() throws SQLException {
    home = server;
    if (router.hasReplicas) {
      countIn(router.replicas.onPrimary);
    }
    try {
      ConnectionHandle handle = servers.lend(source, home);
      server = servers.identify(handle);
      return handle;
    } catch (Throwable failure) {
      countOut();
      throw failure;
    }
  }

  @Override
  public boolean mayLetGo() {
    return !servers.areSeveral();
  }

  @Override
  public void beforeStatement(SqlFacts sql, Session session) throws SQLException {
    keepsMode = (keepsMode || !hasBegun()) && sql.kind() == SqlKind.QUERY && sql.isOrdinary();
    super.beforeStatement(sql, session);
    if (!router.hasReplicas) {
      return;
    }
    if (!unreported && (!router.readOnly || session.statements.mayWrite(sql))) {
      if (router.readOnly && hasBegun() && keepsMode && !mayCommit(sql)) {
        writesIfAllowed = true;
      } else {
        unreported = true;
      }
    }
    lastMayCommit = unreported && mayCommit(sql);
  }

  /**
   * If a read that calls a function counted as a write, it would keep the next off the replicas.
   */
  private void settleQuery(Session session) {
    try {
      unreported = unreported || !session.link.forbidsWrites();
    } catch (SQLException inDoubt) {
      unreported = true;
    }
    writesIfAllowed = false;
  }

  /** DDL on MariaDB, a procedure or a script can commit a transaction. */
  private static boolean mayCommit(SqlFacts sql) {
    return sql.endsTransaction()
        || sql.mayHaveSeveralResults()
        || !(sql.changesTransaction() || sql.verb() == Verb.DATA);
  }

  /**
   * A write in an open transaction is not reported yet, since no replica could reach the position
   * behind it. But a session with state may have been put under auto-commit by SQL.
   */
  @Override
  public void afterCall(Session session) {
    if (!router.hasReplicas) {
      return;
    }
    if (writesIfAllowed) {
      settleQuery(session);
    }
    Pin state = Pin.on(session);
    if (state == Pin.UNWRAP && writesUnseen.compareAndSet(false, true)) {
      router.replicas.writes.countUnseenWriter(1);
      report();
    }
    if (unreported && (router.autoCommit || lastMayCommit || state != null)) {
      // A statement whose result is still being read may have its commit to come.
      unreported = !router.autoCommit || state != null || logical().openCount() > 0;
      report();
    }
  }

  @Override
  void transactionEnded() {
    super.transactionEnded();
    reportIfDue();
  }

  @Override
  public void returned() {
    reportIfDue();
    if (writesUnseen.compareAndSet(true, false)) {
      report();
      router.replicas.writes.countUnseenWriter(-1);
    }
    super.returned();
  }

  private void reportIfDue() {
    if (unreported || writesIfAllowed) {
      writesIfAllowed = false;
      // With a connection that threads share, another's statement may have begun the next one,
      // and a commit that was under way when it was closed may yet succeed.
      ConnectionHandle handle = logical().handle();
      unreported = handle != null && (handle.isClosed() || handle.session().view.isInTransaction());
      report();
    }
  }

  private void report() {
    router.replicas.wrote();
    if (scope != null) {
      scope.noteWrite();
    }
  }

  /**
   * Ends its transaction. If the server had forbidden that to write, the borrower has all its rows
   * and need not hear that the connection was lost in the end.
   */
  void end(Router.Change ending) throws SQLException {
    ConnectionHandle handle = logical().handle();
    boolean cannotMatter =
        handle != null
            && hasOnlyQueried()
            && !router.serializable
            && !handle.isClosed()
            && handle.session().link.forbidsWrites();
    try {
      ending.on(logical());
    } catch (SQLException failure) {
      if (!cannotMatter || !isLost()) {
        throw failure;
      }
      logical().dropConnection();
      ending.on(logical());
    }
  }

  /** Whether a read would miss something, or split a transaction, if it went elsewhere. */
  boolean keepsReads() {
    MultiplexedConnection logical = logical();
    ConnectionHandle handle = logical.handle();
    return handle != null
        && (handle.session().view.isInTransaction()
            || logical.openCount() > movable.size()
            || Pin.on(handle.session()) != null
            || (logical.pin() != null && logical.pin() != Pin.WRITE));
  }

  /** Whether the connection has nothing that the borrower would miss on another. */
  boolean isReplaceable() {
    ConnectionHandle handle = logical().handle();
    return handle == null || (logical().pin() == null && Pin.on(handle.session()) == null);
  }

  /**
   * Takes a connection that answers a ping, and keeps it until the caller leaves the logical
   * connection.
   */
  void attachChecked() throws SQLException {
    for (int left = router.replicas.maxSize(); ; left--) {
      boolean replaceable = isReplaceable();
      logical().attach();
      if (logical().isValid((int) Probe.TIMEOUT.toSeconds()) || !replaceable || left == 0) {
        return;
      }
      logical().leave();
      dropLost();
    }
  }

  /** Gives up a lost connection. It has shown the borrower nothing, so its server does not bind. */
  void dropLost() {
    logical().dropConnection();
    server = home;
  }
}
