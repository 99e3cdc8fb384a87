package dev.cistern.internal.jdbc.session.reset;

import dev.cistern.internal.catalog.Catalog;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.engine.TimedCall;
import dev.cistern.internal.jdbc.session.physical.SessionLink;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.List;

/**
 * Runs a catalog's queries on one session, and waits for them. They run on a worker: on the
 * borrower's thread, a tracer would take them for the application's.
 */
record LookUp(SessionLink link, Scheduler scheduler) {
  /** The queries have shorter limits, so this one is for a link that has gone silent. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  /** Returns what {@link Catalog#settle} does. */
  boolean settle(Catalog catalog, List<Catalog.Statement> statements) throws SQLException {
    Connection driver = link.driver();
    link.trail.forgetRowCount();
    boolean[] wasRevoked = new boolean[1];
    TimedCall call =
        TimedCall.start(scheduler, () -> wasRevoked[0] = catalog.settle(driver, statements));
    if (!call.awaitUninterruptibly(LONGEST_WAIT)) {
      SQLException overdue =
          new SQLTimeoutException("Timed out while reading the catalog", "08006");
      link.borrow().discard(overdue);
      throw overdue;
    }
    Throwable failure = call.failure();
    if (failure instanceof SQLException known) {
      throw known;
    } else if (failure != null) {
      // The driver may have left a reply half read.
      link.borrow().discard(failure);
      throw new SQLException("Failed while reading the catalog", "08006", failure);
    }
    return wasRevoked[0];
  }
}
