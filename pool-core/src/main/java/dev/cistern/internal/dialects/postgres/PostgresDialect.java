package dev.cistern.internal.dialects.postgres;

import static dev.cistern.dialect.ErrorKind.CREDENTIALS_REJECTED;
import static dev.cistern.dialect.ErrorKind.RETIRE;
import static dev.cistern.dialect.ErrorKind.SERVER_FULL;
import static dev.cistern.dialect.ErrorKind.SUSPECT_SIBLINGS;
import static dev.cistern.dialect.ErrorKind.WAKING_UP;
import static dev.cistern.internal.sql.Fact.ASKS_ABOUT_SESSION;
import static dev.cistern.internal.sql.Fact.CHANGES_IDENTITY;
import static dev.cistern.internal.sql.Fact.CHANGES_SESSION;
import static dev.cistern.internal.sql.Fact.CHANGES_SETTING;
import static dev.cistern.internal.sql.Fact.CHANGES_TRANSACTION;
import static dev.cistern.internal.sql.Fact.OUTLIVES_RESET;

import dev.cistern.dialect.Banding;
import dev.cistern.dialect.ErrorRules;
import dev.cistern.dialect.SessionReset;
import dev.cistern.internal.dialects.BuiltInDialect;
import dev.cistern.internal.dialects.BulkPath;
import dev.cistern.internal.dialects.Canceller;
import dev.cistern.internal.dialects.CatalogQueries;
import dev.cistern.internal.dialects.Cursors;
import dev.cistern.internal.dialects.DriverVersion;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.dialects.Pipeline;
import dev.cistern.internal.dialects.PlanCache;
import dev.cistern.internal.dialects.ReadOnlyProof;
import dev.cistern.internal.dialects.Reflection;
import dev.cistern.internal.dialects.Replication;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.dialects.TransactionScope;
import dev.cistern.internal.dialects.VendorConnection;
import dev.cistern.internal.sql.Lexer;
import dev.cistern.internal.sql.SqlScanner;
import dev.cistern.internal.sql.Vocabulary;
import dev.cistern.internal.url.JdbcUrl;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, through pgjdbc. */
public final class PostgresDialect extends BuiltInDialect {

  static final String DRIVER = "org.postgresql.jdbc.PgConnection";

  public static final ErrorRules ERRORS =
      ErrorRules.STANDARD
          .states(SUSPECT_SIBLINGS, "57P01", "57P02", "57P03", "57P04", "57P05")
          // Transaction timeouts that end the session, and a result beyond maxResultBuffer.
          .states(RETIRE, "25P03", "25P04")
          .stateSaying(RETIRE, "08S01", "maxResultBuffer")
          .states(SERVER_FULL, "53300")
          // 57P03 also means "shutting down", which is an outage. Only the text tells them apart.
          .stateSaying(WAKING_UP, "57P03", "starting up", "not yet accepting", "in recovery mode")
          .stateSaying(CREDENTIALS_REJECTED, "08004", "password")
          // PgBouncer reports everything as a protocol violation.
          .stateSaying(CREDENTIALS_REJECTED, "08P01", "authentication failed")
          .stateSaying(SERVER_FULL, "08P01", "no more connections allowed");

  public static final SqlScanner SCANNER =
      new SqlScanner(
          Vocabulary.COMMON
              .with(Vocabulary.PERMANENT, "schema policy rule statistics")
              .with(
                  Vocabulary.STATE_FUNCTION, "pg_replication_origin_session_setup pg_backup_start")
              .statements("cluster")
              .statements("load", CHANGES_SESSION, OUTLIVES_RESET)
              .statements("set local, set transaction, set constraints, lock", CHANGES_TRANSACTION)
              .statements("savepoint, release", CHANGES_TRANSACTION)
              .statements(
                  "set local role, set local session authorization",
                  CHANGES_TRANSACTION,
                  CHANGES_IDENTITY)
              // Not the keyword, but the first part of a custom setting's name.
              .statements("set local ., set transaction ., set constraints .", CHANGES_SETTING)
              .functions("pg_my_temp_schema inet_client_port", ASKS_ABOUT_SESSION)
              .names("pg_prepared_statements pg_cursors", ASKS_ABOUT_SESSION),
          Lexer.NESTED_COMMENTS
              | Lexer.E_STRINGS
              | Lexer.DOLLAR_STRINGS
              | Lexer.ONLY_ATOMIC_BLOCKS
              | Lexer.ON_COMMIT_DROP,
          Lexer.BACKSLASH_IN_STRINGS);

