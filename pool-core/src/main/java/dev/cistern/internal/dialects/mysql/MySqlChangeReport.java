package dev.cistern.internal.dialects.mysql;

import dev.cistern.internal.dialects.ChangeReport;
import dev.cistern.internal.dialects.DriverVersion;
import dev.cistern.internal.dialects.Reflection;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.dialects.VendorConnection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The flag that {@code session_track_state_change} raises in the status of a reply. Neither server
 * raises it for a lock, for {@code :=} or {@code INTO @a}, or in the reply to a failure.
 *
 * <p>MySQL's driver shows each reply to a listener. MariaDB's keeps only the last one's status, and
 * sends a timeout or a row limit as a {@code SET}, which raises the flag by itself.
 */
final class MySqlChangeReport implements ChangeReport {
  private static final int SESSION_STATE_CHANGED = 0x4000;
  private static final String LISTENER =
      "com.mysql.cj.protocol.ServerSessionStateController$SessionStateChangesListener";

  private final Reflection.Getter status;
  private final boolean rewritesLimits;

  /** Null with MariaDB's driver. MySQL's holds it only weakly. */
  private @Nullable Object listener;

  private boolean heardOfChange;

  private MySqlChangeReport(Reflection.Getter status, boolean rewritesLimits) {
    this.rewritesLimits = rewritesLimits;
    this.status = status;
  }

  static @Nullable ChangeReport turnOn(Connection connection) throws SQLException {
    Reflection.Getter status = MySqlStatus.of(connection);
    VendorConnection mySql = VendorConnection.of(connection, MySqlFamilyDialect.MYSQL_DRIVER);
    if (status == null
        || (mySql == null && !parsesReports(connection.getMetaData().getDriverVersion()))) {
      return null;
    }
    MySqlChangeReport report = new MySqlChangeReport(status, mySql == null);
    if (mySql != null) {
      report.hearEachReply(mySql.connection());
    }
    Sql.execute(connection, "SET session_track_state_change = ON");
    return report;
  }

  /** Before 3.5.10 MariaDB's driver reads the report as a change of the current database. */
  static boolean parsesReports(String mariaDbDriverVersion) {
    return DriverVersion.isAtLeast(mariaDbDriverVersion, 3, 5, 10);
  }

  private void hearEachReply(Object driver) throws SQLException {
    Class<?> type;
    try {
      type = Class.forName(LISTENER, false, driver.getClass().getClassLoader());
    } catch (ClassNotFoundException beforeVersion8026) {
      return;
    }
    InvocationHandler onReply =
        (proxy, method, arguments) -> {
          heardOfChange |= isRaised();
          return method.getDeclaringClass() == type ? null : method.invoke(this, arguments);
        };
    listener = Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, onReply);
    Reflection.call(
        Reflection.get(driver, "getServerSessionStateController"),
        "addSessionStateChangesListener",
        listener);
  }

  private boolean isRaised() throws SQLException {
    return ((int) status.get() & SESSION_STATE_CHANGED) != 0;
  }

  @Override
  public boolean blames(Statement statement) throws SQLException {
    return isRaised()
        && !mayBeStreaming(statement)
        && !(rewritesLimits && (statement.getQueryTimeout() != 0 || statement.getMaxRows() != 0));
  }

  @Override
  public void listen() {
    heardOfChange = false;
  }

  @Override
  public boolean clears(@Nullable Statement statement, boolean hasSeveralReplies)
      throws SQLException {
    if (statement != null && mayBeStreaming(statement)) {
      return false;
    }
    return (statement == null || hasSeveralReplies)
        ? listener != null && !heardOfChange
        : !isRaised();
  }

  /** While a result is streamed, the status is still that of the reply before. */
  private static boolean mayBeStreaming(Statement statement) throws SQLException {
    return statement.isClosed()
        || (statement.getFetchSize() != 0 && statement.getResultSet() != null);
  }
}
