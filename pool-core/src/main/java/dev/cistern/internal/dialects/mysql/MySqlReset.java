package dev.cistern.internal.dialects.mysql;

import dev.cistern.dialect.SessionReset;
import dev.cistern.internal.dialects.Reflection;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.dialects.VariableReset;
import dev.cistern.internal.dialects.VendorConnection;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The protocol's own reset, and the repairs that it needs.
 *
 * <p>The reset puts every variable back to its global value, and so loses what the driver and the
 * URL set at login. It keeps the current database and role. The drivers go on believing in state
 * that is gone. And under some options they skip the reset without a word, which a marker shows.
 */
final class MySqlReset implements VariableReset {

  /** What the reset should clear, and what it does not. */
  private record Probe(boolean marked, @Nullable String database, @Nullable String role) {
    static Probe of(Connection connection) throws SQLException {
      List<@Nullable String> row =
          Sql.rows(connection, "SELECT @cistern_reset, DATABASE(), CURRENT_ROLE() LIMIT 1").get(0);
      return new Probe(row.get(0) != null, row.get(1), row.get(2));
    }
  }

  private final Connection connection;
  private final VendorConnection vendor;
  private final String resetMethod;
  private final boolean mariaDbServer;
  private final MySqlLoginState atLogin;
  private final Set<String> namesAtLogin;
  private final @Nullable String catalog;
  private final @Nullable String schema;
  private boolean provedToWork;

  private MySqlReset(
      Connection connection, VendorConnection vendor, String resetMethod, MySqlLoginState atLogin)
      throws SQLException {
    this.connection = connection;
    this.vendor = vendor;
    this.resetMethod = resetMethod;
    this.mariaDbServer = isMariaDb(connection);
    this.atLogin = atLogin;
    this.namesAtLogin = atLogin.names();
    this.catalog = connection.getCatalog();
    this.schema = connection.getSchema();
  }

  static @Nullable SessionReset prepare(Connection connection) throws SQLException {
    VendorConnection mariaDb = VendorConnection.of(connection, MySqlFamilyDialect.MARIADB_DRIVER);
    if (mariaDb != null) {
      return isBeyondReset(mariaDb) ? null : of(connection, mariaDb, "reset");
    }
    VendorConnection mySql = VendorConnection.of(connection, MySqlFamilyDialect.MYSQL_DRIVER);
    return mySql == null || cachesServerStatements(mySql)
        ? null
        : of(connection, mySql, "resetServerState");
  }

  private static @Nullable SessionReset of(
      Connection connection, VendorConnection vendor, String resetMethod) throws SQLException {
    MySqlLoginState state = MySqlLoginState.read(connection, isMariaDb(connection));
    return state == null ? null : new MySqlReset(connection, vendor, resetMethod, state);
  }

  private static boolean isMariaDb(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
  }

  @Override
  public boolean reset() throws SQLException {
    if (!provedToWork) {
      Sql.execute(connection, "SET @cistern_reset = 1");
    }
    vendor.call(resetMethod);
    Probe now = Probe.of(connection);
    String database = atLogin.database();
    // There is no statement that leaves a database without entering another.
    if (now.marked || (database == null && now.database != null)) {
      return false;
    }
    provedToWork = true;
    if (!Objects.equals(now.role, atLogin.role())) {
      Sql.execute(connection, "SET ROLE " + roleAtLogin());
    }
    if (database != null && !database.equals(now.database)) {
      Sql.execute(connection, "USE " + Sql.quote(database, "`"));
    }
    // In this order: the login may have set read-only, and MariaDB's driver hears of an isolation
    // level only once its tracking variable is back.
    connection.setReadOnly(false);
    atLogin.restoreVariables(connection);
    correctDriver();
    return true;
  }

  @Override
  public boolean canUnset(Set<String> names) {
    return !names.contains("cistern_tags") && Collections.disjoint(names, namesAtLogin);
  }

  @Override
  public void unset(Set<String> names) throws SQLException {
    StringJoiner sql = new StringJoiner(", ", "SET ", "");
    names.forEach(name -> sql.add("@" + Sql.quote(name, "`") + " = NULL"));
    Sql.execute(connection, sql.toString());
  }

  /** Releasing them is the only way to count them. Table locks are not counted. */
  @Override
  public boolean mayHoldLocks() throws SQLException {
    // MariaDB has had the function since 10.5.2.
    String released =
        mariaDbServer
            ? "NULL /*M!100502 IS NULL AND RELEASE_ALL_LOCKS() */"
            : "RELEASE_ALL_LOCKS()";
    return !"0".equals(Sql.value(connection, "SELECT " + released + " LIMIT 1"));
  }

  /** A driver answers getters from memory, and skips a setter that it believes to be in force. */
  private void correctDriver() throws SQLException {
    connection.setTransactionIsolation(atLogin.isolation());
    if (!Objects.equals(catalog, connection.getCatalog())) {
      connection.setCatalog(catalog);
    }
    if (!Objects.equals(schema, connection.getSchema())) {
      connection.setSchema(schema);
    }
  }

  /** MySQL reports its roles as SQL, and MariaDB as a bare name or null. */
  private String roleAtLogin() {
    String role = Objects.requireNonNullElse(atLogin.role(), "NONE");
    return mariaDbServer ? Sql.quote(role, "`") : role;
  }

  /**
   * A replica has a second session that the reset misses, and {@code initSql} is not run again. The
   * driver's URL tells both too, but building that takes half as long as a login.
   */
  private static boolean isBeyondReset(VendorConnection mariaDb) throws SQLException {
    Object options = Reflection.getter(mariaDb.connection(), "getContext", "getConf").get();
    String mode = Reflection.getter(options, "haMode").get().toString();
    Method initSql = Reflection.hidden(options, "initSql"); // The oldest drivers have none.
    return mode.equals("REPLICATION")
        || mode.equals("LOAD_BALANCE_READ")
        || (initSql != null && Reflection.invoke(initSql, options) != null);
  }

  /** MySQL's driver would go on using statements that the reset has dropped on the server. */
  private static boolean cachesServerStatements(VendorConnection mySql) throws SQLException {
    return !(mySql.call("getProperties") instanceof Properties options)
        || (isOn(options, "cachePrepStmts")
            && (isOn(options, "useServerPrepStmts") || isOn(options, "useCursorFetch")));
  }

  private static boolean isOn(Properties options, String name) {
    String value = options.getProperty(name, "").strip();
    return value.equalsIgnoreCase("true") || value.equalsIgnoreCase("yes");
  }
}
