package dev.cistern.internal.jdbc.replicas;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import dev.cistern.internal.jdbc.multiplex.Servers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A worker that asks one server one question at a time, on a connection of its own, so that neither
 * a full pool nor a server that hangs holds up the questions to another.
 */
final class Probe {
  static final Duration TIMEOUT = Duration.ofSeconds(3);

  private static final long FIRST_BACKOFF = MILLISECONDS.toNanos(20);
  private static final long LONGEST_BACKOFF = SECONDS.toNanos(1);
  private static final long PAUSE_AT_REST = MILLISECONDS.toNanos(250);

  /** What a probe is for. */
  interface Question {
    /** Asks, and returns the nanoseconds until the next time unless the probe is woken. */
    long ask(ConnectionHandle connection) throws SQLException;

    /**
     * Takes note of a failure.
     *
     * @param reachable whether the server did answer, though not as it should
     */
    void failed(String cause, boolean reachable);

    /** Takes note that the failure came after {@link #TIMEOUT} without an answer. */
    default void timedOut() {}
  }

  final ServerPool pool;
  final Waiters waiters;

  private final Servers servers;
  private final Scheduler scheduler;
  private final BooleanSupplier isResting;
  private volatile @Nullable Thread worker;
  private volatile boolean woken;
  private volatile boolean stopped;

  Probe(ServerPool pool, Scheduler scheduler, BooleanSupplier isResting) {
    this.pool = pool;
    this.scheduler = scheduler;
    this.isResting = isResting;
    this.waiters = new Waiters(scheduler);
    this.servers = new Servers(scheduler);
  }

  void start(Question question) {
    scheduler.execute(() -> run(question));
  }

  /** Has the question asked again as soon as possible, and never before this call. */
  void wake() {
    if (!woken) {
      woken = true;
      unpark();
    }
  }

  void stop() {
    stopped = true;
    unpark();
    pool.close();
  }

  private void unpark() {
    Thread thread = worker;
    if (thread != null) {
      scheduler.unpark(thread);
    }
  }

  private void run(Question question) {
    worker = Thread.currentThread();
    long backoff = FIRST_BACKOFF;
    while (!stopped) {
      woken = false;
      try {
        pause(isResting.getAsBoolean() ? PAUSE_AT_REST : askOnce(question), true);
        backoff = FIRST_BACKOFF;
      } catch (SQLException | RuntimeException | OutOfMemoryError failure) {
        // The URL may lead to a better server by now.
        pool.evict();
        pause(backoff, false);
        backoff = Math.min(LONGEST_BACKOFF, 2 * backoff);
      }
    }
    worker = null;
  }

  private long askOnce(Question question) throws SQLException {
    boolean reachable = false;
    long start = scheduler.nanoTime();
    try (ConnectionHandle connection = pool.borrow(TIMEOUT)) {
      try {
        return question.ask(connection);
      } finally {
        reachable = !connection.isClosed();
      }
    } catch (SQLException | RuntimeException failure) {
      if (!stopped && !isResting.getAsBoolean()) {
        question.failed(pool.describe(failure), reachable);
        if (!reachable && scheduler.nanoTime() - start >= TIMEOUT.toNanos()) {
          question.timedOut();
        }
      }
      throw failure;
    }
  }

  /**
   * Returns which server a connection is on, and keeps the questions on it from hanging. Not every
   * driver can.
   */
  String beginQuestions(ConnectionHandle connection) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, (int) TIMEOUT.toMillis());
    return servers.identify(connection);
  }

  private void pause(long nanos, boolean wakeable) {
    long end = scheduler.nanoTime() + nanos;
    for (long left = nanos; left > 0 && !stopped && !(wakeable && woken); ) {
      scheduler.park(left);
      left = end - scheduler.nanoTime();
    }
  }
}
