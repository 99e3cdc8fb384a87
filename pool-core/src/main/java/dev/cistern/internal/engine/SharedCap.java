package dev.cistern.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;

/**
 * One limit on the connections of several pools, shared fairly. In a fleet, an {@link Allowance}
 * bounds it further.
 *
 * <p>A pool that finds no free place joins a line. The {@link Rebalancer} frees places, and each
 * goes to the tenant in line that holds fewest, and there to the pool that holds fewest.
 *
 * <p>Pools call the cap under their own lock. The cap calls pools only from the timer thread, and
 * never under its monitor, which guards nothing but arithmetic.
 */
public final class SharedCap extends Quota {
  /** If no place has moved for this long, even a pool's only login may be given up for the line. */
  private static final long STALL = MILLISECONDS.toNanos(500);

  /**
   * What a pool could spare and could use, when it last looked.
   *
   * @param unusedFor how long ago its least used connection was in use; -1 if it has no surplus
   * @param idle its connections beyond {@code min-size} that have been idle for a while
   * @param wished the places that it lacks for {@code min-size}
   */
  record Report(long unusedFor, int idle, int wished) {}

  private final Scheduler scheduler;
  private final long origin;
  private final boolean manyDatabases;
  private final Shares shares = new Shares();
  private final Transfers transfers = new Transfers(this, shares);
  private final FleetBound fleet = new FleetBound(this, shares);
  private final Rebalancer rebalancer;

  private int limit;
  private long movedAt;

  /** Creates a cap for pools that lead to different databases. */
  public SharedCap(int limit, Scheduler scheduler) {
    this(limit, scheduler, true);
  }

  private SharedCap(int limit, Scheduler scheduler, boolean manyDatabases) {
    this.limit = limit;
    this.scheduler = scheduler;
    this.origin = scheduler.nanoTime();
    this.manyDatabases = manyDatabases;
    this.rebalancer = new Rebalancer(this, scheduler);
  }

  /** Creates a cap for the users of one database. */
  public static SharedCap ofOneDataSource(int limit, Scheduler scheduler) {
    return new SharedCap(limit, scheduler, false);
  }

  @Override
  public synchronized void setLimit(int limit) {
    this.limit = limit;
    boundMoved();
    fleet.usageChanged();
  }

  synchronized void setLimit(TenantShare tenant, int limit) {
    shares.setLimit(tenant, limit);
    boundMoved();
    fleet.usageChanged();
  }

  @Override
  TenantShare tenantOfNewPool() {
    return new TenantShare(this);
  }

  /** Returns the means by which a fleet bounds this cap. */
  public Allowance allowance() {
    return fleet;
  }

  /** Whether places exist for a pool, and all are in use. */
  synchronized boolean isFull(Share share) {
    return (shares.held > 0 && excess() >= 0) || share.tenant.room() == 0;
  }

  /** Whether more places are in use than a limit over the pool, or the allowance, permits. */
  synchronized boolean isExceeded(Share share) {
    return excess() > 0 || isAboveLimit(share);
  }

  synchronized boolean isAboveLimit(Share share) {
    return shares.held > limit || share.tenant.held > share.tenant.limit;
  }

  /** Says why a pool that has been in line for so long has no place yet. */
  synchronized String explainWait(Share share, String waited) {
    if (share.tenant.room() == 0) {
      return "its tenant has been at its max-per-tenant of %d for %s"
          .formatted(share.tenant.limit, waited);
    }
    if (fleet.allowed() >= limit) {
      return "the shared cap of %d connections has been in full use for %s"
          .formatted(limit, waited);
    }
    String shortage = fleet.shortage();
    return shortage != null ? shortage : "the fleet has not granted a place in " + waited;
  }

  /** A login cannot be taken back as a connection can, so no slow database may get every place. */
  synchronized int loginsPerPool() {
    return manyDatabases ? Math.max(1, limit / 2) : limit;
  }

  /** Troubled pools do not count, or slow ones would cut each other's logins short for ever. */
  synchronized boolean isStalled() {
    TenantShare next = shares.line.isEmpty() ? null : shares.line.first();
    return now() - movedAt >= STALL && next != null && next.held == 0 && !next.isTroubled();
  }

  /** A login that is given up may yet open a session, for which a fleet would have no place. */
  synchronized boolean allowsGivingUpLogins() {
    return fleet.allowed() == Integer.MAX_VALUE;
  }

  synchronized boolean isAloneInLine(Share share) {
    return share.wanted > 0
        && share.tenant.poolsInLine == 1
        && shares.poolsToServe == share.tenant.poolsToServe();
  }

