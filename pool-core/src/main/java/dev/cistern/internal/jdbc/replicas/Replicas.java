package dev.cistern.internal.jdbc.replicas;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cistern.config.Consistency;
import dev.cistern.config.PoolSettings;
import dev.cistern.internal.dialects.Position;
import dev.cistern.internal.dialects.Replication;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.monitor.ReplicaStats;
import dev.cistern.monitor.ReplicaStats.Fallback;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The replicas of one pool, of which there may be none, and the choice among them. */
public final class Replicas {
  private static final long LONGEST_HEARTBEAT = MILLISECONDS.toNanos(250);
  private static final long SHORTEST_HEARTBEAT = MILLISECONDS.toNanos(5);

  /** How long after the last read a metered database is left alone. */
  private static final long METERED_SILENCE = SECONDS.toNanos(10);

  /** The pool that has these replicas. */
  public interface Primary {
    /** Starts a further pool. */
    ServerPool open(PoolSettings settings, boolean servesBorrowers);

    /** Whether all connections that its borrowers have used, and are still open, lead here. */
    boolean leadsOnlyTo(String server);

    boolean isSuspended();
  }

  /**
   * Where a read should go.
   *
   * @param replica null for the primary
   * @param reason why, if it is the primary
   */
  record Choice(@Nullable Replica replica, Fallback reason) {}

  final String name;
  final Scheduler scheduler;
  final Writes writes = new Writes();
  final AtomicInteger onPrimary = new AtomicInteger();
  final LongAdder retries = new LongAdder();

  private final Primary primary;
  private final Map<Fallback, LongAdder> fallbacks = new ConcurrentHashMap<>();

  private volatile PoolSettings settings;
  private volatile List<Replica> all = List.of();
  private volatile @Nullable PrimaryWatch watch;

  /** A read has come since a write last woke the probe, so another will probably follow. */
  private volatile boolean expectsRead;

  private volatile long lastReadAt;
  private boolean closed;

  /** Creates the replicas of a pool, which has none until they are {@link #configure}d. */
  public Replicas(String name, PoolSettings settings, Primary primary, Scheduler scheduler) {
    this.name = name;
    this.settings = settings;
    this.primary = primary;
    this.scheduler = scheduler;
    this.lastReadAt = scheduler.nanoTime();
  }

  /**
   * Puts settings in force. A replica whose URL keeps its place in the list keeps its connections.
   *
   * @param ofReplicas what {@link ReplicaSettings#ofReplicas} has made of them
   */
  public synchronized void configure(PoolSettings next, List<PoolSettings> ofReplicas) {
    if (closed) {
      return;
    }
    settings = next;
    Replication replication = ofReplicas.isEmpty() ? null : ReplicaSettings.replication(next);
    List<Replica> before = all;
    List<Replica> after = new ArrayList<>();
    for (PoolSettings own : ofReplicas) {
      int index = after.size();
      boolean stays = index < before.size() && before.get(index).url.equals(own.url());
      after.add(stays ? update(before.get(index), own) : start(index, own, replication));
    }
    all = List.copyOf(after);
    before.stream().filter(old -> !after.contains(old)).forEach(Replica::close);
    watchPrimary(replication);
  }

  private Replica start(int index, PoolSettings own, @Nullable Replication replication) {
    Probe probe = openProbe(ofProbe(own));
    String url = Objects.requireNonNull(own.url());
    Replica replica =
        new Replica(
            this,
            ReplicaSettings.nameOf(index),
            url,
            primary.open(own, /* servesBorrowers= */ true),
            probe,
            replication);
    probe.start(replica.watch);
    return replica;
  }

  private Probe openProbe(PoolSettings own) {
    return new Probe(primary.open(own, /* servesBorrowers= */ false), scheduler, this::isResting);
  }

  private static Replica update(Replica replica, PoolSettings own) {
    replica.pool.configure(own);
    replica.watch.probe.pool.configure(ofProbe(own));
    return replica;
  }

  private static PoolSettings ofProbe(PoolSettings replica) {
    return ReplicaSettings.ofProbe(replica, Objects.requireNonNull(replica.name()));
  }

  private void watchPrimary(@Nullable Replication replication) {
    PrimaryWatch running = watch;
    if (replication == null) {
      watch = null;
      if (running != null) {
        running.probe.stop();
      }
    } else if (running != null) {
      running.probe.pool.configure(ReplicaSettings.ofProbe(settings, name));
      running.probe.wake();
    } else {
      Probe probe = openProbe(ReplicaSettings.ofProbe(settings, name));
      PrimaryWatch started = new PrimaryWatch(this, replication, probe);
      watch = started;
      probe.start(started);
    }
  }

