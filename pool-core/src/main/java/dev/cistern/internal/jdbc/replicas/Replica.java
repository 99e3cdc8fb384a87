package dev.cistern.internal.jdbc.replicas;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cistern.internal.dialects.Position;
import dev.cistern.internal.dialects.Replication;
import dev.cistern.internal.dialects.Replication.Replayed;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import dev.cistern.internal.jdbc.multiplex.Servers;
import dev.cistern.internal.jdbc.replicas.Progress.View;
import dev.cistern.internal.secrets.Secrets;
import dev.cistern.internal.support.Formats;
import dev.cistern.monitor.ReplicaStats;
import dev.cistern.monitor.ReplicaStats.Fallback;
import dev.cistern.monitor.ReplicaStats.Status;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One replica: its pool, its load, and whether it may serve a read. */
final class Replica {
  private static final Logger log = LoggerFactory.getLogger(Replica.class);

  /** How long after a mark a read that finds the primary full waits for a replica to reach it. */
  static final long PATIENCE = MILLISECONDS.toNanos(20);

  final String url;
  final ServerPool pool;
  final ReplicaWatch watch;
  final AtomicInteger inUse = new AtomicInteger();
  final LongAdder reads = new LongAdder();

  private final String name;
  private final Replicas owner;
  private final @Nullable Replication replication;
  private final Scheduler scheduler;

  /** The sessions that have been seen to be no further back than the probe's. */
  private final Servers vetted;

  private final AtomicReference<Status> logged = new AtomicReference<>(Status.UP);

  Replica(
      Replicas owner,
      String name,
      String url,
      ServerPool pool,
      Probe probe,
      @Nullable Replication replication) {
    this.owner = owner;
    this.name = name;
    this.url = url;
    this.pool = pool;
    this.replication = replication;
    this.scheduler = owner.scheduler;
    this.vetted = new Servers(scheduler);
    this.watch = new ReplicaWatch(owner, replication, probe, this::logChange);
  }

  /**
   * Returns why a read should not try this replica, or null. One that is about to catch up passes
   * only while the read would have to queue for the primary too.
   */
  @Nullable Fallback obstacle(Need need) {
    View view = watch.view();
    long now = scheduler.nanoTime();
    Fallback unfit = unfitness(view, now);
    if (unfit != null || view.meets(need)) {
      return unfit;
    }
    Position replayed = view.replayed();
    if (need.position() != null && (replayed == null || !replayed.isRelatedTo(need.position()))) {
      return Fallback.POSITION;
    }
    if (owner.isPrimaryFull() && patienceEnds(view, now) - now > 0) {
      return null;
    }
    owner.suggest(markFor(view, need));
    return shortfall(view, need);
  }

  /** Returns why the replica cannot serve a read, or null, after any wait that is worthwhile. */
  @Nullable Fallback catchUp(Need need) {
    Fallback obstacle = obstacle(need);
    View view = watch.view();
    if (obstacle != null || (view.status() == Status.UP && view.meets(need))) {
      return obstacle;
    }
    long mark = markFor(view, need);
    owner.demand(mark);
    watch.probe.waiters.await(
        () -> {
          View seen = watch.view();
          return seen.meets(need) || seen.reached() >= mark || seen.status() != Status.UP;
        },
        patienceEnds(view, scheduler.nanoTime()));
    view = watch.view();
    Fallback unfit = unfitness(view, scheduler.nanoTime());
    return unfit != null || view.meets(need) ? unfit : shortfall(view, need);
  }

  /** Waits, for a read that can go nowhere else, and returns whether the replica has caught up. */
  boolean catchUp(Need need, Duration timeout) {
    owner.demand(need.mark());
    watch.probe.waiters.await(() -> canServe(need), scheduler.nanoTime() + Replicas.nanos(timeout));
    return canServe(need);
  }

  private boolean canServe(Need need) {
    View view = watch.view();
    return view.meets(need) && unfitness(view, scheduler.nanoTime()) == null;
  }

  /** Once the replica has a fresh mark, a position that it still lacks is not the primary's. */
  private long markFor(View view, Need need) {
    return view.meets(new Need(0, need.position())) ? need.mark() : owner.writes.nextMark();
  }

