package dev.cistern.internal.dialects.postgres;

import dev.cistern.dialect.SessionReset;
import dev.cistern.internal.dialects.Pipeline;
import dev.cistern.internal.dialects.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * {@code DISCARD ALL} less the driver's prepared statements, followed in the same round trip by
 * whatever was set in SQL during the login. Options in the start-up packet, such as {@code
 * currentSchema}, survive by themselves.
 */
final class PostgresReset implements SessionReset {

  /** What {@code DISCARD ALL} does, but for {@code DEALLOCATE ALL} and {@code DISCARD PLANS}. */
  static final String DISCARD =
      """
      RESET ALL; SET SESSION AUTHORIZATION DEFAULT; RESET ROLE; CLOSE ALL; UNLISTEN *;
      SELECT pg_catalog.pg_advisory_unlock_all(); DISCARD TEMP; DISCARD SEQUENCES""";

  static final String OWN_LOCKS =
      "pg_catalog.pg_locks WHERE locktype = 'advisory' AND pid = pg_catalog.pg_backend_pid()";

  /** The schema of {@code dblink}, or null. */
  static final String DBLINK_SCHEMA =
      "(SELECT extnamespace::pg_catalog.regnamespace FROM pg_catalog.pg_extension WHERE extname = 'dblink')";

  /** No DISCARD closes dblink's connections, and nothing lists the one without a name. */
  static final String CLOSE_LINKS =
      """
      DO $$ DECLARE home text := %s; BEGIN
        EXECUTE 'SELECT ' || home || '.dblink_disconnect(pg_catalog.unnest(' || home || '.dblink_get_connections()))';
        BEGIN
          EXECUTE 'SELECT ' || home || '.dblink_disconnect()';
        EXCEPTION WHEN connection_does_not_exist THEN NULL;
        END;
      END $$"""
          .formatted(DBLINK_SCHEMA);

  /** pg_settings hides the user and the role. They come last, as they may not set the others. */
  private static final String SET_SINCE_LOGIN =
      """
      SELECT name, setting FROM pg_catalog.pg_settings
      WHERE source = 'session' AND name NOT LIKE 'transaction%'
      UNION ALL SELECT 'session_authorization', session_user::text
      UNION ALL SELECT 'role', pg_catalog.current_setting('role')""";

  /**
   * Prepared statements must go if the borrower made some by name, or if its table names meant
   * other tables: the server refuses to run one whose columns have changed.
   */
  private static final String MEANING_OF_NAMES =
      """
      SELECT pg_catalog.current_schemas(false)::text,
        EXISTS (SELECT FROM pg_catalog.pg_prepared_statements WHERE from_sql)
        OR EXISTS (SELECT FROM pg_catalog.pg_depend WHERE refobjid = pg_catalog.pg_my_temp_schema()
          AND refclassid = 'pg_catalog.pg_namespace'::pg_catalog.regclass)""";

  private static final String STARTING_STATE =
      "pg_catalog.current_schemas(false)::text, pg_catalog.current_setting('search_path'),"
          + " pg_catalog.pg_backend_pid()";

  /** Gives each setting with the starting state beside it, so that a login takes one round trip. */
  private static final String AT_LOGIN =
      "SELECT name, setting, %s FROM (%s) settings".formatted(STARTING_STATE, SET_SINCE_LOGIN);

  /** What a reset returns to. */
  private record Start(String schemas, String searchPath, String processId) {
    /** Takes a row that ends with the {@link #STARTING_STATE}. */
    static Start of(List<@Nullable String> row) {
      int first = row.size() - 3;
      return new Start(
          String.valueOf(row.get(first)),
          String.valueOf(row.get(first + 1)),
          String.valueOf(row.get(first + 2)));
    }
  }

  private static final String DEALLOCATE = "DEALLOCATE ALL";

  private final Connection connection;
  private final @Nullable Pgjdbc driver;
  private final boolean readOnly;
  private final String resetSql;
  private final List<@Nullable Object> optionsAtLogin;
  private final List<String> setAtLogin;
  private Start start;
  private @Nullable PostgresPipeline pipeline;

  /** The last reset had to. The next is likely to, and can then do so in its one round trip. */
  private boolean deallocates;

  PostgresReset(Connection connection) throws SQLException {
    this.connection = connection;
    this.driver = Pgjdbc.of(connection);
    this.readOnly = connection.isReadOnly();
    List<List<@Nullable String>> settings = Sql.rows(connection, AT_LOGIN);
    this.start = Start.of(settings.get(0));
    this.setAtLogin = settings.stream().map(row -> String.valueOf(row.get(0))).toList();
    // Without a new seed, random() would stay predictable after setseed().
    this.resetSql =
        "%s, %s IS NOT NULL; %s; %s, pg_catalog.setseed(?)"
            .formatted(MEANING_OF_NAMES, DBLINK_SCHEMA, DISCARD, restoring(settings));
    this.optionsAtLogin = driverOptions();
  }

  /** Returns null unless this is PostgreSQL itself, through pgjdbc. */
  @Nullable Pipeline preparePipeline(boolean hasInitSql) throws SQLException {
    if (driver != null && driver.talksToPostgres()) {
      pipeline = new PostgresPipeline(connection, driver, hasInitSql, setAtLogin);
      pipeline.noteStart(start.searchPath, start.processId);
    }
    return pipeline;
  }

  @Override
  public void noteStartingState() throws SQLException {
    start = Start.of(Sql.rows(connection, "SELECT " + STARTING_STATE).get(0));
    if (pipeline != null) {
      pipeline.noteStart(start.searchPath, start.processId);
    }
  }

  private List<@Nullable Object> driverOptions() throws SQLException {
    return driver == null ? List.of() : driver.options();
  }

  /** Returns the SQL that puts back some settings, whose rows begin with name and value. */
  static String restoring(List<List<@Nullable String>> settings) {
    StringJoiner restore = new StringJoiner(", ", "SELECT ", "");
    for (List<@Nullable String> row : settings) {
      restore.add(PostgresBanding.setConfig(String.valueOf(row.get(0)), row.get(1)));
    }
    return restore.toString();
  }

  @Override
  public boolean mayHoldLocks() throws SQLException {
    Sql.rollBackAnyTransaction(connection);
    return !"0".equals(Sql.value(connection, "SELECT pg_catalog.count(*) FROM " + OWN_LOCKS));
  }

  @Override
  public boolean reset() throws SQLException {
    Sql.rollBackAnyTransaction(connection);
    // The driver would skip a later setReadOnly that it believes to be in force.
    connection.setReadOnly(readOnly);
    boolean deallocated = deallocates;
    deallocates = discard(deallocated ? resetSql + "; " + DEALLOCATE : resetSql);
    if (deallocates && pipeline != null) {
      pipeline.schemaChanged();
    }
    if (deallocates && !deallocated) {
      Sql.execute(connection, DEALLOCATE);
    }
    if (driver != null) {
      driver.dropNotifications();
    }
    return driverOptions().equals(optionsAtLogin);
  }

  /** Returns whether the prepared statements must go too. */
  private boolean discard(String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setDouble(1, ThreadLocalRandom.current().nextDouble(-1, 1));
      statement.execute();
      ResultSet names = statement.getResultSet();
      names.next();
      if (names.getBoolean(3)) {
        Sql.execute(connection, CLOSE_LINKS);
      }
      return !names.getString(1).equals(start.schemas) || names.getBoolean(2);
    }
  }
}