  /** Takes the first of the places that a pool wants, or puts it in line for them. */
  synchronized boolean tryTakeOrJoinLine(Share share, int wanted, boolean burst, boolean troubled) {
    if (tryTake(share)) {
      return true;
    }
    if (shares.line.isEmpty()) {
      movedAt = now();
    }
    boolean joining = share.wanted == 0;
    if (joining) {
      rebalancer.start();
    }
    if (joining || share.wanted != wanted || share.burst != burst || share.troubled != troubled) {
      shares.change(
          share,
          () -> {
            share.wanted = wanted;
            share.burst = burst;
            share.troubled = troubled;
          });
      fleet.usageChanged();
    }
    return false;
  }

  synchronized boolean tryTake(Share share) {
    if (share.granted) {
      share.granted = false;
      return true;
    }
    if (excess() < 0 && share.tenant.room() > 0) {
      shares.change(share, () -> share.held++);
      return true;
    }
    return false;
  }

  /** Counts the places that a pool has taken and not released. */
  synchronized int takenBy(Share share) {
    return share.held - (share.granted ? 1 : 0);
  }

  synchronized void release(Share share) {
    shares.change(share, () -> share.held--);
    TenantShare tenant = share.tenant;
    TenantShare outOfTurn = transfers.freedBy(tenant);
    if (outOfTurn != null && excess() < 0) {
      grantTo(outOfTurn);
      rebalancer.start();
    }
    grantFreePlaces();
    if (tenant.isUnsettled()) {
      rebalancer.start();
    }
    fleet.usageChanged();
  }

  synchronized void withdraw(Share share) {
    shares.change(share, () -> share.wanted = 0);
    if (share.granted) {
      share.granted = false;
      release(share);
    }
  }

  synchronized void report(Share share, Report report) {
    boolean news = share.idle != report.idle || share.wished != report.wished;
    shares.change(
        share,
        () -> {
          share.surplusUsedAt = report.unusedFor < 0 ? Limits.NEVER : now() - report.unusedFor;
          share.idle = report.idle;
          share.wished = report.wished;
        });
    if (news) {
      fleet.usageChanged();
    }
  }

  /**
   * Returns whether the donor should close a connection now, and if so counts on it.
   *
   * @param unneeded the donor has no use for the connection, so any pool deserves it more
   */
  synchronized boolean promise(Share donor, boolean unneeded) {
    return transfers.promise(donor, unneeded);
  }

  synchronized boolean stillWantsFrom(Share donor) {
    return transfers.isStillWantedFrom(donor);
  }

  synchronized boolean lacksPlaces() {
    return !shares.line.isEmpty() || excess() > 0 || !shares.unsettled.isEmpty();
  }

  synchronized int shortfall() {
    return transfers.shortfall();
  }

  synchronized List<CapMember> leastRecentlyUsed(int count) {
    return shares.withSurplus.stream().limit(count).map(share -> share.pool).toList();
  }

  synchronized List<CapMember> leastRecentlyUsed(TenantShare tenant, int count) {
    return tenant.leastRecentlyUsed(count).stream().map(share -> share.pool).toList();
  }

  /**
   * Returns the pools to ask for their next return.
   *
   * @param widen those that have been asked already are not relied on any more
   */
  synchronized List<CapMember> chooseDonors(boolean widen) {
    return transfers.chooseDonors(widen);
  }

  synchronized List<CapMember> chooseDonors(TenantShare tenant, int count) {
    return tenant.richest(count).stream()
        .filter(donor -> transfers.isOwedWithinTenant(donor, false))
        .map(donor -> donor.pool)
        .toList();
  }

  /** Returns the tenants that have to free a place in one of their own pools. */
  synchronized List<TenantShare> unsettledTenants() {
    return shares.unsettled.stream().filter(transfers::mustSettleItself).toList();
  }

  synchronized int limit() {
    return limit;
  }

  synchronized void boundMoved() {
    grantFreePlaces();
    if (lacksPlaces()) {
      rebalancer.start();
    }
  }

  private void grantFreePlaces() {
    while (excess() < 0 && !shares.line.isEmpty()) {
      grantTo(transfers.nextInTurn());
    }
  }

  private void grantTo(TenantShare tenant) {
    Share neediest = tenant.neediest();
    // This comes first, so that a full heap cannot leave a place granted and its pool unaware.
    var unused = scheduler.schedule(neediest.pool::placeGranted, 0);
    movedAt = now();
    shares.change(
        neediest,
        () -> {
          neediest.wanted = 0;
          neediest.held++;
          neediest.granted = true;
        });
    if (tenant.poolsInLine > 0) {
      rebalancer.start();
    }
  }

  /** Counts the places in use beyond the bound. It is negative if some are free. */
  synchronized int excess() {
    return shares.held - Math.min(limit, fleet.allowed());
  }

  /** Whether the fleet is about to grant a place. */
  synchronized boolean expectsGrant() {
    return fleet.allowed() < limit
        && fleet.shortage() == null
        && now() - movedAt < Rebalancer.ROUND;
  }

  long now() {
    return scheduler.nanoTime() - origin;
  }
}
