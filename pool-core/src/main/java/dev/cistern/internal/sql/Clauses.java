package dev.cistern.internal.sql;

import static dev.cistern.internal.sql.Fact.CHANGES_IDENTITY;
import static dev.cistern.internal.sql.Fact.CHANGES_SESSION;
import static dev.cistern.internal.sql.Fact.CHANGES_SETTING;
import static dev.cistern.internal.sql.Fact.CHANGES_TRANSACTION;
import static dev.cistern.internal.sql.Fact.MAKES_TEMPORARY;
import static dev.cistern.internal.sql.Fact.WRITES;

import dev.cistern.internal.sql.Term.Phrase;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the forms that matter wherever they stand in a statement. */
final class Clauses {

  /** Keeps nested calls from being read again and again. */
  private static final int MOST_ARGUMENT_TOKENS = 200;

  private static final Set<String> TRUE = Set.of("true", "t", "on");
  private static final Set<String> IDENTITY_SETTINGS = Set.of("role", "session_authorization");

  /** A prefix sets an application's variables apart from the server's own settings. */
  private static final Pattern VARIABLE = Pattern.compile("'\\w++(?:\\.\\w++)++'");

  private Clauses() {}

  /** Returns the facts from the next token to the end of the statement, and moves there. */
  static int after(Tokens tokens) {
    return tokens.nextKnown() ? from(tokens) : 0;
  }

  /** As {@link #after}, from the current token. */
  static int from(Tokens tokens) {
    int facts = 0;
    boolean updateAwaitsSet = false;
    do {
      if (tokens.is(Vocabulary.SEPARATOR)) {
        break;
      }
      facts |= at(tokens, updateAwaitsSet);
      updateAwaitsSet =
          tokens.is(Vocabulary.UPDATE) || (updateAwaitsSet && !tokens.is(Vocabulary.SET));
    } while (tokens.nextKnown());
    return facts;
  }

  /** Returns the facts of the current token. */
  static int at(Tokens tokens, boolean updateAwaitsSet) {
    Term term = tokens.term();
    int facts = term.nameFacts();
    if (term.callFacts() != 0 && tokens.precedes("(")) {
      facts |= term.callFacts();
    }
    Phrase phrase = Term.longest(term.phrases(), tokens);
    if (phrase != null) {
      facts |= phrase.facts;
      if (Lexer.has(phrase.facts, Fact.LOCKS_ROWS.bit())) {
        tokens.skip(phrase); // The UPDATE of FOR UPDATE writes nothing.
        return facts;
      }
    }
    if (tokens.is(Vocabulary.WRITES | Vocabulary.INTO)) {
      facts |= WRITES.bit();
    }
    if (tokens.is(Vocabulary.SETTING_FUNCTION) && tokens.precedes("(")) {
      facts |= ofSettingCall(tokens.copy());
    }
    Fact change = changeAt(tokens, updateAwaitsSet);
    return change == null ? facts : facts | change.bit();
  }

  private static @Nullable Fact changeAt(Tokens tokens, boolean updateAwaitsSet) {
    if (tokens.is(Vocabulary.STATE_NAME | Vocabulary.STATE_KEYWORD)
        || (tokens.is(Vocabulary.STATE_FUNCTION)
            && tokens.precedes("(")
            && !tokens.precedes("(", ")"))) {
      return CHANGES_SESSION;
    }
    // SELECT 1 INTO @a, and SELECT 1 INTO TEMP t, but not INSERT INTO temp
    if (tokens.is(Vocabulary.INTO) && !tokens.follows(Vocabulary.BEFORE_INTO_TABLE)) {
      if (tokens.precedes(Vocabulary.VARIABLE_SIGN)) {
        return CHANGES_SETTING;
      }
      return tokens.precedes(Vocabulary.TEMPORARY) ? MAKES_TEMPORARY : null;
    }
    if (tokens.is(Vocabulary.TEMPORARY_SIGN) && tokens.follows(Vocabulary.BEFORE_TABLE)) {
      return MAKES_TEMPORARY;
    }
    return changesSetting(tokens, updateAwaitsSet) ? CHANGES_SETTING : null;
  }

  private static boolean changesSetting(Tokens tokens, boolean updateAwaitsSet) {
    // SELECT 1 SET NOCOUNT ON, but not UPDATE t SET, nor ON DELETE SET NULL, nor SET @a = 1
    if (tokens.is(Vocabulary.UNSEPARATED_SET)) {
      return !updateAwaitsSet && !tokens.follows(Vocabulary.WRITES) && !tokens.precedes("@");
    }
    // H2's SET(@a, 1)
    return tokens.is(Vocabulary.SET)
        ? tokens.precedes("(", "@")
        : tokens.is(Vocabulary.STATE_VIEW) && updateAwaitsSet;
  }

  /** Reads {@code set_config(name, value, is_local)} from its first token. */
  private static int ofSettingCall(Tokens call) {
    call.next();
    call.next();
    boolean mayBeIdentity = !call.isString() || IDENTITY_SETTINGS.contains(call.name());
    return (endsWithTrue(call) ? CHANGES_TRANSACTION : CHANGES_SETTING).bit()
        | (mayBeIdentity ? CHANGES_IDENTITY.bit() : 0);
  }

  /** Returns the variable that a call at this token sets, if its name is a plain constant. */
  static @Nullable String variableSetAt(Tokens tokens) {
    Tokens call = tokens.copy();
    boolean isNamed =
        call.is(Vocabulary.SETTING_FUNCTION)
            && call.next()
            && call.next()
            && VARIABLE.matcher(call.text()).matches()
            && call.precedes(",");
    return isNamed ? call.name() : null;
  }

  private static boolean endsWithTrue(Tokens call) {
    int depth = 1;
    for (int i = 0; i < MOST_ARGUMENT_TOKENS && depth > 0; i++) {
      depth += call.is("(") ? 1 : call.is(")") ? -1 : 0;
      boolean startsArgument = depth == 1 && call.is(",");
      call.next();
      if (startsArgument && call.precedes(")")) {
        return call.is("true") || (call.isString() && TRUE.contains(call.name()));
      }
    }
    return false;
  }

  /** Whether a phrase stands in the rest of the statement. */
  static boolean isAhead(Tokens tokens, String... phrase) {
    Tokens ahead = tokens.copy();
    while (!ahead.is(Vocabulary.SEPARATOR)) {
      if (ahead.precedes(phrase)) {
        return true;
      }
      if (!ahead.next()) {
        break;
      }
    }
    return false;
  }
}
