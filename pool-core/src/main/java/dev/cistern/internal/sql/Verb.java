package dev.cistern.internal.sql;

import java.util.Locale;
import java.util.Map;

/** What kind of statement a text is, by its first keyword. */
public enum Verb {
  /** A query, or a change of rows. */
  DATA,
  /** It steers the session or the transaction, and touches no table. */
  CONTROL,
  /** Anything else, such as DDL, a lock or a call, and any text of several statements. */
  OTHER;

  private static final Map<String, Verb> BY_KEYWORD =
      Map.ofEntries(
          Map.entry("select", DATA),
          Map.entry("with", DATA),
          Map.entry("values", DATA),
          Map.entry("insert", DATA),
          Map.entry("update", DATA),
          Map.entry("delete", DATA),
          Map.entry("merge", DATA),
          Map.entry("replace", DATA),
          Map.entry("set", CONTROL),
          Map.entry("reset", CONTROL),
          Map.entry("show", CONTROL),
          Map.entry("savepoint", CONTROL),
          Map.entry("release", CONTROL));

  static Verb of(SqlFacts sql) {
    if (sql.mayHaveSeveralResults()) {
      return OTHER;
    } else if (sql.kind() == SqlKind.QUERY) {
      return DATA;
    }
    String shape = sql.longShape();
    int end = 0;
    while (end < shape.length() && Character.isLetter(shape.charAt(end))) {
      end++;
    }
    return BY_KEYWORD.getOrDefault(shape.substring(0, end).toLowerCase(Locale.ROOT), OTHER);
  }
}
