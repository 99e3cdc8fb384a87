package dev.cistern.spring.actuate;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.config.PoolSettings;
import dev.cistern.monitor.Activity;
import dev.cistern.monitor.ConnectionSnapshot;
import dev.cistern.monitor.Counters;
import dev.cistern.monitor.EvictionReason;
import dev.cistern.monitor.Finding;
import dev.cistern.monitor.PoolEvent;
import dev.cistern.monitor.PoolSnapshot;
import dev.cistern.monitor.PoolStats;
import dev.cistern.monitor.PoolStats.Counts;
import dev.cistern.monitor.PoolStats.Timing;
import dev.cistern.monitor.PoolStats.Totals;
import dev.cistern.monitor.SessionStats;
import dev.cistern.monitor.Shortage;
import dev.cistern.monitor.Shortage.Cause;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AdviceTest {
  private static final Activity IDLE = new Activity(Activity.Kind.HOLDING, ofMinutes(1), null);
  private static final String LOCATION = "com.acme.Orders.place(Orders.java:42)";
  private static final Instant NOW = Instant.parse("2027-01-01T12:00:00Z");

  private final PoolSettings.Builder settings = PoolSettings.builder().maxSize(1);
  private final List<PoolEvent> events = new ArrayList<>();
  private final List<ConnectionSnapshot> connections = new ArrayList<>();
  private final List<Finding> findings = new ArrayList<>();
  private PoolSnapshot.State state = PoolSnapshot.State.RUNNING;
  private Totals totals = Totals.NONE;
  private int abandoned;
  private PoolEvent.ConnectFailed loginFailure;

  @Test
  void aHealthyPoolGetsNone() {
    ping(true, ofMinutes(2));
    borrowedFor(ofSeconds(1));
    assertThat(advice()).isEmpty();
  }

  @Test
  void repeatedDeathsAfterIdlingAskForShorterPings() {
    ping(true, ofMinutes(1));
    ping(false, ofMinutes(7));
    assertThat(advice()).isEmpty();

    ping(false, ofSeconds(305));
    assertThat(advice())
        .containsExactly("Connections die after about 5 min idle: set ping-interval below that.");
  }

  @Test
  void aMeteredPoolIsNeverToldToPing() {
    settings.metered(true);
    ping(false, ofMinutes(5));
    ping(false, ofMinutes(6));
    assertThat(advice()).singleElement().asString().contains("set idle-timeout below");
  }

  @Test
  void aRestartIsNotTakenForAnIdleLimit() {
    ping(true, ofSeconds(115));
    ping(false, ofMinutes(2));
    ping(false, ofMinutes(2));
    assertThat(advice()).isEmpty();
  }

  @Test
  void deathsAtOneAgeAtDifferentTimesRevealASessionLimit() {
    death(ofMinutes(200), ofMinutes(180));
    death(ofMinutes(10), ofMinutes(183));
    assertThat(advice()).singleElement().asString().contains("3 h old", "server-session-limit");

    death(ofMinutes(5), ofMinutes(400));
    assertThat(advice()).isEmpty();
  }

  @Test
  void deathsAtOneMomentAreAnOutage() {
    death(ofMinutes(10), ofMinutes(20));
    death(ofMinutes(10), ofMinutes(20));
    assertThat(advice()).isEmpty();
  }

  @Test
  void failingLoginsAreReportedUntilOneSucceeds() {
    loginFailure = new PoolEvent.ConnectFailed("p", NOW.minusSeconds(1), "password expired");
    assertThat(advice()).singleElement().asString().contains("Logins fail", "password expired");

    events.add(new PoolEvent.Opened("p", NOW, 1, ZERO));
    assertThat(advice()).isEmpty();
  }

  @Test
  void onlyRecentTimeoutsOnAFullPoolNameTheHoldersLocation() {
    borrowedFor(ofSeconds(90));
    timeout(ofMinutes(60), Cause.ALL_BORROWED, null);
    timeout(ZERO, Cause.SUSPENDED, null);
    assertThat(advice()).isEmpty();

    timeout(ZERO, Cause.ALL_BORROWED, null);
    timeout(ZERO, Cause.ALL_BORROWED, null);
    assertThat(advice())
        .singleElement()
        .asString()
        .contains("raise max-size", LOCATION, "90 s")
        .doesNotContain("multiplex");

    state = PoolSnapshot.State.SUSPENDED;
    assertThat(advice()).singleElement().asString().contains("suspended");
  }

  @Test
  void timeoutsAtAWorkloadsCeilingNameItsOwnSetting() {
    timeout(ZERO, Cause.WORKLOAD_FULL, "export");
    timeout(ZERO, Cause.WORKLOAD_FULL, "mail");

    assertThat(advice())
        .satisfiesExactly(
            first -> assertThat(first).endsWith("raise workloads.export.max-size."),
            second -> assertThat(second).endsWith("raise workloads.mail.max-size."));
  }

  @Test
  void refusalsAreCountedAndNameMaxWaiters() {
    settings.maxWaiters(0);
    Timing none = Timing.NONE;
    totals =
        new Totals(none, none, none, 0, 0, Map.of("queue-full", 300L), 0, 0, 0, Map.of(), 0, 0);
    var shortage = new Shortage(Cause.ALL_BORROWED, null, "");
    events.add(new PoolEvent.Refused("p", NOW, "", "queue-full", shortage));

    assertThat(advice())
        .singleElement()
        .asString()
        .startsWith("300 borrows have been turned away because max-waiters is 0");
  }

  @Test
  void theWorstRecentRepeatedQueryIsNamed() {
    var kind = Finding.Kind.REPEATED_QUERY;
    findings.add(new Finding(kind, "mended", "select ?", 1, 9000, NOW.minus(ofMinutes(60))));
    findings.add(new Finding(kind, "slight", "select ?", 1, 101, NOW));
    findings.add(new Finding(kind, LOCATION, "select ?", 1, 250, NOW));

    assertThat(advice()).singleElement().asString().contains("250 times", LOCATION);
  }

  @Test
  void aLeakIsReportedOnlyWhileThatBorrowLasts() {
    events.add(
        new PoolEvent.Leaked(
            "p", NOW.minus(ofMinutes(5)), 1, "worker", ofMinutes(10), List.of(), IDLE, LOCATION));
    borrowedFor(ofMinutes(15));
    assertThat(advice()).singleElement().asString().contains("worker holds connection 1", LOCATION);

    connections.clear();
    borrowedFor(ofSeconds(1));
    assertThat(advice()).isEmpty();
  }

  @Test
  void churnNamesItsCauseUnlessItWasAskedFor() {
    mostBorrowsEndIn(EvictionReason.STATE_CHANGED);
    assertThat(advice()).singleElement().asString().contains("new login", "init-sql");

    mostBorrowsEndIn(EvictionReason.IDLE_TIMEOUT);
    assertThat(advice()).singleElement().asString().contains("raise idle-timeout");

    settings.idleTimeout(ZERO);
    assertThat(advice()).isEmpty();
  }

  @Test
  void hungLoginsAskForADriverTimeout() {
    abandoned = 1;
    assertThat(advice()).singleElement().asString().contains("socket timeout");
  }

  private void timeout(Duration ago, Cause cause, String workload) {
    events.add(new PoolEvent.TimedOut("p", NOW.minus(ago), "", new Shortage(cause, workload, "")));
  }

  private void ping(boolean alive, Duration silentFor) {
    events.add(new PoolEvent.Pinged("p", NOW, 1, alive, ZERO, silentFor));
  }

  private void death(Duration ago, Duration age) {
    events.add(new PoolEvent.Evicted("p", NOW.minus(ago), 1, EvictionReason.FATAL_ERROR, age, "x"));
  }

  private void borrowedFor(Duration held) {
    var holder =
        new ConnectionSnapshot.Holder("worker", held, Map.of(), IDLE, LOCATION, null, null);
    connections.add(
        new ConnectionSnapshot(1, ConnectionSnapshot.State.BORROWED, held, ZERO, 1, holder));
  }

  private void mostBorrowsEndIn(EvictionReason reason) {
    Timing borrows = new Timing(200, ZERO);
    totals =
        new Totals(borrows, borrows, borrows, 0, 0, Map.of(), 0, 0, 0, Map.of(reason, 150L), 0, 0);
  }

  private List<String> advice() {
    var stats =
        new PoolStats(
            new Counts(0, connections.size(), 0, 0, 0, abandoned, 0),
            totals,
            SessionStats.NONE,
            Map.of(),
            Counters.NONE);
    return Advice.on(
        new PoolSnapshot(
            "p",
            state,
            settings.build().describe(),
            stats,
            connections,
            events,
            loginFailure,
            List.of(),
            findings),
        NOW);
  }
}
