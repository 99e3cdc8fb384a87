package dev.cistern.internal.engine;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.cistern.monitor.EvictionReason;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which pings and logins to start.
 *
 * <p>Nothing is queued for later: each call looks at the waiters of that moment, so a login that
 * nobody needs any more is never started. An attempt belongs to no waiter. Whichever connection is
 * ready first goes to the first in line.
 */
final class Supply<R> {
  private static final int MAX_PARALLEL_LOGINS = 64;

  /** Each abandoned login holds a thread, perhaps for good. */
  static final int MAX_ABANDONED_LOGINS = 128;

  /** A metered database that has seen no login for this long may have to wake up first. */
  private static final long STAYS_AWAKE = MINUTES.toNanos(1);

  private static final int MAX_DOUBLINGS = 8;

  private final Source<R> source;
  private final Slots<R> slots;
  private final Lines<R> lines;
  private final WaitQueue<R> queue;
  private final Growth growth;
  private final Permits<R> permits;
  private final Attempts<R> attempts;
  private final Outage outage;
  private final Closer<R> closer;
  private final Mode mode;
  private final PoolClock clock;
  private int replacementsDue;

  /** The permit of an overdue attempt is being freed for a second one. */
  private boolean secondAttemptDue;

  Supply(
      Source<R> source,
      Slots<R> slots,
      Lines<R> lines,
      WaitQueue<R> queue,
      Growth growth,
      Permits<R> permits,
      Attempts<R> attempts,
      Outage outage,
      Closer<R> closer,
      Mode mode,
      PoolClock clock) {
    this.source = source;
    this.slots = slots;
    this.lines = lines;
    this.queue = queue;
    this.growth = growth;
    this.permits = permits;
    this.attempts = attempts;
    this.outage = outage;
    this.closer = closer;
    this.mode = mode;
    this.clock = clock;
  }

  /** Asks for a connection to take over from one that is about to close. */
  void replaceOne() {
    replacementsDue++;
  }

  void provide() {
    pingForWaiters();
    loginForWaiters();
    if (lines.demand() == 0) {
      secondAttemptDue = false;
    } else {
      trySecondAttempt();
    }
    if (!queue.isEmpty()) {
      // Should word of a return or a permit be lost to an error, the waiters are served all the
      // same.
      clock.ringBy(clock.now() + Sweeper.TICK);
    }
    loginAhead();
  }

  /**
   * Whether no connection works and no login is going to, so that waiting is pointless. A retry
   * that is due and only lacks a permit may still work.
   */
  boolean isHopeless() {
    return outage.isConfirmed()
        && (attempts.pendingLogins() > 0 || !isLoginAllowed())
        && slots.first(slot -> !slot.isRetiring() && !slot.isChecking()) == null
        && attempts.oldest(attempt -> !attempts.patience.isOverdue(attempt)) == null;
  }

  private int unprovidedWaiters() {
    return Math.max(0, lines.demand() - attempts.pending());
  }

  private void pingForWaiters() {
    Waiter<R> first = queue.first();
    if (first == null) {
      return;
    }
    for (int wanted = unprovidedWaiters() - (secondAttemptDue ? 1 : 0); wanted > 0; wanted--) {
      // The one used last is the likeliest to work, and this lets the others time out.
      Slot<R> cold =
          slots.lowest(
              slot -> slot.isCold() && first.fits(slot, mode.limits, clock.now()),
              history -> -history.usedAt);
      if (cold == null) {
        return;
      }
      attempts.startPing(cold);
    }
  }

  private void loginForWaiters() {
    int unprovided = unprovidedWaiters();
    int returning = unprovided == 0 ? 0 : countReturning();
    int wanted =
        growth.loginsFor(unprovided, returning, attempts.patience.loginTime.nanos(), clock.now());
    if (unprovided > 0) {
      wanted = Math.max(wanted, Math.min(unprovided, loginsDueAtOnce()));
    }
    Slot<R> tooOld = unprovided == 0 ? null : idleButTooOldForFirstWaiter();
    if ((tooOld != null && attempts.pendingLogins() == 0) || (secondAttemptDue && unprovided > 0)) {
      wanted = Math.max(wanted, 1);
    }
    if (wanted < unprovided && !permits.isFull()) {
      clock.ringBy(growth.nextDecisionAt());
    }
    for (; wanted > 0 && mayLogIn(); wanted--) {
      boolean burst = attempts.pendingLogins() == 0 && growth.isBurst();
      if (!permits.tryTakeOrAsk(wanted, burst)) {
        if (closer.closing() < wanted) {
          makeRoom(tooOld);
        }
        return;
      }
      startLogin(secondAttemptDue);
    }
  }

