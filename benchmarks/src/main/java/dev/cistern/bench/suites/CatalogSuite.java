package dev.cistern.bench.suites;

import dev.cistern.bench.harness.Cell;
import dev.cistern.bench.harness.Contender;
import dev.cistern.bench.harness.Once;
import dev.cistern.bench.harness.OpenPool;
import dev.cistern.bench.harness.Row;
import dev.cistern.bench.harness.Table;
import dev.cistern.bench.harness.Target;
import dev.cistern.bench.harness.Work;
import dev.cistern.testkit.MariaDbServer;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** A database of 10,000 tables, each with a trigger and a default, and a schema for each tenant. */
final class CatalogSuite {
  private static final List<Contender> POOLS = List.of(Contender.CISTERN, Contender.HIKARI);
  private static final int TABLES = 10_000;
  private static final int KEYED_POOLS = 30;
  private static final int STARTS = 9;

  private final AtomicInteger names = new AtomicInteger();

  /** Returns how to connect to each tenant's schema. */
  private static IntFunction<Target> onPostgres() throws SQLException {
    TestDatabase database = PostgresServer.shared().createDatabase();
    for (int tenant = 0; tenant < TABLES / 10; tenant += 100) {
      database.execute(
          """
          DO $$ BEGIN FOR s IN %1$s..%1$s + 99 LOOP
            EXECUTE format('CREATE SCHEMA tenant%%s; SET LOCAL search_path = tenant%%1$s;
              CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql
              AS ''BEGIN NEW.at := now(); RETURN NEW; END''', s);
            FOR t IN 0..9 LOOP
              EXECUTE format('CREATE TABLE t%%s (id int %%s, parent int REFERENCES t0, at timestamptz DEFAULT now());
                CREATE TRIGGER stamp BEFORE INSERT ON t%%1$s FOR EACH ROW EXECUTE FUNCTION stamp()',
                t, CASE t WHEN 0 THEN 'PRIMARY KEY' END);
            END LOOP;
            COMMIT;
          END LOOP; END $$"""
              .formatted(tenant));
    }
    String url =
        database.url() + (database.url().contains("?") ? "&" : "?") + "currentSchema=tenant";
    return tenant -> new Target(url + tenant, database.user(), database.password());
  }

  private static IntFunction<Target> onMariaDb() throws SQLException {
    TestDatabase home = MariaDbServer.shared().createDatabase();
    List<String> sql = new ArrayList<>();
    for (int tenant = 0; tenant < TABLES / 50; tenant++) {
      sql.add("CREATE DATABASE %sx%s".formatted(home.name(), tenant));
      sql.add("USE %sx%s".formatted(home.name(), tenant));
      for (int table = 0; table < 50; table++) {
        sql.add(
            "CREATE TABLE t%s (id INT, at DATETIME DEFAULT NOW()) ENGINE MEMORY".formatted(table));
        sql.add(
            "CREATE TRIGGER stamp%1$s BEFORE INSERT ON t%1$s FOR EACH ROW SET NEW.at = NOW()"
                .formatted(table));
      }
    }
    sql.add("GRANT ALL ON `%sx%%`.* TO %s".formatted(home.name(), home.user()));
    MariaDbServer.shared().admin().execute(sql.toArray(String[]::new));
    return tenant ->
        new Target(
            home.url().replace("/" + home.name(), "/" + home.name() + "x" + tenant),
            home.user(),
            home.password());
  }

  List<Table> tables() {
    return List.of(
        table(Server.POSTGRESQL, new Once<>(CatalogSuite::onPostgres)),
        table(Server.MARIADB, new Once<>(CatalogSuite::onMariaDb)));
  }

  private Table table(Server server, Once<IntFunction<Target>> tenants) {
    return new Table(
        server.label + " with 10,000 tables",
        row(
            server,
            "first-query",
            "A new pool's first query",
            pool -> firstQuery(pool, tenants.get())),
        row(
            server,
            "pools",
            "30 pools, one for each tenant, each with a first query",
            pool -> Cell.of(firstQueries(pool, tenants.get(), KEYED_POOLS))),
        row(
            server,
            "ddl",
            "600 borrows that create or drop a table",
            pool -> ddl(pool, tenants.get())),
        row(
            server,
            "aliases",
            "2,000 queries whose aliases never repeat",
            pool -> aliases(pool, tenants.get())));
  }

  private static Row row(Server server, String id, String title, Row.Probe probe) {
    return new Row(server.id() + "-" + id, title).each(POOLS, probe).rehearsed().rounds(5);
  }

  /** One start is too short to time, so each round gives the median of several. */
  private static Cell firstQuery(Contender kind, IntFunction<Target> tenants) throws Exception {
    List<Duration> times = new ArrayList<>();
    while (times.size() < STARTS) {
      times.add(firstQueries(kind, tenants, 1));
    }
    return Cell.of(Work.median(times));
  }

  private static Duration firstQueries(Contender kind, IntFunction<Target> tenants, int count)
      throws Exception {
    List<OpenPool> pools = new ArrayList<>();
    try {
      long start = System.nanoTime();
      for (int tenant = 0; tenant < count; tenant++) {
        pools.add(kind.open(tenants.apply(tenant), 1, 1));
        run(pools.get(tenant), "SELECT count(*) FROM t1");
      }
      return Duration.ofNanos(System.nanoTime() - start);
    } finally {
      for (OpenPool pool : pools) {
        pool.close();
      }
    }
  }

  private Cell ddl(Contender kind, IntFunction<Target> tenants) throws Exception {
    int first = names.getAndAdd(300);
    return time(
        kind,
        tenants,
        600,
        i ->
            (i % 2 == 0
                    ? "CREATE TABLE made%s (id int PRIMARY KEY, name varchar(20))"
                    : "DROP TABLE made%s")
                .formatted(first + i / 2));
  }

  private Cell aliases(Contender kind, IntFunction<Target> tenants) throws Exception {
    return time(
        kind,
        tenants,
        2000,
        i -> "SELECT a%1$s.id AS n%1$s FROM t1 a%1$s".formatted(names.getAndIncrement()));
  }

  private static Cell time(
      Contender kind, IntFunction<Target> tenants, int borrows, IntFunction<String> sql)
      throws Exception {
    try (OpenPool pool = kind.openFull(tenants.apply(0), 2)) {
      long start = System.nanoTime();
      for (int i = 0; i < borrows; i++) {
        run(pool, sql.apply(i));
      }
      return Cell.of(Duration.ofNanos(System.nanoTime() - start));
    }
  }

  private static void run(OpenPool pool, String sql) throws SQLException {
    try (Connection connection = pool.dataSource().getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
