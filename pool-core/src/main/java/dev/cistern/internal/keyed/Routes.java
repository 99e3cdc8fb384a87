package dev.cistern.internal.keyed;

import dev.cistern.internal.jdbc.Lifecycle;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Remembers where connection strings lead, so that a known one costs a single map lookup.
 *
 * <p>Design: a hit writes nothing, so there is no order of use to evict by. When the strings exceed
 * their budget all are forgotten, and those still in use are parsed once more. A query band may be
 * new on every call, so a string is remembered without it.
 */
final class Routes {

  private static final int CHARS_PER_POOL = 2048;
  private static final int LEAST_BUDGET = 1 << 20;

  /** What an entry costs beside its text. */
  private static final int ENTRY_CHARS = 128;

  private final Map<Address, Lifecycle> byAddress = new ConcurrentHashMap<>();
  private final AtomicLong spent = new AtomicLong();
  private final long budget;

  Routes(int maxPools) {
    budget = Math.max(LEAST_BUDGET, (long) maxPools * CHARS_PER_POOL);
  }

  @Nullable Lifecycle find(Address address) {
    return byAddress.get(address);
  }

  void remember(Address address, Lifecycle pool) {
    if (byAddress.put(address, pool) == null && spent.addAndGet(cost(address)) > budget) {
      byAddress.keySet().forEach(this::forget);
    }
  }

  /** Lets go of removed pools, and of the passwords in their strings. */
  void forgetClosedPools() {
    byAddress.forEach(
        (address, pool) -> {
          if (pool.isClosed()) {
            forget(address);
          }
        });
  }

  private void forget(Address address) {
    if (byAddress.remove(address) != null) {
      spent.addAndGet(-cost(address));
    }
  }

  private static long cost(Address address) {
    return address.length() + ENTRY_CHARS;
  }
}
