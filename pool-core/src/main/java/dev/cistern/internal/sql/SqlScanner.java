package dev.cistern.internal.sql;

import dev.cistern.internal.sql.Reference.Kind;
import dev.cistern.internal.sql.References.Trait;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The one reader of a database's SQL.
 *
 * <p>On some servers a setting decides whether a backslash escapes a quote. Text with a backslash
 * is then read in each possible way, and all that any reading finds counts.
 *
 * <p>All pools share one small cache, since thousands of tenants run the same few texts. Each text
 * has one place, found from its hash. Threads share the array without locks: a lost entry is only
 * scanned again.
 */
public final class SqlScanner {

  /** For an unknown database. */
  public static final SqlScanner GENERIC =
      new SqlScanner(
          Vocabulary.WITH_USER_VARIABLES,
          Lexer.BACKTICK_NAMES | Lexer.EXECUTABLE_COMMENTS,
          Lexer.BACKSLASHES);

  private static final Pattern SEARCH_PATH = Pattern.compile("(?i)search_path|\\b(schema|use)\\b");

  private static final int PLACE_BITS = 11;
  private static final int LONGEST_KEPT = 4096;

  /** Holds facts, or weak references to those whose text is long or may hold a password. */
  private static final @Nullable Object[] cache = new Object[1 << PLACE_BITS];

  private final Vocabulary vocabulary;
  private final int rules;
  private final int possibleBackslashRules;

  public SqlScanner(Vocabulary vocabulary, int rules) {
    this(vocabulary, rules, 0);
  }

  /** Takes the {@link Lexer} rules that always hold, and those for backslashes that may. */
  public SqlScanner(Vocabulary vocabulary, int rules, int possibleBackslashRules) {
    boolean quotesStrings =
        Lexer.has(rules | possibleBackslashRules, Lexer.BACKSLASH_IN_DOUBLE_QUOTES);
    this.vocabulary = vocabulary;
    this.rules = quotesStrings ? rules | Lexer.DOUBLE_QUOTED_STRINGS : rules;
    this.possibleBackslashRules = possibleBackslashRules;
  }

  /** Says what a text may do, in linear time. */
  public SqlFacts read(String sql) {
    int place = placeOf(sql);
    Object entry = cache[place];
    Object held =
        entry instanceof SqlFacts || entry == null ? entry : ((WeakReference<?>) entry).get();
    return held instanceof SqlFacts known && known.areOf(this, sql) ? known : scan(sql, place);
  }

  /**
   * A string keeps its hash. But a long text seldom repeats, and hashing costs as much as a scan.
   */
  private static int placeOf(String sql) {
    int hash = sql.length() <= LONGEST_KEPT ? sql.hashCode() : sql.length();
    return (hash * 0x9E3779B9) >>> (Integer.SIZE - PLACE_BITS);
  }

  private SqlFacts scan(String sql, int place) {
    Scan scan = new Scan(new Tokens(sql, vocabulary, rules), rules);
    int found = scan.read();
    boolean mayHoldSecret = scan.mayHoldSecret();
    if (mayHoldSecret) {
      List<Tokens> readings = readings(sql);
      for (Tokens other : readings.subList(1, readings.size())) {
        found |= new Scan(other, rules).read();
      }
    }
    if (Lexer.has(found, Fact.RUNS_UNSEEN_SQL.bit())) {
      found |= vocabulary.mentions(sql);
    }
    SqlFacts facts = new SqlFacts(this, sql, found);
    boolean kept = sql.length() <= LONGEST_KEPT && !mayHoldSecret;
    cache[place] = kept ? facts : new WeakReference<>(facts);
    return facts;
  }

  References referencesOf(SqlFacts sql) {
    Set<Reference> names = new HashSet<>();
    EnumSet<Trait> traits = readReferences(sql.text(), names);
    if (sql.kind() == SqlKind.QUERY) {
      traits.remove(Trait.WRITES);
    }
    boolean changesSettings = sql.changesSessionItself() || sql.changesTransaction();
    if (sql.changesIdentity() || (changesSettings && SEARCH_PATH.matcher(sql.text()).find())) {
      traits.add(Trait.CHANGES_SEARCH_PATH);
    }
    List<Reference> calls = new ArrayList<>(names);
    calls.removeIf(each -> each.kind() != Kind.PROCEDURE);
    if (sql.callsProcedure()) {
      // A user variable among the arguments may be assigned to.
      if (calls.isEmpty() || sql.has(Fact.RUNS_UNSEEN_SQL) || sql.has(Fact.NAMES_VARIABLE)) {
        traits.add(Trait.INCOMPLETE);
      }
    } else if (!sql.hasText() && sql.has(Fact.RUNS_UNSEEN_SQL)) {
      traits.add(Trait.INCOMPLETE);
    } else {
      // H2's CALL takes any expression.
      calls.forEach(names::remove);
      calls.forEach(call -> names.add(new Reference(Kind.FUNCTION, call.schema(), call.name())));
    }
    return new References(names, traits);
  }

  /** Returns the relations and routines that the body of a routine, view or trigger uses. */
  public References referencesOfBody(String body) {
    Set<Reference> names = new HashSet<>();
    EnumSet<Trait> traits = readReferences(body, names);
    return new References(names, traits);
  }

  /** Returns each word and quoted name of a body, in lower case. */
  public Set<String> namesInBody(String body) {
    return new NamesInText(this, body).all;
  }

  private EnumSet<Trait> readReferences(String text, Set<Reference> names) {
    EnumSet<Trait> traits = EnumSet.noneOf(Trait.class);
    for (Tokens reading : readings(text)) {
      new ReferenceReader(new NameCursor(text, reading.rules()), names, traits).read();
    }
    return traits;
  }

  /** Says what the body of a routine, view or trigger may do by itself, in linear time. */
  public Effects effectsOfBody(String body) {
    Set<String> variables = new HashSet<>();
    int facts = 0;
    for (Tokens reading : readings(body + "\n;")) {
      facts |= RoutineBody.factsOf(reading, rules, variables);
    }
    if (Lexer.has(facts, SqlFacts.OF_SESSION)) {
      // Dynamic SQL counts as a change, and its text is in the strings.
      facts |= vocabulary.mentions(body);
    }
    boolean changesSearchPath =
        Lexer.has(facts, Fact.CHANGES_IDENTITY.bit())
            || (Lexer.has(facts, Fact.CHANGES_TRANSACTION.bit())
                && SEARCH_PATH.matcher(body).find());
    return new Effects(Reach.of(facts), Set.copyOf(variables))
        .and(changesSearchPath ? Reach.SEARCH_PATH : Reach.NOTHING);
  }

  Tokens tokens(String sql) {
    return new Tokens(sql, vocabulary, rules);
  }

  /**
   * Returns the text as the server reads it under each setting for backslashes, the usual first.
   */
  List<Tokens> readings(String sql) {
    if (possibleBackslashRules == 0 || sql.indexOf('\\') < 0) {
      return List.of(tokens(sql));
    }
    List<Tokens> readings = new ArrayList<>(List.of(tokens(sql)));
    // Counts down through the subsets of the possible rules.
    for (int some = possibleBackslashRules; some != 0; some = (some - 1) & possibleBackslashRules) {
      readings.add(new Tokens(sql, vocabulary, rules | some));
    }
    return readings;
  }
}