  private static long patienceEnds(View view, long now) {
    Mark oldest = view.oldestUnreached();
    return (oldest == null ? now : oldest.takenAt()) + PATIENCE;
  }

  private static Fallback shortfall(View view, Need need) {
    return view.reached() < need.mark() ? Fallback.BEHIND : Fallback.POSITION;
  }

  private @Nullable Fallback unfitness(View view, long now) {
    return switch (status(view, now)) {
      case UP -> null;
      case LATE -> Fallback.LATE;
      case FOREIGN, UNPROVEN -> Fallback.FOREIGN;
      case STARTING, DOWN -> Fallback.DOWN;
    };
  }

  /**
   * While the primary is unreachable, a replica that has its last mark has all there is to have.
   */
  private Status status(View view, long now) {
    if (view.replayed() == null) {
      return view.status();
    } else if (!view.doubt().isEmpty() && owner.readsOwnWrites()) {
      return Status.UNPROVEN;
    }
    Mark known = view.current() != null ? view.current() : view.oldestUnsent();
    boolean isRecent = known != null && now - known.takenAt() <= owner.maxLag();
    boolean hasAll = view.oldestUnsent() == null && owner.isPrimaryUnreachable();
    return isRecent || hasAll ? view.status() : Status.LATE;
  }

  /**
   * Whether what the probe has found holds for a connection that has just been borrowed. It might
   * lead to another server, or to one that has restarted with less, so a new one is asked once.
   */
  boolean vouchesFor(ConnectionHandle connection) throws SQLException {
    if (replication == null) {
      return true;
    }
    View view = watch.view();
    Position probed = view.replayed();
    if (probed == null) {
      return false;
    }
    boolean isSound = true;
    if (!vetted.knows(connection)) {
      connection.setAutoCommit(true);
      Replayed own = replication.replayed(connection);
      isSound = own != null && own.position().includes(probed);
    }
    if (isSound && vetted.identify(connection).equals(view.server())) {
      return true;
    }
    watch.lose(Status.DOWN, "its connections lead to more than one server, or it has restarted");
    pool.evict();
    watch.probe.pool.evict();
    return false;
  }

  /** Whether the probe is still on the server of a connection that it has vouched for. */
  boolean watches(ConnectionHandle connection) throws SQLException {
    return replication == null || vetted.identify(connection).equals(watch.view().server());
  }

  /** Keeps reads away, after one of them has lost its connection, until the probe has looked. */
  void suspect(Throwable failure) {
    watch.lose(Status.DOWN, pool.describe(failure));
    watch.probe.wake();
  }

  void close() {
    watch.probe.stop();
    pool.close();
  }

  private void logChange() {
    Status now = status(watch.view(), scheduler.nanoTime());
    if (now == Status.STARTING || logged.getAndSet(now) == now) {
      return;
    }
    if (now == Status.UP) {
      log.info("Pool {} now reads from {}", owner.name, name);
    } else {
      String detail = Formats.oneLine(stats().detail());
      log.warn(
          "Pool {} does not read from {}, which is {}: {}", owner.name, name, now.label(), detail);
    }
  }

  ReplicaStats.Replica stats() {
    View view = watch.view();
    long now = scheduler.nanoTime();
    Status status = status(view, now);
    Mark unsent = view.oldestUnsent();
    Duration lag =
        view.replayed() == null
            ? null
            : Duration.ofNanos(unsent == null ? 0 : now - unsent.takenAt());
    return new ReplicaStats.Replica(
        name, Secrets.safeUrl(url), status, detail(view, status), lag, reads.sum(), inUse.get());
  }

  private String detail(View view, Status status) {
    String ofPrimary = owner.primaryProblem();
    if (status == Status.UP || !view.detail().isEmpty()) {
      return view.detail();
    } else if (status == Status.UNPROVEN) {
      return view.doubt();
    } else if (!ofPrimary.isEmpty()) {
      return "the primary's position is not known: " + ofPrimary;
    }
    return status == Status.LATE
        ? "it is not known to be within replicas.max-lag of the primary"
        : "it has not caught up with the primary yet";
  }
}
