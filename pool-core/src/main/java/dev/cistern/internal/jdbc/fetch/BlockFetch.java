package dev.cistern.internal.jdbc.fetch;

import dev.cistern.config.FetchBlockSize;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.jdbc.session.physical.BorrowControl;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.internal.jdbc.session.transaction.CursorTransaction;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.internal.sql.SqlKind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Block fetch for one borrow: decides which queries are read in blocks, and keeps track of those
 * that are being read. Guarded by the session's lock, which each statement holds while it executes.
 *
 * <p>Where the server runs a query only as far as it is read, anything that may write is left to
 * the driver, since an early close would drop the rest of its writes without a word.
 */
public final class BlockFetch {
  private static final String READ_ONLY_TRANSACTION = "25006";

  final Session session;
  final BorrowControl borrow;
  final FetchStyle style;
  final FetchBlockSize size;

  private final @Nullable CursorTransaction transaction;

  /** Copied on write, so that an abort can go through it from another thread. */
  private final List<BlockRead> reads = new CopyOnWriteArrayList<>();

  /** The result that the server may still be sending, where it does so unasked. */
  private volatile @Nullable BlockRead onTheWire;

  /** The read whose query has just run. */
  private @Nullable BlockRead unsettled;

  private BlockFetch(Session session, BorrowControl borrow, FetchBlockSize size) {
    this.session = session;
    this.borrow = borrow;
    this.style = session.rules.capabilities.fetchStyle();
    this.size = size;
    this.transaction = session.view.cursorTransaction();
  }

  /** Returns null if the size is off, or is not to be had through fetch sizes. */
  public static @Nullable BlockFetch of(
      Session session, BorrowControl borrow, FetchBlockSize size) {
    return session.rules.setsFetchSizes(size) ? new BlockFetch(session, borrow, size) : null;
  }

  /**
   * Returns one that starts no stream, and only looks after those that the borrower asks for with
   * {@code setFetchSize}, so that they too can be closed early.
   */
  public static BlockFetch ofBorrowersStreams(Session session, BorrowControl borrow) {
    return new BlockFetch(session, borrow, FetchBlockSize.OFF);
  }

  /**
   * Discards the unread rows of a stream that cannot be cancelled. The driver would load them into
   * memory if the statement were closed first.
   */
  public static void skipRest(Statement statement) throws SQLException {
    if (!statement.isClosed() && statement.getFetchSize() > 0) {
      ResultSet result = statement.getResultSet();
      if (result != null) {
        result.close();
      }
    }
  }

  /**
   * Runs a statement, and has its result read in blocks if it can be.
   *
   * @param explicit whether the borrower has chosen the fetch size
   * @param begun is given the read, if there is one, before the statement runs
   */
  public <T extends @Nullable Object> T execute(
      SqlFacts sql,
      Statement statement,
      boolean explicit,
      Consumer<BlockRead> begun,
      JdbcCall<T> execution)
      throws SQLException {
    return session.exclusively(
        () -> {
          unsettled = null;
          T result =
              executeBeside(
                  sql, statement, () -> start(sql, statement, explicit, begun, execution));
          // Not sooner: a ChangeReport tells by the fetch size whether the reply is still to come.
          for (BlockRead read : reads) {
            read.restoreFetchSize();
          }
          if (unsettled != null && transaction != null && transaction.isOpen()) {
            unsettled.settle(transaction);
          }
          return result;
        });
  }

  private <T extends @Nullable Object> T start(
      SqlFacts sql,
      Statement statement,
      boolean explicit,
      Consumer<BlockRead> begun,
      JdbcCall<T> execution)
      throws SQLException {
    for (boolean isRepeat = false; ; isRepeat = true) {
      BlockRead read = begin(sql, statement, explicit);
      if (read == null) {
        return execution.call();
      }
      begun.accept(read);
      boolean mayRepeat = !isRepeat && isInPrivateTransaction();
      try {
        T result = read.execute(execution);
        unsettled = read;
        return result;
      } catch (SQLException e) {
        // Outside a transaction, the driver itself repeats a query whose plan is outdated.
        if (!mayRepeat || !session.rules.isStalePlan(e)) {
          throw e;
        }
      }
    }
  }

  /** Runs a statement while results may be open, without harm to them or to its own commit. */
  public <T extends @Nullable Object> T executeBeside(
      SqlFacts sql, @Nullable Statement statement, JdbcCall<T> execution) throws SQLException {
    return session.exclusively(
        () -> {
          session.link.awaitBacklog(); // Another thread may have just read a cursor to its end.
          clearWire();
          if (transaction != null && transaction.isOpen()) {
            transaction.makeWay(session.statements.provesToOnlyRead(sql));
          }
          try {
            return session.statements.execute(sql, statement, execution);
          } catch (SQLException e) {
            throw failed(e);
          }
        });
  }

  /** Reads the rest of a stream into memory, as the driver would for its next command. */
  public void clearWire() throws SQLException {
    if (onTheWire != null) {
      session.change(
          () -> {
            BlockRead stream = onTheWire;
            onTheWire = null;
            if (stream != null) {
              stream.loadRest();
            }
          });
    }
  }

