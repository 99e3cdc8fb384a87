package dev.cistern.internal.jdbc.multiplex;

import static java.util.Objects.requireNonNull;

import dev.cistern.internal.jdbc.activity.StatementCounter;
import dev.cistern.internal.jdbc.handle.BorrowSetup;
import dev.cistern.internal.jdbc.handle.ConnectionErrors;
import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import dev.cistern.internal.jdbc.handle.LogicalConnection;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.jdbc.session.physical.SessionCounters;
import dev.cistern.internal.jdbc.vendor.DriverAccess;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One logical connection's run of ordinary borrows. Each begins with a call that needs a
 * connection, and ends as soon as it is at rest: in no call and no transaction, with nothing open
 * and no pin.
 *
 * <p>The lock orders the threads that share the logical connection, and is held while one of them
 * waits for a connection. So a close does without it: that sets {@code closed} and then reads
 * {@code handle}, while a thread that has got a connection sets {@code handle} and then reads
 * {@code closed}.
 */
abstract class AbstractLogicalConnection implements LogicalConnection {
  final SessionCounters counters;
  final CarriedState carried;

  private final Route route;
  private final Runnable whenClosed;
  private final PreviousStatement previous = new PreviousStatement();
  private final ReentrantLock lock = new ReentrantLock();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>(2));

  /** The calls under way and the things open. Read without the lock after each row. */
  private volatile int uses;

  private volatile int openCount;

  private volatile @Nullable ConnectionHandle handle;

  /** The session that it has or had last. */
  private @Nullable Session session;

  private volatile @Nullable Pin pin;
  private @Nullable StatementCounter statements;

  /** A pin counts from the first time that it keeps a connection from being let go. */
  private boolean pinCounted;

  AbstractLogicalConnection(
      Route route, SessionCounters counters, Runnable whenClosed, CarriedState carried) {
    this.route = route;
    this.counters = counters;
    this.whenClosed = whenClosed;
    this.carried = carried;
  }

  @Override
  public final ConnectionHandle attach() throws SQLException {
    lock.lock();
    try {
      checkNotClosed();
      ConnectionHandle current = handle;
      if (current == null) {
        current = borrow();
      }
      use(1);
      return current;
    } finally {
      lock.unlock();
    }
  }

  private ConnectionHandle borrow() throws SQLException {
    ConnectionHandle next = route.borrow();
    try {
      carried.giveTo(next);
      new BorrowSetup(next).serve(this);
      handle = next;
      checkNotClosed();
    } catch (Throwable failure) {
      handle = null;
      giveBack(next);
      throw failure;
    }
    session = next.session();
    previous.cameTo(session);
    return next;
  }

  private void giveBack(ConnectionHandle current) {
    try {
      current.close();
    } finally {
      route.returned();
    }
  }

  /** Returns the connection that it has now. */
  public final @Nullable ConnectionHandle handle() {
    return handle;
  }

  /** Gives its connection back with all that is open on it, and forgets its pin. */
  public final void dropConnection() {
    locked(
        () -> {
          ConnectionHandle current = handle;
          if (current != null) {
            handle = null;
            pin = null;
            pinCounted = false;
            int things = open.size();
            open.clear();
            use(-things);
            previous.letGo();
            giveBack(current);
          }
        });
  }

  @Override
  public final void leave() {
    lock.lock();
    try {
      ConnectionHandle current = handle;
      if (uses == 1 && current != null && isAtRest(current)) {
        handle = null;
        previous.letGo();
        giveBack(current);
      }
    } finally {
      use(-1);
      lock.unlock();
    }
  }

  private boolean isAtRest(ConnectionHandle current) {
    if (pinCounted
        || current.isClosed()
        || current.borrow().isInCall()
        || current.session().view.isInTransaction()) {
      return false;
    }
    try {
      // Finding out can take a query, which a close or a crash must treat as any other call.
      return !current.ask(() -> isPinned(current.session())) && current.getWarnings() == null;
    } catch (SQLException | RuntimeException inDoubt) {
      return false; // If the connection has failed, the borrower's next call will say so.
    }
  }

  private boolean isPinned(Session current) throws SQLException {
    if (pin == null && !current.isUntouched()) {
      // Its query would come between a pinning statement and the question about that.
      current.settleDoubts();
    }
    Pin left = Pin.on(current);
    if (left != null) {
      pin = left;
    } else if (pin == null && !route.mayLetGo()) {
      pin = Pin.SERVERS;
    }
    if (pin != null) {
      pinCounted = true;
      counters.pinned(pin.label());
    }
    return pinCounted;
  }

  /** Whether the logical connection has no connection now. */
  final boolean isDetached() throws SQLException {
    checkNotClosed();
    return handle == null;
  }

  /**
   * Notes a change for the next connection, and returns true, if the logical connection has none
   * now.
   */
  final boolean whileDetached(Runnable note) throws SQLException {
    lock.lock();
    try {
      boolean detached = isDetached();
      if (detached) {
        note.run();
      }
      return detached;
    } finally {
      lock.unlock();
    }
  }

  /** Call from within a call. */
  final void pin(Pin cause) {
    pin = cause;
  }

  /** Returns why it must keep its connection, as far as it has found out. */
  public final @Nullable Pin pin() {
    return pin;
  }

  /** Returns how many statements, results and values it has open. */
  public final int openCount() {
    return openCount;
  }

  @Override
  public final Connection connection() {
    return route.connection();
  }

  @Override
  public final Statement facadeOf(Statement statement) {
    return route.facadeOf(statement);
  }

  @Override
  public final @Nullable String pinLabel() {
    Pin cause = pin;
    return cause == null ? null : cause.label();
  }

  @Override
  public final void beforeStatement(SqlFacts sql) throws SQLException {
    Session current = requireNonNull(session);
    if (statements == null) {
      statements = current.profile.newStatementCounter();
    }
    statements.count(sql);
    Pin cause = null;
    if (pin == null) {
      cause = Pin.after(sql, current);
    }
    previous.follow(sql, current);
    route.beforeStatement(sql, current);
    if (cause != null) {
      pin = cause;
    }
  }

  @Override
  public final void repeatOnEachConnection(DriverAccess.Call<?> call) {
    carried.repeat(call);
  }

  @Override
  public final void opened(Object thing) {
    lock.lock();
    try {
      use(open.add(thing) ? 1 : 0);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public final void closed(Object thing) {
    lock.lock();
    try {
      use(open.remove(thing) ? -1 : 0);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public final void afterCall() {
    ConnectionHandle current = handle;
    if (current != null) {
      route.afterCall(current.session());
    }
    if (uses == 0) {
      locked(() -> use(1));
      leave();
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Written only under the lock.
  private void use(int change) {
    uses += change;
    openCount = open.size();
  }

  private void locked(Runnable work) {
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }

  private void checkNotClosed() throws SQLException {
    if (closed.get()) {
      throw ConnectionErrors.closed();
    }
  }

  @Override
  public final boolean isClosed() {
    ConnectionHandle current = handle;
    // A thread that lets go clears the field first, so only a failure leaves a closed one in it.
    return closed.get() || (current != null && current.isClosed() && current.equals(handle));
  }

  public final void close() {
    end(ConnectionHandle::close);
  }

  public final void abort(@Nullable Executor executor) throws SQLException {
    if (executor == null && !closed.get()) {
      throw ConnectionErrors.nullExecutor();
    }
    end(handle -> handle.borrow().abort());
  }

  private void end(Consumer<ConnectionHandle> ending) {
    if (closed.compareAndSet(false, true)) {
      try {
        ConnectionHandle current = handle;
        if (current != null) {
          ending.accept(current);
        }
      } finally {
        route.returned();
        whenClosed.run();
        if (statements != null) {
          statements.finish();
        }
      }
    }
  }
}
