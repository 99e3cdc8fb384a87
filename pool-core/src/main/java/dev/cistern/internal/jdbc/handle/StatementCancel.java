package dev.cistern.internal.jdbc.handle;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cistern.internal.dialects.BuiltInDialect;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.activity.Observed;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.internal.sql.SqlKind;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One cancel, through the pool, of what a borrower is running. A worker sends it, and the borrower
 * gets the driver's error with the name of who asked.
 */
public final class StatementCancel {
  /** A cancel that arrives before the server has begun is lost, so it is repeated. */
  private static final long BETWEEN_CANCELS = MILLISECONDS.toNanos(500);

  private static final long BETWEEN_LOOKS = MILLISECONDS.toNanos(10);
  private static final long PATIENCE = SECONDS.toNanos(2);
  private static final String QUERY_CANCELED = "57014";

  private final Borrow borrow;
  private final String by;

  /** Held while a cancel is sent. A borrower who returned meanwhile would lose the connection. */
  private final ReentrantLock sending = new ReentrantLock();

  /** The number of the last statement that a cancel may have hit. */
  private volatile int lastStatement = -1;

  private volatile boolean delivered;
  private volatile boolean hit;

  /** Prepares to cancel for a borrower, and for no later one of the same connection. */
  public StatementCancel(Observed borrow, String by) {
    this.borrow = (Borrow) borrow;
    this.by = by;
  }

  /** Whether the borrower is in a call, or has a query whose rows are still to be fetched. */
  public boolean hasWork() {
    return borrow.isInCall() || !runningClocks().isEmpty();
  }

  private List<StatementClock> runningClocks() {
    return StatementHandle.openIn(borrow).stream()
        .flatMap(statement -> Stream.ofNullable(statement.runningClock()))
        .toList();
  }

  /** Whether a statement has been stopped, or the server asked to stop one. */
  public boolean hasHit() {
    return hit;
  }

  /** Cancels, and waits a little for the statement to end. Does I/O. */
  public void run() throws SQLException {
    Scheduler scheduler = borrow.session.profile.scheduler();
    for (StatementClock clock : runningClocks()) {
      clock.refuseFetches(this);
      hit = true;
    }
    long start = scheduler.nanoTime();
    long nextSend = 0;
    int statement = borrow.statementCount();
    for (long waited = 0;
        waited < PATIENCE && isRunning(statement);
        waited = scheduler.nanoTime() - start) {
      if (waited >= nextSend) {
        send();
        nextSend = scheduler.nanoTime() - start + BETWEEN_CANCELS;
      } else {
        scheduler.park(BETWEEN_LOOKS);
      }
    }
  }

  private boolean isRunning(int statement) {
    return !delivered
        && !borrow.isOver()
        && borrow.isInCall()
        && borrow.statementCount() == statement;
  }

  private void send() throws SQLException {
    sending.lock();
    borrow.countCancel(1);
    try {
      if (!borrow.isOver() && !delivered) { // A return that has missed the count is seen here.
        borrow.cancel = this;
        borrow.link.cancel();
        hit = true;
        lastStatement = borrow.statementCount();
      }
    } finally {
      borrow.countCancel(-1);
      sending.unlock();
    }
  }

  /**
   * Lets the pool learn from the error of a call that a cancel may have stopped. Returns what to
   * throw.
   */
  static SQLException explained(Borrow borrow, SQLException error) {
    borrow.learnFrom(error);
    StatementCancel latest = borrow.cancel;
    return latest == null ? error : latest.explain(error);
  }

  /** Returns what the borrower is to get in place of a driver's error. */
  private SQLException explain(SQLException error) {
    if (delivered || !(awaitSent() || borrow.statementCount() == lastStatement)) {
      return error;
    }
    delivered = true;
    SQLException explained = withName(error);
    if (mayHaveRolledBackUnseen()) {
      borrow.discard(explained);
    }
    return explained;
  }

  /** Returns whether a cancel is still being sent after all patience. */
  private boolean awaitSent() {
    try {
      if (!sending.tryLock(PATIENCE, NANOSECONDS)) {
        return true;
      }
      sending.unlock();
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return sending.isLocked();
    }
  }

  /**
   * SQLite answers a cancelled write by rolling back the whole transaction, without a word. The
   * borrower's next statements would then be committed one by one.
   */
  private boolean mayHaveRolledBackUnseen() {
    Session session = borrow.session;
    SqlFacts sql = borrow.latestStatement();
    return !(session.rules.dialect instanceof BuiltInDialect)
        && session.view.isInTransaction()
        && (sql == null || sql.kind() != SqlKind.QUERY);
  }

  /** Returns the error for a fetch that is not made. */
  SQLException refusal() {
    var unused = awaitSent();
    delivered = true;
    return new SQLNonTransientException(message(null), QUERY_CANCELED);
  }

  private SQLException withName(SQLException error) {
    String state = requireNonNullElse(error.getSQLState(), QUERY_CANCELED);
    SQLException named =
        error instanceof BatchUpdateException batch
            ? new BatchUpdateException(
                message(error), state, error.getErrorCode(), batch.getLargeUpdateCounts(), error)
            : new SQLNonTransientException(message(error), state, error.getErrorCode(), error);
    named.setNextException(error.getNextException());
    return named;
  }

  private String message(@Nullable SQLException cause) {
    return "The statement was cancelled by "
        + by
        + (cause == null ? "" : ": " + cause.getMessage());
  }
}
