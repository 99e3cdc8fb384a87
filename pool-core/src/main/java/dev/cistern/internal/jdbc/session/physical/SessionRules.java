package dev.cistern.internal.jdbc.session.physical;

import static java.util.Objects.requireNonNull;

import dev.cistern.config.FetchBlockSize;
import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.ResetPolicy;
import dev.cistern.config.SessionSettings;
import dev.cistern.dialect.Banding;
import dev.cistern.dialect.Dialect;
import dev.cistern.dialect.ErrorKind;
import dev.cistern.dialect.QueryBand;
import dev.cistern.internal.dialects.BulkPath;
import dev.cistern.internal.dialects.Capabilities;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.dialects.KeepsDefaults;
import dev.cistern.internal.dialects.TransactionScope;
import dev.cistern.internal.support.Copies;
import dev.cistern.internal.support.Variables;
import dev.cistern.internal.url.JdbcUrl;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLNonTransientException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the sessions of one pool have in common: derived from its settings, or learned once. */
public final class SessionRules {
  private static final Logger log = LoggerFactory.getLogger(SessionRules.class);

  /** Finds the request in a URL and in driver properties, unless it is switched off. */
  private static final Pattern ASKS_FOR_READ_ONLY =
      Pattern.compile("(?i)read_?only\\b(?![\\s=']*+(?:false|off|0)\\b)");

  /** Driver properties that may set variables at login, as init-sql may. */
  private static final List<String> RUN_AT_LOGIN = List.of("init", "initSql", "sessionVariables");

  private static final String STATE_THE_MODE =
      "Set transaction-proxy to true if it pools by transaction, and to false if it pools by session";

  public final SessionSettings settings;
  public final Dialect dialect;
  public final Capabilities capabilities;
  public final DriverGaps gaps = new DriverGaps();
  public final ResultSizes resultSizes = new ResultSizes();
  public final CommitTimes commitTimes;
  public final PendingCommits pendingCommits = new PendingCommits();
  public final StalePlans stalePlans;
  public final @Nullable Banding banding;

  private final @Nullable TransactionScope scope;

  /** Null where batches are left to the driver. */
  public final @Nullable BulkPath bulkPath;

  /** The band of a borrower who adds nothing. */
  public final QueryBand poolBand;

  /** The default for statements, rounded up to JDBC's whole seconds; 0 for none. */
  public final int queryTimeoutSeconds;

  public final boolean marksRequests;

  /** Whether a ping is {@code isValid}. If not, or if the driver lacks that, it is the query. */
  public final boolean pingsNatively;

  public final String pingQuery;
  public final boolean switchesSessions;
  public final RoutineCatalog routines = new RoutineCatalog();
  public final ResetLog resetLog = new ResetLog();

  /** Whether a borrow that does not say otherwise uses block fetch. */
  public final boolean fetchesInBlocks;

  /**
   * Whether the server sends a result on without being asked. Each close of a statement reads it.
   */
  public final boolean streams;

  /** The bytes of a result beyond which the driver fails. */
  public final long resultLimit;

  private volatile boolean behindUnknownPooler;
  private volatile List<String> notes = List.of();

  /**
   * Derives the rules.
   *
   * @throws InvalidSettingException if the database cannot do what the settings ask for
   */
  public SessionRules(SessionSettings settings) {
    this.settings = settings;
    this.dialect = settings.dialect();
    this.capabilities = Capabilities.of(dialect);
    this.commitTimes = new CommitTimes(settings.earlyCommit() && capabilities.tracksTransactions());
    this.stalePlans =
        new StalePlans(preparesByName(settings.initSql()) ? null : capabilities.planCache());
    this.streams = capabilities.fetchStyle() == FetchStyle.STREAM;
    this.fetchesInBlocks = setsFetchSizes(settings.fetchBlockSize());
    JdbcUrl url = url();
    this.resultLimit = capabilities.resultLimit(url, settings.driverProperties());
    BulkPath bulk = settings.bulkBatches() ? capabilities.bulkPath() : null;
    this.bulkPath =
        bulk != null && bulk.driverSwitches().stream().noneMatch(this::isSetByUser) ? bulk : null;
    boolean setsDefaults =
        settings.initSql() != null || RUN_AT_LOGIN.stream().anyMatch(this::isSetByUser);
    this.banding =
        setsDefaults && dialect.banding() instanceof KeepsDefaults keeper
            ? keeper.overDefaults()
            : dialect.banding();
    this.marksRequests = dialect.marksRequests();
    String ping = settings.pingQuery() != null ? settings.pingQuery() : dialect.pingQuery();
    this.pingsNatively = ping == null;
    this.pingQuery = Objects.requireNonNullElse(ping, "SELECT 1");
    if (settings.schema() != null && capabilities.ignoresSchema()) {
      note("schema has no effect: on " + dialect.name() + " the default schema is the user's");
    }
    this.queryTimeoutSeconds = wholeSeconds(settings.queryTimeout());
    this.scope = settings.transactionProxy() ? capabilities.transactionScope() : null;
    if (settings.transactionProxy() && scope == null) {
      throw new InvalidSettingException(
          "transaction-proxy", "true", dialect.name() + " cannot confine state to a transaction");
    }
    this.switchesSessions = capabilities.switchesSessions(url);
    checkedBand("tags", Map.of());
    this.poolBand = checkedBand("variables", Variables.copyOf(settings.variables()));
    if (settings.url() != null) { // Otherwise the first login tells what the database is.
      checkMultiplex();
    }
  }

