package dev.cistern.internal.jdbc.login;

import dev.cistern.internal.jdbc.session.physical.Profile;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Warns if {@code schema} has had no effect on a pool's first connection. PostgreSQL accepts any
 * name, and MySQL ignores it. That fails no login, since a migration may be about to create it.
 */
final class SchemaCheck {
  private final AtomicBoolean done = new AtomicBoolean();

  /** Takes a connection that has been set up and not yet lent. */
  void runOnce(Connection physical, Profile profile) throws SQLException {
    String schema = profile.settings().schema();
    // Behind a proxy the schema is set only inside each transaction.
    if (schema == null || profile.settings().transactionProxy() || done.getAndSet(true)) {
      return;
    }
    if (hasNoSchema(physical)) {
      String advice =
          "Check its name, its letter case and the user's rights on it."
              + " On a database without schemas, set catalog";
      profile
          .rules()
          .notes
          .add("The schema " + schema + " was not found at the first login. " + advice);
    }
    if (!physical.getAutoCommit()) {
      physical.rollback(); // The question may have begun a transaction.
    }
  }

  private static boolean hasNoSchema(Connection physical) {
    try {
      return physical.getSchema() == null;
    } catch (SQLException | UnsupportedOperationException | AbstractMethodError cannotTell) {
      return false;
    }
  }
}
