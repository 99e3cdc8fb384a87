package dev.cistern.internal.engine;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One tenant's standing under a cap: the sums over its pools, and its own limit. The cap is shared
 * equally among tenants, and each tenant's part equally among its pools. Guarded by the cap, and
 * changed through {@link Shares}.
 */
public final class TenantShare extends Quota {
  /** Among equals, a pool whose logins have been failing or hanging comes last. */
  private static final Comparator<Share> FEWEST_FIRST =
      comparingInt((Share share) -> share.held).thenComparing(share -> share.troubled);

  private static final Comparator<Share> NEEDIEST_FIRST =
      FEWEST_FIRST.thenComparingLong(share -> share.inLineSince);
  private static final Comparator<Share> RICHEST_FIRST =
      FEWEST_FIRST.reversed().thenComparingLong(share -> share.holdingSince);

  final SharedCap cap;
  int limit = Integer.MAX_VALUE;
  int held;
  int poolsInLine;
  int poolsToAsk;
  long inLineSince;
  long holdingSince;

  /** When one of its pools began to close a connection for another. */
  long handoverAt = -Limits.NEVER;

  private int wanted;
  private int wantedForBurst;
  private int wished;
  private int activePools;
  private int troubledPools;
  private @Nullable Share firstActive;

  /** Adds a tenant to a cap. It takes no room there while it neither holds nor wants a place. */
  public TenantShare(SharedCap cap) {
    this.cap = cap;
  }

  @Override
  public void setLimit(int limit) {
    cap.setLimit(this, limit);
  }

  @Override
  TenantShare tenantOfNewPool() {
    return this;
  }

  /** Adds a pool to the sums, or with a sign of -1 takes it out. */
  void count(Share share, int sign) {
    held += sign * share.held;
    wanted += sign * share.wanted;
    wantedForBurst += share.burst ? sign * share.wanted : 0;
    wished += sign * share.wished;
    poolsInLine += share.wanted > 0 ? sign : 0;
    poolsToAsk += share.mayBeAsked() ? sign : 0;
    if (share.isActive()) {
      activePools += sign;
      troubledPools += share.troubled ? sign : 0;
      if (sign > 0) {
        link(share);
      } else {
        unlink(share);
      }
    }
  }

  private void link(Share share) {
    share.next = firstActive;
    if (firstActive != null) {
      firstActive.previous = share;
    }
    firstActive = share;
  }

  private void unlink(Share share) {
    if (share.next != null) {
      share.next.previous = share.previous;
    }
    if (share.previous != null) {
      share.previous.next = share.next;
    } else {
      firstActive = share.next;
    }
    share.previous = null;
    share.next = null;
  }

  /** Counts the further places that its limit allows. */
  int room() {
    return Math.max(0, limit - held);
  }

  /** Counts its pools that wait for the cap, and not for the tenant's own limit. */
  int poolsToServe() {
    return Math.min(poolsInLine, room());
  }

  int wanted() {
    return Math.min(wanted, room());
  }

  /** Counts the places that it wants for a {@linkplain Share#burst burst}. */
  int wantedForBurst() {
    return Math.min(wantedForBurst, room());
  }

  int wished() {
    return Math.min(wished, room() - wanted());
  }

  boolean isTroubled() {
    return troubledPools == activePools;
  }

  /** Whether one of its pools may have to give up a place for the tenant's own sake. */
  boolean isUnsettled() {
    return held > limit || (held > 0 && poolsInLine > 0 && activePools > 1);
  }

  /** Returns its pool that gets the next place. One must be in line. */
  Share neediest() {
    return active(share -> share.wanted > 0).min(NEEDIEST_FIRST).orElseThrow();
  }

  /** Returns its pool to be asked for a place next. One must be left to ask. */
  Share richest() {
    return active(Share::mayBeAsked).min(RICHEST_FIRST).orElseThrow();
  }

  List<Share> richest(int count) {
    return active(share -> share.held > 0).sorted(RICHEST_FIRST).limit(count).toList();
  }

  List<Share> leastRecentlyUsed(int count) {
    return active(share -> share.surplusUsedAt != Limits.NEVER)
        .sorted(comparingLong(share -> share.surplusUsedAt))
        .limit(count)
        .toList();
  }

  private Stream<Share> active(Predicate<Share> test) {
    Stream.Builder<Share> pools = Stream.builder();
    for (Share share = firstActive; share != null; share = share.next) {
      pools.add(share);
    }
    return pools.build().filter(test);
  }
}
