package dev.cistern.internal.catalog;

import dev.cistern.internal.catalog.Catalog.Statement;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.References;
import dev.cistern.internal.sql.SqlFacts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Statements that ran on a verdict which was unsettled or due for a check. Not thread-safe. */
public final class Doubts {
  /** With more, a reset is cheaper than the look-ups. */
  private static final int MOST = 256;

  private record Key(References references, boolean inAnySchema) {}

  private record Doubt(Statement statement, Verdict assumed) {}

  private final Map<Key, Doubt> doubts = new LinkedHashMap<>();
  private boolean overflowed;
  private boolean hadUnsettled;
  private long expiresAt;

  public void add(Statement statement, Verdict assumed) {
    hadUnsettled |= !assumed.isSettled();
    if (doubts.isEmpty() || assumed.expiresAt() - expiresAt < 0) {
      expiresAt = assumed.expiresAt();
    }
    Key key = keyOf(statement);
    if (doubts.size() < MOST) {
      doubts.putIfAbsent(key, new Doubt(statement, assumed));
    } else {
      overflowed |= !assumed.isSettled() && !doubts.containsKey(key);
    }
  }

  public void remove(Statement statement) {
    doubts.remove(keyOf(statement));
  }

  private static Key keyOf(Statement statement) {
    return new Key(statement.sql().references(), statement.inAnySchema());
  }

  public boolean isEmpty() {
    return doubts.isEmpty();
  }

  /** Whether the verdicts are merely due for a check, and can be trusted a little longer. */
  public boolean canWaitAt(long now) {
    return !hadUnsettled && now - expiresAt < 0;
  }

  public boolean hasUnsettled() {
    return doubts.values().stream().anyMatch(doubt -> !doubt.assumed.isSettled());
  }

  public List<Statement> statements() {
    return doubts.values().stream().map(Doubt::statement).toList();
  }

  /**
   * Judges the statements again, once they have been settled, and returns those that may have done
   * more to the session than was assumed.
   *
   * @param ranDdl whether a relation may have been dropped since it was used
   */
  public Map<SqlFacts, Reach> review(Catalog catalog, boolean ranDdl) {
    Map<SqlFacts, Reach> missed = new LinkedHashMap<>();
    for (Doubt doubt : doubts.values()) {
      SqlFacts sql = doubt.statement.sql();
      Verdict before = doubt.assumed;
      Verdict now = catalog.judge(sql, doubt.statement.inAnySchema());
      // After a change of the search path, later names were looked up in the wrong place.
      boolean doesMore =
          now.reach().includes(Reach.SEARCH_PATH) && !before.reach().includes(now.reach());
      boolean staysUnknown =
          !before.isSettled() && (!now.isSettled() || (ranDdl && now.lacksRelation()));
      if (doesMore || staysUnknown || now.exceeds(before)) {
        missed.put(sql, now.reach().or(Reach.SESSION));
      }
    }
    if (overflowed) {
      missed.put(SqlFacts.UNKNOWN_WRITE, Reach.SESSION);
    }
    return missed;
  }
}
