package dev.cistern.internal.jdbc.session.reset;

import static java.util.Objects.requireNonNull;

import dev.cistern.config.ResetPolicy;
import dev.cistern.dialect.QueryBand;
import dev.cistern.dialect.ResetCause;
import dev.cistern.dialect.SessionReset;
import dev.cistern.internal.dialects.Pipeline;
import dev.cistern.internal.jdbc.session.physical.Profile;
import dev.cistern.internal.jdbc.session.physical.ResetLog;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import dev.cistern.internal.sql.Fact;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the current borrower has left on a session, and the reset that undoes it. Changed under the
 * session's lock.
 */
public final class Leftovers {
  public final AssignedVariables variables;

  private final Profile profile;
  private final SessionRules rules;
  private final RoutineWatch routines;

  private final boolean resetsAlways;

  /** Replaced and never changed, since the pool's own threads read it too. */
  private volatile Set<Leftover> kinds = Set.of();

  private final Culprits culprits;
  private boolean opaque;
  private @Nullable SessionReset reset;
  private @Nullable Pipeline pipeline;

  public Leftovers(Profile profile, RoutineWatch routines, Supplier<QueryBand> band) {
    this.variables = new AssignedVariables(routines, band);
    this.routines = routines;
    this.profile = profile;
    this.rules = profile.rules();
    this.culprits = new Culprits(profile);
    this.resetsAlways = rules.settings.reset() == ResetPolicy.ALWAYS;
  }

  /**
   * Notes the state of a connection that has just logged in, and has auto-commit on. Returns its
   * pipeline, if it has one.
   */
  public @Nullable Pipeline prepareReset(Connection physical, Transactions transactions)
      throws SQLException {
    if (rules.resetsSessions()
        || (!transactions.shareServerSession() && !rules.dialect.restoresSchema())) {
      reset = rules.dialect.prepareReset(physical);
    }
    if (reset != null) {
      pipeline = rules.capabilities.pipeline(reset, rules.settings.initSql() != null);
      // Only a reset runs init-sql again, which may have given a variable its value.
      if (rules.resetsSessions() && rules.settings.initSql() == null) {
        variables.unsetThrough(pipeline, reset);
      }
    }
    return pipeline;
  }

  /** Takes a new connection, with its schema and after its init-sql, as what resets return to. */
  public void noteStartingState(Transactions transactions) throws SQLException {
    routines.start(reset != null, transactions);
    // A pipeline comes with the state of the login, which only these two settings can have changed.
    boolean isNoted =
        pipeline != null && rules.settings.schema() == null && rules.settings.initSql() == null;
    if (reset != null && !isNoted) {
      reset.noteStartingState();
    }
    if (pipeline != null && pipeline.isBehindPooler()) {
      rules.bands.noticePooler();
      if (rules.bands.isBehindUnknownPooler()) {
        pipeline.keepTagsFromOtherClients();
      }
    }
  }

  /** Whether every statement must be shown to {@link #expect}, and not only the unusual ones. */
  public boolean watchesStatements() {
    return resetsAlways;
  }

  /** Whether a statement may leave something behind. */
  public boolean mayBeLeftBy(SqlFacts sql) {
    return resetsAlways
        || sql.changesSessionItself()
        || routines.reachOf(sql).includes(Reach.SESSION);
  }

  public boolean mayBeLockedUnseenBy(SqlFacts sql) {
    return routines.reachOf(sql).includes(Reach.LOCK)
        || (sql.callsProcedure() && sql.takesSessionLock());
  }

  /** Notes what a statement may leave behind. */
  public void expect(SqlFacts sql) {
    if (mayBeLeftBy(sql)) {
      expectChange(sql);
    }
    if (routines.isNewTo(sql) || sql.has(Fact.CHANGES_CATALOG)) {
      culprits.suspect(sql);
    }
    if (sql.has(Fact.OUTLIVES_RESET) && rules.resetsSessions()) {
      add(Leftover.IRREVERSIBLE, sql);
    }
    if (resetsAlways) {
      add(Leftover.ANY_STATEMENT);
    }
  }

  private void expectChange(SqlFacts sql) {
    if (variables.expect(sql)) {
      add(Leftover.USER_VARIABLE, sql);
      return;
    }
    if (sql.changesSessionItself()) {
      Leftover.shownBy(sql).forEach(kind -> add(kind, sql));
    }
    leftBy(routines.reachOf(sql)).forEach(kind -> add(kind, sql));
  }

  /** Notes what routines, views or triggers have turned out to leave. */
  public void add(Reach reach) {
    leftBy(reach).forEach(this::add);
  }

