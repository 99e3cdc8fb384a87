package dev.cistern.bench.suites;

import dev.cistern.bench.harness.Cell;
import dev.cistern.bench.harness.Contender;
import dev.cistern.bench.harness.Crowd;
import dev.cistern.bench.harness.OpenPool;
import dev.cistern.bench.harness.Options;
import dev.cistern.bench.harness.Row;
import dev.cistern.bench.harness.Table;
import dev.cistern.bench.harness.Target;
import dev.cistern.bench.harness.Work;
import dev.cistern.testkit.Rule;
import dev.cistern.testkit.ScriptedDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** How pools grow, and what they do when the network or the database misbehaves. */
record ResilienceSuite(Options options) {
  List<Table> tables() {
    List<Row> slow =
        List.of(
            burst("dashboard", new Burst(32, 1_000, 500, 1, 32)),
            burst("dashboard-quick-login", new Burst(20, 300, 50, 1, 20)),
            burst("dashboard-slow-login", new Burst(8, 1_000, 1_500, 1, 8)),
            burst("dashboard-small-pool", new Burst(32, 400, 300, 2, 8)),
            burst("dashboard-large-pool", new Burst(100, 500, 200, 1, 100)));
    List<Row> quick =
        List.of(
            spike("spike", new Burst(50, 2, 150, 5, 50)),
            spike("spike-quick-login", new Burst(50, 2, 10, 5, 50)),
            burst("spike-slow-login", new Burst(50, 10, 400, 2, 50)),
            burst("spike-longer-queries", new Burst(50, 50, 100, 2, 50)),
            spike("spike-many-callers", new Burst(200, 1, 100, 4, 20)));
    List<Row> failures =
        List.of(
            row(
                "firewall",
                "All 10 idle connections are silently dropped: first answer",
                this::firewall),
            row("hung-login", "One login hangs for good: first answer", pool -> hungLogin(pool, 1)),
            row(
                "hung-first-login",
                "The same, for the pool's first login",
                pool -> hungLogin(pool, 0)),
            row(
                "wrong-password",
                "Wrong password, 20 callers for 8 s: rejected logins",
                this::wrongPassword));
    int pools = Contender.USUAL.size();
    return List.of(
        new Table("Slow queries, all at once: time until all are done", pools, slow),
        new Table("Quick queries, all at once: time until all are done", 1, quick),
        new Table(
            "Cut sockets",
            row("cut", "All 10 are cut just after use: failures among 50 requests", this::cut)),
        new Table("Hangs and rejections", pools * failures.size(), failures));
  }

  private Row burst(String id, Burst burst) {
    Burst scaled = burst.scaled(options);
    return row(id, scaled.describe(), scaled::measure);
  }

  /** A burst of a few milliseconds, which one lost time slice or a cold JVM could decide. */
  private Row spike(String id, Burst burst) {
    return burst(id, burst).rehearsed().rounds(3);
  }

  private static Row row(String id, String title, Row.Probe probe) {
    return new Row(id, title).each(Contender.USUAL, probe);
  }

  private Cell cut(Contender contender) throws Exception {
    try (Link link = Link.to(Databases.POSTGRESQL.get());
        OpenPool pool = contender.openFull(link.target(), 10)) {
      link.proxy().cut();
      int failures = 0;
      for (int i = 0; i < 50; i++) {
        failures += succeeds(pool) ? 0 : 1;
      }
      return Cell.ofCount(failures, "failures");
    }
  }

  private Cell firewall(Contender contender) throws Exception {
    try (Link link = Link.to(Databases.POSTGRESQL.get());
        OpenPool pool = contender.openFull(link.target(), 10)) {
      Thread.sleep(3_000);
      link.proxy().freeze();
      Cell outcome = firstAnswer(pool, Duration.ofSeconds(55));
      link.proxy().cut();
      return outcome;
    }
  }

  private Cell hungLogin(Contender contender, int earlierLogins) throws Exception {
    try (ScriptedDatabase database = new ScriptedDatabase()) {
      database.onLogin().delay(Duration.ofMillis(20));
      database.onLogin().connection(earlierLogins + 1).hangUninterruptibly();
      try (OpenPool pool = contender.open(Target.of(database.url()), earlierLogins, 10);
          Connection unused = earlierLogins == 0 ? null : pool.dataSource().getConnection()) {
        Cell outcome = firstAnswer(pool, Duration.ofSeconds(45));
        database.releaseAll();
        return outcome;
      }
    }
  }

  private Cell wrongPassword(Contender contender) throws Exception {
    try (ScriptedDatabase database = new ScriptedDatabase().withoutRecording()) {
      database.onLogin().delay(Duration.ofMillis(20));
      Rule rejections = database.onLogin().fail("28P01");
      try (OpenPool pool = contender.open(Target.of(database.url()), 0, 10)) {
        ExecutorService callers = Executors.newCachedThreadPool(Crowd::daemon);
        for (int i = 0; i < 20; i++) {
          var unused = callers.submit(() -> failuresBeforeAnswer(pool));
        }
        Thread.sleep(options.scaled(Duration.ofSeconds(8)).toMillis());
        int rejected = rejections.hits();
        rejections.release();
        callers.shutdownNow();
        return Cell.ofCount(rejected, "logins");
      }
    }
  }

  /** One caller tries until it has an answer, on a thread that is left behind if it hangs. */
  private Cell firstAnswer(OpenPool pool, Duration patience) throws Exception {
    Duration limit = options.scaled(patience);
    FutureTask<Integer> caller = new FutureTask<>(() -> failuresBeforeAnswer(pool));
    Crowd.daemon(caller).start();
    try {
      Duration took = Work.time(() -> caller.get(limit.toNanos(), TimeUnit.NANOSECONDS));
      return Cell.of(took).and(caller.get() + " errors");
    } catch (TimeoutException e) {
      caller.cancel(true);
      return Cell.over(limit);
    }
  }

  private static int failuresBeforeAnswer(OpenPool pool) throws InterruptedException {
    int failures = 0;
    while (!succeeds(pool)) {
      failures++;
      Thread.sleep(50);
    }
    return failures;
  }

  private static boolean succeeds(OpenPool pool) {
    try {
      pool.request();
      return true;
    } catch (SQLException e) {
      return false;
    }
  }
}
