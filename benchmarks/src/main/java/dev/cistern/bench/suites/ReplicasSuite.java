package dev.cistern.bench.suites;

import dev.cistern.CisternDataSource;
import dev.cistern.bench.harness.Cell;
import dev.cistern.bench.harness.Contender;
import dev.cistern.bench.harness.Crowd;
import dev.cistern.bench.harness.Once;
import dev.cistern.bench.harness.OpenPool;
import dev.cistern.bench.harness.Options;
import dev.cistern.bench.harness.Row;
import dev.cistern.bench.harness.Table;
import dev.cistern.bench.harness.Target;
import dev.cistern.testkit.DatabaseProxy;
import dev.cistern.testkit.DatabaseServer;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/** Spring transactions, one write in ten, on PostgreSQL with streaming standbys. */
record ReplicasSuite(Options options) {
  private static final int POOL_SIZE = 10;
  private static final int ROWS = 64;
  private static final int KILLS = 5;
  private static final int MOST_REHEARSAL_TURNS = 12;
  private static final String CISTERN = "Cistern, `replicas`";
  private static final String LAZY = "HikariCP behind a lazy proxy";
  private static final String ONE_POOL = "HikariCP, no replica";

  private static final String OWN_SESSIONS =
      "SELECT pid FROM pg_stat_activity WHERE usename = user";

  private static final Once<Cluster> CLUSTER = new Once<>(Cluster::start);

  private record Cluster(List<DatabaseServer> servers, TestDatabase database) {
    static Cluster start() throws SQLException {
      PostgresServer primary = PostgresServer.startPrivate();
      TestDatabase database = primary.createDatabase();
      primary.admin().execute("GRANT pg_read_all_stats TO " + database.user());
      database.execute(
          "CREATE TABLE counter (id int PRIMARY KEY, n bigint)",
          "INSERT INTO counter SELECT generate_series(0, " + ROWS + "), 0");
      return new Cluster(
          List.of(primary, primary.startReplica(), primary.startReplica()), database);
    }

    /** Returns the primary's database, and then its copies. */
    List<TestDatabase> with(int replicas) {
      return servers.stream().limit(1 + replicas).map(server -> server.copyOf(database)).toList();
    }
  }

  private interface Measurement {
    Cell of(String column) throws Exception;
  }

  List<Table> tables() {
    return List.of(
        new Table(
            "One write in ten transactions, with pools of %d".formatted(POOL_SIZE),
            row("stale", "4 callers, one replica", this::staleReads).extra(),
            row("quick", "4 callers, one replica, reads by key", this::quick),
            row("paced", "4 callers that pause for up to 20 ms, one replica", this::paced),
            row("saturated", "60 callers, two replicas, reads of 20 ms", this::saturated).main(),
            row("round-trips", "One caller, one replica", this::roundTrips),
            row("kills", "8 readers while all sessions are killed 5 times", this::kills)));
  }

  private static Row row(String id, String title, Measurement measurement) {
    Row row = new Row(id, title);
    List.of(CISTERN, LAZY, ONE_POOL).forEach(name -> row.cell(name, () -> measurement.of(name)));
    return row;
  }

  private Cell staleReads(String column) throws Exception {
    long reads = options.scaled(100_000);
    try (Service service = new Service(column, CLUSTER.get().with(1), 0)) {
      Crowd.run(
          4,
          Crowd::daemon,
          () -> {
            while (service.reads.sum() < reads) {
              service.request();
            }
          });
      return Cell.ofCount(service.stale.sum(), "stale reads")
          .and("of " + Cell.count(reads))
          .and(service.share());
    }
  }

  private Cell quick(String column) throws Exception {
    try (Service service = new Service(column, CLUSTER.get().with(1), 0)) {
      rehearse(service);
      service.forgetReads();
      return rate(service, 4);
    }
  }

