package dev.cistern.internal.sql;

import static dev.cistern.internal.sql.Lexer.has;

import dev.cistern.internal.sql.Term.Phrase;
import java.util.Locale;

/** A cursor over the tokens of one text, which knows what each means in a vocabulary. */
final class Tokens {
  private final String sql;
  private final Vocabulary vocabulary;
  private final int rules;

  private int start;
  private int end;
  private Term term = Term.PLAIN;
  private int previousEnd;
  private int previousRoles;
  private boolean inDoubt;
  private boolean sawQuote;

  Tokens(String sql, Vocabulary vocabulary, int rules) {
    this.sql = sql;
    this.vocabulary = vocabulary;
    this.rules = rules;
  }

  /** Returns a cursor at the same place, for looking ahead. */
  Tokens copy() {
    Tokens copy = new Tokens(sql, vocabulary, rules);
    copy.start = start;
    copy.end = end;
    copy.term = term;
    return copy;
  }

  /** Moves to the next token. Returns false at the end, or where the text is in doubt. */
  boolean next() {
    return moveTo(end);
  }

  /** As {@link #next}, but passes over numbers, plain strings, and signs that mean nothing. */
  boolean nextAfterValues() {
    return moveTo(valuesEnd(end));
  }

  /** Moves to the next token that the vocabulary knows. This is where long texts spend time. */
  boolean nextKnown() {
    while (moveTo(plainEnd(end))) {
      if (!term.isPlain()) {
        return true;
      }
    }
    return false;
  }

  /** Passes over values, and over words that mean nothing once a statement has opened. */
  private int plainEnd(int from) {
    int at = valuesEnd(from);
    while (true) {
      // A qualifier's dot matters only to the word after it.
      int wordStart = Lexer.charAt(sql, at) == '.' ? at + 1 : at;
      if (!Lexer.isLetter(Lexer.charAt(sql, wordStart))) {
        return at;
      }
      int wordEnd = Lexer.wordEnd(sql, wordStart + 1);
      // A word before an apostrophe may change how that string is read.
      if (Lexer.charAt(sql, wordEnd) == '\''
          || !vocabulary.find(sql, wordStart, wordEnd).isPlain()) {
        return at;
      }
      at = valuesEnd(wordEnd);
    }
  }

  private int valuesEnd(int from) {
    int at = from;
    while (at < sql.length()) {
      char c = sql.charAt(at);
      if (isFiller(c)) {
        at++;
      } else if (c == '\'') {
        sawQuote = true;
        at = Lexer.stringEnd(sql, at, rules);
      } else if (Lexer.isDigit(c)) {
        at = Lexer.numberEnd(sql, at + 1);
      } else {
        break;
      }
    }
    return at;
  }

  /** Filler starts no word, number, quote, comment or sign of a vocabulary. */
  private static boolean isFiller(char c) {
    return c <= ' ' || (c >= '(' && c <= ',') || (c >= '<' && c <= '?');
  }

  private boolean moveTo(int from) {
    previousEnd = end;
    previousRoles = term.roles();
    start = Lexer.tokenStart(sql, from, rules);
    if (start == Lexer.IN_DOUBT || start >= sql.length()) {
      inDoubt |= start == Lexer.IN_DOUBT;
      start = sql.length();
      end = start;
      term = Term.PLAIN;
      return false;
    }
    end = Lexer.tokenEnd(sql, start, rules);
    term = lookUp();
    return true;
  }

  private Term lookUp() {
    if (isNumber()) {
      return Term.PLAIN;
    } else if (isString()) {
      sawQuote = true;
      return Term.PLAIN;
    }
    if (isQuotedName()) {
      sawQuote |= has(rules, Lexer.DOUBLE_QUOTED_STRINGS) && first() == '"';
      int nameEnd = sql.charAt(start + 1) == '#' ? start + 2 : end - 1;
      return vocabulary.find(sql, start + 1, nameEnd).asName();
    }
    Term found = vocabulary.find(sql, start, end);
    return isWord() && follows(Vocabulary.BEFORE_NAME) ? found.asName() : found;
  }

  int rules() {
    return rules;
  }

  int length() {
    return sql.length();
  }

  /** Returns how many characters have been read. */
  int position() {
    return end;
  }

  Term term() {
    return term;
  }

  boolean is(int anyOfRoles) {
    return has(term.roles(), anyOfRoles);
  }

  /** Whether this token is a sign or a word, given in lower case. */
  boolean is(String text) {
    return end - start == text.length() && Vocabulary.spells(sql, start, text);
  }

  /** Whether the token just before this one has one of these roles. */
  boolean follows(int anyOfRoles) {
    return has(previousRoles, anyOfRoles) && Lexer.tokenStart(sql, previousEnd, rules) == start;
  }

  /** Moves from the first word of a phrase to its last. */
  void skip(Phrase phrase) {
    for (int i = 0; i < phrase.rest.length; i++) {
      next();
    }
  }

  /** Whether the token just after this one has one of these roles. */
  boolean precedes(int anyOfRoles) {
    Tokens ahead = copy();
    return ahead.next() && ahead.is(anyOfRoles);
  }

  /** Whether a sign that is always a token by itself comes next. */
  boolean precedesSign(char sign) {
    int next = Lexer.tokenStart(sql, end, rules);
    return next != Lexer.IN_DOUBT && Lexer.charAt(sql, next) == sign;
  }

  /** Whether these signs or words come next. */
  boolean precedes(String... texts) {
    int at = end;
    for (String text : texts) {
      int from = Lexer.tokenStart(sql, at, rules);
      if (from == Lexer.IN_DOUBT || from >= sql.length()) {
        return false;
      }
      at = Lexer.tokenEnd(sql, from, rules);
      if (at - from != text.length() || !Vocabulary.spells(sql, from, text)) {
        return false;
      }
    }
    return true;
  }

  boolean isWord() {
    return start < end && Lexer.isLetter(first()) && sql.charAt(end - 1) != '\'';
  }

  boolean isNumber() {
    return start < end && Lexer.isDigit(first());
  }

  boolean isQuotedName() {
    char first = first();
    return end - start > 2 && (first == '"' || first == '`' || first == '[');
  }

  /** A string that is never closed counts, and may end in any character. */
  boolean isString() {
    char first = first();
    return first == '\''
        || (end - start > 1 && first == '$')
        || (end - start > 2 && Lexer.isLetter(first) && isPrefixedString());
  }

  private boolean isPrefixedString() {
    return sql.charAt(start + 1) == '\'' || sql.charAt(start + 2) == '\'';
  }

  /** Whether this is a string, or is one under some setting of the server. */
  boolean mayBeString() {
    return isString() || (first() == '"' && has(rules, Lexer.DOUBLE_QUOTED_STRINGS));
  }

  private char first() {
    return start < end ? sql.charAt(start) : '\0';
  }

  String text() {
    return sql.substring(start, end);
  }

  /** This token in lower case, without its quotes. */
  String name() {
    String name = text();
    if (name.length() > 1 && (isQuotedName() || first() == '\'')) {
      String quote = name.substring(name.length() - 1);
      name = name.substring(1, name.length() - 1).replace(quote + quote, quote);
    }
    return name.toLowerCase(Locale.ROOT);
  }

  /** Whether white space or a comment stands before this token, after a call of {@link #next}. */
  boolean isSpaced() {
    return start > previousEnd;
  }

  boolean isInDoubt() {
    return inDoubt;
  }

  /** Whether the text so far has held a string. */
  boolean sawString() {
    return sawQuote;
  }
}
