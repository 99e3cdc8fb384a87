package dev.cistern.internal.jdbc.session.physical;

import dev.cistern.internal.jdbc.activity.Observed;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What a session, and block fetch, may ask of the current borrow, and do to it. From any thread.
 */
public interface BorrowControl extends Observed {
  /** Whether a thread other than this one is inside the driver. Call it from within a call. */
  boolean hasOtherCallers();

  /** Whether a call is under way, or one has been made since this was last asked. */
  boolean pollActivity();

  /** Whether somebody is waiting for the connection. */
  boolean keepsOthersWaiting();

  /** Returns a number that changes whenever a borrower of the pool has to wait. */
  int waitsInPool();

  /** Whether the server may be at work on one of its calls. */
  boolean mayBeRunning();

  /** Returns the least timeout, in seconds, that any of its statements has had; 0 for none. */
  int shortestQueryTimeout();

  /** Asks the server to stop the statements that are running. */
  void cancelStatements();

  /** Lets the pool learn from a driver's error, and returns it for throwing. */
  SQLException learnFrom(SQLException error);

  /** Gives up on the connection at once, which ends the borrow. */
  void discard(@Nullable Throwable cause);

  /** Has the connection closed, even if the borrow is over. */
  void retire(@Nullable Throwable cause);

  /**
   * Has every connection of the pool replaced, as any of them may hold another borrower's state.
   */
  void retireAll();

  /** Gives back the heap that open results have claimed. */
  void releaseHeap();
}
