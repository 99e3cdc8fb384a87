package dev.cistern;

import static dev.cistern.monitor.EvictionReason.RECONFIGURED;
import static dev.cistern.monitor.EvictionReason.SHARED_CAP;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.testkit.Caller;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which place moves under the shared cap, when, and to whom. */
class CapHandoverTest extends UnderSharedCap {

  @Test
  void theConnectionThatGoesIsTheLongestIdleAndNotTheOldest() throws SQLException {
    for (int tenant : List.of(0, 1, 2, 3, 4, 5, 0, 1)) {
      borrow("idle" + tenant).close();
      clock.advance(ofSeconds(2));
    }

    borrow("newcomer").close();

    assertThat(openFor("idle2")).isZero();
    assertThat(registry.stats().totals().evictions()).containsOnlyKeys(SHARED_CAP);
    assertThat(database.openCount()).isEqualTo(CAP);
  }

  @Test
  void aReturnReachesAWaitingTenantAtOnce() throws SQLException {
    List<Connection> held = hold("holder", CAP);
    Caller<Connection> waiter = clock.spawn(() -> borrow("newcomer"));
    clock.advance(ofMillis(1010));

    held.get(0).close();
    clock.settle();

    assertThat(waiter).isCompleted();
  }

  @Test
  void aSmallerTenantIsAskedWhenTheLargestReturnsNothing() throws SQLException {
    hold("large", CAP - 1);
    Connection small = borrow("small");
    Caller<Connection> waiter = clock.spawn(() -> borrow("newcomer"));
    clock.advance(ofSeconds(1));

    small.close();
    clock.settle();

    assertThat(waiter).isCompleted();
  }

  @Test
  void aHealthyTenantGoesAheadOfOneWhoseLoginsHaveFailed() throws SQLException {
    loginsOf("failing").fail("08001");
    assertThatThrownBy(() -> borrow("failing")).hasMessageContaining("login failed");
    loginsOf("failing").hang();
    List<Connection> held = hold("holder", CAP);
    clock.advance(ofSeconds(2));
    var unused = clock.spawn(() -> borrow("failing"));
    clock.settle();
    Caller<Connection> healthy = clock.spawn(() -> borrow("healthy"));
    clock.settle();

    held.get(0).close();
    clock.settle();

    assertThat(healthy).isCompleted();
  }

  @Test
  void aGreedyTenantDoesNotTakeAModestOnesConnectionBetweenItsBorrows() throws SQLException {
    borrow("modest").close();
    keepBusy("greedy", 10, ofMillis(200));

    for (int i = 0; i < 10; i++) {
      clock.advance(ofMillis(200));
      try (Connection connection = borrow("modest")) {
        assertThat(database.behind(connection).number()).isOne();
      }
    }
  }

  @Test
  void aNewConnectionServesItsOwnTenantsWaitersBeforeItIsGivenAway() throws Exception {
    setCap(1);
    database.onLogin().delay(ofSeconds(1));
    List<Caller<Duration>> callers = new ArrayList<>();
    for (String tenant : List.of("first", "second", "first", "second", "first")) {
      callers.add(clock.spawn(() -> waitOf(tenant)));
      clock.settle();
    }

    for (Caller<Duration> caller : callers) {
      assertThat(caller.await()).isLessThanOrEqualTo(ofSeconds(2));
    }
    assertThat(database.logins()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"10, 80", "1000, 2000"})
  void aBusyTenantKeepsANewConnectionForATimeThatDependsOnTheLogin(int login, int tenure)
      throws SQLException {
    setCap(1);
    loginsOf("busy").delay(ofMillis(login));
    keepBusy("busy", 2, ofMillis(5));

    borrow("newcomer").close();

    assertThat(clock.elapsed()).isBetween(ofMillis(login + tenure), ofMillis(login + tenure + 5));
  }

  @Test
  void aBurstOfOneTenantGetsAFewPlacesThoughOthersAlwaysWaitForTheirFirst() throws Exception {
    database.onLogin().delay(ofMillis(10));
    keepLineOfNewcomers();

    List<Caller<Duration>> burst = new ArrayList<>();
    while (burst.size() < 12) {
      burst.add(clock.spawn(() -> waitOf("bursting", ofMillis(10))));
    }

    assertThat(mostOpenFor("bursting", ofMillis(150))).isBetween(2L, 3L);
    for (Caller<Duration> caller : burst) {
      assertThat(caller.await()).as("one connection would take 120 ms").isLessThan(ofMillis(110));
    }
  }