  /**
   * Runs until the JIT compiler is nearly idle. In each turn four callers show it every path, and
   * then one caller leaves it a processor to compile them on.
   */
  private void rehearse(Service service) throws Exception {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    Duration half = options.scaled(Duration.ofSeconds(1));
    for (int turn = 0; turn < MOST_REHEARSAL_TURNS; turn++) {
      long before = compiler.getTotalCompilationTime();
      Crowd.throughput(4, half, service::request);
      Crowd.throughput(1, half, service::request);
      if (compiler.getTotalCompilationTime() - before < half.toMillis() / 2) {
        return;
      }
    }
  }

  private Cell saturated(String column) throws Exception {
    try (Service service = new Service(column, CLUSTER.get().with(2), 20)) {
      return rate(service, 60);
    }
  }

  private Cell rate(Service service, int callers) throws Exception {
    Duration period = options.scaled(Duration.ofSeconds(2));
    return Crowd.throughput(callers, period, "requests", service::request)
        .and(service.share())
        .and(Cell.count(service.stale.sum()) + " stale");
  }

  /** About 400 requests a second, which arrive independently of each other. */
  private Cell paced(String column) throws Exception {
    try (Service service = new Service(column, CLUSTER.get().with(1), 0)) {
      Crowd.throughput(
          4,
          options.scaled(Duration.ofSeconds(4)),
          () -> {
            Thread.sleep(ThreadLocalRandom.current().nextInt(21));
            service.request();
          });
      return Cell.of(service.share()).and(Cell.count(service.stale.sum()) + " stale");
    }
  }

  /** Counts what goes over the wire, whoever waits for it, so the probes' questions too. */
  private Cell roundTrips(String column) throws Exception {
    List<TestDatabase> direct = CLUSTER.get().with(1);
    try (DatabaseProxy one = new DatabaseProxy(direct.get(0).port());
        DatabaseProxy other = new DatabaseProxy(direct.get(1).port());
        Service service =
            new Service(
                column, List.of(direct.get(0).through(one), direct.get(1).through(other)), 0)) {
      List<String> counts = new ArrayList<>();
      for (Runnable work : List.<Runnable>of(service::read, service::write, service::request)) {
        IntStream.range(0, 200).forEach(i -> work.run());
        long before = one.roundTrips() + other.roundTrips();
        IntStream.range(0, 1000).forEach(i -> work.run());
        long trips = one.roundTrips() + other.roundTrips() - before;
        counts.add(String.format(Locale.ROOT, "%.2f", trips / 1000.0));
      }
      return Cell.of("round trips: %s a read, %s a write, %s mixed".formatted(counts.toArray()));
    }
  }

  private Cell kills(String column) throws Exception {
    Cluster cluster = CLUSTER.get();
    String kill =
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '%s'"
            .formatted(cluster.database.user());
    try (Service service = new Service(column, cluster.with(1), 0)) {
      LongAdder failed = new LongAdder();
      AtomicBoolean killerChosen = new AtomicBoolean();
      AtomicBoolean over = new AtomicBoolean();
      Crowd.run(
          9,
          Crowd::daemon,
          () -> {
            for (int i = killerChosen.getAndSet(true) ? KILLS : 0; i < KILLS; i++) {
              Thread.sleep(400);
              for (DatabaseServer server : cluster.servers.subList(0, 2)) {
                server.admin().execute(kill);
              }
              over.set(i == KILLS - 1);
            }
            while (!over.get()) {
              try {
                service.read();
              } catch (DataAccessException | TransactionException lost) {
                failed.increment();
              }
            }
          });
      return Cell.ofCount(failed.sum(), "failed reads")
          .and("of " + Cell.count(service.reads.sum()));
    }
  }

  /** An application that knows what it has committed, and so knows a stale read. */
  private static final class Service implements AutoCloseable {
    private final List<OpenPool> pools = new ArrayList<>();
    private final JdbcTemplate jdbc;
    private final TransactionTemplate writing;
    private final TransactionTemplate reading;
    private final String query;
    private final AtomicLongArray committed = new AtomicLongArray(ROWS);
    private final AtomicInteger requests = new AtomicInteger();
    private final LongAdder reads = new LongAdder();
    private final LongAdder onReplicas = new LongAdder();
    private final LongAdder stale = new LongAdder();

    /** Half of the reads ask for it, as a page after a form does. */
    private volatile int lastWritten;

