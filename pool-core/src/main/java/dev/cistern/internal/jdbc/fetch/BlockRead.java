package dev.cistern.internal.jdbc.fetch;

import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.internal.jdbc.session.transaction.CursorTransaction;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One query under block fetch, from its execution to the end of its result.
 *
 * <p>It counts rows to know where the driver's block ends, and on the last row of each block tells
 * the driver how large to make the next. The count steers sizes and meters only: whether there is
 * another row is always the driver's word.
 */
public final class BlockRead implements CursorTransaction.Reader {
  /** A stream has no round trips to save, so all its blocks are small. */
  private static final int STREAM_ROWS = 16;

  /** Primes, so that they do not keep step with a pattern in the data. */
  private static final int SAMPLE_EVERY = 13;

  private static final int SAMPLE_LARGE_BLOCK_EVERY = 127;
  private static final int LARGE_BLOCK_ROWS = 16_384;

  private static final String NO_SUCH_CURSOR = "34000";

  private final BlockFetch fetch;
  private final Statement statement;
  private final @Nullable BlockSizer sizer;
  private final int maxRows;

  private @Nullable ResultSet result;
  private volatile @Nullable SQLException failure;

  /** Another call's error, which may have been this stream's. */
  private volatile @Nullable SQLException suspicion;

  private Thread thread = Thread.currentThread();

  /** The statement's fetch size, while the pool's stands in for it. */
  private int displacedSize = -1;

  private boolean adjusts;
  private boolean executed;
  private boolean whole;
  private boolean ended;
  private int blockRows;
  private int rowInBlock;
  private long rowsBefore;

  /** Without a sizer, the statement's own fetch size holds. */
  BlockRead(BlockFetch fetch, Statement statement, @Nullable BlockSizer sizer) throws SQLException {
    this.fetch = fetch;
    this.statement = statement;
    this.sizer = sizer;
    this.maxRows = statement.getMaxRows();
    blockRows = statement.getFetchSize();
  }

  /** Some drivers refuse a larger fetch size. */
  private int withinMaxRows(int rows) {
    return maxRows > 0 ? Math.min(rows, maxRows) : rows;
  }

  <T extends @Nullable Object> T execute(JdbcCall<T> execution) throws SQLException {
    try {
      if (sizer != null) {
        displacedSize = withinMaxRows(blockRows);
        adjusts = fetch.style != FetchStyle.STREAM;
        blockRows = withinMaxRows(adjusts ? sizer.first() : STREAM_ROWS);
        statement.setFetchSize(blockRows);
      }
      T outcome = execution.call();
      executed = true;
      if (adjusts && sizer != null) {
        sizer.executed();
      }
      return outcome;
    } catch (SQLException e) {
      throw fail(e);
    }
  }

  /** Whether the query has yet to return its first block. From any thread. */
  public boolean isExecuting() {
    return !executed && !ended;
  }

  @Override
  public Thread thread() {
    return thread;
  }

  @Override
  public long position() {
    return rowsBefore + rowInBlock;
  }

  /** The statement may next run a write, which must not be left half done in a cursor. */
  void restoreFetchSize() throws SQLException {
    int size = displacedSize;
    displacedSize = -1;
    if (size >= 0 && !statement.isClosed()) {
      statement.setFetchSize(size);
    }
  }

  /** Takes the query's result. Returns false for any other, such as its generated keys. */
  public boolean attach(ResultSet driverResult) {
    if (result == null && !ended) {
      result = driverResult;
    }
    return result == driverResult;
  }

  /** The borrower has set the result's fetch size, which holds from the next block. */
  public void stopAdjusting() {
    adjusts = false;
  }

  /** Moves the driver's result on. Its errors go to {@link #fail}. */
  public boolean next(ResultSet driverResult) throws SQLException {
    // After an error some drivers say that the result is at its end.
    throwIfPresent(failure);
    if (!(isBetweenBlocks() ? nextBlock(driverResult) : driverResult.next())) {
      // The lock waits for another thread that is loading the rest, and may meet an error there.
      fetch.fetchedWhole(this, true);
      fetch.session.change(this::end);
      throwIfPresent(failure);
      throwIfPresent(suspicion);
      return false;
    }

    if (++rowInBlock == blockRows) {
      endBlock(driverResult);
    } else if (rowInBlock % (blockRows < LARGE_BLOCK_ROWS ? SAMPLE_EVERY : SAMPLE_LARGE_BLOCK_EVERY)
        == 0) {
      sample(driverResult);
    }
    return true;
  }

  /**
   * Settles, once the query has run, whether it still needs the private transaction. A result that
   * came whole does not, and then holds no locks however long it stays open.
   */
  void settle(CursorTransaction transaction) throws SQLException {
    try {
      ResultSet open = openResult();
      whole = open == null || transaction.isWhole(open);
      if (whole) {
        fetch.fetchedWhole(this, true);
      } else {
        transaction.allowPauses(fetch.session.view.isClean());
      }
    } catch (SQLException e) {
      throw fail(e);
    }
  }

