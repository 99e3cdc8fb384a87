package dev.cistern.internal.jdbc.session;

import dev.cistern.config.SessionSettings;
import dev.cistern.internal.jdbc.session.physical.Property;
import dev.cistern.internal.jdbc.session.physical.SessionLink;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import dev.cistern.internal.jdbc.session.reset.Leftover;
import dev.cistern.internal.jdbc.session.reset.Leftovers;
import dev.cistern.internal.jdbc.session.reset.RoutineWatch;
import dev.cistern.internal.jdbc.session.state.JdbcState;
import dev.cistern.internal.jdbc.session.state.OwedWork;
import dev.cistern.internal.jdbc.session.state.SessionBand;
import dev.cistern.internal.jdbc.session.transaction.EarlyCommit;
import dev.cistern.internal.jdbc.session.transaction.Transaction;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.SQLException;
import java.util.Map;

/**
 * Brings a session to the state that every borrower starts from: once after the login, and again
 * after each borrow that has changed it.
 */
final class Baseline {
  private final SessionLink link;
  private final SessionRules rules;
  private final Transaction transaction;
  private final EarlyCommit earlyCommit;
  private final JdbcState state;
  private final SessionBand band;
  private final OwedWork owed;
  private final Leftovers leftovers;
  private final RoutineWatch routines;
  private boolean inRequest;

  /** What the return could send is left for the next borrower's first statement to carry. */
  private boolean leavesWork;

  Baseline(
      SessionLink link,
      Transaction transaction,
      EarlyCommit earlyCommit,
      JdbcState state,
      SessionBand band,
      OwedWork owed,
      Leftovers leftovers,
      RoutineWatch routines) {
    this.link = link;
    this.rules = link.rules;
    this.transaction = transaction;
    this.earlyCommit = earlyCommit;
    this.state = state;
    this.owed = owed;
    this.band = band;
    this.leftovers = leftovers;
    this.routines = routines;
  }

  void establish() throws SQLException {
    configureNamespace();
    leftovers.noteStartingState(transaction);
    configureTransactions();
  }

  private void configureNamespace() throws SQLException {
    SessionSettings settings = rules.settings;
    state.configure(Property.CATALOG, settings.catalog());
    state.configure(Property.SCHEMA, settings.schema());
    transaction.runInitSql();
  }

  /** Read-only comes after init-sql, which may have to write. */
  private void configureTransactions() throws SQLException {
    SessionSettings settings = rules.settings;
    state.configure(Property.ISOLATION, settings.isolation());
    state.configure(Property.READ_ONLY, settings.readOnly());
    transaction.restore();
  }

  /** Tells a driver that restores state of its own where a borrow begins. */
  void beginRequest() throws SQLException {
    if (!inRequest) {
      rules.gaps.attempt("beginRequest", link.physical::beginRequest);
      inRequest = true;
    }
  }

  /** The first step of a return. It comes before auto-commit is restored, which would commit. */
  void rollBack(boolean isLentAgain) throws SQLException {
    if (!earlyCommit.tryEnd(false)) {
      transaction.abandon();
    }
    leavesWork =
        isLentAgain
            && earlyCommit.leavesWorkToNextBorrower()
            && leftovers.variables.canUnsetLater();
    if (!leavesWork) {
      link.backlog.releaseHeld();
    }
  }

  /** Whether {@link #restore} will take a reset, or a look at the catalog. */
  boolean needsRoundTrip() {
    boolean undoes = leavesWork ? leftovers.needsReset() : leftovers.needsRoundTrip();
    return !leftovers.needsClose() && (undoes || routines.hasDoubts());
  }

  /** The second step of a return. Returns false if only closing will undo the borrower's work. */
  boolean restore() throws SQLException {
    if (!undo()) {
      return false;
    }
    Map<SqlFacts, Reach> missed = routines.missedChanges();
    if (!leftovers.wereMissed(missed)) {
      return true;
    }
    transaction.takeOver();
    missed.values().forEach(leftovers::add);
    return undo();
  }

  private boolean undo() throws SQLException {
    leftovers.report();
    try {
      return tryUndo();
    } catch (SQLException failure) {
      if (!leftovers.turnToReset() || link.isClosed()) {
        throw failure;
      }
      transaction.abandon();
      return tryUndo();
    }
  }

  private boolean tryUndo() throws SQLException {
    if (leftovers.needsClose()) {
      return false;
    }
    if (leftovers.areOnlyVariables()) {
      transaction.restore();
    } else {
      transaction.takeOver();
    }
    state.restore();
    if (leftovers.needsClose()) {
      return false;
    } else if (!leftovers.needsReset()) {
      undoWithoutReset();
    } else if (!reset()) {
      return false;
    }
    leftovers.clear();
    transaction.restore();
    if (inRequest) {
      inRequest = false;
      rules.gaps.attempt("endRequest", link.physical::endRequest);
    }
    return true;
  }

  private void undoWithoutReset() throws SQLException {
    leftovers.variables.unset(owed::undo);
    band.wantPools();
    if (band.hasIdentityOnServer()) {
      owed.dropIdentity();
    } else if (leftovers.has(Leftover.USER_VARIABLE) && !leavesWork) {
      owed.sendQueued();
      leftovers.variables.noteUnset();
    }
  }

  private boolean reset() throws SQLException {
    if (leftovers.resetMissesBand()) {
      band.clear(transaction);
    }
    if (!leftovers.reset()) {
      return false;
    }
    link.trail.forget();
    owed.afterReset();
    configureNamespace();
    configureTransactions();
    return true;
  }
}
