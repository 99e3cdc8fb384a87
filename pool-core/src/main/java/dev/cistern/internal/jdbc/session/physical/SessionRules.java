package dev.cistern.internal.jdbc.session.physical;

import dev.cistern.config.FetchBlockSize;
import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.ResetPolicy;
import dev.cistern.config.SessionSettings;
import dev.cistern.dialect.Dialect;
import dev.cistern.dialect.ErrorKind;
import dev.cistern.internal.dialects.BulkPath;
import dev.cistern.internal.dialects.Capabilities;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.dialects.TransactionScope;
import dev.cistern.internal.url.JdbcUrl;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the sessions of one pool have in common: derived from its settings, or learned once. */
public final class SessionRules {

  /** Finds the request in a URL and in driver properties, unless it is switched off. */
  private static final Pattern ASKS_FOR_READ_ONLY =
      Pattern.compile("(?i)read_?only\\b(?![\\s=']*+(?:false|off|0)\\b)");

  /** Driver properties that may set variables at login, as init-sql may. */
  private static final List<String> RUN_AT_LOGIN = List.of("init", "initSql", "sessionVariables");

  public final SessionSettings settings;
  public final Dialect dialect;
  public final Capabilities capabilities;
  public final DriverGaps gaps = new DriverGaps();
  public final ResultSizes resultSizes = new ResultSizes();
  public final CommitTimes commitTimes;
  public final PendingCommits pendingCommits = new PendingCommits();
  public final StalePlans stalePlans;
  public final BandRules bands;
  public final Notes notes = new Notes();

  private final @Nullable TransactionScope scope;
  private final boolean undoesSql;

  /** Null where batches are left to the driver. */
  public final @Nullable BulkPath bulkPath;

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

  /**
   * Derives the rules.
   *
   * @throws InvalidSettingException if the database cannot do what the settings ask for
   */
  public SessionRules(SessionSettings settings) {
    this.settings = settings;
    this.dialect = settings.dialect();
    this.capabilities = Capabilities.of(dialect);
    this.undoesSql =
        settings.reset() != ResetPolicy.NEVER && settings.reset() != ResetPolicy.REPORT;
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

    this.marksRequests = dialect.marksRequests();
    String ping = settings.pingQuery() != null ? settings.pingQuery() : dialect.pingQuery();
    this.pingsNatively = ping == null;
    this.pingQuery = Objects.requireNonNullElse(ping, "SELECT 1");
    if (settings.schema() != null && capabilities.ignoresSchema()) {
      notes.add("schema has no effect: on " + dialect.name() + " the default schema is the user's");
    }
    this.queryTimeoutSeconds = wholeSeconds(settings.queryTimeout());
    this.scope = settings.transactionProxy() ? capabilities.transactionScope() : null;
    if (settings.transactionProxy() && scope == null) {
      throw new InvalidSettingException(
          "transaction-proxy", "true", dialect.name() + " cannot confine state to a transaction");
    }
    this.switchesSessions = capabilities.switchesSessions(url);
    boolean setsDefaults =
        settings.initSql() != null || RUN_AT_LOGIN.stream().anyMatch(this::isSetByUser);
    this.bands = new BandRules(settings, notes, setsDefaults, switchesSessions);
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
      notes.add(
          "fetch.block-size has no effect: the driver of "
              + dialect.name()
              + " ignores fetch sizes");
      return false;
    }
    if (!fetchProperties(size).equals(fetchProperties(settings.fetchBlockSize()))) {
      notes.add(
          "A borrow's block size has no effect: the driver of "
              + dialect.name()
              + " is told at login, so set fetch.block-size for the pool");
    }
    return style != FetchStyle.LOGIN_PROPERTY;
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
    return undoesSql;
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
