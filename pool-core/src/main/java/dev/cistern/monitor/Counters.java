package dev.cistern.monitor;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/**
 * How far each {@link Counter} has risen.
 *
 * @param values the counts that are above zero, by counter and by the value of its tag, which is
 *     the empty string for a counter without one
 */
public record Counters(Map<Counter, Map<String, Long>> values) {
  /** Nothing has been counted. */
  public static final Counters NONE = new Counters(Map.of());

  /** Copies the maps. */
  public Counters {
    Map<Counter, Map<String, Long>> copy = new EnumMap<>(Counter.class);
    values.forEach((counter, byTag) -> copy.put(counter, Map.copyOf(byTag)));
    values = Map.copyOf(copy);
  }

  /** Returns a counter's sum over all the values of its tag. */
  public long total(Counter counter) {
    // No stream: a scrape asks this of every counter of thousands of pools.
    long total = 0;
    for (long count : byTag(counter).values()) {
      total += count;
    }
    return total;
  }

  /** Returns a counter's counts by the value of its tag. A value that never applied is absent. */
  public Map<String, Long> byTag(Counter counter) {
    return values.getOrDefault(counter, Map.of());
  }

  /** Returns the sum of these counts and the others. */
  public Counters plus(Counters other) {
    if (values.isEmpty() || other.values.isEmpty()) {
      return values.isEmpty() ? other : this;
    }
    Map<Counter, Map<String, Long>> all = new EnumMap<>(values);
    other.values.forEach((counter, byTag) -> all.merge(counter, byTag, Counters::sum));
    return new Counters(all);
  }

  static Map<String, Long> sum(Map<String, Long> some, Map<String, Long> others) {
    Map<String, Long> all = new HashMap<>(some);
    others.forEach((tagValue, count) -> all.merge(tagValue, count, Long::sum));
    return all;
  }
}
