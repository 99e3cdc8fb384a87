package dev.cistern.internal.engine;

import dev.cistern.monitor.EvictionReason;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the pool has seen of one slot, and when. Borrows note no time, so each time here is when a
 * change was noticed, at most one tick after it happened.
 */
final class History {
  /** Connections that opened together must not all expire together. */
  private static final double MAX_JITTER = 0.05;

  final long id;

  /** When the login began: servers count a session's age from no earlier than that. */
  final long bornAt;

  private final double jitter;

  long generation;
  long borrowedAt = -Limits.NEVER;
  long usedAt;

  /** When it last carried traffic, be it use or a ping. */
  long heardAt;

  /** When the current borrower was last seen at work. */
  long activeAt;

  long cleaningSince = Limits.NEVER;
  long goneSince = Limits.NEVER;
  int sweepsUnreceived;
  boolean leakReported;
  boolean pingDue;

  // Null unless the latest borrow came through the queue.
  @Nullable Line<?> line;
  @Nullable Map<String, String> claimedTags;

  /** The latest time that its holder has queued for a further connection. */
  @Nullable Waiter<?> holdersNextBorrow;

  /** Null until somebody asks where the current holder is. */
  @Nullable Whereabouts whereabouts;

  /** It is about to expire, and no longer counts towards {@code min-size}. */
  boolean expiring;

  @Nullable EvictionReason retiredFor;
  @Nullable Throwable retiredBy;

  private boolean wasOut;

  History(long id, long bornAt, long usedAt, long now, double random) {
    this.id = id;
    this.bornAt = bornAt;
    this.usedAt = usedAt;
    this.heardAt = now;
    this.jitter = MAX_JITTER * random;
  }

  /** Catches up with the borrows and returns since the last call. */
  void observe(Slot<?> slot, long now) {
    long seenGeneration = slot.generation();
    boolean seenOut = slot.isOut();
    boolean lentAgain = seenGeneration != generation;
    if (lentAgain) {
      generation = seenGeneration;
      borrowedAt = now;
      activeAt = now;
      cleaningSince = Limits.NEVER;
      sweepsUnreceived = 0;
      leakReported = false;
      pingDue = false;
      line = null;
      claimedTags = null;
      whereabouts = null;
    }
    if (lentAgain || wasOut || seenOut) {
      usedAt = now;
      heardAt = now;
    }
    if (slot.isCleaning() || slot.isFinishing()) {
      cleaningSince = Math.min(cleaningSince, now);
    }
    wasOut = seenOut;
  }

  void lentTo(Slot<?> slot, Line<?> line, Map<String, String> tags, long now) {
    observe(slot, now);
    this.line = line;
    this.claimedTags = tags;
  }

  Duration heldFor(long now) {
    return Duration.ofNanos(now - Math.max(bornAt, borrowedAt));
  }

  long expiresAt(long lifetime) {
    return bornAt + lifetime - (long) (lifetime * jitter);
  }
}