    Service(String column, List<TestDatabase> databases, int readMillis) throws Exception {
      DataSource dataSource =
          switch (column) {
            case CISTERN -> cistern(databases);
            case LAZY -> lazyProxy(databases);
            default -> hikari(databases.get(0));
          };
      var manager = new DataSourceTransactionManager(dataSource);
      jdbc = new JdbcTemplate(dataSource);
      writing = new TransactionTemplate(manager);
      reading = new TransactionTemplate(manager);
      reading.setReadOnly(true);
      String work = readMillis == 0 ? "" : ", pg_sleep(" + readMillis / 1000.0 + ")";
      // A volatile function such as pg_is_in_recovery() would make it a query that may write.
      query =
          "SELECT n, current_setting('in_hot_standby')::bool" + work + " FROM counter WHERE id = ?";
      Crowd.throughput(3 * POOL_SIZE, Duration.ofMillis(500), this::read);
      forgetReads();
    }

    void forgetReads() {
      List.of(reads, onReplicas, stale).forEach(LongAdder::reset);
    }

    private DataSource cistern(List<TestDatabase> databases) throws Exception {
      var settings = Contender.cisternSettings(Target.of(databases.get(0)), POOL_SIZE, POOL_SIZE);
      settings.replicasUrls(
          databases.stream().skip(1).map(TestDatabase::url).toArray(String[]::new));
      DataSource pool = keep(new OpenPool(new CisternDataSource(settings.build())));
      for (TestDatabase database : databases) {
        // As full as the others start. The list includes the probe and the one who asks.
        while (database.query(OWN_SESSIONS).size() < POOL_SIZE + 2) {
          Thread.sleep(100);
        }
      }
      return pool;
    }

    private DataSource hikari(TestDatabase database) throws SQLException {
      return keep(Contender.HIKARI.openFull(Target.of(database), POOL_SIZE));
    }

    private DataSource lazyProxy(List<TestDatabase> databases) throws SQLException {
      var proxy = new LazyConnectionDataSourceProxy(hikari(databases.get(0)));
      List<DataSource> replicas = new ArrayList<>();
      for (TestDatabase replica : databases.subList(1, databases.size())) {
        replicas.add(hikari(replica));
      }
      AtomicInteger turn = new AtomicInteger();
      var inTurn =
          new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
              return Math.floorMod(turn.getAndIncrement(), replicas.size());
            }
          };
      Map<Object, Object> targets =
          replicas.stream().collect(Collectors.toMap(replicas::indexOf, replica -> replica));
      inTurn.setTargetDataSources(targets);
      inTurn.afterPropertiesSet();
      proxy.setReadOnlyDataSource(inTurn);
      return proxy;
    }

    private DataSource keep(OpenPool pool) {
      pools.add(pool);
      return pool.dataSource();
    }

    void request() {
      if (requests.getAndIncrement() % 10 == 0) {
        write();
      } else {
        read();
      }
    }

    void write() {
      int id = ThreadLocalRandom.current().nextInt(ROWS);
      String update = "UPDATE counter SET n = n + 1 WHERE id = ? RETURNING n";
      Long value = writing.execute(status -> jdbc.queryForObject(update, Long.class, id));
      committed.accumulateAndGet(id, Objects.requireNonNull(value), Math::max);
      lastWritten = id;
    }

    void read() {
      ThreadLocalRandom random = ThreadLocalRandom.current();
      int id = random.nextBoolean() ? lastWritten : random.nextInt(ROWS);
      long least = committed.get(id);
      reading.executeWithoutResult(
          status ->
              jdbc.query(
                  query,
                  row -> {
                    stale.add(row.getLong(1) < least ? 1 : 0);
                    onReplicas.add(row.getBoolean(2) ? 1 : 0);
                  },
                  id));
      reads.increment();
    }

    String share() {
      return String.format(
          Locale.ROOT, "%.1f%% on replicas", 100.0 * onReplicas.sum() / reads.sum());
    }

    @Override
    public void close() throws Exception {
      for (OpenPool pool : pools) {
        pool.close();
      }
    }
  }
}
