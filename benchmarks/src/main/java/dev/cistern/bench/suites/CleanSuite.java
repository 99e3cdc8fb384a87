package dev.cistern.bench.suites;

import dev.cistern.BorrowOptions;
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
import dev.cistern.bench.harness.Work;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.postgresql.PGConnection;

/** What clean connections cost on PostgreSQL, beside a pool that cleans nothing. */
final class CleanSuite {
  private static final int POOL_SIZE = 4;
  private static final int CROWD = 16;
  private static final int WARM_UP_REQUESTS = 12_000;
  private static final int LINK_MILLIS = 2;
  private static final List<Contender> POOLS = List.of(Contender.CISTERN, Contender.HIKARI);
  private static final BorrowOptions TENANT =
      BorrowOptions.defaults().withVariable("app.tenant", "42");

  private static final Once<TestDatabase> DATABASE =
      new Once<>(
          () -> {
            TestDatabase database = Databases.POSTGRESQL.get();
            database.execute(
                "CREATE PROCEDURE nothing() LANGUAGE plpgsql AS 'BEGIN END'",
                "CREATE FUNCTION set_tenant(t text) RETURNS text LANGUAGE sql"
                    + " AS $$ SELECT set_config('app.tenant', t, false) $$");
            return database;
          });

  /** What a caller does with one borrow. */
  private enum Request {
    LOCAL("local", "A transaction with `set_config(..., true)` and a query"),

    FUNCTION("function", "A function that sets the tenant, and a query"),
    TIMEOUT("timeout", "`SET statement_timeout`, and a query"),
    RESET("reset", "`SET TIME ZONE`, which takes a whole reset, and a query"),
    UNWRAP("unwrap", "`unwrap(PGConnection)` to build an array, and a query"),
    CALL("call", "`CALL` of an empty procedure"),
    VARIABLE("variable", "One tenant's query: a session variable, or `set_config` by hand");

    final String id;
    final String title;

    Request(String id, String title) {
      this.id = id;
      this.title = title;
    }

    Work on(DataSource pool) {
      return () -> {
        if (this == VARIABLE && pool instanceof CisternDataSource cistern) {
          try (Connection connection = cistern.getConnection(TENANT)) {
            Databases.findItem(connection);
          }
        } else {
          try (Connection connection = pool.getConnection()) {
            run(connection);
          }
        }
      };
    }

    private void run(Connection connection) throws SQLException {
      switch (this) {
        case LOCAL -> {
          connection.setAutoCommit(false);
          TenantRequest.call(connection, "SELECT set_config('app.tenant', ?, true)", "42");
        }

        case FUNCTION -> TenantRequest.call(connection, "SELECT set_tenant(?)", "42");
        case TIMEOUT -> TenantRequest.execute(connection, "SET statement_timeout = '30s'");
        case RESET -> TenantRequest.execute(connection, "SET TIME ZONE 'Europe/Oslo'");
        case VARIABLE ->
            TenantRequest.call(connection, "SELECT set_config('app.tenant', ?, false)", "42");
        case UNWRAP -> connection.unwrap(PGConnection.class).createArrayOf("int4", new int[] {1});
        case CALL -> TenantRequest.execute(connection, "CALL nothing()");
      }
      if (this != CALL) {
        Databases.findItem(connection);
      }
      if (this == LOCAL) {
        connection.commit();
        connection.setAutoCommit(true);
      }
    }
  }

  private final Options options;
  private final Once<TestDatabase> warmDatabase = new Once<>(this::warmUp);

  CleanSuite(Options options) {
    this.options = options;
  }

  /**
   * Runs each request on each pool without a link. A row alone has too few requests for the JIT
   * compiler, and would time the interpreter.
   */
  private TestDatabase warmUp() throws Exception {
    TestDatabase database = DATABASE.get();
    for (Contender contender : POOLS) {
      try (OpenPool pool = contender.openFull(Target.of(database), POOL_SIZE)) {
        for (Request request : Request.values()) {
          Work work = request.on(pool.dataSource());
          for (int i = 0; i < options.scaled(WARM_UP_REQUESTS); i++) {
            work.run();
          }
          Crowd.throughput(CROWD, options.scaled(Duration.ofMillis(300)), work);
        }
      }
    }
    return database;
  }

  List<Table> tables() {
    String where = "PostgreSQL over a %d ms link, %d connections".formatted(LINK_MILLIS, POOL_SIZE);
    return List.of(
        new Table(
            "Requests that touch the session: %s, one caller".formatted(where),
            1,
            Stream.of(Request.values()).map(this::oneCaller).toList()),
        new Table(
            "Requests that touch the session: %s, %d callers".formatted(where, CROWD),
            1,
            Stream.of(Request.values()).map(this::saturated).toList()));
  }

  private Row oneCaller(Request request) {
    return new Row(request.id, request.title)
        .each(
            POOLS,
            contender -> {
              try (Link link = Link.to(warmDatabase.get());
                  OpenPool pool = contender.openFull(link.target(), POOL_SIZE)) {
                return link.measure(options, LINK_MILLIS, request.on(pool.dataSource()));
              }
            });
  }

  private Row saturated(Request request) {
    return new Row(request.id + "-saturated", request.title)
        .each(POOLS, contender -> saturate(contender, request));
  }

  private Cell saturate(Contender contender, Request request) throws Exception {
    try (Link link = Link.to(warmDatabase.get());
        OpenPool pool = contender.openFull(link.target(), POOL_SIZE)) {
      link.roundTripMillis(LINK_MILLIS);
      Duration period = options.scaled(Duration.ofMillis(800));
      return Crowd.throughput(CROWD, period, "requests", request.on(pool.dataSource()));
    }
  }
}
