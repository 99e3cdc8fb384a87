package dev.cistern.internal.jdbc.handle;

import dev.cistern.config.FetchBlockSize;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.jdbc.fetch.BlockFetch;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.jdbc.session.physical.BorrowControl;
import dev.cistern.internal.jdbc.session.physical.SessionLink;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.monitor.EvictionReason;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One borrow, from the moment that its slot is won until it is given back.
 *
 * <p>A borrow that does nothing touches only this object, its handle and the slot. The first call
 * makes the borrow known to its session. Only one that has changed the session, or has open
 * resources, takes the slow way back, which is a {@link Handback}.
 *
 * <p>The slot's CAS orders one borrower after the other, and decides between two threads that close
 * at once.
 */
public final class Borrow extends CallGuard implements BorrowControl {
  Session session;
  SessionLink link;
  ConnectionHandle handle;

  /** Null unless this borrow is one of a run under {@code multiplex}. */
  @Nullable LogicalConnection logical;

  /** The latest cancel through the pool. */
  volatile @Nullable StatementCancel cancel;

  /** The seconds that its workload allows a statement, or null if the pool's setting holds. */
  @Nullable Integer queryTimeout;

  /** What is to run when the borrow ends. */
  @Nullable Runnable whenOver;

  /** The head of the list of what is open. */
  @Nullable Resource newest;

  /** Null unless this borrow reads in blocks. */
  @Nullable BlockFetch fetch;

  Slot<Session> slot;
  private long ticket;

  private boolean active;
  private int shortestQueryTimeout;
  private int statementCount;

  /** Whether one of this borrow's statements may have generated a key. */
  boolean mayHaveKey;

  private @Nullable SqlFacts latestStatement;

  /** What came out of the driver unchecked, and may have left a reply half read. */
  @Nullable Throwable crash;

  /** A call was cut off on this side alone, and the server may be working on it still. */
  boolean cutOff;

  Borrow(Slot<Session> slot) {
    super(!slot.resource().link.seenSeveralThreads);
    this.session = slot.resource();
    this.link = session.link;
    this.handle = new ConnectionHandle(this, link.physical);
    this.slot = slot;
    this.ticket = slot.receive();
  }

  @Override
  void biasRevoked() {
    link.seenSeveralThreads = true;
  }

  /** Returns what the program holds as its connection. */
  Connection connection() {
    return logical != null ? logical.connection() : handle;
  }

  /** Begins a call to the driver. */
  void enter() throws SQLException {
    enterAhead();
    if (link.isBusy() || link.isLost()) {
      awaitSession();
    }
  }

  private void awaitSession() throws SQLException {
    try {
      link.awaitBacklog();
      if (link.isLost()) {
        throw link.lostError();
      }
    } catch (SQLException | RuntimeException | Error e) {
      leave();
      throw e;
    }
  }

  @Override
  void leave() {
    super.leave();
    if (logical != null) {
      logical.afterCall();
    }
  }

  /** Begins a call that the session may be able to answer before its backlog is worked off. */
  void enterAhead() throws SQLException {
    if (!tryEnter()) {
      throw returnedError();
    }
    if (!active) {
      activate();
    }
  }

  private void activate() throws SQLException {
    try {
      session.beginBorrow(this);
      if (session.rules.fetchesInBlocks) {
        fetchInBlocks(session.rules.settings.fetchBlockSize());
      }
      active = true;
    } catch (SQLException | RuntimeException | Error e) {
      discard(e instanceof SQLException error ? learnFrom(error) : e);
      leave();
      throw e;
    }
  }

  /**
   * Sets the block size before any statement. Two threads that make the first call get the same.
   */
  void fetchInBlocks(FetchBlockSize size) throws SQLException {
    session.change(
        () -> {
          if (active || fetch == null) {
            fetch = BlockFetch.of(session, this, size);
          }
        });
  }

  @Override
  public boolean isOver() {
    return isReturned() || link.isLost();
  }

  void checkOpen() throws SQLException {
    if (isOver()) {
      throw isReturned() ? returnedError() : link.lostError();
    }
  }

  /** The lighter check for reading a column: after an abort it is the driver that refuses. */
  void checkNotReturned() throws SQLException {
    if (seemsReturned()) {
      throw returnedError();
    }
  }

  private SQLException returnedError() {
    return logical == null || logical.isClosed()
        ? ConnectionErrors.closed()
        : new SQLException("The statement, result or value is closed", "HY010");
  }

  /** Under multiplex, one borrower has many borrows. */
  Object borrower() {
    return logical != null ? logical : this;
  }

  @Override
  public SQLException learnFrom(SQLException error) {
    DriverFailures.learnFrom(this, error);
    return error;
  }

