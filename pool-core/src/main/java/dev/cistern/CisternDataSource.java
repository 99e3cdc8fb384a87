package dev.cistern;

import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.PoolSettings;
import dev.cistern.internal.dialects.Position;
import dev.cistern.internal.engine.Pool;
import dev.cistern.internal.fleet.Fleet;
import dev.cistern.internal.jdbc.BorrowRequest;
import dev.cistern.internal.jdbc.ConnectionPool;
import dev.cistern.internal.jdbc.Lifecycle;
import dev.cistern.internal.keyed.UserPools;
import dev.cistern.internal.keyed.tenant.PoolControls;
import dev.cistern.monitor.BorrowTimer;
import dev.cistern.monitor.Cancellation;
import dev.cistern.monitor.Costs;
import dev.cistern.monitor.FleetSnapshot;
import dev.cistern.monitor.PoolHealth;
import dev.cistern.monitor.PoolListener;
import dev.cistern.monitor.PoolSnapshot;
import dev.cistern.monitor.PoolStats;
import dev.cistern.monitor.ReplicaStats;
import dev.cistern.monitor.StatementStats;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A pool of JDBC connections.
 *
 * <pre>{@code
 * PoolSettings settings = PoolSettings.builder().url(url).maxSize(20).build();
 * try (var pool = new CisternDataSource(settings);
 *     Connection connection = pool.getConnection()) {
 *   ...
 * }
 * }</pre>
 *
 * <p>No constructor waits for the database. All methods may be called from any thread.
 */
public final class CisternDataSource implements DataSource, CisternPool, AutoCloseable {
  private final Lifecycle own;
  private final UserPools all;
  private final PoolControls controls;
  private volatile @Nullable PrintWriter logWriter;

  /** Creates a pool to be set up as a JavaBean. It starts on first use. */
  public CisternDataSource() {
    this(new Lifecycle(PoolSettings.builder().build(), null, null), null);
  }

  /**
   * Starts a pool from settings given by key, such as {@code max-size=20}.
   *
   * @throws InvalidSettingException if a key is unknown or a value is not allowed
   */
  public CisternDataSource(Properties properties) {
    this(PoolSettings.from(properties));
  }

  /**
   * Starts a pool.
   *
   * @throws InvalidSettingException if there is no URL, or no driver for it
   */
  public CisternDataSource(PoolSettings settings) {
    this(Lifecycle.start(settings, null, null), null);
  }

  /** Takes the controls of the pool's tenant, or null for a pool that stands alone. */
  CisternDataSource(Lifecycle own, @Nullable PoolControls ofTenant) {
    this.own = own;
    this.all = new UserPools(own);
    this.controls = ofTenant != null ? ofTenant : all;
  }

  /**
   * Borrows a connection. Closing it gives it back.
   *
   * @throws java.sql.SQLTransientConnectionException if none is to be had in time, with the reason
   */
  @Override
  public Connection getConnection() throws SQLException {
    return own.borrow(BorrowRequest.PLAIN);
  }

  /** Borrows a connection with tags, an identity, a timeout or other options of its own. */
  public Connection getConnection(BorrowOptions options) throws SQLException {
    return own.borrow(options.request);
  }

  /**
   * Borrows a connection that logged in as this user. Each user and password has a pool of its own,
   * and all of them together stay within {@code max-size}.
   */
  @Override
  public Connection getConnection(@Nullable String username, @Nullable String password)
      throws SQLException {
    return all.borrow(username, password);
  }

  @Override
  public String name() {
    return own.name();
  }

  @Override
  public @Nullable String tenant() {
    return controls.tenant();
  }

  @Override
  public PoolSettings settings() {
    return own.settings();
  }

  @Override
  public PoolStats stats() {
    return all.stats();
  }

  @Override
  public PoolSnapshot snapshot() {
    return all.snapshot();
  }

  @Override
  public @Nullable FleetSnapshot fleet() {
    return own.fleet().map(Fleet::snapshot).orElse(null);
  }

  @Override
  public FleetSnapshot.@Nullable Member fleetShare() {
    return own.fleet().map(Fleet::self).orElse(null);
  }

  @Override
  public List<StatementStats> statements() {
    return all.statements();
  }

  @Override
  public ReplicaStats replicas() {
    return own.running().map(pool -> pool.replicas().stats()).orElse(ReplicaStats.NONE);
  }

  @Override
  public String position() {
    return own.running().map(pool -> pool.replicas().position()).orElse(Position.UNKNOWN_TOKEN);
  }

  @Override
  public Map<String, Costs> costByTag() {
    return own.timers().cost().tagCosts().read(settings().costTags());
  }

