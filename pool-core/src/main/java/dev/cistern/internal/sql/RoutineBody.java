package dev.cistern.internal.sql;

import static dev.cistern.internal.sql.Fact.CHANGES_SESSION;
import static dev.cistern.internal.sql.Fact.CHANGES_SETTING;
import static dev.cistern.internal.sql.Fact.WRITES;
import static dev.cistern.internal.sql.Lexer.has;

import java.util.HashSet;
import java.util.Set;

/**
 * Reads procedural code for what it does by itself.
 *
 * <p>A {@link Scan} suspects each statement that it does not know, which here would be every
 * assignment and loop. So this looks for the commands that can change a session, wherever a
 * statement might begin, and has only those scanned.
 */
final class RoutineBody {
  private static final Set<String> BEFORE_STATEMENT =
      Set.of(";", ">", ":", "begin", "atomic", "then", "else", "loop", "do", "repeat");

  private static final Set<String> COMMANDS =
      words(
          "reset listen unlisten load discard prepare deallocate do create alter drop lock start"
              + " xa notify truncate");

  /** After these, {@code SET} is a clause. */
  private static final Set<String> TAKE_SET =
      words("update insert replace create alter signal resignal");

  /** Real code looks ahead over each statement once or twice. Beyond this it is in doubt. */
  private static final int MOST_PASSES = 8;

  private final Tokens tokens;
  private final int rules;
  private final Set<String> variables;
  private final Set<String> locals = new HashSet<>(Set.of("new"));
  private int facts;
  private long lookedAhead;

  private RoutineBody(Tokens tokens, int rules, Set<String> variables) {
    this.variables = variables;
    this.tokens = tokens;
    this.rules = rules;
  }

  /**
   * Takes the tokens of a body with a separator after it, which an open quote would swallow. A
   * variable that it sets by name is added to the set, and left out of the facts.
   */
  static int factsOf(Tokens tokens, int rules, Set<String> variables) {
    return new RoutineBody(tokens, rules, variables).read();
  }

  private int read() {
    String previous = ";";
    boolean awaitsSet = false;
    while (lookedAhead <= (long) MOST_PASSES * tokens.length() && tokens.next()) {
      String word = keyword();
      boolean atHead = BEFORE_STATEMENT.contains(previous);
      if (word.equals("set") && !awaitsSet && !previous.equals("character")) {
        readSet();
      } else if (word.equals("declare")) {
        readLocals();
      } else if (word.equals("execute") || (word.equals("with") && tokens.precedes("hold"))) {
        facts |= CHANGES_SESSION.bit();
      } else if (atHead && COMMANDS.contains(word) && isCommand(word)) {
        readStatement();
      } else if (!word.equals("@")) {
        // Here INTO names a local variable more often than a table.
        note(Clauses.at(tokens, awaitsSet) & (word.equals("into") ? ~WRITES.bit() : -1));
      }
      awaitsSet = TAKE_SET.contains(word) || (awaitsSet && !endsStatement(word));
      previous = word;
    }
    boolean isWhole = previous.equals(";") && !tokens.next() && !tokens.isInDoubt();
    return isWhole ? facts : facts | Fact.IN_DOUBT;
  }

  private void note(int found) {
    String variable = found == CHANGES_SETTING.bit() ? Clauses.variableSetAt(tokens) : null;
    if (variable == null) {
      facts |= found;
    } else {
      variables.add(variable);
    }
  }

  private void readStatement() {
    Tokens ahead = tokens.copy();
    facts |= new Scan(ahead, rules).readOne();
    count(ahead);
  }

  private void count(Tokens ahead) {
    lookedAhead += ahead.position() - tokens.position();
  }

  private String keyword() {
    boolean isKeyword =
        !tokens.isString() && !tokens.isQuotedName() && !tokens.follows(Vocabulary.BEFORE_NAME);
    return isKeyword ? tokens.name() : "";
  }

  private static boolean endsStatement(String word) {
    return !word.equals(">") && !word.equals(":") && BEFORE_STATEMENT.contains(word);
  }

  /** Unless it is a variable of that name, or an operand. */
  private boolean isCommand(String word) {
    if (word.equals("start")) {
      return tokens.precedes("transaction");
    }
    return !tokens.precedes(":=") && !tokens.precedes("=") && !tokens.precedes(".");
  }

  private void readLocals() {
    Tokens ahead = tokens.copy();
    do {
      ahead.next();
      locals.add(ahead.name());
    } while (ahead.next() && ahead.is(","));
    count(ahead);
  }

  private void readSet() {
    if (!has(rules, Lexer.SET_ASSIGNS_LOCALS)) {
      readStatement();
      return;
    }
    Tokens ahead = tokens.copy();
    boolean isTarget = true;
    int depth = 0;
    while (ahead.next() && !ahead.is(Vocabulary.SEPARATOR)) {
      if (isTarget && !locals.contains(ahead.name())) {
        facts |= CHANGES_SETTING.bit();
      }
      depth += ahead.is("(") ? 1 : ahead.is(")") ? -1 : 0;
      isTarget = depth == 0 && ahead.is(",");
    }
    count(ahead);
  }

  private static Set<String> words(String list) {
    return Set.of(list.split(" ", -1));
  }
}
