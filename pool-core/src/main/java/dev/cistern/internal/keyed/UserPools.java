package dev.cistern.internal.keyed;

import dev.cistern.config.PoolSettings;
import dev.cistern.config.Setting;
import dev.cistern.internal.engine.Pool;
import dev.cistern.internal.jdbc.BorrowRequest;
import dev.cistern.internal.jdbc.Cancels;
import dev.cistern.internal.jdbc.ConnectionPool;
import dev.cistern.internal.jdbc.Lifecycle;
import dev.cistern.internal.jdbc.activity.SlowStatements;
import dev.cistern.internal.keyed.PoolGroup.Recipe;
import dev.cistern.internal.keyed.tenant.LoginReader;
import dev.cistern.internal.keyed.tenant.PoolControls;
import dev.cistern.internal.url.JdbcUrl;
import dev.cistern.monitor.Cancellation;
import dev.cistern.monitor.PoolHealth;
import dev.cistern.monitor.PoolSnapshot;
import dev.cistern.monitor.PoolStats;
import dev.cistern.monitor.StatementStats;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pools behind one data source: its own, and one for each other login that is given to {@code
 * getConnection(user, password)}. They share its cap, settings, listeners and suspension.
 */
public final class UserPools implements PoolControls {
  private static final int MAX_USERS = 10_000;

  /** The password is part of the key, so a wrong one never finds a pooled connection. */
  private record Login(String username, @Nullable String password) {
    @Override
    public String toString() {
      return username;
    }
  }

  private final Lifecycle own;

  /** Orders changes to all pools against the arrival of a new one. */
  private final ReentrantLock lock = new ReentrantLock();

  /** Null until another user has asked. Written under the lock. */
  private volatile @Nullable PoolGroup<Login> others;

  public UserPools(Lifecycle own) {
    this.own = own;
  }

  public Connection borrow(@Nullable String username, @Nullable String password)
      throws SQLException {
    PoolSettings settings = own.settings();
    if (settings.credentialsProvider() == null
        && Objects.equals(username, settings.username())
        && Objects.equals(password, settings.password())) {
      return own.borrow(BorrowRequest.PLAIN);
    }
    // Without a name the driver would fall back on the pool's own user, whatever the password.
    if (username == null || username.isBlank()) {
      throw new SQLInvalidAuthorizationSpecException("No user name was given", "28000");
    }
    Login login = new Login(username, password);
    PoolGroup<Login> group = others;
    return (group != null ? group : startGroup())
        .borrow(login, () -> recipeFor(login), BorrowRequest.PLAIN);
  }

  private Recipe recipeFor(Login login) {
    PoolSettings settings = settingsFor(login);
    return new Recipe(
        new LoginReader(settings), settings.borrowTimeout(), () -> own.startSibling(settings));
  }

  private PoolGroup<Login> startGroup() throws SQLException {
    lock.lock();
    try {
      if (own.isClosed()) {
        throw own.closedError();
      }
      if (others == null) {
        others = new PoolGroup<>(own.started().scheduler(), MAX_USERS, this::adopt);
      }
      return others;
    } finally {
      lock.unlock();
    }
  }

  private PoolSettings settingsFor(Login login) {
    return withoutLogin(own.settings())
        .name(own.name())
        .username(login.username)
        .password(login.password)
        .credentialsProvider(null)
        .minSize(0)
        .minIdle(0)
        .waitForFirstLogin(false)
        .build();
  }

  /** Drivers prefer a login in the URL, or under a name of their own, to the one given. */
  private static PoolSettings.Builder withoutLogin(PoolSettings settings) {
    PoolSettings.Builder builder = settings.toBuilder();
    String url = settings.url();
    if (url != null) {
      builder.url(JdbcUrl.parse(url).withoutLogin());
    }
    for (String name : settings.driverProperties().keySet()) {
      if (JdbcUrl.isLoginProperty(name)) {
        builder.unset(Setting.DRIVER_PROPERTIES.key() + "." + name);
      }
    }
    return builder;
  }

  /** A change may have passed this pool by while it was being made from the old settings. */
  private void adopt(Lifecycle pool) {
    locked(
        () -> {
          bringUpToDate(pool);
          pool.setSuspended(own.isSuspended());
        });
  }

  private void bringUpToDate(Lifecycle pool) {
    pool.reconfigure(
        old -> settingsFor(new Login(Objects.requireNonNull(old.username()), old.password())));
  }

  @Override
  public @Nullable String tenant() {
    return null;
  }

  @Override
  public void reconfigure(UnaryOperator<PoolSettings> change) {
    locked(
        () -> {
          own.reconfigure(change);
          ofOthers().forEach(this::bringUpToDate);
        });
  }

  @Override
  public void setSuspended(boolean suspended) {
    locked(() -> all().forEach(pool -> pool.setSuspended(suspended)));
  }

  public List<StatementStats> statements() {
    return SlowStatements.costliestOf(running().map(ConnectionPool::slowStatements).toList());
  }

  /** Returns the engines that are running. */
  public List<Pool<?>> engines() {
    return running().<Pool<?>>map(ConnectionPool::engine).toList();
  }

  public int cancel(Cancellation which) {
    return Cancels.run(all(), which);
  }

  public PoolStats stats() {
    PoolGroup<Login> group = others;
    return group == null ? own.stats() : own.stats().plus(group.stats());
  }

  /** Returns the view of the data source's own pool, with the numbers of all. */
  public PoolSnapshot snapshot() {
    PoolSnapshot seen = own.snapshot();
    return others == null ? seen : seen.with(stats());
  }

  /** Returns the health of the data source's own pool, which this starts if need be. */
  public PoolHealth health() {
    try {
      PoolHealth health = own.started().pool().engine().health();
      return own.fleet().map(fleet -> fleet.explain(health)).orElse(health);
    } catch (SQLException cannotStart) {
      return new PoolHealth(PoolHealth.Status.DOWN, String.valueOf(cannotStart.getMessage()));
    }
  }

  public void close() {
    locked(own::beginClose);
    PoolGroup<Login> group = others;
    if (group != null) {
      group.close();
    }
    own.close();
  }

  private Stream<ConnectionPool> running() {
    return all().flatMap(pool -> pool.running().stream()).flatMap(ConnectionPool::withReplicaPools);
  }

  private Stream<Lifecycle> all() {
    return Stream.concat(Stream.of(own), ofOthers());
  }

  private Stream<Lifecycle> ofOthers() {
    PoolGroup<Login> group = others;
    return group == null ? Stream.empty() : group.pools().values().stream();
  }

  private void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }
}
