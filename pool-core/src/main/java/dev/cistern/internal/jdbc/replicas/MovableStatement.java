package dev.cistern.internal.jdbc.replicas;

import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.internal.support.Calls;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A statement of a read-only connection. It is made anew, with its {@link Bindings}, whenever it
 * has to run elsewhere than it was prepared: because a replica is behind, because its connection
 * was lost, or because the borrower has gone on to write.
 */
final class MovableStatement implements InvocationHandler {
  private static final Object[] NO_ARGUMENTS = {};

  /** Makes a statement on a connection. */
  interface Maker<S extends Statement> {
    S on(Connection connection) throws SQLException;
  }

  private record Place(Leg leg, Statement statement) {
    boolean isOn(Leg other) {
      return other.movable.containsKey(statement);
    }
  }

  private interface Action {
    @Nullable Object on(Statement statement) throws SQLException;
  }

  private final Router router;
  private final @Nullable SqlFacts prepared;
  private final Maker<?> maker;
  private final Statement facade;
  private final Bindings bindings = new Bindings();

  private volatile @Nullable Place place;
  private volatile boolean closed;
  private volatile boolean cancelled;

  private MovableStatement(
      Router router, Class<? extends Statement> type, @Nullable SqlFacts prepared, Maker<?> maker) {
    this.router = router;
    this.prepared = prepared;
    this.maker = maker;
    this.facade =
        type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this));
  }

  /** Makes a statement where it will probably run. A null text is one that is yet to come. */
  static <S extends Statement> S open(
      Router router, Class<S> type, @Nullable SqlFacts prepared, Maker<S> maker)
      throws SQLException {
    MovableStatement statement = new MovableStatement(router, type, prepared, maker);
    statement.attempt(prepared, /* runs= */ false, made -> made);
    return type.cast(statement.facade);
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
      throws SQLException {
    @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
    String name = method.getName();
    return switch (name) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> place().statement.toString();
      case "isClosed" -> isClosed();
      case "close" -> {
        closed = true;
        discard(place());
        yield null;
      }
      case "cancel" -> {
        cancelled = true;
        place().statement.cancel();
        yield null;
      }
      case "unwrap" -> isA(arguments[0]) ? proxy : forward(method, arguments);
      case "isWrapperFor" -> isA(arguments[0]) || Objects.equals(forward(method, arguments), true);
      default ->
          name.startsWith("execute") && !isClosed()
              ? execute(method, arguments)
              : forward(method, arguments);
    };
  }

  private boolean isA(@Nullable Object type) {
    return type instanceof Class<?> wanted && wanted.isInstance(facade);
  }

  private Place place() {
    return Objects.requireNonNull(place);
  }

  /** One whose connection has been lost and replaced is not closed: it will be made anew. */
  private boolean isClosed() throws SQLException {
    Place last = place();
    if (closed || router.isClosed()) {
      return true;
    }
    // A logical connection lets go once its last statement has closed itself.
    return last.isOn(last.leg)
        ? !last.leg.isLost() && last.statement.isClosed()
        : bindings.closesOnCompletion();
  }

  private @Nullable Object forward(Method method, @Nullable Object[] arguments)
      throws SQLException {
    Statement target = place().statement;
    if (Bindings.bindsStream(arguments) && !isClosed()) {
      // It could not move afterwards, so it goes where a write would.
      target = router.route(this, SqlFacts.UNKNOWN_WRITE, /* runs= */ false);
    } else if (!place().isOn(place().leg) && !isClosed()) {
      target = router.route(this, prepared, /* runs= */ false);
    }
    Object result = Calls.invoke(target, method, arguments);
    bindings.note(method, arguments);
    return result;
  }

  private @Nullable Object execute(Method method, @Nullable Object[] arguments)
      throws SQLException {
    cancelled = false;
    boolean isBatch = method.getName().endsWith("Batch");
    SqlFacts sql =
        arguments.length > 0 && arguments[0] instanceof String text
            ? router.rules.capabilities.read(text)
            : prepared;
    boolean mayBeRead = sql != null && !isBatch && !bindings.hasStream();
    try {
      return attempt(
          mayBeRead ? sql : SqlFacts.UNKNOWN_WRITE,
          /* runs= */ true,
          statement -> Calls.invoke(statement, method, arguments));
    } finally {
      if (isBatch) {
        bindings.batchRan();
      }
    }
  }

  /** Does something where the statement belongs, and once more if it is a read that was lost. */
  private @Nullable Object attempt(@Nullable SqlFacts sql, boolean runs, Action action)
      throws SQLException {
    if (!router.beginsRead() || (sql != null && !router.isRead(sql))) {
      return action.on(router.route(this, sql, runs));
    }
    Retry retry = new Retry(router);
    try {
      return retry.firstAttempt(() -> action.on(router.route(this, sql, runs)));
    } catch (SQLException failure) {
      if (cancelled || closed || !retry.prepareAfter(failure)) {
        throw failure;
      }
      try {
        return action.on(router.routeAgain(this, runs));
      } catch (SQLException again) {
        again.addSuppressed(failure);
        throw again;
      }
    }
  }

  /** Returns the statement on a leg, and makes it there if it is elsewhere. */
  Statement placeOn(Leg leg) throws SQLException {
    Place last = place;
    if (last != null && last.isOn(leg)) {
      return last.statement;
    }
    if (last != null) {
      discard(last); // First, so that it keeps no connection while it waits for another.
    }
    Statement statement = maker.on(leg.logical());
    Place next = new Place(leg, statement);
    leg.movable.put(statement, facade);
    try {
      if (last != null) {
        bindings.giveTo(statement);
      }
    } catch (SQLException | RuntimeException failure) {
      discard(next);
      throw failure;
    }
    place = next;
    return statement;
  }

  private static void discard(Place old) throws SQLException {
    old.leg.movable.remove(old.statement);
    old.statement.close();
  }
}
