package dev.cistern.internal.sql;

/**
 * Finds the tokens in SQL text. Positions go in and out, so nothing is allocated. The {@code rules}
 * are a sum of the constants here, which name the ways in which databases differ.
 *
 * <p>A quote or comment that is never closed runs to the end: the server will refuse it.
 */
public final class Lexer {

  /** In place of a position: the server may read the text here in more than one way. */
  static final int IN_DOUBT = -1;

  /** A block comment may hold another. */
  public static final int NESTED_COMMENTS = 1;

  /** A block comment is known to end at the first end mark. */
  public static final int FLAT_COMMENTS = 1 << 1;

  /** {@code #} starts a comment. */
  public static final int HASH_COMMENTS = 1 << 2;

  /** {@code //} starts a comment. */
  public static final int SLASH_COMMENTS = 1 << 3;

  /** {@code --} starts a comment only before white space. */
  public static final int SPACED_DASH_COMMENTS = 1 << 4;

  /** A backslash escapes the next character between apostrophes. */
  public static final int BACKSLASH_IN_STRINGS = 1 << 5;

  /** A backslash escapes the next character between double quotes. */
  public static final int BACKSLASH_IN_DOUBLE_QUOTES = 1 << 6;

  public static final int BACKSLASHES = BACKSLASH_IN_STRINGS | BACKSLASH_IN_DOUBLE_QUOTES;

  /** In {@code E'...'} a backslash escapes the next character. */
  public static final int E_STRINGS = 1 << 7;

  /** {@code $$...$$} and {@code $tag$...$tag$} are strings. */
  public static final int DOLLAR_STRINGS = 1 << 8;

  /** {@code q'[...]'} is a string. */
  public static final int Q_STRINGS = 1 << 9;

  /** {@code `...`} is a name. */
  public static final int BACKTICK_NAMES = 1 << 10;

  /** {@code [...]} is a name. */
  public static final int BRACKET_NAMES = 1 << 11;

  /** The server runs a comment that starts with {@code !}, or not, depending on its version. */
  public static final int EXECUTABLE_COMMENTS = 1 << 12;

  /** {@code "..."} may be a string rather than a name. */
  static final int DOUBLE_QUOTED_STRINGS = 1 << 13;

  /** {@code BEGIN} opens a transaction, and a block only as {@code BEGIN ATOMIC} in a routine. */
  public static final int ONLY_ATOMIC_BLOCKS = 1 << 14;

  /** A temporary table with {@code ON COMMIT DROP} ends with its transaction. */
  public static final int ON_COMMIT_DROP = 1 << 15;

  /** In a routine, {@code SET} also assigns to the local variables. */
  public static final int SET_ASSIGNS_LOCALS = 1 << 16;

  /** Whether each ASCII character may be part of a word. A table spares most branches of a scan. */
  private static final boolean[] IN_WORD = new boolean[0x80];

  static {
    for (char c = 0; c < IN_WORD.length; c++) {
      IN_WORD[c] = isLetter(c) || isDigit(c) || c == '$';
    }
  }

  private Lexer() {}

  /** Skips white space and comments, to the next token, the end, or {@link #IN_DOUBT}. */
  static int tokenStart(String sql, int from, int rules) {
    int at = from;
    while (at != IN_DOUBT && at < sql.length()) {
      char c = sql.charAt(at);
      if (c <= ' ') {
        at++;
      } else if (c == '/' && charAt(sql, at + 1) == '*') {
        at = blockCommentEnd(sql, at + 2, rules);
      } else if (startsLineComment(sql, at, c, rules)) {
        at = lineEnd(sql, at);
      } else {
        break;
      }
    }
    return at;
  }

  /** Returns the position after the token that starts at {@code start}. */
  static int tokenEnd(String sql, int start, int rules) {
    char c = sql.charAt(start);
    int next = start + 1;
    if (isLetter(c)) {
      int end = wordEnd(sql, next);
      return charAt(sql, end) == '\'' ? prefixedStringEnd(sql, start, end, rules) : end;
    }
    if (isDigit(c)) {
      return numberEnd(sql, next);
    }
    return switch (c) {
      case '\'' -> stringEnd(sql, start, rules);
      case '"' -> quoteEnd(sql, next, c, has(rules, BACKSLASH_IN_DOUBLE_QUOTES));
      case '`' -> has(rules, BACKTICK_NAMES) ? quoteEnd(sql, next, c, false) : next;
      case '[' -> has(rules, BRACKET_NAMES) ? quoteEnd(sql, next, ']', false) : next;
      case '$' -> has(rules, DOLLAR_STRINGS) ? dollarStringEnd(sql, start) : next;
      case '\\' -> charAt(sql, next) == 'N' ? next + 1 : next; // MariaDB's NULL
      case ':' -> charAt(sql, next) == '=' ? next + 1 : next;
      case '-' -> sql.startsWith(">>", next) ? next + 2 : next;
      default -> next;
    };
  }

  /** Returns the position after the string that starts with an apostrophe at {@code start}. */
  static int stringEnd(String sql, int start, int rules) {
    return quoteEnd(sql, start + 1, '\'', has(rules, BACKSLASH_IN_STRINGS));
  }

