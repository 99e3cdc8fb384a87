package dev.cistern.internal.jdbc;

import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.PoolSettings;
import dev.cistern.internal.engine.Quota;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.engine.SharedCap;
import dev.cistern.internal.engine.SystemScheduler;
import dev.cistern.internal.fleet.Fleet;
import dev.cistern.internal.jdbc.activity.BorrowTimers;
import dev.cistern.internal.jdbc.activity.CostMeter;
import dev.cistern.monitor.PoolListener;
import dev.cistern.monitor.PoolSnapshot;
import dev.cistern.monitor.PoolSnapshot.State;
import dev.cistern.monitor.PoolStats;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one pool from its first settings through starting and changing to closing. */
public final class Lifecycle {
  private static final Logger log = LoggerFactory.getLogger("dev.cistern.Pool");
  private static final AtomicInteger poolNumbers = new AtomicInteger();

  /**
   * What exists once the pool has started.
   *
   * @param fleet null under another's cap, whose owner is the member
   */
  public record Started(
      ConnectionPool pool, Scheduler scheduler, Quota cap, @Nullable Fleet fleet) {}

  private final List<PoolListener> listeners;
  private final BorrowTimers timers;

  /** Makes starts, changes and closes take turns. It is never held while waiting. */
  private final ReentrantLock lock = new ReentrantLock();

  private final int number = poolNumbers.incrementAndGet();
  private final @Nullable Scheduler givenScheduler;
  private final @Nullable Quota givenCap;
  private final AtomicBoolean holdsScheduler = new AtomicBoolean();

  /** The data source's own pool, if this one is a sibling. Set before the start. */
  private @Nullable ConnectionPool parent;

  // Written under the lock.
  private volatile PoolSettings beforeStart;
  private volatile @Nullable Started started;
  private volatile boolean closed;
  private volatile boolean suspended;

  /** Creates a pool that has not started. Null stands for a scheduler, or a cap, of its own. */
  public Lifecycle(PoolSettings settings, @Nullable Scheduler scheduler, @Nullable SharedCap cap) {
    this(settings, scheduler, cap, new CopyOnWriteArrayList<>(), new BorrowTimers());
  }

  private Lifecycle(
      PoolSettings settings,
      @Nullable Scheduler scheduler,
      @Nullable Quota cap,
      List<PoolListener> listeners,
      BorrowTimers timers) {
    this.listeners = listeners;
    this.timers = timers;
    this.beforeStart = settings;
    this.givenScheduler = scheduler;
    this.givenCap = cap;
  }

  /**
   * Creates a pool and starts it.
   *
   * @throws InvalidSettingException if there is no URL, or no driver for it
   */
  public static Lifecycle start(
      PoolSettings settings, @Nullable Scheduler scheduler, @Nullable SharedCap cap) {
    Lifecycle lifecycle = new Lifecycle(settings, scheduler, cap);
    lifecycle.startParts();
    return lifecycle;
  }

  /** Creates one of a tenant's pools and starts it. */
  public static Lifecycle start(
      PoolSettings settings,
      Scheduler scheduler,
      @Nullable Quota quota,
      CostMeter cost,
      boolean suspended) {
    Lifecycle lifecycle =
        new Lifecycle(
            settings, scheduler, quota, new CopyOnWriteArrayList<>(), new BorrowTimers(cost));
    lifecycle.suspended = suspended;
    lifecycle.startParts();
    return lifecycle;
  }

  /** Starts another pool under the cap of this running one, with the same listeners and timers. */
  public Lifecycle startSibling(PoolSettings settings) {
    Started parts = Objects.requireNonNull(started);
    Lifecycle sibling = new Lifecycle(settings, parts.scheduler, parts.cap, listeners, timers);
    sibling.parent = parts.pool;
    sibling.startParts();
    return sibling;
  }

  public String name() {
    String given = settings().name();
    return given != null ? given : "pool-" + number;
  }

  public PoolSettings settings() {
    Started parts = started;
    return parts == null ? beforeStart : parts.pool.settings();
  }

  /** The listeners beyond those in the settings. The list may be changed. */
  public List<PoolListener> listeners() {
    return listeners;
  }

  public BorrowTimers timers() {
    return timers;
  }

  /** Lends a connection, and starts the pool for it if need be. */
  public Connection borrow(BorrowRequest request) throws SQLException {
    return started().pool.borrow(request);
  }

  /** Returns the running parts, and starts them if need be. */
  public Started started() throws SQLException {
    Started parts = started;
    return parts != null ? parts : startOnFirstUse();
  }

  private Started startOnFirstUse() throws SQLException {
    lock.lock();
    try {
      if (closed) {
        throw closedError();
      }
      return started != null ? started : startParts();
    } catch (InvalidSettingException invalid) {
      throw refusal(invalid);
    } finally {
      lock.unlock();
    }
  }

