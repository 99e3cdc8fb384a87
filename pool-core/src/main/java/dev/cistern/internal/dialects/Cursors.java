package dev.cistern.internal.dialects;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;

/** What block fetch must know of a {@link FetchStyle#CURSOR} driver, and JDBC does not tell. */
public interface Cursors {

  /** Whether the end of the current transaction would close a cursor. */
  boolean areOpen(Connection connection) throws SQLException;

  /** Whether a result is known to need no further fetch. It takes no round trip. */
  boolean isWhole(ResultSet result) throws SQLException;

  /**
   * Lets the current transaction, and no other, be idle and last for any time. Returns false if the
   * server had no such limit.
   */
  boolean liftTransactionTimeouts(Connection connection) throws SQLException;
}
