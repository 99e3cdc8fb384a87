package dev.cistern.internal.engine;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.cistern.internal.support.Formats;
import dev.cistern.monitor.ConnectionSnapshot.Holder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;

/** Puts the holders of one moment into words, grouped by their location in the code. */
record Holders(List<Holder> all) {
  private static final int LOCATIONS_FOR_CALLER = 3;
  private static final int LOCATIONS_IN_LOG = 10;
  private static final int HOLDERS_PER_LOCATION = 5;

  /**
   * Returns a sentence for an exception, or nothing. An application may echo that to its client, so
   * it has nothing of other requests: no statement, tag or thread name.
   */
  String forCaller() {
    List<List<Holder>> named =
        groups().stream()
            .filter(group -> group.get(0).location() != null)
            .limit(LOCATIONS_FOR_CALLER)
            .toList();
    int others = all.size() - named.stream().mapToInt(List::size).sum();
    return named.isEmpty()
        ? ""
        : named.stream()
            .map(group -> heading(group) + " for " + longest(group))
            .collect(joining(", ", ". Held by ", others > 0 ? " and " + others + " more" : ""));
  }

  /** Returns a line for each location, and below it one for each holder; or nothing. */
  String forLog() {
    StringBuilder text = new StringBuilder();
    List<List<Holder>> groups = groups();
    for (List<Holder> group : groups.subList(0, Math.min(groups.size(), LOCATIONS_IN_LOG))) {
      text.append("\n  Held by ").append(heading(group)).append(':');
      group.stream()
          .limit(HOLDERS_PER_LOCATION)
          .forEach(holder -> text.append("\n    ").append(inWords(holder)));
      if (group.size() > HOLDERS_PER_LOCATION) {
        text.append("\n    and ").append(group.size() - HOLDERS_PER_LOCATION).append(" more");
      }
    }
    if (groups.size() > LOCATIONS_IN_LOG) {
      text.append("\n  and at ").append(groups.size() - LOCATIONS_IN_LOG).append(" more locations");
    }
    return text.toString();
  }

  /** The largest group comes first, and in each the longest holder. */
  private List<List<Holder>> groups() {
    return all.stream()
        .sorted(comparing(Holder::heldFor).reversed())
        .collect(groupingBy(h -> Objects.toString(h.location()), LinkedHashMap::new, toList()))
        .values()
        .stream()
        .sorted(comparing(group -> -group.size()))
        .toList();
  }

  private static String heading(List<Holder> group) {
    String location = group.get(0).location();
    return group.size() + (location == null ? " whose location is not known" : " at " + location);
  }

  private static String longest(List<Holder> group) {
    return (group.size() > 1 ? "up to " : "") + heldFor(group.get(0));
  }

  private static String inWords(Holder holder) {
    String tags = holder.tags().isEmpty() ? "" : " " + Formats.oneLine(holder.tags().toString());
    return "%s for %s%s (%s)"
        .formatted(holder.thread(), heldFor(holder), tags, holder.activity().inWords());
  }

  private static String heldFor(Holder holder) {
    return Formats.duration(holder.heldFor().toNanos());
  }
}
