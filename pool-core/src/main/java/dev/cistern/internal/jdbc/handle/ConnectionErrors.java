package dev.cistern.internal.jdbc.handle;

import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.Map;

/** The errors that JDBC asks of any connection, multiplexed or not. */
public final class ConnectionErrors {
  private ConnectionErrors() {}

  public static SQLException closed() {
    return new SQLNonTransientConnectionException("The connection is closed", "08003");
  }

  public static SQLException nullExecutor() {
    return new SQLException("The executor is null", "HY009");
  }

  /** Makes a call that may throw only {@link SQLClientInfoException}. */
  public static void asClientInfoCall(JdbcAction call) throws SQLClientInfoException {
    try {
      call.run();
    } catch (SQLClientInfoException e) {
      throw e;
    } catch (SQLException e) {
      throw new SQLClientInfoException(
          e.getMessage(), e.getSQLState(), e.getErrorCode(), Map.of(), e);
    }
  }
}