  /** Returns what a borrower is told of settings that cannot be used. */
  public static SQLException refusal(InvalidSettingException cause) {
    return new SQLNonTransientConnectionException(cause.getMessage(), "08001", cause);
  }

  /** Returns what a borrower is told once the pool has been closed. */
  public SQLException closedError() {
    return new SQLNonTransientConnectionException("Pool " + name() + " is closed", "08003");
  }

  private Started startParts() {
    PoolSettings settings = beforeStart;
    // Nothing may refuse the settings after the fleet is joined, or its member would stay for good.
    ReplicaPools.check(settings, name());
    Scheduler scheduler = givenScheduler != null ? givenScheduler : SystemScheduler.acquire();
    holdsScheduler.set(givenScheduler == null);
    try {
      SharedCap own =
          givenCap == null ? SharedCap.ofOneDataSource(settings.maxSize(), scheduler) : null;
      Quota cap = own != null ? own : Objects.requireNonNull(givenCap);
      ConnectionPool pool =
          new ConnectionPool(name(), settings, scheduler, cap, listeners, timers, parent);
      Fleet fleet =
          own != null ? Fleet.join(name(), settings.fleet(), own.allowance(), scheduler) : null;
      pool.setSuspended(suspended);
      pool.configure(settings);
      Started parts = new Started(pool, scheduler, cap, fleet);
      started = parts;
      // Pools under another's cap come and go by the thousand.
      if (givenCap == null) {
        logStart(settings);
      }
      return parts;
    } catch (RuntimeException | Error failure) {
      releaseIfHeld(scheduler);
      throw failure;
    }
  }

  private void logStart(PoolSettings settings) {
    log.info(
        "Cistern serves pool {} ({}): min-size {}, max-size {}{}",
        name(),
        settings.dialect().name(),
        settings.minSize(),
        settings.maxSize(),
        settings.pooling() ? "" : ", pooling off");
  }

  /** Puts other settings in force, or throws and changes nothing. */
  public void reconfigure(UnaryOperator<PoolSettings> change) {
    locked(
        () -> {
          PoolSettings next = change.apply(settings());
          Started parts = started;
          if (parts == null) {
            beforeStart = next;
            return;
          }
          Runnable rejoin = parts.fleet == null ? null : parts.fleet.prepare(next.fleet());
          parts.pool.configure(keepingName(next));
          if (rejoin != null) {
            rejoin.run();
            parts.cap.setLimit(next.maxSize());
          }
        });
  }

  private PoolSettings keepingName(PoolSettings next) {
    String wanted = next.name();
    if (wanted == null) {
      return next.toBuilder().name(settings().name()).build();
    }
    if (!wanted.equals(name())) {
      throw new InvalidSettingException(
          "name", wanted, "a running pool keeps its name, " + name() + ", which its meters carry");
    }
    return next;
  }

  public boolean isSuspended() {
    return suspended;
  }

  public void setSuspended(boolean value) {
    locked(
        () -> {
          suspended = value;
          running().ifPresent(pool -> pool.setSuspended(value));
        });
  }

  /** Returns the pool if it has started. */
  public Optional<ConnectionPool> running() {
    return Optional.ofNullable(started).map(Started::pool);
  }

  /** Returns the membership of a pool that has started under a cap of its own. */
  public Optional<Fleet> fleet() {
    return Optional.ofNullable(started).map(Started::fleet);
  }

  public PoolStats stats() {
    return running().map(ConnectionPool::stats).orElse(PoolStats.EMPTY);
  }

  public PoolSnapshot snapshot() {
    return running().map(ConnectionPool::snapshot).orElseGet(this::snapshotBeforeStart);
  }

  private PoolSnapshot snapshotBeforeStart() {
    State state = closed ? State.CLOSED : State.NOT_STARTED;
    return new PoolSnapshot(
        name(),
        state,
        beforeStart.describe(),
        stats(),
        List.of(),
        List.of(),
        null,
        List.of(),
        List.of());
  }

  public boolean isClosed() {
    return running().map(ConnectionPool::isClosed).orElse(closed);
  }

  /** Closes the pool if it is empty and has not been used for so long. */
  public boolean closeIfUnused(Duration unusedFor) {
    return running().map(pool -> pool.closeIfUnused(unusedFor)).orElse(false);
  }

  /** Begins what {@link #close} finishes, so that many pools can close side by side. */
  public void beginClose() {
    locked(
        () -> {
          closed = true;
          running().ifPresent(ConnectionPool::beginClose);
        });
  }

  /** Closes the pool, and returns once its connections are gone. */
  public void close() {
    beginClose();
    Started parts = started;
    if (parts != null) {
      parts.pool.close();
      fleet().ifPresent(Fleet::close);
      releaseIfHeld(parts.scheduler);
    }
  }

  private void releaseIfHeld(Scheduler scheduler) {
    if (holdsScheduler.getAndSet(false)) {
      scheduler.release();
    }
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
