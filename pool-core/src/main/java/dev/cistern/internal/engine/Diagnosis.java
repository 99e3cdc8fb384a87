package dev.cistern.internal.engine;

import dev.cistern.config.Workload;
import dev.cistern.internal.support.CodeLocation;
import dev.cistern.internal.support.Formats;
import dev.cistern.monitor.PoolHealth;
import dev.cistern.monitor.PoolHealth.Status;
import dev.cistern.monitor.PoolStats.Counts;
import dev.cistern.monitor.Shortage;
import dev.cistern.monitor.Shortage.Cause;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Says why a caller got no connection, and whether the pool is healthy. It only reads. */
record Diagnosis<R>(
    String name,
    Inspector<R> inspector,
    Source<R> source,
    Slots<R> slots,
    Lines<R> lines,
    Permits<R> permits,
    Attempts<R> attempts,
    Outage outage,
    Deadlocks<R> deadlocks,
    Journal<R> journal,
    Mode mode,
    PoolClock clock) {
  private static final String DEADLOCK =
      "nested-borrow deadlock: every thread that holds a connection is waiting for another";
  private static final PoolHealth ALL_BORROWED =
      new PoolHealth(Status.BUSY, "every connection is borrowed");

  Refusal closed() {
    return new Refusal(Refusal.Kind.CLOSED, subject() + " is closed", null);
  }

  Refusal interrupted() {
    return new Refusal(
        Refusal.Kind.INTERRUPTED, subject() + ": interrupted while waiting for a connection", null);
  }

  Refusal jobTooLong(long job) {
    return new Refusal(
        Refusal.Kind.JOB_TOO_LONG,
        "%s refused a job of %s: the server ends every session after %s (server-session-limit)"
            .formatted(
                subject(), Formats.duration(job), Formats.duration(mode.limits.sessionLimit())),
        null);
  }

  Refusal queueFull(Line<R> line) {
    String headline =
        "has no room for another waiter (max-waiters is " + mode.limits.maxWaiters() + ")";
    return explained(Refusal.Kind.QUEUE_FULL, shortageOf(line)).apply(headline);
  }

  Refusal databaseDown() {
    return explained(Refusal.Kind.DATABASE_DOWN, shortage(null)).apply("has no working connection");
  }

  /** Explains once why waiters in this line are timing out, for any number of them. */
  Function<Waiter<R>, Refusal> timeoutsIn(Line<R> line) {
    Function<String, Refusal> explained = explained(Refusal.Kind.TIMED_OUT, shortageOf(line));
    return waiter -> explained.apply("had no connection for you in " + since(waiter.since));
  }

  Refusal deadlockBroken(Deadlocks.Deadlock<R> deadlock) {
    Throwable site = deadlock.held().borrowSite;
    String first = site == null ? null : CodeLocation.in(site.getStackTrace());
    String reason =
        "%s. This thread asks at %s, and %s"
            .formatted(
                DEADLOCK,
                CodeLocation.withCallers(deadlock.victim().thread),
                first == null ? "has borrowed one already" : "borrowed its first at " + first);
    Shortage shortage = new Shortage(Cause.DEADLOCK, nameOf(lines.of(deadlock.victim())), reason);
    return explained(Refusal.Kind.DEADLOCK, shortage)
        .apply("failed this borrow so that others can go on");
  }

  /** Says who keeps a pool that is closing from becoming empty. */
  String closeDelayed(long graceLeft) {
    return "%s is closing, and waits another %s for its borrowed connections (shutdown-grace)%s"
        .formatted(subject(), Formats.duration(graceLeft), inspector.locatedHolders().forLog());
  }

  /** Returns what makes a refusal of a headline. */
  private Function<String, Refusal> explained(Refusal.Kind kind, Shortage shortage) {
    Holders holders =
        kind == Refusal.Kind.DEADLOCK ? inspector.locatedHolders() : inspector.holders();
    String workload = shortage.workload() == null ? "" : " (workload " + shortage.workload() + ")";
    String tail = workload + explanation(shortage.description());
    String hint =
        shortage.cause() == Cause.IDLE_HOLDERS
            ? ". Most holders are idle outside a transaction: multiplex would lend their"
                + " connections meanwhile"
            : "";
    // A deadlock's reason has the locations that matter.
    String locations = kind == Refusal.Kind.DEADLOCK ? "" : holders.forCaller();
    // While a connection works, waiting for it may help.
    boolean rejected =
        outage.isRejection() && (kind == Refusal.Kind.DATABASE_DOWN || slots.size() == 0);
    return headline -> {
      String summary = subject() + " " + headline + tail;
      var report = new Refusal.Report(shortage, summary + hint, holders);
      return new Refusal(kind, summary + locations + hint, outage.cause(), report, rejected);
    };
  }

  private String explanation(String reason) {
    Counts counts = inspector.counts();
    return ": %s [borrowed=%d, idle=%d, checking=%d, opening=%d, waiting=%d, max-size=%d]%s"
        .formatted(
            reason,
            counts.borrowed(),
            counts.idle(),
            counts.checking(),
            counts.opening(),
            counts.waiting(),
            mode.limits.maxSize(),
            workloads());
  }

  private String subject() {
    return "Pool " + Formats.oneLine(name);
  }

  /** The one place that judges why a line's waiters get nothing. Messages and advice follow it. */
  private Shortage shortageOf(Line<R> line) {
    Workload workload = line.workload;
    String name = nameOf(line);
    if (deadlocks.explains(line)) {
      return new Shortage(Cause.DEADLOCK, name, DEADLOCK);
    }
    if (workload == null || line.room(lines.sharedRoom()) > 0 || mode.isSuspended()) {
      return shortage(name);
    }
    if (line.held >= workload.maxSize() && workload.maxSize() < mode.limits.maxSize()) {
      return new Shortage(
          Cause.WORKLOAD_FULL, name, "the workload is at its max-size of " + workload.maxSize());
    }
    return lines.all().stream().anyMatch(other -> other.unusedReserve() > 0)
        ? new Shortage(Cause.RESERVED, name, "what is not borrowed is reserved for other workloads")
        : shortage(name);
  }

  private Shortage shortage(@Nullable String workload) {
    if (mode.isSuspended()) {
      return new Shortage(Cause.SUSPENDED, workload, "it is suspended");
    }
    String trouble = troubleWithDatabase();
    if (trouble != null) {
      return new Shortage(Cause.DATABASE, workload, trouble);
    }
    if (permits.isAsking()) {
      return new Shortage(
          Cause.SHARED_LIMIT, workload, permits.explainWait(since(permits.askingSince())));
    }
    Slot<R> latest = slots.lowest(Slot::isBorrowed, history -> -history.borrowedAt);
    if (latest == null) {
      return new Shortage(
          Cause.CLEANUP,
          workload,
          slots.first(Slot::isFinishing) == null
              ? "connections are still closing"
              : "returned connections are still being cleaned");
    }
    int needless =
        slots.count(slot -> slot.isBorrowed() && source.couldBeLentMeanwhile(slot.resource()));
    return new Shortage(
        needless * 2 > slots.count(Slot::isBorrowed) ? Cause.IDLE_HOLDERS : Cause.ALL_BORROWED,
        workload,
        "all connections are borrowed, and none has changed hands for "
            + since(latest.history.borrowedAt));
  }

  private @Nullable String troubleWithDatabase() {
    Throwable refused = outage.cause();
    if (refused != null) {
      return outage.summary() + ": " + journal.describe(refused, null);
    }
    if (attempts.abandoned() >= Supply.MAX_ABANDONED_LOGINS) {
      return "login stuck: " + attempts.abandoned() + " were given up and have still not ended";
    }
    Attempt<R> stuck = attempts.oldest(attempt -> true);
    return stuck == null
        ? null
        : (stuck.isLogin() ? "login" : "ping") + " stuck for " + since(stuck.startedAt);
  }

  private static @Nullable String nameOf(Line<?> line) {
    return line.workload == null ? null : line.workload.name();
  }

  private String workloads() {
    StringBuilder text = new StringBuilder();
    lines
        .stats()
        .forEach(
            (workload, stats) ->
                text.append(
                    " [%s: borrowed=%d, waiting=%d]"
                        .formatted(workload, stats.borrowed(), stats.waiting())));
    return text.toString();
  }

  private String since(long time) {
    return Formats.duration(clock.now() - time);
  }

  /** Returns the pool's health, or null if only a ping or a login can tell. */
  @Nullable PoolHealth healthWithoutAsking() {
    if (mode.isClosed()) {
      return down(closed());
    }
    if (mode.isSuspended()) {
      return new PoolHealth(Status.ASLEEP, "suspended");
    }
    if (mode.limits.metered()) {
      if (outage.isCurrent() && slots.size() == 0) {
        return down(databaseDown());
      }
      return slots.first(slot -> slot.isBorrowed() && !slot.isRetiring()) != null
          ? new PoolHealth(Status.UP, "in use")
          : new PoolHealth(Status.ASLEEP, "metered, so it is left alone");
    }
    // With room to spare, a login finds out. Borrowed connections alone prove nothing.
    boolean noRoom = permits.isFull() || permits.isAsking();
    return noRoom && holdsOnlyBorrowed() ? ALL_BORROWED : null;
  }

  /** Returns the pool's health once a health check has been refused. */
  PoolHealth healthAfter(Refusal refusal) {
    PoolHealth known = healthWithoutAsking();
    if (known != null) {
      return known;
    }
    boolean onlyLackedAPermit =
        permits.isCapFull() && holdsOnlyBorrowed() && outage.cause() == null;
    return onlyLackedAPermit ? ALL_BORROWED : down(refusal);
  }

  private boolean holdsOnlyBorrowed() {
    return slots.count(Slot::isOut) == permits.taken();
  }

  private static PoolHealth down(Refusal refusal) {
    return new PoolHealth(Status.DOWN, String.valueOf(refusal.getMessage()));
  }
}
