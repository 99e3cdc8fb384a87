package dev.cistern.bench.suites;

import static dev.cistern.bench.harness.Contender.CISTERN_MICROMETER;

import dev.cistern.CisternDataSource;
import dev.cistern.bench.harness.Cell;
import dev.cistern.bench.harness.Contender;
import dev.cistern.bench.harness.Crowd;
import dev.cistern.bench.harness.OpenPool;
import dev.cistern.bench.harness.Options;
import dev.cistern.bench.harness.Row;
import dev.cistern.bench.harness.Table;
import dev.cistern.bench.harness.Target;
import dev.cistern.bench.harness.Work;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Callers that hold a connection between two reads, through plain JDBC. */
record MultiplexSuite(Options options) {
  private static final int POOL_SIZE = 10;
  private static final int CROWD = 100;
  private static final int REMOTE_MILLIS = 50;
  private static final String ON = "Cistern, `multiplex`";

  private interface Opener {
    OpenPool open(Target target) throws SQLException;
  }

  List<Table> tables() {
    List<Row> waiting = new ArrayList<>();
    List<Row> nobodyWaiting = new ArrayList<>();
    for (Server server : Server.values()) {
      waiting.add(
          new Row(server.id() + "-remote-call", server.label)
              .cell(ON, () -> withRemoteCall(server, MultiplexSuite::multiplexed))
              .each(Contender.PEERS, peer -> withRemoteCall(server, asItComes(peer)))
              .main());
      waiting.add(
          new Row(server.id() + "-remote-call-off", server.label + ", with `multiplex` off")
              .each(
                  List.of(CISTERN_MICROMETER, Contender.HIKARI),
                  pool -> withRemoteCall(server, asItComes(pool))));
      nobodyWaiting.add(onAndOff(server, 1, 0).rehearsed().rounds(3));
      nobodyWaiting.add(onAndOff(server, 4, 0).rehearsed().rounds(3));
      nobodyWaiting.add(onAndOff(server, 4, 1).rounds(2));
    }
    String title =
        "%d callers on %d connections read, wait %d ms for another service, and read again";
    return List.of(
        new Table(title.formatted(CROWD, POOL_SIZE, REMOTE_MILLIS), 1, waiting),
        new Table("Two reads on one borrow, when nobody waits for a connection", 1, nobodyWaiting));
  }

  private Cell withRemoteCall(Server server, Opener opener) throws Exception {
    try (OpenPool pool = opener.open(Target.of(server.database()))) {
      Crowd.throughput(2, options.scaled(Duration.ofMillis(300)), () -> request(pool, () -> {}));
      return Crowd.throughput(
          CROWD,
          options.scaled(Duration.ofSeconds(2)),
          "requests",
          () -> request(pool, () -> Thread.sleep(REMOTE_MILLIS)));
    }
  }

  private Row onAndOff(Server server, int callers, int linkMillis) {
    String who = callers == 1 ? "one caller" : callers + " callers";
    return new Row(
            "%s-%d-%dms".formatted(server.id(), callers, linkMillis),
            "%s, %s, %s".formatted(server.label, who, Link.describe(linkMillis)))
        .cell(ON, () -> atOnce(server, callers, linkMillis, MultiplexSuite::multiplexed))
        .cell(
            "The same without it",
            () -> atOnce(server, callers, linkMillis, asItComes(CISTERN_MICROMETER)))
        .each(
            List.of(Contender.HIKARI),
            pool -> atOnce(server, callers, linkMillis, asItComes(pool)));
  }

  private Cell atOnce(Server server, int callers, int linkMillis, Opener opener) throws Exception {
    try (Link link = Link.of(server, linkMillis);
        OpenPool pool = opener.open(link.target())) {
      link.roundTripMillis(linkMillis);
      Duration period = options.scaled(Duration.ofMillis(600));
      return Crowd.throughput(callers, period, "requests", () -> request(pool, () -> {}));
    }
  }

  private static void request(OpenPool pool, Work between) throws Exception {
    try (Connection connection = pool.dataSource().getConnection()) {
      Databases.findItem(connection);
      between.run();
      Databases.findItem(connection);
    }
  }

  private static Opener asItComes(Contender pool) {
    return target -> pool.openFull(target, POOL_SIZE);
  }

  private static OpenPool multiplexed(Target target) throws SQLException {
    var pool =
        new CisternDataSource(
            Contender.cisternSettings(target, POOL_SIZE, POOL_SIZE).multiplex(true).build());
    Contender.bind(pool, new SimpleMeterRegistry());
    return new OpenPool(pool).warm(POOL_SIZE);
  }
}
