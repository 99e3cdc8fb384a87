package dev.cistern.internal.sql;

import dev.cistern.internal.sql.References.Trait;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a text may do, as far as the text itself shows. It is immutable, but holds the text, to work
 * out on demand what few callers need: do not keep it beyond the borrow.
 */
public final class SqlFacts {

  /** A write without a text, such as a batch whose texts have each been looked at. */
  public static final SqlFacts UNKNOWN_WRITE = withoutText(Fact.WRITES);

  /** A change through a result set, for which the driver writes SQL of its own. */
  public static final SqlFacts ROW_CHANGE = withoutText(Fact.WRITES, Fact.RUNS_UNSEEN_SQL);

  static final int OF_SESSION =
      Fact.sum(
          Fact.CHANGES_SETTING,
          Fact.MAKES_TEMPORARY,
          Fact.CHANGES_SESSION,
          Fact.TAKES_SESSION_LOCK,
          Fact.BEGINS_TRANSACTION);
  private static final int OF_QUERY = Fact.sum(Fact.ASKS_ABOUT_SESSION, Fact.NAMES_VARIABLE);
  private static final int ORDINARY = Fact.sum(Fact.WRITES, Fact.LOCKS_ROWS, Fact.NAMES_VARIABLE);

  private static final Set<String> MESSAGES =
      Set.of("warnings", "errors", "diagnostics", "warning_count", "error_count");
  private static final Set<String> OF_SEQUENCES = Set.of("nextval", "setval", "next");

  private final SqlScanner scanner;
  private final String sql;
  private final int facts;

  /** Two threads may both work these out, and get equal values whose fields are final. */
  private @Nullable NamesInText names;

  private @Nullable References references;
  private @Nullable String longShape;
  private @Nullable Boolean asksForReadOnly;
  private @Nullable Boolean callsFunction;
  private @Nullable Set<String> assignedVariables;
  private @Nullable Set<String> assignedSettings;
  private @Nullable Verb verb;

  SqlFacts(SqlScanner scanner, String sql, int facts) {
    this.scanner = scanner;
    this.sql = sql;
    this.facts = facts;
  }

  private static SqlFacts withoutText(Fact... facts) {
    return new SqlFacts(SqlScanner.GENERIC, "", Fact.sum(facts));
  }

  boolean areOf(SqlScanner reader, String text) {
    return scanner == reader && sql.equals(text);
  }

  public boolean has(Fact fact) {
    return (facts & fact.bit()) != 0;
  }

  /** Whether it only reads, writes or locks rows, which neither session nor transaction notes. */
  public boolean isOrdinary() {
    return (facts & ~ORDINARY) == 0;
  }

  public SqlKind kind() {
    if (changesSession()) {
      return SqlKind.SESSION;
    }
    return (facts & ~OF_QUERY) == 0 ? SqlKind.QUERY : SqlKind.WRITE;
  }

  public Verb verb() {
    Verb known = verb;
    if (known == null) {
      known = Verb.of(this);
      verb = known;
    }
    return known;
  }

  /** Whether any of its statements begins a transaction, or the text is in doubt. */
  public boolean beginsTransaction() {
    return has(Fact.BEGINS_TRANSACTION);
  }

  /** Whether any of its statements ends a transaction, or the text is in doubt. */
  public boolean endsTransaction() {
    return has(Fact.ENDS_TRANSACTION);
  }

  /** Whether it may insert, update or delete rows, apart from what its routines do. */
  public boolean mayChangeRows() {
    return kind() != SqlKind.QUERY && (!hasText() || references().has(Trait.WRITES));
  }

  /** Whether it sets state that ends with the transaction, as {@code SET LOCAL} does. */
  public boolean changesTransaction() {
    return has(Fact.CHANGES_TRANSACTION);
  }

  /** Whether it may change the session, itself or through a procedure that it calls. */
  public boolean changesSession() {
    return changesSessionItself() || callsProcedure();
  }

  /** Whether it may change the session even if all the routines that it names are harmless. */
  public boolean changesSessionItself() {
    return (facts & OF_SESSION) != 0;
  }

  /** Whether it names a function other than a standard one, such as {@code count}. */
  public boolean callsFunction() {
    Boolean known = callsFunction;
    if (known == null) {
      known =
          sql.indexOf('(') >= 0
              && references().names().stream()
                  .anyMatch(
                      it ->
                          it.kind() != Reference.Kind.RELATION && !Reference.isStandard(it.name()));
      callsFunction = known;
    }
    return known;
  }

  public boolean callsProcedure() {
    return has(Fact.CALLS_PROCEDURE);
  }