  static boolean has(int bits, int anyOf) {
    return (bits & anyOf) != 0;
  }

  private static boolean startsLineComment(String sql, int at, char c, int rules) {
    return switch (c) {
      case '-' ->
          charAt(sql, at + 1) == '-'
              && (!has(rules, SPACED_DASH_COMMENTS) || charAt(sql, at + 2) <= ' ');
      case '/' -> has(rules, SLASH_COMMENTS) && charAt(sql, at + 1) == '/';
      case '#' -> has(rules, HASH_COMMENTS);
      default -> false;
    };
  }

  private static int lineEnd(String sql, int from) {
    for (int at = from; at < sql.length(); at++) {
      char c = sql.charAt(at);
      if (c == '\n') {
        return at;
      }
      // A carriage return on its own ends the line for some servers and not for others.
      if (c == '\r' && charAt(sql, at + 1) != '\n') {
        return IN_DOUBT;
      }
    }
    return sql.length();
  }

  private static int blockCommentEnd(String sql, int from, int rules) {
    if (has(rules, EXECUTABLE_COMMENTS)
        && (sql.startsWith("!", from) || sql.startsWith("M!", from))) {
      return IN_DOUBT;
    }
    int depth = 1;
    int at = from;
    while (depth > 0 && at < sql.length()) {
      char c = sql.charAt(at++);
      if (c == '*' && charAt(sql, at) == '/') {
        depth--;
        at++;
      } else if (c == '/' && charAt(sql, at) == '*' && !has(rules, FLAT_COMMENTS)) {
        if (!has(rules, NESTED_COMMENTS)) {
          return IN_DOUBT;
        }
        depth++;
        at++;
      }
    }
    return at;
  }

  static int wordEnd(String sql, int from) {
    int length = sql.length();
    for (int at = from; at < length; at++) {
      if (!continuesWord(sql.charAt(at))) {
        return at;
      }
    }
    return length;
  }

  static boolean continuesWord(char c) {
    return c >= IN_WORD.length || IN_WORD[c];
  }

  static int numberEnd(String sql, int from) {
    int at = from;
    for (char c = charAt(sql, at); isDigit(c) || c == '.'; c = charAt(sql, at)) {
      at++;
    }
    // A keyword may follow an exponent without a space.
    int digits = charAt(sql, at + 1) == '+' || charAt(sql, at + 1) == '-' ? at + 2 : at + 1;
    if ((charAt(sql, at) | 0x20) == 'e' && isDigit(charAt(sql, digits))) {
      at = digits;
      while (isDigit(charAt(sql, at))) {
        at++;
      }
    }
    return at;
  }

  /** Takes in the string after a word if the word changes how that string is read. */
  private static int prefixedStringEnd(String sql, int start, int quote, int rules) {
    if (has(rules, E_STRINGS) && isWord(sql, start, quote, "e")) {
      return quoteEnd(sql, quote + 1, '\'', true);
    }
    if (has(rules, Q_STRINGS)
        && (isWord(sql, start, quote, "q") || isWord(sql, start, quote, "nq"))) {
      char opener = charAt(sql, quote + 1);
      int pair = "[{(<".indexOf(opener);
      char closer = pair < 0 ? opener : "]})>".charAt(pair);
      int at = sql.indexOf(closer, quote + 2);
      while (at >= 0 && charAt(sql, at + 1) != '\'') {
        at = sql.indexOf(closer, at + 1);
      }
      return at < 0 ? sql.length() : at + 2;
    }
    return quote;
  }

  private static int quoteEnd(String sql, int from, char closer, boolean backslashEscapes) {
    int at = from;
    while (at < sql.length()) {
      char c = sql.charAt(at++);
      if (c == closer && charAt(sql, at) != closer) {
        return at;
      }
      if (c == closer || (c == '\\' && backslashEscapes)) {
        at++;
      }
    }
    return sql.length();
  }

  private static int dollarStringEnd(String sql, int start) {
    int tagEnd = start + 1;
    while (isLetter(charAt(sql, tagEnd)) || (tagEnd > start + 1 && isDigit(charAt(sql, tagEnd)))) {
      tagEnd++;
    }
    if (charAt(sql, tagEnd) != '$') {
      return start + 1;
    }
    // A tag holds no dollar sign, so each comparison stops by the next one: this is linear.
    int length = tagEnd + 1 - start;
    for (int at = sql.indexOf('$', tagEnd + 1); at >= 0; at = sql.indexOf('$', at + 1)) {
      if (sql.regionMatches(at, sql, start, length)) {
        return at + length;
      }
    }
    return sql.length();
  }

  private static boolean isWord(String sql, int start, int end, String word) {
    return end - start == word.length() && sql.regionMatches(true, start, word, 0, end - start);
  }

  static boolean isLetter(char c) {
    return (char) ((c | 0x20) - 'a') < 26 || c == '_' || c >= 0x80;
  }

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  static char charAt(String sql, int at) {
    return at < sql.length() ? sql.charAt(at) : '\0';
  }
}