  @Test
  void aQueueThatNeverEndsGetsNoMoreThanAnEqualShare() {
    database.onLogin().delay(ofMillis(10));
    keepBusy("greedy", 10, ofMillis(50));
    clock.advance(ofSeconds(1));
    keepLineOfNewcomers();
    clock.advance(ofMillis(100));

    assertThat(mostOpenFor("greedy", ofMillis(200))).isOne();
  }

  @Test
  void aBurstDoesNotPassALineThatStandsStill() throws SQLException {
    borrow("bursting");
    List<Connection> held = hold("holder", CAP - 1);
    for (int i = 0; i < 4; i++) {
      var unused = clock.spawn(() -> borrow("bursting"));
    }
    Caller<Connection> newcomer = clock.spawn(() -> borrow("newcomer"));
    clock.advance(ofMillis(50));

    held.get(0).close();
    clock.settle();

    assertThat(newcomer).isCompleted();
  }

  private void keepLineOfNewcomers() {
    for (int tenant = 0; tenant < CAP + 3; tenant++) {
      keepBusy("modest" + tenant, 1, ofMillis(10));
    }
  }

  private long mostOpenFor(String tenant, Duration period) {
    long most = 0;
    for (long step = 0; step < period.toMillis(); step += 5) {
      clock.advance(ofMillis(5));
      most = Math.max(most, openFor(tenant));
    }
    return most;
  }

  @Test
  void anOddPlaceDoesNotGoBackAndForthBetweenBusyTenants() {
    setCap(5);
    keepBusy("first", 6, ofMillis(200));
    keepBusy("second", 6, ofMillis(200));
    clock.advance(ofSeconds(2));
    int logins = database.logins();

    clock.advance(ofSeconds(3));

    assertThat(database.logins()).isEqualTo(logins);
  }

  @Test
  void anOverdueLoginIsNotCutShortForATenantThatHasOnlyJustArrived() throws Exception {
    setCap(1);
    loginsOf("slow").delay(ofMillis(3200));
    Caller<Duration> slow = clock.spawn(() -> waitOf("slow"));
    clock.advance(ofMillis(2900));

    borrow("newcomer").close();

    assertThat(slow.await()).isEqualTo(ofMillis(3200));
  }

  @Test
  void aRaisedCapServesATenantThatIsAlreadyWaiting() throws SQLException {
    hold("holder", CAP);
    Caller<Connection> waiter = clock.spawn(() -> borrow("newcomer"));
    clock.advance(ofMillis(1010));

    setCap(CAP + 1);
    clock.settle();

    assertThat(waiter).isCompleted();
  }

  @Test
  void aLoweredCapClosesJustEnoughIdleConnections() throws SQLException {
    database.on(Connection.class, "close").delay(ofMillis(300));
    warm("first", 3);
    warm("second", 3);
    clock.advance(ofSeconds(5));

    setCap(2);
    clock.advance(ofSeconds(5));

    assertThat(database.openCount()).isEqualTo(2);
    assertThat(registry.stats().totals().evictions()).containsOnlyKeys(RECONFIGURED);
  }

  @Test
  void aLoweredCapClosesJustEnoughBorrowedConnectionsOnReturn() throws SQLException {
    List<Connection> held = hold("holder", CAP);

    setCap(2);
    clock.advance(ofSeconds(1));
    assertThat(database.openCount()).isEqualTo(CAP);
    for (Connection connection : held) {
      connection.close();
    }
    clock.advance(ofSeconds(1));

    assertThat(database.openCount()).isEqualTo(2);
  }

  @Test
  void aTenantThatHasTimedOutIsToldHowLongTheCapWasFullAndCostsNoConnection() throws SQLException {
    borrow("late").close();
    clock.advance(ofSeconds(5));
    List<Connection> held = hold("holder", CAP);

    assertThatThrownBy(() -> borrow("late"))
        .hasMessageContaining("the shared cap of 6 connections has been in full use for 30.0 s");
    held.get(0).close();
    clock.advance(ofSeconds(1));

    assertThat(openFor("holder")).isEqualTo(CAP);
  }
}
