package dev.cistern.internal.dialects.postgres;

import static java.util.Objects.requireNonNull;

import dev.cistern.dialect.QueryBand;
import dev.cistern.internal.dialects.Pipeline;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.internal.sql.Verb;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * On PostgreSQL every change is a setting, which goes in a call of {@code set_config} with its name
 * and value bound.
 *
 * <p>The search path is the exception. A statement that was prepared under one path can fail under
 * another, so pgjdbc prepares all anew when it sees a {@code SET search_path} that differs from the
 * last. The path is therefore spelled out, which also keeps the statement behind it from sharing a
 * prepared form with another schema's.
 */
final class PostgresPipeline implements Pipeline {
  private static final String SEARCH_PATH = "search_path";
  private static final String TIMEOUT = "statement_timeout";
  private static final String DIVISION_BY_ZERO = "22012";

  /** Settings of the server's own that can stay until the next statement, as they only tune it. */
  private static final Set<String> TUNING =
      Set.of(
          "work_mem",
          "maintenance_work_mem",
          "lock_timeout",
          "jit",
          "max_parallel_workers_per_gather");

  private static final Pattern TO_A_SECOND_OR_MORE =
      Pattern.compile(
          "(?i)[a-z_\\s=]++'?(?:0|[1-9]\\d{3,}+(?:ms)?|[1-9]\\d*+ ?(?:s|min|h))?'?[\\s;]*+");

  private final Connection connection;
  private final Pgjdbc driver;
  private final PostgresTypeCache types;
  private final PostgresBandSettings bands;

  /** What SQL set during the login, which only a reset puts back. */
  private final List<String> setAtLogin;

  /** Null stands for the value that the session started with. */
  private final Map<String, @Nullable String> settings = new LinkedHashMap<>();

  private @Nullable String path;
  private @Nullable String startingPath;
  private boolean behindPooler;

  /** Alternates, so that the driver never takes one of our changes of path for a repetition. */
  private boolean spellsWithTo;

  PostgresPipeline(
      Connection connection, Pgjdbc driver, boolean hasInitSql, List<String> setAtLogin)
      throws SQLException {
    this.setAtLogin = setAtLogin;
    this.connection = connection;
    this.driver = driver;
    this.types = new PostgresTypeCache(driver);
    this.bands = new PostgresBandSettings(connection, hasInitSql);
  }

  /** A pooler greets its clients with a process id of its own making. */
  void noteStart(String searchPath, String processId) throws SQLException {
    startingPath = searchPath;
    behindPooler = !processId.equals(driver.processId());
  }

  @Override
  public boolean isBehindPooler() {
    return behindPooler;
  }

  @Override
  public void keepTagsFromOtherClients() {
    bands.onlyNameApplication();
  }

  @Override
  public void queueSchema(@Nullable Object schema) {
    settings.remove(SEARCH_PATH);
    path = schema instanceof String name ? PostgresBanding.literal(name) : "DEFAULT";
    if (schema == STARTING_SCHEMA) {
      settings.put(SEARCH_PATH, startingPath);
    }
    types.switchTo(schema);
  }

  @Override
  public void schemaChanged() {
    types.switchTo(null);
  }

  @Override
  public void queueIsolation(int level) {
    String name = requireNonNull(Sql.isolationName(level)).toLowerCase(Locale.ROOT);
    settings.put("default_transaction_isolation", name);
  }

  @Override
  public boolean asksServerFor(QueryBand from, QueryBand to) {
    return bands.asksServerFor(from, to);
  }

  @Override
  public void queueBand(QueryBand from, QueryBand to) throws SQLException {
    settings.putAll(bands.between(from, to));
  }