  @Override
  public int cancel(Cancellation which) {
    return which.tenant() == null || which.tenant().equals(tenant()) ? all.cancel(which) : 0;
  }

  @Override
  public PoolHealth health() {
    return all.health();
  }

  @Override
  public void reconfigure(UnaryOperator<PoolSettings.Builder> change) {
    controls.reconfigure(settings -> change.apply(settings.toBuilder()).build());
  }

  @Override
  public void reconfigure(PoolSettings settings) {
    if (own.running().isEmpty()) {
      check(settings);
    }
    controls.reconfigure(old -> settings);
  }

  @Override
  public void evict() {
    all.engines().forEach(Pool::evict);
  }

  @Override
  public void ping() {
    all.engines().forEach(Pool::ping);
  }

  @Override
  public void suspend() {
    controls.setSuspended(true);
  }

  @Override
  public void resume() {
    controls.setSuspended(false);
  }

  @Override
  public boolean awaitEmpty(Duration timeout) {
    return Pool.awaitEmpty(all.engines(), timeout);
  }

  @Override
  public void addListener(PoolListener listener) {
    own.listeners().add(listener);
  }

  @Override
  public void removeListener(PoolListener listener) {
    own.listeners().remove(listener);
  }

  @Override
  public void addTimer(BorrowTimer timer) {
    own.timers().add(timer);
  }

  @Override
  public void removeTimer(BorrowTimer timer) {
    own.timers().remove(timer);
  }

  /**
   * Closes the pool. Waiting callers fail at once. Borrowers get {@code shutdown-grace} to finish,
   * and then their statements are cancelled and their connections aborted.
   */
  @Override
  public void close() {
    all.close();
  }

  /** Returns whether the pool has been closed, or is closing. */
  public boolean isClosed() {
    return own.isClosed();
  }

  /**
   * Checks that a pool could start with these settings, and starts nothing.
   *
   * @throws InvalidSettingException if there is no URL or no driver for it, or the database cannot
   *     do what the settings ask for
   */
  public static void check(PoolSettings settings) {
    ConnectionPool.check(settings);
    Fleet.check(settings.fleet());
  }

  /** Returns the JDBC URL, with any secrets in it. */
  public @Nullable String getUrl() {
    return settings().url();
  }

  /** Sets {@code url}. */
  public void setUrl(@Nullable String url) {
    reconfigure(settings -> settings.url(url));
  }

  /** Returns {@code username}. */
  public @Nullable String getUsername() {
    return settings().username();
  }

  /** Sets {@code username}. */
  public void setUsername(@Nullable String username) {
    reconfigure(settings -> settings.username(username));
  }

  /** Returns {@code password}. Spring Boot reads it to derive other data sources. */
  public @Nullable String getPassword() {
    return settings().password();
  }

  /** Sets {@code password}. */
  public void setPassword(@Nullable String password) {
    reconfigure(settings -> settings.password(password));
  }

  /** Returns {@code driver-class-name}. */
  public @Nullable String getDriverClassName() {
    return settings().driverClassName();
  }

  /** Sets {@code driver-class-name}. */
  public void setDriverClassName(@Nullable String driverClassName) {
    reconfigure(settings -> settings.driverClassName(driverClassName));
  }

  /** Returns {@code connect-timeout} in seconds, rounded up, or 0 if there is no limit. */
  @Override
  public int getLoginTimeout() {
    long seconds = settings().connectTimeout().minusNanos(1).toSeconds() + 1;
    return seconds > Integer.MAX_VALUE ? 0 : (int) seconds;
  }

  /** Sets {@code connect-timeout}, or with 0 restores its default. */
  @Override
  public void setLoginTimeout(int seconds) {
    reconfigure(
        settings ->
            seconds == 0
                ? settings.unset("connect-timeout")
                : settings.connectTimeout(Duration.ofSeconds(seconds)));
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  /** Keeps the writer, but never writes to it: the pool logs through SLF4J. */
  @Override
  public void setLogWriter(@Nullable PrintWriter writer) {
    logWriter = writer;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException("The pool logs through SLF4J");
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    DataSource drivers = settings().dataSource();
    return type.isInstance(this) || (drivers != null && drivers.isWrapperFor(type));
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    if (type.isInstance(this)) {
      return type.cast(this);
    }
    DataSource drivers = settings().dataSource();
    if (drivers == null) {
      throw new SQLException("The pool does not wrap a " + type.getName());
    }
    return drivers.unwrap(type);
  }

  @Override
  public String toString() {
    return "CisternDataSource " + name();
  }
}
