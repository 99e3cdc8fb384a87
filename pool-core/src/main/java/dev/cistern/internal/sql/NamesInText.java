package dev.cistern.internal.sql;

import java.util.HashSet;
import java.util.Set;

/** The names in a text, in lower case and without their qualifiers. Its sets are never changed. */
final class NamesInText {
  /** Every word and quoted name. */
  final Set<String> all = new HashSet<>();

  /** Those before a parenthesis, and the procedures. */
  final Set<String> called = new HashSet<>();

  NamesInText(SqlScanner scanner, String sql) {
    scanner.readings(sql).forEach(this::collect);
  }

  private void collect(Tokens tokens) {
    String previous = "";
    while (tokens.nextAfterValues()) {
      if (tokens.is(Vocabulary.VARIABLE_SIGN)) {
        String variable = Assignments.readName(tokens.copy());
        if (!variable.isEmpty()) {
          all.add(variable);
        }
      } else if (tokens.isWord() || tokens.isQuotedName()) {
        String name = tokens.name();
        all.add(name);
        if (!tokens.precedesSign('.')) {
          if (previous.equals("call") || tokens.precedesSign('(')) {
            called.add(name);
          }
          previous = name;
        }
      }
    }
  }
}
