package dev.cistern.internal.jdbc.session.reset;

import static java.util.Objects.requireNonNull;

import dev.cistern.config.ResetPolicy;
import dev.cistern.internal.catalog.Catalog;
import dev.cistern.internal.catalog.Ddl;
import dev.cistern.internal.catalog.Verdict;
import dev.cistern.internal.dialects.ChangeReport;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.jdbc.session.physical.SessionLink;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.References.Trait;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows one session's statements into the routines, views and triggers that they reach. It is
 * changed only under the session's lock.
 *
 * <p>A statement is judged by what the pool's {@link Catalog} knows. If that is not enough, or is
 * old, its names are looked up when the borrow is over, before the session is lent again. Only a
 * feature that cannot go on without the answer has them looked up sooner.
 */
public final class RoutineWatch {
  /**
   * What is known once the session has started.
   *
   * @param ofHiddenCode what code that the catalog does not show is taken to do
   */
  private record Setup(Catalog catalog, Transactions transactions, Reach ofHiddenCode) {}

  private final SessionLink link;
  private final SessionRules rules;
  private final Scheduler scheduler;
  private final LookUp lookUp;
  private final @Nullable ChangeReport report;

  /** Whether every statement must be settled, and not only those that a feature asks about. */
  private final boolean followsAll;

  /** Null for a database whose routines the pool cannot follow. */
  private @Nullable Setup setup;

  private @Nullable BorrowNotes notes;
  private int revocationsHeard;

  /** Call on a connection that has just logged in, before its state is noted for resets. */
  public RoutineWatch(SessionLink link, Scheduler scheduler) throws SQLException {
    this.link = link;
    this.scheduler = scheduler;
    this.lookUp = new LookUp(link, scheduler);
    this.rules = link.rules;
    ResetPolicy policy = rules.settings.reset();
    this.followsAll = policy != ResetPolicy.NEVER || rules.settings.multiplex();
    boolean needsReport =
        rules.resetsSessions() && policy != ResetPolicy.ALWAYS && !rules.switchesSessions;
    this.report = needsReport ? rules.capabilities.reportChanges(link.physical) : null;
  }

  /** Call under auto-commit, once the session has its configured schema and role. */
  public void start(boolean canReset, Transactions transactions) throws SQLException {
    Catalog catalog = rules.routines.of(link.physical, rules, scheduler);
    if (catalog != null) {
      // Without a reset, each such statement would cost a login.
      boolean canUndo = (canReset && !rules.switchesSessions) || transactions.shareServerSession();
      setup =
          new Setup(catalog, transactions, canUndo && report == null ? Reach.SESSION : Reach.WRITE);
      revocationsHeard = catalog.revocations();
    }
  }

  private Catalog catalog() {
    return requireNonNull(setup).catalog;
  }

  private boolean sharesServerSession() {
    return requireNonNull(setup).transactions.shareServerSession();
  }

  private BorrowNotes notes() {
    if (notes == null) {
      notes = new BorrowNotes();
    }
    return notes;
  }

  private boolean inAnySchema() {
    BorrowNotes current = notes;
    return current != null && current.changedSearchPath;
  }

  private Verdict verdictOn(SqlFacts sql) {
    BorrowNotes current = notes;
    Catalog ownView = current == null ? null : current.ownView;
    Verdict own = ownView == null ? null : ownView.judge(sql, inAnySchema());
    return own != null && own.isSettled() ? own : catalog().judge(sql, inAnySchema());
  }

  /** Whether an ordinary statement can go straight to the driver. It takes no lock. */
  public boolean ignores(SqlFacts sql) {
    if (setup == null) {
      return true;
    } else if (report != null || sql.mayChangeRows()) {
      return false;
    } else if (!followsAll) {
      return true;
    }
    Verdict verdict = verdictOn(sql);
    return verdict.reach() == Reach.NOTHING
        && !verdict.runsHiddenCode()
        && verdict.holdsAt(scheduler.nanoTime());
  }

  /** Returns what a statement may do beyond what its text shows. It never asks the server. */
  public Reach reachOf(SqlFacts sql) {
    if (setup == null) {
      return sql.callsProcedure() ? Reach.SESSION : Reach.NOTHING;
    }
    Verdict verdict = verdictOn(sql);
    Reach reach = verdict.reach().or(verdict.runsHiddenCode() ? setup.ofHiddenCode : Reach.NOTHING);
    if (verdict.isSettled()) {
      return reach;
    }
    // Behind a proxy the server connection has moved on by the time of the return.
    return reach.or(sharesServerSession() ? Reach.SESSION : Reach.WRITE);
  }

  /** Returns the variables that a statement's routines set, if they leave nothing else. */
  public Set<String> variablesSetBy(SqlFacts sql) {
    return setup == null ? Set.of() : verdictOn(sql).variables();
  }

  /**
   * Whether a statement may write, lock or notify through its routines, views and triggers. It
   * never asks the server, but has unknown names looked up on return, even under {@code reset:
   * never}.
   */
  public boolean mayWrite(SqlFacts sql) {
    doubt(sql);
    return reachOf(sql).includes(Reach.WRITE);
  }

  /** Notes that the borrower has set the catalog or the schema, which changes what names mean. */
  public void namespaceChanged() {
    if (setup != null) {
      notes().changedSearchPath = true;
    }
  }

  /** Whether the names of every statement are looked up. */
  public boolean followsNames() {
    return setup != null && followsAll;
  }

  /** Whether a statement has a name that must be looked up. */
  public boolean isNewTo(SqlFacts sql) {
    return setup != null && !verdictOn(sql).isSettled();
  }

