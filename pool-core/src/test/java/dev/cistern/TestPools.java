package dev.cistern;

import static java.util.concurrent.CompletableFuture.runAsync;

import dev.cistern.config.PoolSettings;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.Lifecycle;
import dev.cistern.testkit.FakeClock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Builds pools that run in virtual time. */
public final class TestPools {
  private TestPools() {}

  /** Builds a pool that is closed with its clock. */
  public static CisternDataSource on(FakeClock clock, PoolSettings settings) {
    return on(clock, scheduler(clock), settings);
  }

  /** Like {@link #on(FakeClock, PoolSettings)}, with a scheduler that adds to the clock's. */
  static CisternDataSource on(FakeClock clock, Scheduler scheduler, PoolSettings settings) {
    CisternDataSource pool = start(settings, scheduler);
    clock.beforeClose(pool::close);
    return pool;
  }

  public static Scheduler scheduler(FakeClock clock) {
    return new VirtualScheduler(clock, 1);
  }

  /**
   * Builds a pool of one connection, with real workers, whose clock stands still, so that however
   * slow the machine is, it never pings, checks its catalog for age, times out, or finds its
   * commits slow.
   */
  public static CisternDataSource timeless(PoolSettings settings) {
    return timeless(settings, () -> 0);
  }

  /** Like {@link #timeless(PoolSettings)}, but the test sets the time. No timer ever fires. */
  public static CisternDataSource timeless(PoolSettings settings, LongSupplier nanoTime) {
    return start(settings, new StoppedClock(nanoTime));
  }

  private static CisternDataSource start(PoolSettings settings, Scheduler scheduler) {
    return new CisternDataSource(Lifecycle.start(settings, scheduler, null), null);
  }

  private record StoppedClock(LongSupplier time) implements Scheduler {
    @Override
    public long nanoTime() {
      return time.getAsLong();
    }

    @Override
    public Future<?> schedule(Runnable task, long delayNanos) {
      return delayNanos > 0 ? new CompletableFuture<>() : runAsync(task, this::execute);
    }

    @Override
    public void execute(Runnable task) {
      Thread worker = new Thread(task, "timeless-worker");
      worker.setDaemon(true);
      worker.start();
    }

    @Override
    public void park(long nanos) {
      LockSupport.parkNanos(nanos);
    }

    @Override
    public void unpark(Thread thread) {
      LockSupport.unpark(thread);
    }
  }
}