  /** Whether the server may answer it with more than one result. */
  public boolean mayHaveSeveralResults() {
    int separator = sql.indexOf(';');
    return callsProcedure() || (separator >= 0 && separator < sql.stripTrailing().length() - 1);
  }

  public boolean takesSessionLock() {
    return has(Fact.TAKES_SESSION_LOCK);
  }

  /** Whether it changes the user or role, for the session or for the transaction. */
  public boolean changesIdentity() {
    return has(Fact.CHANGES_IDENTITY);
  }

  /** Whether it reads or sets what only this session remembers, such as the last generated key. */
  public boolean asksAboutSession() {
    return has(Fact.ASKS_ABOUT_SESSION);
  }

  /** Whether it asks about the statement before it, as {@code ROW_COUNT()} does. */
  public boolean asksAboutPrevious() {
    return asksAboutSession()
        && (functions().contains("row_count")
            || names().contains("found_rows")
            || asksForMessages());
  }

  /** Whether it asks for a generated key that it cannot have made itself. */
  public boolean asksForEarlierKey() {
    return asksAboutSession() && KeyQuestion.isIn(this, scanner.tokens(sql));
  }

  /** Whether it asks for the warnings or the error of an earlier statement. */
  public boolean asksForMessages() {
    return asksAboutSession() && !Collections.disjoint(names(), MESSAGES);
  }

  /** Whether it may draw from a sequence, or set one. */
  public boolean movesSequence() {
    return asksAboutSession() && !Collections.disjoint(names(), OF_SEQUENCES);
  }

  /** Whether it counts its rows for a {@code FOUND_ROWS()} that will follow. */
  public boolean countsRows() {
    return asksAboutSession() && names().contains("sql_calc_found_rows");
  }

  /** Whether it makes the transaction or the session read-only. */
  public boolean asksForReadOnly() {
    Boolean known = asksForReadOnly;
    if (known == null) {
      known =
          (changesSession() || changesTransaction()) && ReadOnlyRequest.isIn(scanner.tokens(sql));
      asksForReadOnly = known;
    }
    return known;
  }

  /** Returns the user variables that a plain {@code SET} assigns, if that is all it changes. */
  public Set<String> assignedVariables() {
    Set<String> known = assignedVariables;
    if (known == null) {
      known = Set.copyOf(readAssignments());
      assignedVariables = known;
    }
    return known;
  }

  /** Returns the setting of PostgreSQL's that it assigns or resets, if that is all it does. */
  public Set<String> assignedSettings() {
    Set<String> known = assignedSettings;
    if (known == null) {
      known = has(Fact.CHANGES_SETTING) ? SettingAssignment.in(sql) : Set.of();
      assignedSettings = known;
    }
    return known;
  }

  private Set<String> readAssignments() {
    boolean mayBePlain =
        (facts & OF_SESSION) == Fact.CHANGES_SETTING.bit()
            && has(Fact.NAMES_VARIABLE)
            && sql.indexOf('\\') < 0;
    return mayBePlain ? Assignments.in(scanner.tokens(sql)) : Set.of();
  }

  /** Whether there is a text, and so whether {@link #names} are all that it uses. */
  public boolean hasText() {
    return !sql.isEmpty();
  }

  /** Returns the whole text, which may hold secrets: log the {@link #shape}. */
  public String text() {
    return sql;
  }

  /** Every word and quoted name, keywords too, in lower case and without its qualifier's dot. */
  public Set<String> names() {
    return Collections.unmodifiableSet(readNames().all);
  }

  /** Those of the {@link #names} that stand before a parenthesis, or are called as a procedure. */
  public Set<String> functions() {
    return Collections.unmodifiableSet(readNames().called);
  }

  /** Returns the relations and routines that it uses. */
  public References references() {
    References known = references;
    if (known == null) {
      known = scanner.referencesOf(this);
      references = known;
    }
    return known;
  }

  private NamesInText readNames() {
    NamesInText known = names;
    if (known == null) {
      known = new NamesInText(scanner, sql);
      names = known;
    }
    return known;
  }

  /** The start of the text without its literals and comments, on one line, safe to log. */
  public String shape() {
    return Shape.of(scanner.tokens(sql), 200);
  }

  /** A {@link #shape} that reaches past the list of columns with which an ORM begins. */
  public String longShape() {
    String known = longShape;
    if (known == null) {
      known = Shape.of(scanner.tokens(sql), 2000);
      longShape = known;
    }
    return known;
  }

  @Override
  public String toString() {
    return shape();
  }
}
