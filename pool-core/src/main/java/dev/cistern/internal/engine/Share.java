package dev.cistern.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * One pool's standing under a cap. Guarded by the cap, and changed through {@link Shares#change}.
 */
final class Share {
  final CapMember pool;
  final TenantShare tenant;
  int held;

  /** The places that its borrowers are waiting for. It is in line unless that is zero. */
  int wanted;

  /** Their queue is new, and has outrun its connections with no login under way to help. */
  boolean burst;

  int wished;
  int idle;
  long surplusUsedAt = Limits.NEVER;
  long inLineSince;
  long holdingSince;
  boolean askedToYield;
  boolean troubled;

  /** One of the places held has been granted, and not yet taken. */
  boolean granted;

  // Its neighbours in the tenant's list, which takes no heap to join.
  @Nullable Share previous;
  @Nullable Share next;

  Share(CapMember pool, TenantShare tenant) {
    this.pool = pool;
    this.tenant = tenant;
  }

  boolean isActive() {
    return held > 0 || wanted > 0;
  }

  boolean mayBeAsked() {
    return held > 0 && !askedToYield;
  }
}