  /** Notes a statement that is about to run. */
  public void meet(SqlFacts sql) {
    if (setup == null) {
      return;
    }
    if (sql.references().has(Trait.CHANGES_SEARCH_PATH)) {
      namespaceChanged();
    }
    if (followsAll) {
      doubt(sql);
    }
    if (Ddl.mayBeIn(sql)) {
      BorrowNotes current = notes();
      current.ddl = (current.ddl == null ? new Ddl() : current.ddl).add(sql);
    }
    if (notes != null) {
      notes.latest = sql;
    }
  }

  /** Notes a statement for the return if its verdict does not hold, and returns whether it has. */
  private boolean doubt(SqlFacts sql) {
    Verdict verdict = setup == null ? null : catalog().judge(sql, inAnySchema());
    if (verdict == null || verdict.holdsAt(scheduler.nanoTime())) {
      return false;
    }
    notes().doubts.add(new Catalog.Statement(sql, inAnySchema()), verdict);
    return true;
  }

  /**
   * Call between transactions, before one that is about to begin. Behind a proxy the return is too
   * late for a look-up, and after {@code SQL_CALC_FOUND_ROWS} one would overwrite the count.
   */
  public void checkAhead() throws SQLException {
    SqlFacts next = notes == null ? null : notes.latest;
    if (next != null && followsAll && (sharesServerSession() || next.countsRows())) {
      settle(next);
      notes().doubts.remove(new Catalog.Statement(next, inAnySchema()));
    }
  }

  /** Looks a statement's names up now, if that is due. Call it between transactions. */
  public void settle(SqlFacts sql) throws SQLException {
    if (doubt(sql)) {
      settleAll(List.of(new Catalog.Statement(sql, inAnySchema())));
    }
  }

  /** Looks a query's unknown names up as the open transaction sees them. */
  public void settleInTransaction(SqlFacts query) throws SQLException {
    doubt(query);
    if (!isNewTo(query) && (notes == null || notes.ddl == null)) {
      return;
    }
    BorrowNotes current = notes();
    if (current.ownView == null) {
      current.ownView = catalog().emptyCopy();
    }
    if (!current.ownView.judge(query, inAnySchema()).isSettled()) {
      lookUp.settle(current.ownView, List.of(new Catalog.Statement(query, inAnySchema())));
    }
  }

  private void settleAll(List<Catalog.Statement> statements) throws SQLException {
    requireNonNull(setup)
        .transactions
        .autoCommitted(
            () -> {
              if (lookUp.settle(catalog(), statements) && rules.resetsSessions()) {
                link.borrow().retireAll();
              }
            });
  }

  /** Whether only the {@link #report} can tell what a statement does, and the catalog cannot. */
  public boolean mayRunHiddenCode(SqlFacts sql) {
    return report != null && setup != null && verdictOn(sql).runsHiddenCode();
  }

  public ChangeReport report() {
    return requireNonNull(report);
  }

  /** Whether {@link #afterStatement} has anything to do. */
  public boolean follows(SqlFacts sql) {
    return report != null || (setup != null && (Ddl.mayBeIn(sql) || changesSearchPath(sql)));
  }

  private boolean changesSearchPath(SqlFacts sql) {
    return verdictOn(sql).reach().includes(Reach.SEARCH_PATH);
  }

  /** Returns whether the server says that the statement has changed the session. */
  public boolean afterStatement(SqlFacts sql, @Nullable Statement statement) throws SQLException {
    if (setup != null && changesSearchPath(sql)) {
      namespaceChanged();
    }
    if (setup != null && Ddl.mayBeIn(sql)) {
      notes().ownView = null;
      catalog().expire(new Ddl().add(sql));
    }
    return report != null && statement != null && report.blames(statement);
  }

  /** Other sessions see DDL only from now on. */
  public void afterTransaction() {
    if (notes != null) {
      notes.ownView = null;
      if (notes.ddl != null) {
        catalog().expire(notes.ddl);
      }
    }
  }

  /** Whether {@link #missedChanges} may need the server, or find a change. */
  public boolean hasDoubts() {
    BorrowNotes current = notes;
    return setup != null
        && ((current != null && current.hasDoubtsAt(scheduler.nanoTime()))
            || (rules.resetsSessions() && catalog().revocations() != revocationsHeard));
  }

  /** Like {@link #missedChanges}, for a borrow that goes on with the search path that it has. */
  public Map<SqlFacts, Reach> missedSoFar() throws SQLException {
    boolean changedSearchPath = inAnySchema();
    try {
      return missedChanges();
    } finally {
      if (changedSearchPath) {
        namespaceChanged();
      }
    }
  }

  /**
   * Returns the statements that may have changed the session after all, and how far. Call it on
   * each return of a session that was touched.
   */
  public Map<SqlFacts, Reach> missedChanges() throws SQLException {
    if (setup == null) {
      return Map.of();
    }
    afterTransaction();
    BorrowNotes ended = notes;
    notes = null;
    Map<SqlFacts, Reach> missed = Map.of();
    if (ended != null && ended.needLookUpAt(scheduler.nanoTime())) {
      settleAll(ended.doubts.statements());
      missed = ended.doubts.review(catalog(), ended.ddl != null);
    }
    int revocations = catalog().revocations();
    if (revocations != revocationsHeard && missed.isEmpty()) {
      missed = Map.of(SqlFacts.UNKNOWN_WRITE, Reach.SESSION);
    }
    revocationsHeard = revocations;
    return followsAll && !sharesServerSession() ? missed : Map.of();
  }
}
