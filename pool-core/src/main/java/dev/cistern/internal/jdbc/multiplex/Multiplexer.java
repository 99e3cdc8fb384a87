package dev.cistern.internal.jdbc.multiplex;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.session.physical.SessionCounters;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * The logical connections of one pool: its borrowers under {@code multiplex}. The engine sees one
 * only while it has a connection, so the pool must ask here before it closes.
 */
public final class Multiplexer {
  public final Servers servers;

  private final SessionCounters counters;
  private final Scheduler scheduler;
  private final CompletableFuture<Boolean> emptied = new CompletableFuture<>();
  private final AtomicInteger openCount = new AtomicInteger();

  /**
   * Whether a borrower may join without the lock. It counts itself in and then reads this, while a
   * close clears this and then reads the count, so one of the two sees the other.
   */
  private volatile boolean admitsFreely;

  private boolean hadAny;
  private volatile boolean closed;

  public Multiplexer(Scheduler scheduler, SessionCounters counters) {
    this.scheduler = scheduler;
    this.servers = new Servers(scheduler);
    this.counters = counters;
  }

  /** Returns a connection that takes a physical one whenever it needs one. */
  public MultiplexedConnection hold(Route route, SessionRules rules) throws SQLException {
    openCount.incrementAndGet();
    if (!admitsFreely && !admit()) {
      left();
      throw new SQLNonTransientConnectionException("The pool is closed", "08003");
    }
    CarriedState state = new CarriedState(rules.settings.autoCommit());
    return new MultiplexedConnection(route, counters, this::left, rules.dialect, state);
  }

  private synchronized boolean admit() {
    if (closed) {
      return false;
    }
    if (!hadAny) {
      hadAny = true;
      counters.firstLogicalConnectionOpened();
    }
    admitsFreely = true;
    return true;
  }

  /** Returns how many logical connections there are now. */
  public int openCount() {
    return openCount.get();
  }

  private void left() {
    if (openCount.decrementAndGet() == 0 && closed) {
      emptied.complete(true);
    }
  }

  /**
   * Refuses new logical connections, and closes the engine once the last has left or the grace has
   * passed.
   */
  public void close(Duration grace, Runnable closeEngine) {
    synchronized (this) {
      closed = true;
      admitsFreely = false;
    }
    if (openCount.get() == 0) {
      emptied.complete(true);
    } else {
      Future<?> deadline =
          scheduler.schedule(() -> emptied.complete(false), NANOSECONDS.convert(grace));
      var unused = emptied.thenRun(() -> deadline.cancel(false));
    }
    var unused = emptied.thenRun(closeEngine);
  }

  /**
   * Waits, through interrupts, until a {@link #close} has no more logical connections to wait for.
   */
  public void awaitClosed() {
    emptied.join();
  }

  /** Closes if there is no logical connection and the engine agrees, with no new one in between. */
  public synchronized boolean closeIfUnused(BooleanSupplier closeEngineIfUnused) {
    admitsFreely = false;
    boolean unused = openCount.get() == 0 && closeEngineIfUnused.getAsBoolean();
    if (unused) {
      closed = true;
    }
    return unused;
  }

  public boolean isClosed() {
    return closed;
  }
}
