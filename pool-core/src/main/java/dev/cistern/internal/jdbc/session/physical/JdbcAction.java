package dev.cistern.internal.jdbc.session.physical;

import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.engine.TimedCall;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;

/** Work on a driver that gives no result. */
@FunctionalInterface
public interface JdbcAction {
  /** Does the work. */
  void run() throws SQLException;

  /** Returns the same work as a call, whose result is true. */
  default JdbcCall<Boolean> asCall() {
    return () -> {
      run();
      return true;
    };
  }

  /**
   * Does the work on a worker and waits for it. After a timeout, which interrupts it, or an
   * interrupt of the caller, it may still be running.
   *
   * @param what the work in words, for the message
   */
  default void runWithin(Duration timeout, Scheduler scheduler, String what) throws SQLException {
    TimedCall call = TimedCall.start(scheduler, this::run);
    if (!call.await(timeout)) {
      if (Thread.currentThread().isInterrupted()) {
        throw new SQLTransientConnectionException("Interrupted while " + what, "08001");
      }
      call.cancel();
      throw new SQLTransientConnectionException("Timed out while " + what, "08001");
    }
    Throwable failure = call.failure();
    if (failure != null) {
      throw failure instanceof SQLException known
          ? known
          : new SQLException("Failed while " + what, failure);
    }
  }
}
