package dev.cistern.internal.sql;

import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A cursor over a text, for which a qualified name is one token. It stops at any doubt. */
final class NameCursor {
  /** MariaDB lets a name begin with a digit, but also lets a keyword follow a number directly. */
  private static final Set<String> AFTER_NUMBER = Set.of("from", "into", "join");

  private final String sql;
  private final int rules;
  private int end;
  private int nextStart;
  private char first;
  private @Nullable String schema;
  private @Nullable String name;

  NameCursor(String sql, int rules) {
    this.sql = sql;
    this.rules = rules;
    endAt(0);
  }

  boolean next() {
    int start = nextStart;
    if (start == sql.length()) {
      return false;
    }
    first = sql.charAt(start);
    schema = null;
    name = null;
    if (!readPart(start)) {
      endAt(Lexer.tokenEnd(sql, start, rules));
      return true;
    }
    while (precedes('.') && readPart(after(nextStart + 1))) {}
    return true;
  }

  char first() {
    return first;
  }

  /** Returns the last part of this token as it is written, or null if the token is no name. */
  @Nullable String name() {
    return name;
  }

  @Nullable String schema() {
    return schema;
  }

  /** Returns this token in lower case if it could be a keyword, and otherwise "". */
  String keyword() {
    return name == null || schema != null || Reference.isQuoted(name)
        ? ""
        : name.toLowerCase(Locale.ROOT);
  }

  /** Whether this is the start of {@code U&"..."}, whose escapes can spell any name. */
  boolean opensEscapedName() {
    return "u".equalsIgnoreCase(name) && sql.startsWith("&\"", end);
  }

  boolean precedes(char sign) {
    return Lexer.charAt(sql, nextStart) == sign;
  }

  /** Moves from a comma to the last of a list that holds only strings, digits and parameters. */
  void skipValues() {
    int listEnd = end;
    int at = end;
    while (at < sql.length()) {
      char c = sql.charAt(at);
      if (c == '\'') {
        at = Lexer.stringEnd(sql, at, rules);
      } else if (c == ',') {
        listEnd = ++at;
      } else if (c <= ' ' || c == '?' || Lexer.isDigit(c)) {
        at++;
      } else {
        break;
      }
    }
    endAt(listEnd);
  }

  /** Moves past any list of columns if {@code AS} comes after that, and returns whether it does. */
  boolean skipColumnsBeforeAs() {
    int at = nextStart;
    if (Lexer.charAt(sql, at) == '(') {
      do {
        at = after(at + 1);
        at = nameEnd(at) > at ? after(Lexer.tokenEnd(sql, at, rules)) : at;
      } while (Lexer.charAt(sql, at) == ',');
      at = Lexer.charAt(sql, at) == ')' ? after(at + 1) : sql.length();
    }
    boolean found = Lexer.wordEnd(sql, at) == at + 2 && Vocabulary.spells(sql, at, "as");
    endAt(found ? at : end);
    return found;
  }

  private int after(int position) {
    int start = Lexer.tokenStart(sql, position, rules);
    return start == Lexer.IN_DOUBT ? sql.length() : Math.min(start, sql.length());
  }

  private void endAt(int position) {
    end = position;
    nextStart = after(position);
  }

  /** Reads the next part of a qualified name, and returns false if none starts here. */
  private boolean readPart(int start) {
    int nameEnd = nameEnd(start);
    if (nameEnd == start) {
      return false;
    }
    schema = name;
    name = sql.substring(start, nameEnd);
    endAt(nameEnd);
    return true;
  }

  /** Returns {@code start} if no name starts there. */
  private int nameEnd(int start) {
    char c = Lexer.charAt(sql, start);
    if (!Lexer.continuesWord(c)) {
      boolean isQuote = c == '"' || (c == '`' && Lexer.has(rules, Lexer.BACKTICK_NAMES));
      return isQuote ? Lexer.tokenEnd(sql, start, rules) : start;
    }
    int wordEnd = Lexer.wordEnd(sql, start);
    if (Lexer.isLetter(c)) {
      boolean opensString =
          Lexer.charAt(sql, wordEnd) == '\'' && Lexer.tokenEnd(sql, start, rules) > wordEnd;
      return opensString ? start : wordEnd;
    }
    int numberEnd = Lexer.tokenEnd(sql, start, rules);
    boolean isName =
        numberEnd < wordEnd
            && !AFTER_NUMBER.contains(sql.substring(numberEnd, wordEnd).toLowerCase(Locale.ROOT));
    return isName ? wordEnd : start;
  }
}
