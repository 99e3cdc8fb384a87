package dev.cistern.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which pool gives up a place under a cap, and remembers the places that are being freed.
 * One moves to another tenant if that is fairer, and else between the pools of one tenant. Guarded
 * by the cap.
 */
final class Transfers {
  /** A promised place that takes longer to close is not waited for. */
  private static final long PROMISE_TIMEOUT = SECONDS.toNanos(1);

  /** A burst earns a tenant no more places than this, and no more than half of those in use. */
  private static final int MOST_FOR_BURST = 3;

  /** A line that has not moved for this long may not move again for hours, so nobody passes it. */
  private static final long LINE_MOVES_WITHIN = MILLISECONDS.toNanos(100);

  private final SharedCap cap;
  private final Shares shares;

  /** When each of the places that are being freed for the line was promised. */
  private final Deque<Long> promises = new ArrayDeque<>(1);

  /** When the head of the line last got a place, unless somebody has passed it since. */
  private long servedInTurnAt = -Limits.NEVER;

  Transfers(SharedCap cap, Shares shares) {
    this.cap = cap;
    this.shares = shares;
  }

  /** See {@link SharedCap#promise}. */
  boolean promise(Share donor, boolean unneeded) {
    if (unneeded ? shortfall() > 0 : isOwedToLine(donor.tenant)) {
      promises.add(cap.now());
    } else if (isOwedWithinTenant(donor, unneeded)) {
      donor.tenant.handoverAt = cap.now();
    } else {
      return false;
    }
    setAsked(donor, false);
    return true;
  }

  /** Notes a freed place, and returns the tenant that gets it ahead of the line, if any. */
  @Nullable TenantShare freedBy(TenantShare tenant) {
    boolean staysWithTenant = isHandingOver(tenant);
    tenant.handoverAt = -Limits.NEVER;
    if (staysWithTenant) {
      return tenant.poolsToServe() > 0 ? tenant : null;
    }
    promises.poll();
    TenantShare busy = shares.bursting.isEmpty() ? null : shares.bursting.first();
    // A place must not go from one burst to another, or straight back: that only costs a login.
    if (busy == null || shares.bursting.contains(tenant) || !mayPassTheLine(busy)) {
      return null;
    }
    servedInTurnAt = -Limits.NEVER;
    return busy;
  }

  /** Returns the head of the line, which is about to get a place. */
  TenantShare nextInTurn() {
    servedInTurnAt = cap.now();
    return shares.line.first();
  }

  /**
   * With more tenants than places, one that holds none is always first in line. A busy tenant would
   * then never get a second connection, however long its callers wait. So during a burst it may
   * have every other place, if it has as many callers to serve with each as the head of the line
   * has.
   */
  private boolean mayPassTheLine(TenantShare busy) {
    TenantShare head = shares.line.first();
    return head.held == 0
        && cap.now() - servedInTurnAt <= LINE_MOVES_WITHIN
        && busy.wantedForBurst() / (busy.held + 1) >= head.wanted()
        && busy.held < Math.min(MOST_FOR_BURST, shares.held / 2)
        && !busy.isTroubled();
  }

  boolean isStillWantedFrom(Share donor) {
    setAsked(donor, isOwedToLine(donor.tenant));
    return donor.askedToYield || isOwedWithinTenant(donor, false);
  }

  /** Counts the places that are needed and not yet promised. */
  int shortfall() {
    while (!promises.isEmpty() && cap.now() - promises.element() > PROMISE_TIMEOUT) {
      promises.remove();
    }
    // No pool loses a connection to the line while the fleet is about to grant a place.
    return (cap.expectsGrant() ? 0 : shares.poolsToServe) + cap.excess() - promises.size();
  }

  /** See {@link SharedCap#chooseDonors}. */
  List<CapMember> chooseDonors(boolean widen) {
    int wanted = shortfall() - (widen ? 0 : shares.asked);
    List<CapMember> chosen = new ArrayList<>();
    while (chosen.size() < wanted
        && !shares.donors.isEmpty()
        && isOwedToLine(shares.donors.first())) {
      Share donor = shares.donors.first().richest();
      setAsked(donor, true);
      chosen.add(donor.pool);
    }
    return chosen;
  }

  /** Whether a tenant can get what it lacks from its own pools, and is not doing so yet. */
  boolean mustSettleItself(TenantShare tenant) {
    return tenant.isUnsettled()
        && !isHandingOver(tenant)
        && (tenant.room() == 0 || shortfall() > 0);
  }

  boolean isOwedWithinTenant(Share donor, boolean unneeded) {
    TenantShare tenant = donor.tenant;
    if (!mustSettleItself(tenant)) {
      return false;
    }
    if (tenant.held > tenant.limit) {
      return true;
    }
    Share next = tenant.neediest();
    return !next.equals(donor) && (unneeded || isFairer(next.held, donor.held));
  }

  private boolean isOwedToLine(TenantShare donor) {
    if (shortfall() <= 0) {
      return false;
    }
    int provided = promises.size() - cap.excess();
    return provided < 0
        || shares.line.stream()
            .skip(provided)
            .limit(1)
            .anyMatch(next -> isFairer(next.held, donor.held));
  }

  /** Whether moving one place from the donor to the receiver is fairer than leaving it. */
  private static boolean isFairer(int heldByReceiver, int heldByDonor) {
    return heldByReceiver == 0 || heldByReceiver + 1 < heldByDonor;
  }

  private boolean isHandingOver(TenantShare tenant) {
    return cap.now() - tenant.handoverAt <= PROMISE_TIMEOUT;
  }

  private void setAsked(Share share, boolean asked) {
    if (share.askedToYield != asked) {
      shares.change(share, () -> share.askedToYield = asked);
    }
  }
}
