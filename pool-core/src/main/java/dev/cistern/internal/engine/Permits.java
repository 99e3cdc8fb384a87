package dev.cistern.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * A pool's permits under {@code max-size} and the shared cap. A connection holds one from the start
 * of its login until it has closed.
 */
final class Permits<R> {
  /** If another pool has a place to spare, the cap has found it within this time. */
  private static final long CAP_PATIENCE = MILLISECONDS.toNanos(250);

  private final SharedCap cap;
  private final Share share;
  private final Slots<R> slots;
  private final Attempts<R> attempts;
  private final Closer<R> closer;
  private final Mode mode;
  private final PoolClock clock;
  private int taken;
  private int reportedSize;

  /** The pool is in the cap's line, or has been granted a place that it has not taken yet. */
  private boolean asking;

  private boolean askedThisRound;
  private long askingSince;

  Permits(
      SharedCap cap,
      Share share,
      Slots<R> slots,
      Attempts<R> attempts,
      Closer<R> closer,
      Mode mode,
      PoolClock clock) {
    this.cap = cap;
    this.share = share;
    this.slots = slots;
    this.attempts = attempts;
    this.closer = closer;
    this.mode = mode;
    this.clock = clock;
  }

  /**
   * Takes one of the permits that waiters want. If others hold them all, asks the cap.
   *
   * @param burst see {@link Share#burst}
   */
  boolean tryTakeOrAsk(int wanted, boolean burst) {
    if (isFull()) {
      return false;
    }
    if (cap.tryTakeOrJoinLine(share, Math.min(wanted, vacant()), burst, attempts.isTroubled())) {
      taken++;
      asking = false;
      return true;
    }
    if (!asking) {
      askingSince = clock.now();
    }
    asking = true;
    askedThisRound = true;
    return false;
  }

  /** Takes a permit that nobody is waiting for, if there is one to spare. */
  boolean tryTakeSpare() {
    if (isFull() || asking || !cap.tryTake(share)) {
      return false;
    }
    taken++;
    return true;
  }

  /** Gives back the permits that nothing holds. Nobody releases one, so nobody can forget to. */
  void settle() {
    int held = slots.size() + attempts.count(Attempt::isLogin) + closer.closing();
    while (taken > held) {
      taken--;
      cap.release(share);
    }
  }

  /** Takes the cap's word for what the pool holds, in case an error has come between the two. */
  void recount() {
    taken = cap.takenBy(share);
  }

  /** Tells the cap what the pool could spare and could use. */
  void report() {
    int surplus = slots.size() - mode.limits.floor();
    Slot<R> leastUsed = slots.lowest(slot -> surplus > 0, history -> history.usedAt);
    cap.report(
        share,
        new SharedCap.Report(
            leastUsed == null ? -1 : clock.now() - leastUsed.history.usedAt,
            Math.max(0, Math.min(surplus, slots.count(Slot::isCold))),
            mode.mayCauseTraffic() ? Math.max(0, Math.min(belowFloor(), vacant())) : 0));
    reportedSize = slots.size();
  }

  /** Counts the logins that {@code min-size} and {@code min-idle} call for. */
  int belowFloor() {
    Limits limits = mode.limits;
    return limits.floorWith(0) == 0 ? 0 : -slots.countAboveFloor(limits) - attempts.pendingLogins();
  }

  private int vacant() {
    return mode.limits.maxSize() - taken;
  }

  /** Leaves the cap's line unless the pool has just asked again. */
  void endRound() {
    settle();
    if (asking && !askedThisRound) {
      cap.withdraw(share);
      asking = false;
    }
    askedThisRound = false;
    if (reportedSize != slots.size() || mode.isClosed()) {
      report();
    }
  }

  boolean isFull() {
    return taken >= mode.limits.maxSize();
  }

  /** Counts the further logins that could start now, or once the closing connections have gone. */
  int room() {
    if (mode.isSuspended()) {
      return 0;
    }
    if (asking) {
      return hasAskedInVain() ? 0 : 1;
    }
    return Math.max(0, mode.limits.maxSize() - taken + closer.closing());
  }

  /**
   * Whether a new login can only have the place of one of this pool's own. Under the cap that is
   * worth one try, and only if the place would not go to another pool.
   */
  boolean mustReuseOwn() {
    return cap.allowsGivingUpLogins()
        && (isFull() || (!attempts.isTroubled() && hasAskedInVain() && cap.isAloneInLine(share)));
  }

  private boolean hasAskedInVain() {
    return asking && clock.reached(askingSince + CAP_PATIENCE);
  }

  boolean isCapFull() {
    return cap.isFull(share);
  }

  boolean isAsking() {
    return asking;
  }

  long askingSince() {
    return askingSince;
  }

  int taken() {
    return taken;
  }

  int loginsAllowedByCap() {
    return cap.loginsPerPool();
  }

  String explainWait(String waited) {
    return cap.explainWait(share, waited);
  }
}
