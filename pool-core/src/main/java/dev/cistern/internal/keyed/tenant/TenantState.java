package dev.cistern.internal.keyed.tenant;

import dev.cistern.internal.engine.TenantShare;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One tenant, for as long as it has a pool or the operator has changed something for it. Guarded by
 * the lock of its {@link Tenants}.
 */
final class TenantState {
  final String name;

  /** Null if the pools share no cap. */
  final @Nullable TenantShare share;

  /** Those that are closing too, each at the index of its number. A free number has null. */
  private final List<@Nullable TenantPool> pools = new ArrayList<>(1);

  Overrides overrides = Overrides.NONE;
  boolean suspended;

  TenantState(String name, @Nullable TenantShare share) {
    this.name = name;
    this.share = share;
  }

  /**
   * Returns the name of the next pool: the tenant's own, or that with the lowest free number. So a
   * pool that comes back has the meters that it had.
   */
  String nextPoolName() {
    int index = nextIndex();
    String escaped = name.replace("#", "##");
    return index == 0 ? escaped : escaped + "#" + (index + 1);
  }

  void add(TenantPool pool) {
    int index = nextIndex();
    if (index == pools.size()) {
      pools.add(pool);
    } else {
      pools.set(index, pool);
    }
  }

  private int nextIndex() {
    int free = pools.indexOf(null);
    return free < 0 ? pools.size() : free;
  }

  void remove(TenantPool pool) {
    pools.set(pools.indexOf(pool), null);
    while (!pools.isEmpty() && pools.get(pools.size() - 1) == null) {
      pools.remove(pools.size() - 1);
    }
  }

  List<TenantPool> pools() {
    return pools.stream().flatMap(Stream::ofNullable).toList();
  }

  boolean isNeeded() {
    return suspended || !overrides.isEmpty() || !pools.isEmpty();
  }
}
