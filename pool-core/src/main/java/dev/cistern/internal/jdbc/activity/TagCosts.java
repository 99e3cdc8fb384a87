package dev.cistern.internal.jdbc.activity;

import dev.cistern.internal.secrets.Secrets;
import dev.cistern.internal.support.Formats;
import dev.cistern.internal.support.Tags;
import dev.cistern.monitor.Cost;
import dev.cistern.monitor.Costs;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The cost of each value of the {@code cost-tags}, over the pools of a data source or registry. */
public final class TagCosts {
  private static final int VALUES_PER_TAG = 1000;
  private static final int LONGEST_VALUE = 200;

  private final Map<String, CostsOfTag> byTag = new ConcurrentHashMap<>();

  private static final class CostsOfTag {
    final CostLedger ledger = new CostLedger(VALUES_PER_TAG);
    private final String tag;

    /** Looking for secrets in a value takes a microsecond, and each statement adds a cost. */
    private final Set<String> shownAsTheyAre = ConcurrentHashMap.newKeySet();

    CostsOfTag(String tag) {
      this.tag = tag;
    }

    void add(String value, Cost cost) {
      ledger.add(shownAsTheyAre.contains(value) ? value : nameFor(value), cost);
    }

    private String nameFor(String value) {
      String name = Formats.shortened(Secrets.safeTag(tag, value), LONGEST_VALUE);
      if (name.equals(value)) {
        if (shownAsTheyAre.size() >= VALUES_PER_TAG) {
          shownAsTheyAre.clear();
        }
        shownAsTheyAre.add(value);
      }
      return name;
    }
  }

  /**
   * Adds a cost under each of the listed tags. A borrow without one counts under the empty value.
   */
  void add(List<String> costTags, Map<String, String> tags, Cost cost) {
    for (String tag : costTags) {
      String value = Objects.requireNonNullElse(Tags.valueOf(tags, tag), "");
      byTag.computeIfAbsent(tag, CostsOfTag::new).add(value, cost);
    }
  }

  /** Returns the costs of the listed tags, and of those that were listed earlier. */
  public Map<String, Costs> read(List<String> costTags) {
    Map<String, Costs> costs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byTag.forEach((tag, values) -> costs.put(tag, values.ledger.read()));
    costTags.forEach(tag -> costs.putIfAbsent(tag, Costs.NONE));
    return Collections.unmodifiableMap(costs);
  }
}
