package dev.cistern.internal.jdbc.replicas;

import dev.cistern.internal.jdbc.handle.ConnectionErrors;
import dev.cistern.internal.jdbc.handle.Forwards;
import dev.cistern.internal.jdbc.handle.Forwards.Before;
import dev.cistern.internal.jdbc.multiplex.ConnectionSource;
import dev.cistern.internal.jdbc.multiplex.Multiplexer;
import dev.cistern.internal.jdbc.replicas.MovableStatement.Maker;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What a borrower gets under {@code multiplex} or with replicas: the JDBC of a {@link Router}. */
@Forwards(api = Connection.class, base = Object.class)
public final class RoutedConnection extends ForwardingConnection {
  private final Router router;

  /**
   * Opens a connection that has no physical one yet.
   *
   * @param readsFromThem false for a login that the replicas' pools do not have
   * @param token a position that its reads must not be behind
   */
  public RoutedConnection(
      Replicas replicas,
      boolean readsFromThem,
      Multiplexer multiplexer,
      ConnectionSource source,
      SessionRules rules,
      @Nullable String token)
      throws SQLException {
    super(null);
    this.router = new Router(this, replicas, readsFromThem, multiplexer, source, rules, token);
  }

  /** Takes a physical connection at once, so that a borrow that cannot work fails here. */
  public void tryOut() throws SQLException {
    try {
      router.primary.logical().attach();
    } catch (Throwable failure) {
      close();
      throw failure;
    }
    router.primary.logical().leave();
  }

  @Override
  void enter() {
    target = router.forCall();
  }

  @Override
  void leave() {}

  @Override
  @Before("createArrayOf|(get|clear)Warnings")
  void beforeCallBesideStatement() {
    target = router.forLatest();
  }

  @Override
  @Before("set(Catalog|Schema|TypeMap)")
  void beforeChangeOfState() {
    target = router.forChangeOfState();
  }

  @Override
  public void setClientInfo(String name, @Nullable String value) throws SQLClientInfoException {
    router.forChangeOfState().setClientInfo(name, value);
  }

  @Override
  public void setClientInfo(Properties properties) throws SQLClientInfoException {
    router.forChangeOfState().setClientInfo(properties);
  }

  @Override
  public Statement createStatement() throws SQLException {
    return open(Statement.class, null, on -> on.createStatement());
  }

  @Override
  public Statement createStatement(int type, int concurrency) throws SQLException {
    return open(Statement.class, null, on -> on.createStatement(type, concurrency));
  }

  @Override
  public Statement createStatement(int type, int concurrency, int hold) throws SQLException {
    return open(Statement.class, null, on -> on.createStatement(type, concurrency, hold));
  }

  @Override
  public PreparedStatement prepareStatement(String sql) throws SQLException {
    return open(PreparedStatement.class, sql, on -> on.prepareStatement(sql));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int keys) throws SQLException {
    return open(PreparedStatement.class, sql, on -> on.prepareStatement(sql, keys));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int[] keys) throws SQLException {
    return open(PreparedStatement.class, sql, on -> on.prepareStatement(sql, keys));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, String[] keys) throws SQLException {
    return open(PreparedStatement.class, sql, on -> on.prepareStatement(sql, keys));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int type, int concurrency)
      throws SQLException {
    return open(PreparedStatement.class, sql, on -> on.prepareStatement(sql, type, concurrency));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int type, int concurrency, int hold)
      throws SQLException {
    return open(
        PreparedStatement.class, sql, on -> on.prepareStatement(sql, type, concurrency, hold));
  }

  @Override
  public CallableStatement prepareCall(String sql) throws SQLException {
    return open(CallableStatement.class, sql, on -> on.prepareCall(sql));
  }

  @Override
  public CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
    return open(CallableStatement.class, sql, on -> on.prepareCall(sql, type, concurrency));
  }

  @Override
  public CallableStatement prepareCall(String sql, int type, int concurrency, int hold)
      throws SQLException {
    return open(CallableStatement.class, sql, on -> on.prepareCall(sql, type, concurrency, hold));
  }

  /** A statement of a read-write connection stays on the primary, and needs no stand-in. */
  private <S extends Statement> S open(Class<S> type, @Nullable String text, Maker<S> maker)
      throws SQLException {
    Connection primary = router.forWriting();
    if (primary != null) {
      return maker.on(primary);
    }
    SqlFacts sql = text == null ? null : router.rules.capabilities.read(text);
    return MovableStatement.open(router, type, sql, maker);
  }

  @Override
  public void commit() throws SQLException {
    router.end(Connection::commit);
  }

  @Override
  public void rollback() throws SQLException {
    router.end(Connection::rollback);
  }

  @Override
  public void setAutoCommit(boolean on) throws SQLException {
    if (on && !router.autoCommit) {
      router.end(logical -> logical.setAutoCommit(true));
    } else {
      router.change(logical -> logical.setAutoCommit(on));
    }
    router.autoCommit = on;
  }

  @Override
  public boolean isReadOnly() throws SQLException {
    return router.primary.logical().isReadOnly();
  }

  /** A connection to a replica stays read-only, so that its server refuses a write. */
  @Override
  public void setReadOnly(boolean on) throws SQLException {
    router.primary.logical().setReadOnly(on);
    router.readOnly = on;
  }

  @Override
  public void setTransactionIsolation(int level) throws SQLException {
    router.change(logical -> logical.setTransactionIsolation(level));
    router.serializable = level == TRANSACTION_SERIALIZABLE;
  }

  @Override
  public void setHoldability(int holdability) throws SQLException {
    router.change(logical -> logical.setHoldability(holdability));
  }

  @Override
  public void setNetworkTimeout(@Nullable Executor executor, int millis) throws SQLException {
    router.change(logical -> logical.setNetworkTimeout(executor, millis));
  }

  /** It outlives the transaction, and only the primary is sure to know a new table. */
  @Override
  public DatabaseMetaData getMetaData() throws SQLException {
    return router.primary.logical().getMetaData();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    return type.isInstance(this) ? type.cast(this) : super.unwrap(type);
  }

  @Override
  public boolean isClosed() {
    return router.isClosed();
  }

  @Override
  public void close() throws SQLException {
    router.shut(Connection::close);
  }

  @Override
  public void abort(@Nullable Executor executor) throws SQLException {
    if (executor == null && !isClosed()) {
      throw ConnectionErrors.nullExecutor();
    }
    router.shut(logical -> logical.abort(executor));
  }

  @Override
  public String toString() {
    return "Connection@%x, multiplexed%s".formatted(hashCode(), isClosed() ? " (closed)" : "");
  }
}
