package dev.cistern.internal.catalog;

import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * How often one class of names is checked: every second, unless that would take too great a share
 * of one connection's time. It is not thread-safe.
 */
final class Pace {
  static final long SHORTEST_TRUST = SECONDS.toNanos(1);

  private final int trustPerCheck;
  private long trust = SHORTEST_TRUST;
  private long checkedAt;
  private long lastDuration;

  /** Takes how many times as long as a check its result is trusted, at least. */
  Pace(int trustPerCheck, long now) {
    this.trustPerCheck = trustPerCheck;
    this.checkedAt = now;
  }

  /** Returns when one connection should check a name, while the others still trust it. */
  long dueAt(long nameCheckedAt) {
    return nameCheckedAt + trust - trust / 8;
  }

  long expiresAt(long nameCheckedAt) {
    return nameCheckedAt + trust;
  }

  boolean isSlow() {
    return trust > SHORTEST_TRUST;
  }

  /** Whether all names of the class should join a check that is made anyway. */
  boolean allowsCheckOfAll(long now) {
    return dueAt(checkedAt) - now <= SHORTEST_TRUST / 3;
  }

  /** One slow check may be a pause of the process, so it takes two to slow the pace. */
  void checkedAll(long begun, long duration) {
    checkedAt = begun;
    trust = Math.max(SHORTEST_TRUST, trustPerCheck * Math.min(duration, lastDuration));
    lastDuration = duration;
  }
}
