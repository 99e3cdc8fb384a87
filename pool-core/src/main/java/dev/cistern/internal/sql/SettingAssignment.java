package dev.cistern.internal.sql;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises the plainest ways to change one of PostgreSQL's settings. */
final class SettingAssignment {
  private static final int LONGEST_TEXT = 4096;
  private static final String NAME = "([a-z_][a-z0-9_.]{0,62})";
  private static final String VALUE = "(?:\\?|'[^'\\\\]*+')(?:::(?:text|varchar))?";

  /** The value of a {@code SET} is a constant, so it can do nothing by itself. */
  private static final List<Pattern> FORMS =
      List.of(
          form("set\\s++(?:session\\s++)?" + NAME + "(?:\\s*+=|\\s++to\\b)[^;]*+"),
          form("reset\\s++" + NAME),
          form(
              "select\\s++(?:pg_catalog\\.)?set_config\\s*+\\(\\s*+'%s'\\s*+,\\s*+%s\\s*+,\\s*+(?:false|\\?)\\s*+\\)"
                  .formatted(NAME, VALUE)));

  private SettingAssignment() {}

  private static Pattern form(String statement) {
    return Pattern.compile("(?i)\\s*+" + statement + "[\\s;]*+");
  }

  /** Returns the setting's name in lower case, or none if the text may do anything else. */
  static Set<String> in(String sql) {
    if (sql.length() <= LONGEST_TEXT) {
      for (Pattern form : FORMS) {
        Matcher match = form.matcher(sql);
        if (match.matches()) {
          return Set.of(match.group(1).toLowerCase(Locale.ROOT));
        }
      }
    }
    return Set.of();
  }
}