  /** Stops the probes, and begins to close the pools. */
  public synchronized void close() {
    closed = true;
    all.forEach(Replica::close);
    watchPrimary(null);
  }

  public String name() {
    return name;
  }

  /** Whether there is any replica. */
  public boolean areConfigured() {
    return !all.isEmpty();
  }

  int maxSize() {
    return settings.maxSize();
  }

  List<Replica> all() {
    return all;
  }

  /** Returns what a read that begins now must see. */
  Need need(@Nullable Position position) {
    if (!expectsRead) {
      expectsRead = true;
    }
    PoolSettings current = settings;
    if (current.metered()) {
      lastReadAt = scheduler.nanoTime();
    }
    return new Need(readsOwnWrites() ? writes.required() : 0, position);
  }

  /** Chooses the least busy replica that has what a read needs, or is about to. */
  Choice choose(Need need) {
    List<Replica> replicas = all;
    Replica best = null;
    Fallback reason = Fallback.DOWN;
    int first = (int) (scheduler.random() * replicas.size());
    for (int i = 0; i < replicas.size(); i++) {
      Replica replica = replicas.get((first + i) % replicas.size());
      Fallback obstacle = replica.obstacle(need);
      if (obstacle != null) {
        reason = obstacle.compareTo(reason) < 0 ? obstacle : reason;
      } else if (best == null || replica.inUse.get() < best.inUse.get()) {
        best = replica;
      }
    }
    boolean spills = best != null && isFull(best) && primaryHasSpare();
    return spills ? new Choice(null, Fallback.BUSY) : new Choice(best, reason);
  }

  boolean isFull(Replica replica) {
    return replica.inUse.get() >= settings.maxSize();
  }

  boolean isPrimaryFull() {
    return onPrimary.get() >= settings.maxSize();
  }

  /** Reads that could wait for a replica leave a quarter of the primary's connections to writes. */
  private boolean primaryHasSpare() {
    return 4L * (onPrimary.get() + 1) <= 3L * settings.maxSize();
  }

  /** Notes that something may have been committed on the primary. */
  void wrote() {
    if (writes.note() && expectsRead && readsOwnWrites()) {
      expectsRead = false;
      suggest(writes.required());
    }
  }

  boolean readsOwnWrites() {
    return settings.replicasConsistency() == Consistency.OWN_WRITES;
  }

  /** Sees to it that there will be a mark with this number. */
  void demand(long mark) {
    PrimaryWatch running = watch;
    if (running != null) {
      running.demand(mark);
    }
  }

  /** Asks for a mark that nobody waits for, which is taken if marks have been paying off. */
  void suggest(long mark) {
    PrimaryWatch running = watch;
    if (running != null && running.pace.allowsMark(scheduler.nanoTime())) {
      running.demand(mark);
    }
  }

  /** Returns how many reads the replicas have served. */
  long reads() {
    return all.stream().mapToLong(replica -> replica.reads.sum()).sum();
  }

  /** Returns a token for all that the pool has committed. */
  public String position() {
    lastReadAt = scheduler.nanoTime();
    PrimaryWatch running = watch;
    return running == null ? Position.UNKNOWN_TOKEN : running.token();
  }

  boolean writesOnlyTo(String server) {
    return primary.leadsOnlyTo(server);
  }

  String primaryProblem() {
    PrimaryWatch running = watch;
    return running == null ? "" : running.problem();
  }

  boolean isPrimaryUnreachable() {
    PrimaryWatch running = watch;
    return running != null && running.isUnreachable();
  }

  long maxLag() {
    return nanos(settings.replicasMaxLag());
  }

  /** Returns the longest time between two marks. */
  long heartbeat() {
    return Math.max(SHORTEST_HEARTBEAT, Math.min(LONGEST_HEARTBEAT, maxLag() / 4));
  }

  private boolean isResting() {
    return primary.isSuspended()
        || (settings.metered() && scheduler.nanoTime() - lastReadAt > METERED_SILENCE);
  }

  /** Converts a duration, and shortens an unlimited one so that it can be added to a time. */
  static long nanos(Duration duration) {
    return Math.min(NANOSECONDS.convert(duration), Long.MAX_VALUE / 4);
  }

  void countFallback(Fallback reason) {
    fallbacks.computeIfAbsent(reason, first -> new LongAdder()).increment();
  }

  /** Returns where reads have gone, and how each replica is. */
  public ReplicaStats stats() {
    Map<Fallback, Long> counts = new EnumMap<>(Fallback.class);
    for (Fallback reason : Fallback.values()) {
      LongAdder count = fallbacks.get(reason);
      counts.put(reason, count == null ? 0 : count.sum());
    }
    return new ReplicaStats(all.stream().map(Replica::stats).toList(), counts, retries.sum());
  }
}