  /** Returns the means to confine state to a transaction, or null unless a proxy requires that. */
  public @Nullable TransactionScope transactionScope() {
    return scope;
  }

  /** Whether the pool can see all that a session remembers, and which server it is on. */
  public boolean canMultiplex() {
    return capabilities.serverQuery() != null && !switchesSessions;
  }

  /** Refuses {@code multiplex} where the pool cannot do it. */
  public void checkMultiplex() {
    if (settings.multiplex() && !canMultiplex()) {
      throw new InvalidSettingException(
          "multiplex",
          "true",
          switchesSessions
              ? "the driver moves between servers by itself"
              : "the pool cannot follow the state of a session on " + dialect.name());
    }
  }

  /**
   * Sorts an error from a session that has logged in. If its credentials have since been turned
   * down, so have its siblings', and the login that replaces it will ask the provider for others.
   */
  public ErrorKind classify(SQLException error) {
    ErrorKind kind = settings.classify(error);
    return kind == ErrorKind.CREDENTIALS_REJECTED && dialect.authenticatesEachRequest()
        ? ErrorKind.SUSPECT_SIBLINGS
        : kind;
  }

  /** Returns what an operator should know about settings that have no effect here. */
  public List<String> notes() {
    return notes;
  }

  /** Returns login properties that the sessions need. They yield to the user's. */
  public Map<String, String> driverProperties() {
    Map<String, String> properties = new HashMap<>(fetchProperties(settings.fetchBlockSize()));
    if (scope != null) {
      properties.putAll(scope.driverProperties());
    }
    return properties;
  }

  /** Read anew for its rare uses, since 100,000 pools would otherwise each keep one. */
  private JdbcUrl url() {
    return JdbcUrl.parse(Objects.requireNonNullElse(settings.url(), ""));
  }

  private boolean isSetByUser(String driverProperty) {
    return url().property(driverProperty) != null
        || settings.driverProperties().keySet().stream().anyMatch(driverProperty::equalsIgnoreCase);
  }

  private Map<String, String> fetchProperties(FetchBlockSize size) {
    long bytes = size.isAuto() ? settings.fetchMaxBlockSize() : size.bytes();
    return size.isOff() || settings.url() == null ? Map.of() : capabilities.fetchProperties(bytes);
  }

  /** Whether a block size is to be had through fetch sizes. Notes it where it has no effect. */
  public boolean setsFetchSizes(FetchBlockSize size) {
    FetchStyle style = capabilities.fetchStyle();
    if (size.isOff()) {
      return false;
    } else if (style == FetchStyle.IGNORED) {
      note(
          "fetch.block-size has no effect: the driver of "
              + dialect.name()
              + " ignores fetch sizes");
      return false;
    }
    if (!fetchProperties(size).equals(fetchProperties(settings.fetchBlockSize()))) {
      note(
          "A borrow's block size has no effect: the driver of "
              + dialect.name()
              + " is told at login, so set fetch.block-size for the pool");
    }
    return style != FetchStyle.LOGIN_PROPERTY;
  }

  public void note(String note) {
    if (!notes.contains(note) && add(note)) {
      log.warn(note);
    }
  }

