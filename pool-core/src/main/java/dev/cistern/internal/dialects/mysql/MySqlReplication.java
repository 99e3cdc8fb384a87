package dev.cistern.internal.dialects.mysql;

import dev.cistern.internal.dialects.Position;
import dev.cistern.internal.dialects.Position.Range;
import dev.cistern.internal.dialects.Reflection;
import dev.cistern.internal.dialects.Replication;
import dev.cistern.internal.dialects.VendorConnection;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.Socket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Global transaction ids. Their origin is a database and, on MariaDB, a domain and a server id; on
 * MySQL, a server's UUID and a tag.
 */
final class MySqlReplication implements Replication {
  private static final String MYSQL = "@@global.gtid_executed";

  /**
   * A server that has never replicated is no replica, whatever GTIDs it has made itself. On a
   * promoted one the current position takes on its own server id with its first write. Under some
   * {@code sql_mode}s an empty literal is null, so this has none.
   */
  private static final String MARIADB_REPLAYED =
      "IF(LENGTH(@@gtid_slave_pos) = 0, @@gtid_slave_pos, @@gtid_current_pos)";

  /** MySQL may send a transaction to its replicas before it counts it as executed. */
  @Override
  public Head head(Connection primary) throws SQLException {
    boolean isMariaDb = isMariaDb(primary);
    Position position = ask(primary, isMariaDb ? "@@gtid_binlog_pos" : MYSQL);
    if (position == null) {
      throw new SQLNonTransientException(
          "The primary has no GTIDs: it needs log_bin, and on MySQL gtid_mode=ON", "0A000");
    }
    return new Head(position, position, /* leads= */ isMariaDb, /* anonymous= */ isMariaDb);
  }

  @Override
  public @Nullable Replayed replayed(Connection replica) throws SQLException {
    Position position = ask(replica, isMariaDb(replica) ? MARIADB_REPLAYED : MYSQL);
    return position == null ? null : new Replayed(position, "");
  }

  /** A replica is writable by default, and not every driver passes {@code setReadOnly} on. */
  @Override
  public String readOnlySql() {
    return "SET SESSION TRANSACTION READ ONLY";
  }

  /** MariaDB's abort reads the socket to its end, and so waits behind the thread that hangs. */
  @Override
  public void hangUp(Connection replica) throws SQLException {
    VendorConnection mariaDb = VendorConnection.of(replica, MySqlFamilyDialect.MARIADB_DRIVER);
    if (mariaDb == null) {
      return;
    }
    Object client = Reflection.get(mariaDb.connection(), "getClient");
    try {
      Field socket = client.getClass().getDeclaredField("socket");
      socket.setAccessible(true);
      ((Socket) socket.get(client)).close();
    } catch (ReflectiveOperationException | IOException failure) {
      throw new SQLException("Cannot close the driver's socket", failure);
    }
  }

  private static boolean isMariaDb(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
  }

  private static @Nullable Position ask(Connection connection, String variable)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT " + variable + ", database()")) {
      row.next();
      return parse(row.getString(1), String.valueOf(row.getString(2)));
    }
  }

  /** Reads {@code 0-1-17,1-2-5} or {@code uuid:1-9:11:tag:1-3,uuid:4}. Returns null if empty. */
  static @Nullable Position parse(String gtids, String database) {
    if (gtids.isBlank()) {
      return null;
    }
    Map<Long, List<Range>> origins = new HashMap<>();
    for (String set : gtids.split(",", -1)) {
      String[] parts = withColon(set.strip()).split(":", -1);
      String tag = "";
      for (int i = 1; i < parts.length; i++) {
        if (Character.isDigit(parts[i].charAt(0))) {
          long origin = Position.origin(String.join(" ", parts[0], tag, database));
          origins.computeIfAbsent(origin, unused -> new ArrayList<>()).add(range(parts[i]));
        } else {
          tag = parts[i];
        }
      }
    }
    return new Position(origins);
  }

  /** Writes MariaDB's {@code domain-server-last} in MySQL's way. */
  private static String withColon(String set) {
    int last = set.lastIndexOf('-');
    return set.contains(":") ? set : set.substring(0, last) + ":1" + set.substring(last);
  }

  private static Range range(String text) {
    String[] ends = text.split("-", -1);
    return new Range(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
  }
}
