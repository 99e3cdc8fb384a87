package dev.cistern;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GrowthTest extends OnFakeClock {

  @ParameterizedTest
  @CsvSource({"32, 1000, 500", "8, 5000, 2000", "60, 300, 50", "20, 100, 100"})
  void slowQueriesGetTheirConnectionsAllAtOnce(int queries, int hold, int login) throws Exception {
    database.onLogin().delay(ofMillis(login));
    start("max-size=" + queries);
    warm(1);

    Duration took = burst(queries, ofMillis(hold));

    assertThat(took).isLessThanOrEqualTo(ofMillis(hold + login * 5L / 4));
  }

  @ParameterizedTest
  @CsvSource({"50, 2, 150, 5", "100, 1, 150, 2", "40, 50, 2000, 4"})
  void aSpikeOfQuickQueriesOpensNothing(int queries, int hold, int login, int warm)
      throws Exception {
    database.onLogin().delay(ofMillis(login));
    start("max-size=" + queries);
    warm(warm);

    Duration took = burst(queries, ofMillis(hold));

    assertThat(database.logins()).isEqualTo(warm);
    assertThat(took).isEqualTo(ofMillis((long) hold * queries / warm));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 12})
  void aQueueThatMovesButNeverEndsMakesThePoolGrow(int callers) throws Exception {
    database.onLogin().delay(ofMillis(100));
    start("max-size=50");
    warm(1);

    for (int i = 0; i < callers; i++) {
      var unused =
          queued(
              () -> {
                while (clock.elapsed().toMillis() < 1500) {
                  job(ofMillis(7));
                }
                return null;
              });
    }
    clock.advance(ofSeconds(2));

    assertThat(database.logins()).isBetween(callers, callers + 1);
  }

  @Test
  void aSpikeThatIsHeldUpByALackOfCpuOpensNothing() throws Exception {
    database.onLogin().delay(ofMillis(150));
    start("max-size=50");
    warm(5);
    for (int i = 0; i < 50; i++) {
      var unused = queued(() -> job(ofMillis(2)));
    }

    clock.jump(ofMillis(60));
    clock.advance(ofSeconds(1));

    assertThat(database.logins()).isEqualTo(5);
  }

  @Test
  void aSpikeWithQuickLoginsOpensFewConnectionsThoughItsFirstQueriesLoseATimeSlice()
      throws Exception {
    database.onLogin().delay(ofMillis(10));
    start("max-size=50");
    warm(5);
    for (int i = 0; i < 50; i++) {
      Duration hold = ofMillis(i < 5 ? 3 : 2);
      var unused = queued(() -> job(hold));
    }

    clock.advance(ofSeconds(1));

    assertThat(database.logins() - 5).isLessThanOrEqualTo(2);
  }

  @Test
  void aWaiterTakesWhicheverConnectionComesFirst() throws Exception {
    database.onLogin().delay(ofSeconds(1));
    start();
    warm(1);

    assertThat(burst(2, ofMillis(400))).isEqualTo(ofMillis(800));
    assertThat(database.pendingLogins()).isEqualTo(1);
  }

  @Test
  void noLoginStartsForCallersWhoHaveGone() throws Exception {
    database.onLogin().delay(ofSeconds(2));
    start("borrow-timeout=1s");
    for (int i = 0; i < 10; i++) {
      var unused = queued(this::query);
    }

    clock.advance(ofSeconds(10));

    assertThat(database.logins()).isEqualTo(1);
  }

  @Test
  void oneLoginThatHadToWakeTheWarehouseDoesNotSlowLaterGrowth() throws Exception {
    database.onLogin().delay(ofMillis(500));
    database.onLogin().once().delay(ofSeconds(25));
    start("metered=true", "max-size=32");
    warm(1);

    assertThat(burst(32, ofSeconds(1))).isLessThan(ofSeconds(2));
  }

  @Test
  void theOtherLoginsStartAsSoonAsTheFirstHasWorked() {
    database.onLogin().delay(ofMillis(30));
    start("min-size=5");

    clock.advance(ofMillis(60));

    assertThat(counts().idle()).isEqualTo(5);
  }

  @Test
  void aLoginIsNotPutOffForAConnectionThatWillNotBeLentAgain() throws Exception {
    database.onLogin().delay(ofMillis(500));
    start();
    try (Connection leaving = pool.getConnection()) {
      pool.evict();

      assertThat(burst(1, ZERO)).isEqualTo(ofMillis(500));
    }
  }

  @Test
  void aDatabaseThatHasBecomeSlowToLogInSoonGetsNoSecondLogins() throws Exception {
    start("pooling=false");
    query();
    database.onLogin().delay(ofSeconds(3));
    query();
    clock.advance(ofSeconds(10));
    int logins = database.logins();

    query();

    assertThat(database.logins()).isEqualTo(logins + 1);
  }
}
