package dev.cistern.internal.jdbc.handle;

import dev.cistern.dialect.ErrorKind;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.jdbc.session.physical.DriverGaps;
import dev.cistern.internal.support.ExceptionChain;
import java.net.SocketTimeoutException;
import java.sql.SQLException;

/** Decides what a failed call to the driver means for its connection and for the pool. */
final class DriverFailures {
  private DriverFailures() {}

  static void learnFrom(Borrow borrow, SQLException error) {
    if (borrow.isOver()) {
      return;
    }
    Session session = borrow.session;
    if (error.getErrorCode() > 0) {
      session.statements.lastError.belongsTo(borrow.borrower());
    }
    borrow.link.lostState.afterFailure(borrow, error);

    ErrorKind kind = session.rules.classify(error);
    if (kind == ErrorKind.RETIRE || kind == ErrorKind.SUSPECT_SIBLINGS) {
      borrow.cutOff = isCutOffLocally(error);
      if (kind == ErrorKind.SUSPECT_SIBLINGS) {
        borrow.slot.suspectSiblings();
      }
      borrow.discard(error);
    } else if (kind == ErrorKind.READ_ONLY && !session.view.askedForReadOnly()) {
      session.profile.writeRefused(borrow.slot, error);
    } else if (error.getCause() instanceof Error wrapped) {
      borrow.crash = wrapped;
    } else {
      session.afterFailure(error);
    }
  }

  /**
   * Deals with something unchecked that came out of the driver. An exception is often no more than
   * a bad argument, so the borrower may finish its transaction; but nothing can prove that the
   * driver is still in step with the server, so nobody else gets the connection.
   */
  static void learnFromCrash(Borrow borrow, Throwable failure) {
    if (!DriverGaps.isGap(failure) && !borrow.isReturned()) {
      borrow.crash = failure;
      if (failure instanceof Error) {
        borrow.discard(failure);
      }
    }
  }

  /** Whether a call ended on this side alone, so that the server may be working on it still. */
  private static boolean isCutOffLocally(SQLException error) {
    // The socket of a virtual thread closes when that is interrupted.
    return Thread.currentThread().isInterrupted()
        || ExceptionChain.nearest(error).stream()
            .anyMatch(SocketTimeoutException.class::isInstance);
  }
}
