package dev.cistern.internal.catalog;

import dev.cistern.internal.sql.References;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The verdicts on recent statements, which borrowers read without a lock. The {@link NameGraph}
 * writes them under its own, and clears them whenever it changes.
 */
final class KnownVerdicts {
  private static final int MOST = 2048;

  private final Map<References, Verdict> withSearchPath = new ConcurrentHashMap<>();
  private final Map<References, Verdict> withAnySchema = new ConcurrentHashMap<>();

  @Nullable Verdict get(References statement, boolean inAnySchema) {
    return (inAnySchema ? withAnySchema : withSearchPath).get(statement);
  }

  void put(References statement, boolean inAnySchema, Verdict verdict) {
    Map<References, Verdict> known = inAnySchema ? withAnySchema : withSearchPath;
    if (known.size() >= MOST) {
      known.clear();
    }
    known.put(statement, verdict);
  }

  void clear() {
    withSearchPath.clear();
    withAnySchema.clear();
  }
}