  /** Whether the driver is known to hold all the rows. */
  public boolean isWhole() {
    return whole && !ended;
  }

  /** Whether the next move may go to the server. Only some drivers keep to the fetch size. */
  public boolean mayFetch() {
    return isBetweenBlocks() || !fetch.style.buffersByDefault();
  }

  private static void throwIfPresent(@Nullable SQLException error) throws SQLException {
    if (error != null) {
      throw error;
    }
  }

  void failAtEnd(SQLException error) {
    suspicion = error;
  }

  private boolean isBetweenBlocks() {
    return rowInBlock == 0 && rowsBefore > 0;
  }

  private boolean nextBlock(ResultSet driverResult) throws SQLException {
    if (!adjusts) {
      blockRows = driverResult.getFetchSize();
    }
    thread = Thread.currentThread();
    return driverResult.next();
  }

  private void sample(ResultSet driverResult) throws SQLException {
    if (adjusts && sizer != null) {
      adjusts = sizer.sample(driverResult);
    }
  }

  private void endBlock(ResultSet driverResult) throws SQLException {
    sample(driverResult);
    int rows = countBlock();
    if (adjusts && sizer != null) {
      blockRows = withinMaxRows(sizer.next(rows));
      driverResult.setFetchSize(blockRows);
    }
  }

  private int countBlock() {
    int rows = rowInBlock;
    if (rows > 0 && !fetch.size.isOff()) {
      fetch.session.profile.counters().fetched(rows);
    }
    rowsBefore += rows;
    rowInBlock = 0;
    return rows;
  }

  /** Returns the number of the current row, which MariaDB's driver does not keep for a stream. */
  public int row() {
    return ended ? 0 : (int) position();
  }

  /** Ends the read after the driver has failed to execute or to fetch. Returns what to throw. */
  public SQLException fail(SQLException error) {
    if (ended || fetch.borrow.isOver()) {
      return Objects.requireNonNullElse(failure, error);
    }
    SQLException explained = explain(fetch.failed(error));

    failure = explained;
    try {
      end();
    } catch (SQLException e) {
      explained.addSuppressed(e);
    }
    return explained;
  }

  /** Names the cause if the cursor is gone. Other errors stay as they are. */
  private SQLException explain(SQLException error) {
    if (fetch.style != FetchStyle.CURSOR || !NO_SUCH_CURSOR.equals(error.getSQLState())) {
      return error;
    }
    return new SQLNonTransientException(
        "The rest of the result cannot be read: block fetch reads it through a cursor, which was"
            + " closed when its transaction ended (by a commit, a rollback, a failed statement or"
            + " a change to the connection). Read to the end first, commit on a second connection,"
            + " or turn fetch.block-size off for this borrow",
        NO_SUCH_CURSOR,
        error);
  }

  /**
   * Reads the rest of a stream into memory, as the driver would for the next statement. The driver
   * would give an error among those rows to that statement, and leave this result short.
   */
  void loadRest() throws SQLException {
    ResultSet open = openResult();
    if (open != null) {
      try {
        open.setFetchSize(0);
      } catch (SQLException e) {
        fail(e);
        if (StreamCloser.outlastsResult(fetch.session, e)) {
          throw e;
        }
      }
    }
  }

  private @Nullable ResultSet openResult() throws SQLException {
    ResultSet open = (result == null && executed) ? statement.getResultSet() : result;
    return open == null || open.isClosed() ? null : open;
  }

  /** Ends the read, in bounded time however many rows are left. The caller closes the result. */
  public void close() throws SQLException {
    if (ended) {
      return;
    }
    try {
      ResultSet stream = fetch.isOnTheWire(this) ? openResult() : null;
      if (stream != null && !endsInFirstBlock(stream)) {
        new StreamCloser(fetch, statement, stream).close();
      }
    } finally {
      end();
    }
  }

  /** Skips the rows that the driver is known to hold, which spares a small result the workers. */
  private boolean endsInFirstBlock(ResultSet open) throws SQLException {
    int held = rowsBefore > 0 ? 0 : Math.min(blockRows, BlockSizer.FIRST_ROWS);
    for (int row = rowInBlock; row < held; row++) {
      if (!open.next()) {
        return true;
      }
    }
    return false;
  }

  /** Gives back all that the read holds, and leaves the driver's result as it is. */
  private void end() throws SQLException {
    if (!ended) {
      ended = true;
      int lastRows = countBlock();
      if (adjusts && sizer != null) {
        sizer.finish(lastRows);
      }
      releaseHeap();
      fetch.ended(this);
      restoreFetchSize();
    }
  }

  /** From any thread. */
  void releaseHeap() {
    if (sizer != null) {
      sizer.releaseHeap();
    }
  }
}
