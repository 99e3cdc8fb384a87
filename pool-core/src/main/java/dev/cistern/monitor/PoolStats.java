package dev.cistern.monitor;

import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The numbers of one pool, or the sum over several.
 *
 * @param counts how things stand now
 * @param totals what has happened since the pool started
 * @param sessions what borrowers have done to their connections
 * @param workloads the numbers of each workload by its name, {@code default} among them; empty for
 *     a pool without workloads
 * @param counters the count of each {@link Counter}
 */
public record PoolStats(
    Counts counts,
    Totals totals,
    SessionStats sessions,
    Map<String, WorkloadStats> workloads,
    Counters counters) {
  /** The numbers of a pool that has done nothing. */
  public static final PoolStats EMPTY =
      new PoolStats(Counts.NONE, Totals.NONE, SessionStats.NONE, Map.of(), Counters.NONE);

  /** Copies the workloads, in the order of their names. */
  public PoolStats {
    workloads =
        workloads.isEmpty() ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(workloads));
  }

  /** Returns what is left of these numbers once the pool has gone: those that only rise. */
  public PoolStats afterClose() {
    var past = new SessionStats(0, sessions.earlyCommits(), sessions.resets(), sessions.pins());
    Map<String, WorkloadStats> former = new TreeMap<>(workloads);
    former.replaceAll((name, stats) -> stats.afterClose());
    return new PoolStats(Counts.NONE, totals, past, former, counters);
  }

  /** Returns the sum of these numbers and the others. */
  public PoolStats plus(PoolStats other) {
    Map<String, WorkloadStats> all = new TreeMap<>(workloads);
    other.workloads.forEach((name, stats) -> all.merge(name, stats, WorkloadStats::plus));
    return new PoolStats(
        counts.plus(other.counts),
        totals.plus(other.totals),
        sessions.plus(other.sessions),
        all,
        counters.plus(other.counters));
  }

  /**
   * Connections by state, and the callers who wait for one.
   *
   * @param idle ready to be lent
   * @param borrowed with a borrower
   * @param checking being pinged, or cleaned by a worker after their borrower has left
   * @param opening logging in
   * @param closing being closed
   * @param abandoned logins that passed their deadline and have still not ended
   * @param waiting callers in the queue
   */
  public record Counts(
      int idle, int borrowed, int checking, int opening, int closing, int abandoned, int waiting) {
    /** No connections and no waiters. */
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, 0);

    /** Returns the connections that are open: idle, borrowed or being pinged. */
    public int open() {
      return idle + borrowed + checking;
    }

    /** Returns the sum of these counts and the others. */
    public Counts plus(Counts other) {
      return new Counts(
          idle + other.idle,
          borrowed + other.borrowed,
          checking + other.checking,
          opening + other.opening,
          closing + other.closing,
          abandoned + other.abandoned,
          waiting + other.waiting);
    }
  }

  /**
   * Counters that only rise.
   *
   * @param borrows every borrow, exactly, with the time held as estimated from samples
   * @param waits the borrows that found no connection ready, with the time that they waited
   * @param connects successful logins, with the time that they took
   * @param connectFailures logins that failed or were given up
   * @param timeouts borrows that ran out of time
   * @param refusals borrows that were turned away before that, by {@linkplain
   *     PoolEvent.Refused#reason reason}; a reason that never applied is absent
   * @param pingsSucceeded pings that were answered
   * @param pingsFailed pings that failed or hung
   * @param leaks leaks reported
   * @param evictions closed connections by reason; a reason that never applied is absent
   * @param rowsFetched rows read under block fetch
   * @param blocksFetched blocks read under block fetch
   */
  public record Totals(
      Timing borrows,
      Timing waits,
      Timing connects,
      long connectFailures,
      long timeouts,
      Map<String, Long> refusals,
      long pingsSucceeded,
      long pingsFailed,
      long leaks,
      Map<EvictionReason, Long> evictions,
      long rowsFetched,
      long blocksFetched) {
    /** Nothing has happened. */
    public static final Totals NONE =
        new Totals(Timing.NONE, Timing.NONE, Timing.NONE, 0, 0, Map.of(), 0, 0, 0, Map.of(), 0, 0);

    /** Copies the maps. */
    public Totals {
      refusals = Map.copyOf(refusals);
      evictions = Map.copyOf(evictions);
    }

    /** Returns how many connections were closed for the reason. */
    public long evictions(EvictionReason reason) {
      return evictions.getOrDefault(reason, 0L);
    }

    /** Returns the sum of these totals and the others. */
    public Totals plus(Totals other) {
      Map<EvictionReason, Long> allEvictions = new EnumMap<>(EvictionReason.class);
      allEvictions.putAll(evictions);
      other.evictions.forEach((reason, count) -> allEvictions.merge(reason, count, Long::sum));
      return new Totals(
          borrows.plus(other.borrows),
          waits.plus(other.waits),
          connects.plus(other.connects),
          connectFailures + other.connectFailures,
          timeouts + other.timeouts,
          Counters.sum(refusals, other.refusals),
          pingsSucceeded + other.pingsSucceeded,
          pingsFailed + other.pingsFailed,
          leaks + other.leaks,
          allEvictions,
          rowsFetched + other.rowsFetched,
          blocksFetched + other.blocksFetched);
    }
  }

  /**
   * How often something happened, and for how long in all.
   *
   * @param count how often
   * @param time for how long in all
   */
  public record Timing(long count, Duration time) {
    /** It never happened. */
    public static final Timing NONE = new Timing(0, Duration.ZERO);

    /** Returns the sum of this timing and the other. */
    public Timing plus(Timing other) {
      return new Timing(count + other.count, time.plus(other.time));
    }
  }
}
