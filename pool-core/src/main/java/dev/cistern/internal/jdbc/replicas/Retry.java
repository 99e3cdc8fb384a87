package dev.cistern.internal.jdbc.replicas;

import dev.cistern.dialect.ErrorKind;
import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import dev.cistern.internal.jdbc.multiplex.Pin;
import dev.cistern.internal.support.ExceptionChain;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides whether the first statement of a read-only transaction, having failed, runs again. */
final class Retry {
  /** What a standby answers a query that is in the way of its replay. */
  private static final Set<String> RECOVERY_CONFLICTS = Set.of("40001", "40P01");

  /** MariaDB's state for a session that has been killed, which says nothing of the others. */
  private static final String KILLED = "70100";

  /** A call that gives the borrower nothing until it returns. */
  interface Attempt {
    @Nullable Object run() throws SQLException;
  }

  private final Router router;
  private final boolean primaryWasReplaceable;
  private boolean wasCutOff;

  /** Call it before the first attempt. */
  Retry(Router router) {
    this.router = router;
    this.primaryWasReplaceable = router.primary.isReplaceable();
  }

  /** Makes the first attempt, from which the {@link Lifeline} may free it. */
  @Nullable Object firstAttempt(Attempt attempt) throws SQLException {
    Object result;
    router.lifeline.beginExpendable();
    try {
      result = attempt.run();
    } finally {
      wasCutOff = router.lifeline.endExpendable() && router.current() instanceof ReplicaLeg;
    }
    if (wasCutOff) {
      throw new SQLTransientConnectionException("The replica has stopped answering", "08006");
    }
    return result;
  }

  /** Clears up after a failure and returns true, if it is one after which a read is repeated. */
  boolean prepareAfter(SQLException failure) throws SQLException {
    Leg leg = router.current();
    boolean isLost = wasCutOff || wasLost(leg, failure);
    if (leg instanceof ReplicaLeg replica) {
      if (isLost) {
        replica.replica().suspect(failure);
      } else if (!RECOVERY_CONFLICTS.contains(String.valueOf(failure.getSQLState()))) {
        return false;
      }
      if (replica.hasState() || isLost) {
        replica.logical().dropConnection();
      }
      replica.end(Connection::rollback);
    } else if (isLost && primaryWasReplaceable && !mayHaveCommitted(leg)) {
      router.primary.dropLost();
    } else {
      return false;
    }
    router.replicas.retries.increment();
    return true;
  }

  /** Under auto-commit, a driver may let a read-only connection write. */
  private boolean mayHaveCommitted(Leg leg) {
    return router.autoCommit && leg.logical().pin() == Pin.WRITE;
  }

  /** A timeout, an interrupt and an abort end a connection too, but they are meant to. */
  private boolean wasLost(Leg leg, SQLException failure) {
    ConnectionHandle handle = leg.logical().handle();
    if (handle == null
        || !handle.isClosed()
        || handle.session().link.lostError().getCause() == null) {
      return false;
    }
    return !Thread.currentThread().isInterrupted()
        && ExceptionChain.nearest(failure).stream()
            .noneMatch(SocketTimeoutException.class::isInstance)
        && (router.rules.classify(failure) == ErrorKind.SUSPECT_SIBLINGS
            || KILLED.equals(failure.getSQLState()));
  }
}
