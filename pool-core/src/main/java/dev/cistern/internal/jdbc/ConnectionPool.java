package dev.cistern.internal.jdbc;

import dev.cistern.config.PoolSettings;
import dev.cistern.internal.engine.Limits;
import dev.cistern.internal.engine.Pool;
import dev.cistern.internal.engine.Quota;
import dev.cistern.internal.engine.Scheduler;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.jdbc.activity.BorrowTimers;
import dev.cistern.internal.jdbc.activity.CostMeter;
import dev.cistern.internal.jdbc.activity.SlowStatements;
import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import dev.cistern.internal.jdbc.login.Anchors;
import dev.cistern.internal.jdbc.login.Connector;
import dev.cistern.internal.jdbc.login.Dialer;
import dev.cistern.internal.jdbc.multiplex.Multiplexer;
import dev.cistern.internal.jdbc.replicas.Replicas;
import dev.cistern.internal.jdbc.replicas.RoutedConnection;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.jdbc.session.physical.Profile;
import dev.cistern.internal.jdbc.session.physical.SessionCounters;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import dev.cistern.internal.support.Tags;
import dev.cistern.internal.support.ThreadScope;
import dev.cistern.internal.support.Variables;
import dev.cistern.monitor.PoolEvent;
import dev.cistern.monitor.PoolListener;
import dev.cistern.monitor.PoolSnapshot;
import dev.cistern.monitor.PoolStats;
import dev.cistern.monitor.Shortage;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running pool of JDBC connections: the engine, with sessions in its slots. */
public final class ConnectionPool {
  private static final Logger log = LoggerFactory.getLogger(ConnectionPool.class);

  private static final AtomicLong databaseNumbers = new AtomicLong();

  private final Pool<Session> engine;
  private final SessionSource source;
  private final Anchors anchors = new Anchors();
  private final long databaseNumber = databaseNumbers.incrementAndGet();
  private final List<PoolListener> addedListeners;

  private final Multiplexer multiplexer;
  private final ReplicaPools replicaPools;

  /** Its own, or those of the pool that this one is a sibling of, which must see its writes. */
  private final Replicas replicas;

  private final BorrowTimers timers;
  private final SettingsInForce settings;

  // A stack costs microseconds, so it is taken only for those who ask or have been bitten.
  private volatile boolean tracesAsked;
  private volatile boolean troubleSeen;

  private volatile boolean multiplexes;

  /** No borrow needs tags or variables from a supplier, a stack trace or the multiplexer. */
  private volatile boolean plain;

  /**
   * Creates a pool that does nothing until its first {@link #configure}.
   *
   * @param addedListeners listeners beyond those in the settings; the list may change later
   * @param parent the data source's own pool, if this one is for another of its users
   */
  public ConnectionPool(
      String name,
      PoolSettings settings,
      Scheduler scheduler,
      Quota quota,
      List<PoolListener> addedListeners,
      BorrowTimers timers,
      @Nullable ConnectionPool parent) {
    this.settings = new SettingsInForce(settings, this::apply);
    this.addedListeners = addedListeners;
    this.timers = timers;
    this.source =
        new SessionSource(
            connector(
                settings,
                Profile.of(name, settings.sessionPart(), scheduler, new SessionCounters())));
    this.multiplexer = new Multiplexer(scheduler, profile().counters());
    this.replicaPools = new ReplicaPools(this, name, multiplexer.servers, scheduler, timers);
    this.replicas = (parent == null ? replicaPools : parent.replicaPools).replicas;
    this.engine = new Pool<>(name, Limits.of(settings), source, scheduler, quota, this::listeners);
    profile()
        .counters()
        .onFirstCount(
            () -> scheduler.execute(() -> listeners().forEach(PoolListener::onFirstCount)));
  }

  /** Throws what starting a pool with these settings would throw, and starts nothing. */
  public static void check(PoolSettings settings) {
    Dialer.of(new SessionRules(settings), "unopened");
    ReplicaPools.check(settings, "unopened");
  }

  /**
   * Lends a connection. One that asks for nothing, from a pool with one idle, takes the short way.
   */
  public Connection borrow(BorrowRequest request) throws SQLException {
    boolean asksNothing =
        request.isPlain()
            && plain
            && !timers.timeEveryBorrow()
            && !ThreadScope.TAGS.isOpen()
            && !ThreadScope.VARIABLES.isOpen();
    Slot<Session> slot = asksNothing ? engine.tryBorrow() : null;
    return slot != null ? ConnectionHandle.on(slot) : borrowAsAsked(request);
  }

  private Connection borrowAsAsked(BorrowRequest request) throws SQLException {
    PoolSettings current = settings();
    Map<String, String> tags =
        tagsFor(current, Tags.merge(ThreadScope.TAGS.current(), request.tags()));
    Map<String, String> variables = variablesFor(current, request);

    String user = request.user();
    if (user != null && !current.trustedSessions()) {
      throw new SQLNonTransientException(
          "A borrow can act for an end user only with trusted-sessions on", "28000");
    }
    BorrowPlan plan = plan(request, tags, variables);
    if (!multiplexes) {
      return plan.lend(plan.timeout());
    }
    RoutedConnection connection =
        new RoutedConnection(
            replicas, ownsReplicas(), multiplexer, plan, profile().rules(), request.position());
    if (user != null) {
      connection.tryOut();
    }
    return connection;
  }

  BorrowPlan plan(BorrowRequest request, Map<String, String> tags, Map<String, String> variables) {
    boolean traced = tracesAsked || troubleSeen;
    return new BorrowPlan(
        engine, scheduler(), timers, settings(), request, tags, variables, traced);
  }

  private boolean ownsReplicas() {
    return replicas.equals(replicaPools.replicas);
  }

