package dev.cistern.internal.catalog;

import dev.cistern.internal.sql.Reference;
import dev.cistern.internal.sql.References;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The functions that can be called as if they were columns, as in {@code alias.function}. Any word
 * of a text that is spelled like one counts as a call. It is immutable.
 */
final class RowFunctions {
  static final RowFunctions NONE = new RowFunctions(List.of());

  private final Map<String, List<Reference>> byWord = new HashMap<>();

  /** Takes the definitions of {@link Name#IMPLICIT}. */
  RowFunctions(List<Definition> implicit) {
    for (Definition each : implicit) {
      if (each.kind() == Definition.Kind.ROW_FUNCTION) {
        String name = String.valueOf(each.body());
        String quoted = '"' + name.replace("\"", "\"\"") + '"';
        byWord
            .computeIfAbsent(name.toLowerCase(Locale.ROOT), unused -> new ArrayList<>())
            .add(new Reference(Reference.Kind.FUNCTION, null, quoted));
      }
    }
  }

  boolean isEmpty() {
    return byWord.isEmpty();
  }

  boolean containsAll(RowFunctions others) {
    return others.byWord.entrySet().stream()
        .allMatch(
            each -> byWord.getOrDefault(each.getKey(), List.of()).containsAll(each.getValue()));
  }

  /**
   * Adds those among a text's words, which are in lower case. This runs for each execution, and so
   * goes through the smaller of the two sets.
   */
  References addTo(References references, Set<String> words) {
    List<Reference> called = new ArrayList<>();
    for (String word : words.size() < byWord.size() ? words : byWord.keySet()) {
      if (words.contains(word)) {
        called.addAll(byWord.getOrDefault(word, List.of()));
      }
    }
    return references.and(called);
  }
}