  /**
   * Counts the connections that will serve the queue without a ping or a login. Returns take no
   * lock, so those that were out when the queue was served may all be ready by now.
   */
  private int countReturning() {
    Waiter<R> first = queue.first();
    return slots.count(
        slot ->
            slot.isOut()
                ? !slot.isRetiring()
                : slot.isReady() && first != null && first.fits(slot, mode.limits, clock.now()));
  }

  /**
   * Counts the waiters who should not wait for returns at all: those for whom room is reserved, and
   * those who would not be waiting if the returns that workers are finishing had been instant.
   */
  private int loginsDueAtOnce() {
    int demand = lines.demand();
    boolean spares = !mode.limits.metered() && demand <= slots.count(Slot::isFinishing);
    return (spares ? demand : lines.reservedDemand()) - attempts.pending();
  }

  private @Nullable Slot<R> idleButTooOldForFirstWaiter() {
    Waiter<R> first = queue.first();
    return first == null
        ? null
        : slots.first(slot -> slot.isIdle() && !first.fits(slot, mode.limits, clock.now()));
  }

  private void makeRoom(@Nullable Slot<R> tooOld) {
    if (tooOld != null) {
      closer.retire(tooOld, EvictionReason.MAX_LIFETIME, null);
    } else {
      giveUpOne(attempt -> attempt.writtenOff && attempts.patience.isOverdue(attempt));
    }
  }

  /**
   * Starts a login beside attempts that are all overdue. Each further one waits twice as long, so a
   * database that is merely slow sees very few.
   */
  private void trySecondAttempt() {
    Attempt<R> youngest = attempts.youngestPending();
    if (youngest == null) {
      return;
    }
    int doublings = attempts.count(attempt -> attempt.second && !attempt.writtenOff);
    long patience = attempts.patience.with(youngest);
    if (patience == Limits.NEVER || doublings > MAX_DOUBLINGS) {
      return;
    }
    if (!clock.reached(youngest.startedAt + (patience << doublings)) || !isLoginAllowed()) {
      return;
    }
    if (permits.tryTakeOrAsk(1, /* burst= */ false)) {
      startLogin(true);
    } else if (closer.closing() == 0) {
      Slot<R> cold = slots.lowest(Slot::isCold, history -> history.usedAt);
      if (cold != null) {
        // The overdue attempt goes on, so if it is merely slow the pool learns how slow.
        closer.abortIfIdle(cold, EvictionReason.PING_FAILED);
      } else {
        secondAttemptDue = giveUpOne(attempts.patience::isOverdue);
      }
    }
  }

  /**
   * Frees the permit of a stuck attempt. A login that is given up may yet open a session beyond
   * {@code max-size}, so that is done only for a pool with no connection at all.
   */
  private boolean giveUpOne(Predicate<Attempt<R>> stuck) {
    boolean desperate = slots.size() == 0 && permits.mustReuseOwn();
    Attempt<R> victim =
        attempts.oldest(attempt -> (desperate || !attempt.isLogin()) && stuck.test(attempt));
    if (victim == null) {
      return false;
    }
    attempts.giveUpEarly(victim);
    permits.settle();
    clock.ringBy(clock.now());
    return true;
  }

  /** Starts the logins that nobody is waiting for: up to {@code min-size}, and replacements. */
  private void loginAhead() {
    if (!mode.mayCauseTraffic() || outage.isConfirmed()) {
      replacementsDue = 0;
    }
    if (!mode.mayCauseTraffic() || permits.isFull()) {
      return;
    }
    int wanted = Math.max(permits.belowFloor(), replacementsDue);
    for (; wanted > 0 && mayLogIn(); wanted--) {
      if (!permits.tryTakeSpare()) {
        replacementsDue = 0;
        clock.ringBy(clock.now() + Sweeper.TICK);
        return;
      }
      startLogin(false);
    }
  }

  private void startLogin(boolean second) {
    secondAttemptDue = false;
    replacementsDue = Math.max(0, replacementsDue - 1);
    growth.loginStarted();
    attempts.startLogin(second);
  }

  private boolean mayLogIn() {
    int most = isInDoubt() ? 1 : Math.min(MAX_PARALLEL_LOGINS, permits.loginsAllowedByCap());
    return attempts.pendingLogins() < most && isLoginAllowed();
  }

  /** Whether one login must find out for all the others. */
  private boolean isInDoubt() {
    return outage.cause() != null
        || !source.isProven()
        || (mode.limits.metered() && clock.now() - outage.succeededAt() > STAYS_AWAKE);
  }

  private boolean isLoginAllowed() {
    return attempts.abandoned() < MAX_ABANDONED_LOGINS && clock.reached(outage.retryAt());
  }
}