  @Override
  public boolean canUndo(Set<String> variables) {
    for (String name : variables) {
      boolean isHarmless = PostgresBanding.isCustomSetting(name) || TUNING.contains(name);
      if (!isHarmless || setAtLogin.contains(name)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void queueUndo(Set<String> names, QueryBand band) {
    for (String name : names) {
      if (!name.equals(SEARCH_PATH)) {
        settings.put(name, band.variables().get(name));
      }
    }
  }

  @Override
  public Set<String> settingsChangedBy(SqlFacts sql) {
    Set<String> names = sql.assignedSettings();
    boolean canWait =
        setsSearchPath(sql)
            || canUndo(names)
            || (setsLongTimeout(sql) && !setAtLogin.contains(TIMEOUT));
    return canWait ? names : Set.of();
  }

  /** A short one could strike the statements that undo it. */
  private static boolean setsLongTimeout(SqlFacts sql) {
    return sql.assignedSettings().contains(TIMEOUT)
        && TO_A_SECOND_OR_MORE.matcher(sql.text()).matches();
  }

  /** Not for {@code set_config}, whose parameters may make it local to the statement. */
  @Override
  public Runnable withdrawFor(SqlFacts sql) {
    Set<String> names = sql.verb() == Verb.CONTROL ? settingsChangedBy(sql) : Set.of();
    if (names.isEmpty()) {
      return () -> {};
    }
    String queuedPath = names.contains(SEARCH_PATH) ? path : null;
    Map<String, @Nullable String> queued = new LinkedHashMap<>(settings);
    queued.keySet().retainAll(names);
    settings.keySet().removeAll(names);
    if (queuedPath != null) {
      path = null;
    }
    return () -> {
      settings.putAll(queued);
      if (queuedPath != null) {
        path = queuedPath;
      }
    };
  }

  @Override
  public boolean setsSearchPath(SqlFacts sql) {
    return sql.assignedSettings().contains(SEARCH_PATH);
  }

  @Override
  public boolean isEmpty() {
    return path == null && settings.isEmpty();
  }

  @Override
  public void clear() {
    spellsWithTo ^= path != null;
    path = null;
    settings.clear();
  }

  @Override
  public Preamble preamble(Before before, After after, boolean bound) {
    List<String> statements = new ArrayList<>();
    List<@Nullable String> values = new ArrayList<>();
    if (before == Before.TO_ROLL_BACK) {
      statements.add("ROLLBACK");
    }
    if (before != Before.TO_COMMIT && !isEmpty()) {
      statements.add("BEGIN");
    }
    if (path != null) {
      statements.add("SET /* cistern */ search_path " + (spellsWithTo ? "TO " : "= ") + path);
    }
    if (!settings.isEmpty()) {
      statements.add(settingAll(bound ? values : null));
    }
    if (before == Before.TO_COMMIT || !isEmpty()) {
      statements.add("COMMIT");
    }
    if (after != After.NONE) {
      statements.add(
          after == After.READ_ONLY && driver.sendsReadOnly() ? "BEGIN READ ONLY" : "BEGIN");
    }
    return new Preamble(String.join(";", statements) + ";", values, statements.size());
  }

  /** Takes the list for the values of parameters, or null to write them into the text. */
  private String settingAll(@Nullable List<@Nullable String> values) {
    StringJoiner calls = new StringJoiner(", ", "SELECT ", "");
    settings.forEach(
        (name, value) -> {
          String setting = argument(name, values);
          calls.add(
              value == null
                  ? unsetting(setting, argument(name, values))
                  : "pg_catalog.set_config("
                      + setting
                      + ", "
                      + argument(value, values)
                      + ", false)");
        });
    return calls.toString();
  }

  /**
   * Leaves alone a variable that nobody has set after all. Unsetting would define it, and it would
   * read as an empty text from then on, where it was null.
   */
  private static String unsetting(String name, String nameAgain) {
    return "CASE WHEN pg_catalog.current_setting("
        + name
        + ", true) IS NOT NULL THEN pg_catalog.set_config("
        + nameAgain
        + ", NULL, false) END";
  }

  private static String argument(String text, @Nullable List<@Nullable String> values) {
    if (values == null) {
      return PostgresBanding.literal(text);
    }
    values.add(text);
    return "?";
  }

  @Override
  public void send(Before before) throws SQLException {
    Preamble all = preamble(before, After.NONE, true);
    Sql.execute(connection, all.sql(), all.values());
    clear();
  }

  @Override
  public void sendInFailedTransaction() throws SQLException {
    Preamble all = preamble(Before.TO_ROLL_BACK, After.READ_WRITE, true);
    try {
      Sql.execute(connection, all.sql() + "SELECT 1 / 0 /* cistern: fail again */", all.values());
    } catch (SQLException e) {
      if (!DIVISION_BY_ZERO.equals(e.getSQLState())) {
        throw e;
      }
    }
    clear();
  }

  @Override
  public boolean keepsStatementsExact() throws SQLException {
    return driver.sendsTextsAsTheyAre();
  }

  @Override
  public boolean isInTransaction() throws SQLException {
    return !driver.transactionState().equals("IDLE");
  }

  @Override
  public boolean isInFailedTransaction() throws SQLException {
    return driver.transactionState().equals("FAILED");
  }

  @Override
  public boolean isCuredByRepeating(SQLException error) {
    return PostgresDialect.PLAN_CACHE.isStale().test(error) || "26000".equals(error.getSQLState());
  }
}