  private List<Leftover> leftBy(Reach reach) {
    if (reach == Reach.BEYOND_RESET && rules.resetsSessions()) {
      return List.of(Leftover.PROCEDURE, Leftover.LOCK, Leftover.IRREVERSIBLE);
    } else if (reach.includes(Reach.LOCK)) {
      return List.of(Leftover.PROCEDURE, Leftover.LOCK);
    }
    return reach.includes(Reach.SESSION) ? List.of(Leftover.PROCEDURE) : List.of();
  }

  /**
   * Makes a reset due in place of an unsetting that has failed. Returns false if there was none.
   */
  public boolean turnToReset() {
    boolean wasUnsetting = has(Leftover.USER_VARIABLE) && !needsReset();
    if (wasUnsetting) {
      add(Leftover.SETTING);
    }
    return wasUnsetting;
  }

  /** Notes what the server says that a statement has left. */
  public void afterStatement(SqlFacts sql, @Nullable Statement statement) throws SQLException {
    if (routines.afterStatement(sql, statement) && !opaque && !sql.changesSessionItself()) {
      add(Leftover.PROCEDURE, sql);
    }
  }

  /** Notes a statement that may have run hidden code, and whose replies have not cleared it. */
  public void suspect(SqlFacts sql) {
    add(Leftover.PROCEDURE, sql);
  }

  /** Takes the catalog's late word on the statements so far, and returns whether any is blamed. */
  public boolean wereMissed(Map<SqlFacts, Reach> missed) {
    culprits.judgeSuspects(
        sql -> missed.containsKey(sql) || (!missed.isEmpty() && sql.has(Fact.CHANGES_CATALOG)));
    return !missed.isEmpty();
  }

  private void add(Leftover kind, SqlFacts sql) {
    add(kind);
    culprits.blame(kind, sql);
  }

  /** Notes a leftover of something that is no statement, in words for the log. */
  public void add(Leftover kind, String action) {
    add(kind);
    culprits.blame(kind, action);
  }

  private Leftover chief() {
    return kinds.iterator().next();
  }

  /** Notes a leftover. If it is opaque, no change may be waiting to be sent. */
  public void add(Leftover kind) {
    if (!has(kind)) {
      Set<Leftover> more = EnumSet.of(kind);
      more.addAll(kinds);
      kinds = more;
      opaque |= kind.isOpaque();
    }
  }

  public boolean has(Leftover kind) {
    return kinds.contains(kind);
  }

  public boolean isEmpty() {
    return kinds.isEmpty();
  }

  /** Whether something must be gone by the time that the borrower's close returns. */
  public boolean holdOthersUp() {
    return has(Leftover.LOCK) || has(Leftover.TRANSACTION) || has(Leftover.IDENTITY);
  }

  /** Whether the driver must be asked for its state, which may have changed unseen. */
  public boolean isOpaque() {
    return opaque;
  }

  public boolean needsReset() {
    return (opaque && rules.resetsSessions()) || has(Leftover.SEARCH_PATH);
  }

  public boolean needsRoundTrip() {
    return needsReset() || has(Leftover.USER_VARIABLE);
  }

  /** Whether all that is left can be undone in the auto-commit mode that the driver is in. */
  public boolean areOnlyVariables() {
    return isEmpty() || (kinds.size() == 1 && has(Leftover.USER_VARIABLE));
  }

  /** Whether nothing short of closing the connection will undo what is left. */
  public boolean needsClose() {
    return has(Leftover.IRREVERSIBLE)
        || (needsReset() && (reset == null || !reset.undoes(causes())));
  }

  private Set<ResetCause> causes() {
    Set<ResetCause> causes = EnumSet.noneOf(ResetCause.class);
    kinds.forEach(kind -> causes.add(kind.cause));
    return causes;
  }

  /** Counts and logs the reset that is due, or the close in its place. */
  public void report() throws SQLException {
    if (!needsRoundTrip()) {
      return;
    }
    ResetCause cause = chief().cause;
    profile.counters().reset(cause.label());
    rules.resetLog.reset(profile.poolName(), cause, culprits.of(chief()), needsClose());
    if (has(Leftover.LOCK) && (reset == null || reset.mayHoldLocks())) {
      ResetLog.lockReleased(profile.poolName(), reset != null, culprits.of(Leftover.LOCK));
    }
  }

  /** Whether the band must be taken off before the reset. */
  public boolean resetMissesBand() {
    return !requireNonNull(reset).dropsBand();
  }

  /** Resets the session, and returns whether that can be trusted. */
  public boolean reset() throws SQLException {
    return requireNonNull(reset).reset();
  }

  public void clear() {
    if (!isEmpty()) {
      kinds = Set.of();
      culprits.clear();
      variables.clear();
      opaque = false;
    }
  }
}