  static final PlanCache PLAN_CACHE =
      new PlanCache(
          error -> "0A000".equals(error.getSQLState()) && ErrorRules.says(error, "cached plan"),
          "DEALLOCATE ALL");

  private static final Banding BANDING = new PostgresBanding();
  private static final TransactionScope TRANSACTION_SCOPE = new PostgresTransactionScope();

  public PostgresDialect() {
    super("PostgreSQL", "org.postgresql.Driver", ERRORS, SCANNER, BANDING, FetchStyle.CURSOR);
  }

  /**
   * The driver then gives the application's name in its first packet, which saves the round trip
   * that {@link #prepareReset} takes. Older drivers would put more there, which some servers
   * refuse.
   */
  @Override
  public Map<String, String> defaultsFor(Driver driver) {
    Package code = driver.getClass().getPackage();
    return code.getName().equals("org.postgresql")
            && DriverVersion.isAtLeast(code.getImplementationVersion(), 42, 7, 8)
        ? Map.of("assumeMinServerVersion", "9.0")
        : Map.of();
  }

  @Override
  public @Nullable SessionReset prepareReset(Connection connection) throws SQLException {
    return unlessUnsupported(() -> new PostgresReset(connection));
  }

  @Override
  public boolean acceptsIsolation(int level) {
    return Sql.isolationName(level) != null;
  }

  @Override
  public boolean acceptsReadOnly() {
    return true;
  }

  /** {@code getSchema} gives the first schema of a search path that {@code setSchema} replaces. */
  @Override
  public boolean restoresSchema() {
    return false;
  }

  @Override
  public boolean tracksTransactions() {
    return true;
  }

  /** {@code Statement.cancel} does nothing during a fetch, nor once the socket has closed. */
  @Override
  public @Nullable Canceller prepareCancel(Connection connection) throws SQLException {
    VendorConnection vendor = VendorConnection.of(connection, DRIVER);
    return vendor == null
        ? null
        : () ->
            Reflection.call(
                Reflection.get(vendor.connection(), "getQueryExecutor"), "sendQueryCancel");
  }

  @Override
  public PlanCache planCache() {
    return PLAN_CACHE;
  }

  @Override
  public ReadOnlyProof readOnlyProof(Connection connection) throws SQLException {
    Pgjdbc driver = Pgjdbc.of(connection);
    return driver == null ? ReadOnlyProof.NONE : driver::beganReadOnly;
  }

  @Override
  public @Nullable Pipeline pipeline(SessionReset reset, boolean hasInitSql) throws SQLException {
    return reset instanceof PostgresReset own ? own.preparePipeline(hasInitSql) : null;
  }

  /** The driver ignores {@code setCatalog}. */
  @Override
  public boolean catalogMovesSchema() {
    return false;
  }

  @Override
  public TransactionScope transactionScope() {
    return TRANSACTION_SCOPE;
  }

  @Override
  public @Nullable CatalogQueries catalog(Connection connection, long resultLimit)
      throws SQLException {
    return VendorConnection.of(connection, DRIVER) == null
        ? null
        : new PostgresCatalog(resultLimit);
  }

  @Override
  public long resultLimit(JdbcUrl url, Map<String, String> driverProperties) {
    return PostgresResultBuffer.limit(url, driverProperties);
  }

  @Override
  public Cursors cursors() {
    return new PostgresCursors();
  }

  /** Unlike a large object, XML is a copy in memory. */
  @Override
  public boolean usesConnection(Object value) {
    return !(value instanceof SQLXML);
  }

  @Override
  public BulkPath bulkPath() {
    return new PostgresBulkPath();
  }

  @Override
  public Replication replication() {
    return new PostgresReplication();
  }

  @Override
  public String readOnlyQuery() {
    return "SELECT 1 WHERE pg_catalog.current_setting('transaction_read_only') = 'on'";
  }

  @Override
  public String serverQuery() {
    return "SELECT concat_ws(' ', inet_server_addr(), inet_server_port(), current_database(),"
        + " extract(epoch FROM pg_postmaster_start_time()))";
  }
}