  /** The slot goes at once, since a program that finds its connection closed may not close it. */
  @Override
  public void discard(@Nullable Throwable cause) {
    if (cutOff) {
      slot.discardRunning(ticket, EvictionReason.FATAL_ERROR, cause);
    } else {
      slot.discard(ticket, EvictionReason.FATAL_ERROR, cause);
    }
    // Otherwise the ticket was stale, and the session is the next borrower's.
    if (slot.isGone()) {
      link.markLost(cause);
    }
  }

  @Override
  public void retire(@Nullable Throwable cause) {
    slot.retire(EvictionReason.FATAL_ERROR, cause);
  }

  @Override
  public int waitsInPool() {
    return slot.waitsInPool();
  }

  @Override
  public void retireAll() {
    slot.retireWithSiblings(EvictionReason.STATE_CHANGED, null);
  }

  @Override
  public boolean keepsOthersWaiting() {
    return slot.isWanted();
  }

  /**
   * Notes a statement for those who watch the pool. A logical connection counts its own repeated
   * queries.
   */
  void noteStatement(SqlFacts sql) {
    SqlFacts previous = latestStatement;
    latestStatement = sql;
    // Most borrows run one statement, which is not worth counting until a second follows.
    if (++statementCount > 1 && previous != null && logical == null) {
      if (statementCount == 2) {
        link.statementCounter.count(previous);
      }
      link.statementCounter.count(sql);
    }
  }

  /** Notes a batch, which is no repeated query whatever its text. */
  void noteBatch(SqlFacts label) {
    noteStatement(SqlFacts.UNKNOWN_WRITE);
    latestStatement = label;
  }

  @Override
  public int statementCount() {
    return statementCount;
  }

  @Override
  public @Nullable SqlFacts latestStatement() {
    return latestStatement;
  }

  @Override
  public @Nullable String pin() {
    LogicalConnection current = logical;
    return current == null ? null : current.pinLabel();
  }

  /** Notes something that is of use only on this physical connection, until it is closed. */
  void opened(Object thing) {
    if (logical != null) {
      logical.opened(thing);
    }
  }

  void closed(Object thing) {
    if (logical != null) {
      logical.closed(thing);
    }
  }

  @Override
  public boolean hasOpenResources() {
    return newest != null;
  }

  void noteQueryTimeout(int seconds) {
    if (seconds > 0 && (shortestQueryTimeout == 0 || seconds < shortestQueryTimeout)) {
      shortestQueryTimeout = seconds;
    }
  }

  @Override
  public int shortestQueryTimeout() {
    return shortestQueryTimeout;
  }

  @Override
  public boolean mayBeRunning() {
    return isInCall() || cutOff;
  }

  @Override
  public void cancelStatements() {
    for (StatementHandle statement : StatementHandle.openIn(this)) {
      // Reached through a race, so even its target may be missing.
      link.quietly("cancel", () -> statement.target.cancel());
    }
  }

  @Override
  public void releaseHeap() {
    if (fetch != null) {
      fetch.releaseHeap();
    }
  }

  /** Gives the connection back. A failure to clean it up closes it, and is not thrown. */
  void close() {
    if (seemsReturned()) {
      return;
    }
    try {
      SqlFacts last = latestStatement;
      if (last != null && last.changesSessionItself() && session.rules.resetsSessions()) {
        link.lostState.beforeClose(this, last);
      }
      end();
      giveBack();
    } catch (Error failure) {
      // Nobody else would ever end this borrow. If it has ended, the ticket is stale.
      slot.discard(ticket, EvictionReason.RESET_FAILED, failure);
      throw failure;
    }
  }

  private void end() {
    latestStatement = null; // The session remembers its last borrow, and a text may be huge.
    shut();
    if (statementCount > 1) {
      link.statementCounter.finish();
    }
    if (whenOver != null) {
      whenOver.run();
    }
  }

  private void giveBack() {
    if (isInCall()) {
      // Another thread's call would go on under the next borrower.
      slot.discardRunning(ticket, EvictionReason.ABORTED, null);
    } else if (!active || isAsFound()) {
      release();
    } else if (crash != null) {
      slot.discard(ticket, EvictionReason.FATAL_ERROR, crash);
    } else {
      new Handback(this, slot, ticket).run();
    }
  }

  private void release() {
    if (!active || !session.view.hasOwnBand()) {
      slot.release(ticket);
    } else if (slot.beginCleanup(ticket)) {
      // Of two threads that close at once, the slower must not drop the next borrower's band.
      session.dropBand();
      slot.endCleanup();
    }
  }

  private boolean isAsFound() {
    return !hasOpenResources() && crash == null && session.isUntouched() && !isCancelling();
  }

  /** Ends the borrow and its connection. */
  public void abort() {
    end();
    slot.discard(ticket, EvictionReason.ABORTED, null);
  }
}