  /** Returns all the tags of a borrow, or none if it adds nothing to those of the pool. */
  private static Map<String, String> tagsFor(PoolSettings settings, Map<String, String> own) {
    Supplier<Map<String, String>> supplier = settings.tagSupplier();
    Map<String, String> added = supplier == null ? own : Tags.merge(supplier.get(), own);
    return added.isEmpty() ? added : Tags.merge(settings.tags(), added);
  }

  /** Returns the session variables that a borrow adds to those of the pool. */
  private static Map<String, String> variablesFor(PoolSettings settings, BorrowRequest request) {
    Map<String, String> own = Tags.merge(ThreadScope.VARIABLES.current(), request.variables());
    Supplier<Map<String, String>> supplier = settings.variableSupplier();
    return supplier == null ? own : Tags.merge(Variables.copyOf(supplier.get()), own);
  }

  /** Returns the settings in force. */
  public PoolSettings settings() {
    return settings.get();
  }

  /** Puts settings in force, or throws and changes nothing. */
  public void configure(PoolSettings next) {
    settings.change(next);
  }

  private void apply(PoolSettings next, boolean drain) {
    Runnable configureReplicas = ownsReplicas() ? replicaPools.prepare(next) : () -> {};
    Connector replacement = drain ? connector(next, profile().with(next.sessionPart())) : null;
    engine.configure(
        Limits.of(next), replacement == null ? null : () -> source.switchTo(replacement));
    profile().counters().statementTimes.setSlowThreshold(next.slowQueryThreshold());
    profile().counters().repeatedQueries.setThreshold(next.repeatThreshold());
    CostMeter cost = timers.cost();
    cost.setCostTags(next.costTags());
    profile().counters().statementTimes.setCostMeter(cost.timesStatements() ? cost : null);
    tracesAsked =
        next.isExplicit("leak-threshold") && !next.leakThreshold().equals(PoolSettings.UNLIMITED);
    configureReplicas.run();
    // Without pooling, each change of connection would be a login.
    multiplexes = (next.multiplex() && next.pooling()) || replicas.areConfigured();
    boolean supplied = next.tagSupplier() != null || next.variableSupplier() != null;
    plain = !supplied && !cost.countsTags() && !tracesAsked && !troubleSeen && !multiplexes;
  }

  private List<PoolListener> listeners() {
    List<PoolListener> all = new ArrayList<>();
    all.add(this::startTracingOnTrouble);
    all.addAll(settings().listeners());
    all.addAll(addedListeners);
    return all;
  }

  private void startTracingOnTrouble(PoolEvent event) {
    if (event instanceof PoolEvent.Leaked
        || (event instanceof PoolEvent.Refused refused
            && refused.shortage().cause() == Shortage.Cause.DEADLOCK)) {
      troubleSeen = true;
      plain = false;
    }
  }

  /** Returns the engine, for what needs no knowledge of JDBC. */
  public Pool<Session> engine() {
    return engine;
  }

  public Replicas replicas() {
    return replicas;
  }

  /** Returns this pool, and those of its replicas and their probes. */
  public Stream<ConnectionPool> withReplicaPools() {
    return Stream.concat(Stream.of(this), replicaPools.all().stream());
  }

  void setSuspended(boolean suspended) {
    engine.setSuspended(suspended);
    replicaPools.setSuspended(suspended);
  }

  /** Describes a failure without any secret. */
  String describe(Throwable failure) {
    return source.describe(failure, null);
  }

  /** Returns the pool's numbers. */
  public PoolStats stats() {
    return engine.stats(profile().counters().read(), multiplexer.openCount());
  }

  /** Returns the timing of the pool's statements. */
  public SlowStatements slowStatements() {
    return profile().counters().statementTimes.slow();
  }

  /** Returns all there is to see. */
  public PoolSnapshot snapshot() {
    Profile profile = profile();
    return engine
        .snapshot(
            settings().describe(),
            Stream.concat(settings().notes().stream(), profile.rules().notes.all().stream())
                .toList(),
            profile.counters().read(),
            multiplexer.openCount())
        .withFindings(profile.counters().findings.all());
  }

  /**
   * Closes the pool if it is empty, keeps no database alive, has no replicas, and has been unused
   * for so long.
   */
  public boolean closeIfUnused(Duration unusedFor) {
    return anchors.isEmpty()
        && !replicas.areConfigured()
        && multiplexer.closeIfUnused(() -> engine.closeIfUnused(unusedFor));
  }

  /** Whether the pool has begun to close. */
  public boolean isClosed() {
    return multiplexer.isClosed() || engine.isClosed();
  }

  /** Refuses new borrowers. The engine serves holders until they are done, or their time is up. */
  public void beginClose() {
    multiplexer.close(
        settings().shutdownGrace(),
        () -> {
          engine.close();
          replicaPools.replicas.close();
        });
  }

  /** Closes the pool, and returns once its connections are gone. */
  public void close() {
    beginClose();
    multiplexer.awaitClosed();
    // The engine bounds this wait itself, with shutdown-grace and its own deadlines.
    Pool.awaitEmpty(List.of(engine), PoolSettings.UNLIMITED);
    replicaPools.all().forEach(ConnectionPool::close);
    try {
      anchors.close(scheduler());
    } catch (SQLException failure) {
      log.debug("An in-memory database did not close: {}", describe(failure));
    }
  }

  private Connector connector(PoolSettings whole, Profile profile) {
    return new Connector(
        profile,
        anchors,
        "cistern_" + databaseNumber,
        url -> {
          settings.databaseFound(whole, url);
          return whole.resolvedFor(url).sessionPart();
        });
  }

  private Profile profile() {
    return source.connector().profile();
  }

  private Scheduler scheduler() {
    return profile().scheduler();
  }
}