  private synchronized boolean add(String note) {
    boolean isNew = !notes.contains(note);
    if (isNew) {
      notes = Copies.with(notes, note);
    }
    return isNew;
  }

  /** Flushing the plans would drop such statements too. */
  private boolean preparesByName(@Nullable String initSql) {
    return initSql != null && capabilities.read(initSql).names().contains("prepare");
  }

  /** Whether a session that may have changed is reset, or closed if it cannot be. */
  public boolean resetsSessions() {
    return undoesSql() && scope == null;
  }

  /** Whether what a borrower's SQL has set is kept from the next borrower. */
  public boolean undoesSql() {
    return settings.reset() != ResetPolicy.NEVER && settings.reset() != ResetPolicy.REPORT;
  }

  /** Whether {@code setSchema} can bring back the schema that borrowers start from. */
  public boolean restoresSchema() {
    return dialect.restoresSchema() || (settings.schema() != null && settings.initSql() == null);
  }

  public boolean asksForReadOnly() {
    String initSql = settings.initSql();
    return (initSql != null && capabilities.read(initSql).asksForReadOnly())
        || ASKS_FOR_READ_ONLY.matcher(url().values() + " " + settings.driverProperties()).find();
  }

  public QueryBand bandOf(Map<String, String> tags, Map<String, String> variables)
      throws SQLException {
    boolean carriesTags = banding != null && banding.carriesTags();
    if (!carriesTags && !tags.isEmpty()) {
      note("Tags are ignored: " + dialect.name() + " has no means to carry them");
    }
    if (!variables.isEmpty()) {
      if (banding == null || !banding.carriesVariables()) {
        throw new SQLFeatureNotSupportedException(
            "The pool cannot set session variables on " + dialect.name(), "0A000");
      }
      requireOneSession("session variables");
      Variables.checkNames(variables);
    } else if (!carriesTags || tags.isEmpty()) {
      return QueryBand.NONE;
    }
    QueryBand band = new QueryBand(carriesTags ? tags : Map.of(), variables, null, null);
    requireNonNull(banding).check(band);
    return band;
  }

  private QueryBand checkedBand(String setting, Map<String, String> variables) {
    try {
      return bandOf(settings.tags(), variables);
    } catch (SQLException e) {
      throw new InvalidSettingException(setting, null, String.valueOf(e.getMessage()));
    }
  }

  /**
   * Notes that a login has met a pooler. Only the user knows whether that keeps a session's state.
   */
  public void noticePooler() throws SQLException {
    if (!settings.isTransactionProxyStated()) {
      behindUnknownPooler = true;
      note("The database is behind a pooler. " + STATE_THE_MODE);
      bandOf(settings.tags(), poolBand.variables());
    }
  }

  /** Whether each transaction may run on another server session, though no setting says so. */
  public boolean isBehindUnknownPooler() {
    return behindUnknownPooler;
  }

  private void requireOneSession(String what) throws SQLException {
    if (behindUnknownPooler) {
      throw new SQLNonTransientException(
          "A pooler in front of the database could pass "
              + what
              + " on to its other clients. "
              + STATE_THE_MODE,
          "0A000");
    } else if (switchesSessions) {
      throw new SQLFeatureNotSupportedException(
          "With this URL the driver moves between servers unseen, and would lose " + what, "0A000");
    }
  }

  public QueryBand withIdentity(QueryBand band, String user, @Nullable String role)
      throws SQLException {
    if (!settings.trustedSessions()) {
      throw new SQLNonTransientException("Acting for a user needs trusted-sessions on", "0A000");
    }
    if (banding == null || !banding.carriesIdentity()) {
      throw new SQLFeatureNotSupportedException(
          dialect.name() + " has no trusted sessions, so the pool cannot act for a user", "0A000");
    }
    requireOneSession("the identity");
    QueryBand acting = band.actingAs(user, role);
    banding.check(acting);
    return acting;
  }

  /** Rounds a timeout up to what JDBC takes, where 0 is no limit. */
  public static int wholeSeconds(Duration duration) {
    long seconds = duration.getSeconds() + (duration.getNano() > 0 ? 1 : 0);
    // Drivers multiply by 1000 in an int.
    return seconds > Integer.MAX_VALUE / 1000 ? 0 : (int) seconds;
  }

  /** Whether a statement failed because a migration has outdated its plan. */
  public boolean isStalePlan(SQLException error) {
    return stalePlans.explain(error);
  }
}
