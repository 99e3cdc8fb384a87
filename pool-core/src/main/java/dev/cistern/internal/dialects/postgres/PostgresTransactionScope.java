package dev.cistern.internal.dialects.postgres;

import dev.cistern.dialect.QueryBand;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.dialects.TransactionScope;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** {@code SET LOCAL}, for PostgreSQL behind PgBouncer in transaction mode. */
final class PostgresTransactionScope implements TransactionScope {

  /** DISCARD ALL spelled out, since in the simple protocol it cannot follow another statement. */
  private static final String DISCARD_ALL = PostgresReset.DISCARD + "; DEALLOCATE ALL";

  /**
   * A commit that fails skips the wipe, and the proxy lends the connection on. So what would
   * survive that goes first: each session lock becomes a lock of the transaction, which still holds
   * until the commit.
   */
  private static final String BEFORE_COMMIT =
      """
      SELECT CASE
        WHEN objsubid = 1 AND exclusive THEN pg_catalog.pg_advisory_xact_lock(key)
        WHEN objsubid = 1 THEN pg_catalog.pg_advisory_xact_lock_shared(key)
        WHEN exclusive THEN pg_catalog.pg_advisory_xact_lock(classid::int4, objid::int4)
        ELSE pg_catalog.pg_advisory_xact_lock_shared(classid::int4, objid::int4) END
      FROM (SELECT *, mode = 'ExclusiveLock' AS exclusive, classid::int8 << 32 | objid::int8 AS key
        FROM pg_catalog.pg_locks WHERE locktype = 'advisory' AND pid = pg_catalog.pg_backend_pid()) held;
      SELECT pg_catalog.pg_advisory_unlock_all(); DEALLOCATE ALL""";

  private static final String SCHEMA_CHANGE = "cistern.schema_change";
  private static final String IN_FAILED_TRANSACTION = "25P02";

  /** PgBouncer keeps these for each client, and would take a reset of them for its wish. */
  private static final String TRACKED_BY_PROXY =
      """
      SELECT name, setting FROM pg_catalog.pg_settings WHERE name IN ('application_name',
        'client_encoding', 'DateStyle', 'IntervalStyle', 'standard_conforming_strings', 'TimeZone')""";

  @Override
  public void apply(
      Connection connection, QueryBand band, @Nullable Integer isolation, @Nullable String schema)
      throws SQLException {
    StringJoiner sql = new StringJoiner("; ");
    if (isolation != null) {
      String level = Sql.isolationName(isolation);
      if (level == null) {
        throw new SQLFeatureNotSupportedException("No such isolation level: " + isolation, "0A000");
      }
      sql.add("SET TRANSACTION ISOLATION LEVEL " + level);
    }
    if (schema != null) {
      sql.add(PostgresBanding.set("LOCAL", "search_path", schema));
    }
    Map<String, @Nullable String> settings =
        new PostgresBandSettings(connection, /* mayHaveDefaults= */ false)
            .between(QueryBand.NONE, band.actingAs(null, null));
    if (!settings.isEmpty()) {
      sql.add(PostgresBanding.setAll("LOCAL", settings));
    }
    if (band.user() != null) {
      sql.add(PostgresBanding.set("LOCAL", "role", band.user()));
    }
    if (sql.length() > 0) {
      Sql.execute(connection, sql.toString());
    }
  }

  @Override
  public void changeSchema(Connection connection, @Nullable String schema, int number)
      throws SQLException {
    String path = schema == null ? "DEFAULT" : PostgresBanding.literal(schema);
    Sql.execute(
        connection,
        "SET LOCAL search_path = %s; SET LOCAL %s = %s".formatted(path, SCHEMA_CHANGE, number));
  }

  @Override
  public int lastSchemaChange(Connection connection) throws SQLException {
    try {
      String number =
          Sql.value(connection, "SELECT pg_catalog.current_setting('" + SCHEMA_CHANGE + "', true)");
      return number == null || number.isEmpty() ? 0 : Integer.parseInt(number);
    } catch (SQLException e) {
      throwUnlessAlreadyFailed(e);
      return 0;
    }
  }

  /** Named prepared statements would stay behind on the server connection. */
  @Override
  public Map<String, String> driverProperties() {
    return Map.of("prepareThreshold", "0");
  }

  @Override
  public Wipe prepareWipe(Connection connection) throws SQLException {
    boolean hasLinks = Sql.value(connection, "SELECT " + PostgresReset.DBLINK_SCHEMA) != null;
    String discard = hasLinks ? DISCARD_ALL + "; " + PostgresReset.CLOSE_LINKS : DISCARD_ALL;
    // In a transaction of its own, so that the proxy keeps the connection if it fails.
    String wipe =
        "BEGIN; SAVEPOINT cistern_wipe; %s; %s; COMMIT"
            .formatted(discard, PostgresReset.restoring(Sql.rows(connection, TRACKED_BY_PROXY)));
    return commit -> {
      if (commit) {
        commitAndWipe(connection, wipe);
      } else {
        rollBackAndWipe(connection, wipe);
      }
    };
  }

  private static void commitAndWipe(Connection connection, String wipe) throws SQLException {
    try {
      Sql.execute(connection, BEFORE_COMMIT + "; COMMIT; " + wipe);
    } catch (SQLException failure) {
      // The savepoint exists only if the commit succeeded.
      if (succeeds(connection, "ROLLBACK TO cistern_wipe")) {
        connection.close();
      } else {
        rollBackAndWipe(connection, wipe);
        throwUnlessAlreadyFailed(failure);
      }
    }
  }

  private static void rollBackAndWipe(Connection connection, String wipe) throws SQLException {
    if (!succeeds(connection, "ROLLBACK; " + wipe)) {
      connection.close();
    }
  }

  private static boolean succeeds(Connection connection, String sql) {
    try {
      Sql.execute(connection, sql);
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  /** To commit a transaction that has already failed is to roll it back, as with the driver. */
  private static void throwUnlessAlreadyFailed(SQLException failure) throws SQLException {
    if (!IN_FAILED_TRANSACTION.equals(failure.getSQLState())) {
      throw failure;
    }
  }
}
