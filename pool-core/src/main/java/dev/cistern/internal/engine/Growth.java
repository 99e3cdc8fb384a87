package dev.cistern.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Decides how many logins a queue is worth.
 *
 * <p>A login helps only a caller who would still be waiting when it ends. So this watches for a
 * fifth of a login's time how fast returns are serving the queue, and approves a login for each
 * waiter whom they will not reach until a further such window after the login's end. Slow queries
 * thus get their connections all at once, and a spike of quick ones gets none.
 *
 * <p>A process that is short of CPU makes quick queries look slow for a while. So unless the queue
 * stood still through a window that ended on time, a second window must agree with the first.
 *
 * <p>A queue that always moves but never goes away would pass that test for ever. So the pool also
 * grows, by up to its own size, each time that callers have spent a login's time in the queue,
 * unless the queue is getting shorter.
 */
final class Growth {
  private static final int WINDOWS_PER_LOGIN = 5;

  /** About a time slice, which a quick query can lose to any other thread. */
  private static final long SHORTEST_WINDOW = MILLISECONDS.toNanos(4);

  /** A login that took longer was probably waking the database, or stuck. The next may be quick. */
  private static final long LONGEST_EXPECTED_LOGIN = MILLISECONDS.toNanos(2000);

  /** A queue that has not been empty for this long is lasting demand, and no burst. */
  private static final long LONGEST_BURST = MILLISECONDS.toNanos(1000);

  private int unprovided;
  private long queueBeganAt;
  private long lookedAt;
  private long windowEndsAt;
  private int approved;

  /** The waiters whom the window before this one expected to go unserved. */
  private int unservedBefore;

  /** The length of the queue at the end of that window. */
  private int unprovidedBefore;

  private boolean shrinking;

  // Both are halved after each window, so one pause does not look like a standstill.
  private double servedLately;
  private double watchedLately;

  private long queuedSinceLastLogin;

  /** Notes that existing connections have served so many waiters. */
  void served(int waiters) {
    servedLately += waiters;
  }

  void loginStarted() {
    unprovided = Math.max(0, unprovided - 1);
    approved = Math.max(0, approved - 1);
    queuedSinceLastLogin = 0;
  }

  /**
   * Returns how many logins to start now.
   *
   * @param unprovided the waiters for whom no ping or login is under way
   * @param returning the connections that will be lent again without a ping or a login
   */
  int loginsFor(int unprovided, int returning, long usualLoginTime, long now) {
    long loginTime = Math.min(usualLoginTime, LONGEST_EXPECTED_LOGIN);
    long window = Math.max(SHORTEST_WINDOW, loginTime / WINDOWS_PER_LOGIN);
    if (this.unprovided > 0) {
      watchedLately += now - lookedAt;
      queuedSinceLastLogin += now - lookedAt;
    } else {
      servedLately = 0;
      watchedLately = 0;
      unservedBefore = 0;
      unprovidedBefore = 0;
      shrinking = false;
      queueBeganAt = now;
      windowEndsAt = now + window;
    }
    lookedAt = now;
    this.unprovided = unprovided;

    if (returning == 0) {
      return unprovided;
    }
    if (now >= windowEndsAt) {
      double reached = servedLately * (loginTime + window) / Math.max(1, watchedLately);
      int unserved = unprovided - (int) reached;
      boolean beyondDoubt = servedLately == 0 && now - windowEndsAt <= window / 4;
      approved = Math.max(approved, beyondDoubt ? unserved : Math.min(unserved, unservedBefore));
      unservedBefore = unserved;
      shrinking = unprovided < unprovidedBefore;
      unprovidedBefore = unprovided;
      servedLately /= 2;
      watchedLately /= 2;
      windowEndsAt = now + window;
    }
    if (!shrinking && queuedSinceLastLogin >= Math.max(loginTime, window)) {
      approved = Math.max(approved, returning);
    }
    approved = Math.min(approved, unprovided);
    return approved;
  }

  /** Whether the queue was new when {@link #loginsFor} last saw it. */
  boolean isBurst() {
    return lookedAt - queueBeganAt < LONGEST_BURST;
  }

  /** Returns when the answer may next change even if nothing else happens. */
  long nextDecisionAt() {
    return windowEndsAt;
  }
}
