package dev.cistern.internal.engine;

import org.jspecify.annotations.Nullable;

/** The bound that a fleet has set on a cap. Guarded by the cap. */
final class FleetBound implements Allowance {
  private final SharedCap cap;
  private final Shares shares;
  private int allowed = Integer.MAX_VALUE;
  private @Nullable String shortage;
  private Runnable onUsageChange = () -> {};

  FleetBound(SharedCap cap, Shares shares) {
    this.cap = cap;
    this.shares = shares;
  }

  /** Returns the bound, which outside a fleet is {@link Integer#MAX_VALUE}. */
  int allowed() {
    return allowed;
  }

  /** Returns why no more places are to be expected at once, or null if they may be. */
  @Nullable String shortage() {
    return shortage;
  }

  void usageChanged() {
    onUsageChange.run();
  }

  @Override
  public void impose(Runnable changed) {
    synchronized (cap) {
      onUsageChange = changed;
      allow(shares.held, null);
    }
  }

  @Override
  public Usage usage() {
    synchronized (cap) {
      int room = Math.max(0, cap.limit() - Math.max(allowed, shares.held));
      // Other members are not asked for what an idle connection here can provide.
      int wanted = Math.min(room, Math.max(0, shares.wanted - shares.idle));
      int lacking = Math.min(room, shares.wanted + shares.wished + Math.min(0, cap.excess()));
      return new Usage(allowed, shares.held, shares.idle, wanted, Math.max(0, lacking - wanted));
    }
  }

  @Override
  public void allow(int places, @Nullable String why) {
    synchronized (cap) {
      allowed = places;
      shortage = why;
      cap.boundMoved();
    }
  }

  @Override
  public void dropUnused() {
    synchronized (cap) {
      allowed = Math.min(allowed, shares.held);
    }
  }

  @Override
  public void lift() {
    synchronized (cap) {
      onUsageChange = () -> {};
      allow(Integer.MAX_VALUE, null);
    }
  }
}
