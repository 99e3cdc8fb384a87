package dev.cistern.internal.engine;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * The tenants and pools under one cap, in each order that the cap needs, so that no decision has to
 * look at them all. Guarded by the cap.
 */
final class Shares {
  /** The tenants that want a place and may have one, the next to get one first. */
  final NavigableSet<TenantShare> line =
      new TreeSet<>((a, b) -> orElse(fewestFirst(a, b), a.inLineSince - b.inLineSince));

  /** Those of them that hold a place, and lack more than they hold for a burst. In that order. */
  final NavigableSet<TenantShare> bursting = new TreeSet<>(line.comparator());

  /** The tenants with a pool that has not been asked for a place, the next to be asked first. */
  final NavigableSet<TenantShare> donors =
      new TreeSet<>((a, b) -> orElse(fewestFirst(b, a), a.holdingSince - b.holdingSince));

  /** The tenants that may have to move a place between their own pools, or give one up. */
  final Set<TenantShare> unsettled = new LinkedHashSet<>();

  /** The pools with connections beyond {@code min-size}, the least recently used first. */
  final NavigableSet<Share> withSurplus =
      new TreeSet<>(
          (a, b) -> orElse(a.surplusUsedAt - b.surplusUsedAt, a.holdingSince - b.holdingSince));

  // Sums over all pools, within their tenants' limits.
  int held;
  int poolsToServe;
  int asked;
  int wanted;
  int wished;
  int idle;

  /** Orders events that the clock may not tell apart. */
  private long sequence;

  /** The only way in which a share may change, since its fields decide where it is filed. */
  void change(Share share, Runnable change) {
    TenantShare tenant = share.tenant;
    boolean wasInLine = share.wanted > 0;
    int wasHeld = share.held;
    boolean tenantWasInLine = tenant.poolsInLine > 0;
    boolean tenantWasHolding = tenant.held > 0;
    file(share, false);
    count(share, -1);
    change.run();
    if (!wasInLine) {
      share.inLineSince = ++sequence;
    }
    if (wasHeld == 0) {
      share.holdingSince = ++sequence;
    }
    if (!tenantWasInLine || share.held > wasHeld) {
      tenant.inLineSince = ++sequence;
    }
    if (!tenantWasHolding) {
      tenant.holdingSince = ++sequence;
    }
    if (share.held == 0) {
      share.askedToYield = false;
      share.surplusUsedAt = Limits.NEVER;
      share.idle = 0;
    }
    // The sums come first, since the sets can find the heap full.
    count(share, 1);
    file(share, true);
  }

  void setLimit(TenantShare tenant, int limit) {
    file(tenant, false);
    count(tenant, -1);
    tenant.limit = limit;
    count(tenant, 1);
    file(tenant, true);
  }

  private void count(Share share, int sign) {
    count(share.tenant, -1);
    share.tenant.count(share, sign);
    count(share.tenant, 1);
    asked += share.askedToYield ? sign : 0;
    idle += sign * share.idle;
  }

  private void count(TenantShare tenant, int sign) {
    held += sign * tenant.held;
    poolsToServe += sign * tenant.poolsToServe();
    wanted += sign * tenant.wanted();
    wished += sign * tenant.wished();
  }

  private void file(Share share, boolean in) {
    file(share.tenant, in);
    file(share, in, withSurplus, share.surplusUsedAt != Limits.NEVER);
  }

  private void file(TenantShare tenant, boolean in) {
    file(tenant, in, line, tenant.poolsToServe() > 0);
    file(tenant, in, bursting, tenant.held > 0 && tenant.wantedForBurst() > tenant.held);
    file(tenant, in, donors, tenant.poolsToAsk > 0);
    file(tenant, in, unsettled, tenant.isUnsettled());
  }

  private static <T> void file(T entry, boolean in, Collection<T> order, boolean belongs) {
    if (belongs && in) {
      order.add(entry);
    } else if (belongs) {
      order.remove(entry);
    }
  }

  /** Among equals, a tenant whose logins have been failing or hanging comes last. */
  private static int fewestFirst(TenantShare a, TenantShare b) {
    return orElse(a.held - b.held, Boolean.compare(a.isTroubled(), b.isTroubled()));
  }

  private static int orElse(long difference, long tieBreak) {
    return Long.signum(difference != 0 ? difference : tieBreak);
  }
}