  private @Nullable BlockRead begin(SqlFacts sql, Statement statement, boolean explicit)
      throws SQLException {
    if (sql.kind() != SqlKind.QUERY) {
      return null;
    }
    boolean keepsSize = keepsFetchSize(statement, explicit);
    if (!isStreamable(statement, keepsSize) || !isSafeToLeaveUnread(sql)) {
      return null;
    }
    if (transaction != null) {
      transaction.beginIfNeeded();
    } else if (style == FetchStyle.CURSOR && session.autoCommit()) {
      return null;
    }
    BlockRead read = new BlockRead(this, statement, keepsSize ? null : new BlockSizer(this, sql));
    reads.add(read);
    if (transaction != null) {
      transaction.join(read);
    }
    onTheWire = style == FetchStyle.STREAM ? read : null;
    return read;
  }

  /** Whether the user has chosen a fetch size, on the statement or in the driver's settings. */
  private boolean keepsFetchSize(Statement statement, boolean explicit) throws SQLException {
    if (size.isOff()) {
      return true;
    } else if (explicit) {
      return !session.rules.settings.fetchOverrideFetchSize();
    }
    int usual = session.rules.capabilities.usualFetchSize();
    return usual >= 0 && statement.getFetchSize() > 0 && statement.getFetchSize() != usual;
  }

  private boolean isSafeToLeaveUnread(SqlFacts sql) throws SQLException {
    return session.statements.provesToOnlyRead(sql)
        && !(style == FetchStyle.STREAM && sql.asksAboutSession());
  }

  private boolean isStreamable(Statement statement, boolean keepsSize) throws SQLException {
    int concurrency =
        session.rules.gaps.optional(
            "getResultSetConcurrency",
            statement::getResultSetConcurrency,
            ResultSet.CONCUR_READ_ONLY);
    return (!keepsSize || statement.getFetchSize() > 0)
        && statement.getResultSetType() == ResultSet.TYPE_FORWARD_ONLY
        && concurrency == ResultSet.CONCUR_READ_ONLY
        && !isHeldOverCommit(statement);
  }

  /** A driver's cursor ends with its transaction, so it buffers a result that must outlast one. */
  private boolean isHeldOverCommit(Statement statement) throws SQLException {
    boolean held =
        style == FetchStyle.CURSOR
            && statement.getResultSetHoldability() == ResultSet.HOLD_CURSORS_OVER_COMMIT;
    if (held) {
      session.rules.notes.add(
          "fetch.block-size has no effect on a statement with HOLD_CURSORS_OVER_COMMIT: the driver"
              + " of "
              + session.rules.dialect.name()
              + " reads its whole result into memory. Read a large result on a connection of its"
              + " own (in Spring Batch, leave useSharedExtendedConnection off), or in pages");
    }
    return held;
  }

  long now() {
    return session.profile.scheduler().nanoTime();
  }

  boolean isOnTheWire(BlockRead read) {
    return read == onTheWire;
  }

  boolean isInPrivateTransaction() {
    return transaction != null && transaction.isOpen();
  }

  /** Call when the driver holds the rest of a result, which then needs no transaction. */
  void fetchedWhole(BlockRead read, boolean mayCommitEarly) throws SQLException {
    if (transaction != null && !session.link.isLost()) {
      session.change(() -> transaction.leave(read, mayCommitEarly));
    }
  }

  void ended(BlockRead read) throws SQLException {
    reads.remove(read);
    if (read == onTheWire) {
      onTheWire = null;
    }
    fetchedWhole(read, false);
  }

  /** Deals with an error that may have ruined the private transaction. Returns what to throw. */
  SQLException failed(SQLException error) {
    if (transaction == null || !transaction.isOpen()) {
      return error;
    }
    // Whether a refused write means a failover depends on this transaction's being open.
    borrow.learnFrom(error);
    try {
      session.change(transaction::endUnlessNeeded);
    } catch (SQLException e) {
      error.addSuppressed(e);
    }
    if (!READ_ONLY_TRANSACTION.equals(error.getSQLState()) || transaction.wasReadOnly()) {
      return error;
    }
    return new SQLNonTransientException(
        "The query tried to write, and has written nothing: under auto-commit, block fetch runs"
            + " queries in a read-only transaction. Call setFetchSize(0) on the statement, or turn"
            + " fetch.block-size off for this borrow",
        READ_ONLY_TRANSACTION,
        error);
  }

  /**
   * Call when some other call has failed. If the driver loaded a stream for it, the error may be
   * the stream's, whose result would then look whole.
   */
  public void suspectStream(SQLException error) {
    BlockRead stream = onTheWire;
    if (stream != null) {
      stream.failAtEnd(error);
    }
  }

  /** Ends the reads that a borrower has left open. */
  public void closeAll() throws SQLException {
    for (BlockRead read : reads) {
      read.close();
    }
  }

  /** Call, from any thread, when the connection is given up. */
  public void releaseHeap() {
    reads.forEach(BlockRead::releaseHeap);
  }
}
