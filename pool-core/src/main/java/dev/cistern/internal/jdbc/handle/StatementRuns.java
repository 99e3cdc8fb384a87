package dev.cistern.internal.jdbc.handle;

import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.jdbc.fetch.BlockFetch;
import dev.cistern.internal.jdbc.fetch.BlockRead;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one statement that are timed or read in blocks. Such a run goes on after its call has
 * returned, until its last row is fetched, so this keeps the clock and the read of the latest.
 */
final class StatementRuns {
  private final StatementHandle statement;
  private final Borrow borrow;
  private final Statement target;
  private final FetchStyle fetchStyle;

  private @Nullable BlockRead read;

  /** Null unless the latest run may have rows left to fetch. */
  private @Nullable StatementClock clock;

  StatementRuns(StatementHandle statement) {
    this.statement = statement;
    this.borrow = statement.borrow;
    this.target = statement.target;
    this.fetchStyle = borrow.link.rules.capabilities.fetchStyle();
  }

  <T> T execute(SqlFacts sql, JdbcCall<T> execution) throws SQLException {
    StatementClock started = startClock(sql);
    boolean goesOn = false;
    try {
      T outcome = send(sql, () -> started.execute(execution));
      if (read != null && fetchStyle == FetchStyle.CURSOR) {
        // Left to itself, the driver would have run the whole query under its timeout.
        started.limitTo(target.getQueryTimeout());
        goesOn = true;
      } else if (outcome instanceof ResultSet || Boolean.TRUE.equals(outcome)) {
        goesOn = statement.isTimed() && (read != null || statement.mayLeaveRowsToFetch(sql));
      }
      return outcome;
    } finally {
      if (!goesOn) {
        stopClock();
      }
    }
  }

  private <T> T send(SqlFacts sql, JdbcCall<T> execution) throws SQLException {
    BlockFetch fetch = borrow.fetch;
    if (fetch == null) {
      return Executions.send(borrow, sql, target, execution);
    }
    Executions.announce(borrow, sql);
    closeRead();
    return fetch.execute(
        sql, target, statement.hasOwnFetchSize(), begun -> read = begun, execution);
  }

  /** Runs a batch as {@code judged}, and records its time under {@code label}. */
  <T> T executeBatch(SqlFacts judged, SqlFacts label, JdbcCall<T> execution) throws SQLException {
    StatementClock started = startClock(label);
    try {
      return Executions.run(borrow, judged, target, () -> started.execute(execution));
    } finally {
      stopClock();
    }
  }

  private StatementClock startClock(SqlFacts sql) {
    StatementClock started = new StatementClock(borrow, target, sql);
    // A server that streams keeps the timeout itself until it has sent the last row.
    if (statement.hasDeadline() && fetchStyle != FetchStyle.STREAM) {
      started.limitTo(statement.timeout().seconds());
    }
    clock = started;
    return started;
  }

  /** Makes the fetches of a new result part of the latest run. */
  void follow(ResultSetHandle result) {
    result.fetchThrough(read != null && read.attach(result.target) ? read : null, clock);
  }

  void stopClock() {
    StatementClock running = clock;
    if (running != null) {
      clock = null;
      running.stop();
    }
  }

  boolean hasRead() {
    return read != null;
  }

  void closeRead() throws SQLException {
    BlockRead last = read;
    if (last != null && !last.isExecuting()) {
      read = null;
      last.close();
    }
  }

  /** Returns the clock of a run that has not ended. From any thread. */
  @Nullable StatementClock runningClock() {
    StatementClock latest = clock;
    return latest != null && latest.isRunning() ? latest : null;
  }

  /** See {@link StatementClock#cancelFetch}. From any thread. */
  void cancelFetch() throws SQLException {
    StatementClock latest = clock;
    if (latest != null) {
      latest.cancelFetch();
    }
  }
}
