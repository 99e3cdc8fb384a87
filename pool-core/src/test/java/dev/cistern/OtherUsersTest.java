package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.config.PoolSettings;
import dev.cistern.dialect.Dialect;
import dev.cistern.internal.jdbc.Jdbc;
import dev.cistern.monitor.PoolEvent;
import dev.cistern.monitor.PoolHealth;
import dev.cistern.testkit.DatabaseServer;
import dev.cistern.testkit.MariaDbServer;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OtherUsersTest extends OnFakeClock {

  @Test
  void eachIdentityHasItsOwnConnections() throws Exception {
    start("username=app", "password=app-secret");

    assertThat(queryAs("ann", "a")).isEqualTo(1);
    assertThat(queryAs("bob", "b")).isEqualTo(2);
    assertThat(queryAs("ann", "a")).isEqualTo(1);
    assertThat(queryAs("app", "app-secret")).isEqualTo(query());

    assertThat(database.connection(2).loginProperties())
        .containsOnly(Map.entry("user", "bob"), Map.entry("password", "b"));
    assertThat(counts().idle()).isEqualTo(3);
  }

  @Test
  void anotherPasswordNeverGetsAPooledConnectionOrThePoolsOwnPassword() throws Exception {
    start("username=app", "password=app-secret");
    query();

    assertThat(queryAs("app", "guess")).isEqualTo(2);
    assertThat(database.connection(queryAs("app", null)).loginProperties())
        .doesNotContainKey("password");
    assertThatThrownBy(() -> queryAs(" ", "guess")).hasMessage("No user name was given");
  }

  @Test
  void norThePasswordAmongTheDriversProperties() throws Exception {
    start("driver-properties.user=app", "driver-properties.Password=app-secret");

    assertThat(database.connection(queryAs("app", null)).loginProperties())
        .containsOnly(Map.entry("user", "app"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLoginInTheUrlDoesNotStandInForTheOneThatIsGiven(boolean onPostgres) throws Exception {
    DatabaseServer server = onPostgres ? PostgresServer.shared() : MariaDbServer.shared();
    TestDatabase own = server.createDatabase();
    TestDatabase other = server.createUser(own);
    String url = own.url() + "?user=" + own.user() + "&password=" + own.password();

    try (var real = new CisternDataSource(PoolSettings.builder().url(url).build())) {
      try (Connection connection = real.getConnection(other.user(), other.password())) {
        assertThat(Jdbc.first(connection, "SELECT current_user")).startsWith(other.user());
      }
      assertThatThrownBy(() -> real.getConnection(own.user(), "guess"))
          .isInstanceOf(SQLException.class);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      jdbc:databricks://h;UID=token;PWD=own;ssl=1         | jdbc:databricks://h;ssl=1
      jdbc:sqlserver://h;userName=app;password=own        | jdbc:sqlserver://h
      jdbc:mysql://app:own@a,app:own@b/d?useSSL=true      | jdbc:mysql://a,b/d?useSSL=true
      jdbc:mysql://(user=app,host=h,password=own)/d       | jdbc:mysql://(host=h)/d
      jdbc:mysql://address=(host=h)(password=own)/d       | jdbc:mysql://address=(host=h)/d
      jdbc:oracle:thin:app/own@//h/d                      | jdbc:oracle:thin:@//h/d
      jdbc:other://h/d@e                                  | jdbc:other://h/d@e
      """)
  void norDoesOneInAnotherSpelling(String ownUrl, String urlOfOthers) throws Exception {
    database.poseAs(ownUrl.substring(0, ownUrl.indexOf(':', "jdbc:".length())));
    start("url=" + ownUrl, "driver-properties.PWD=own");

    try (Connection connection = pool.getConnection("ann", "a")) {
      assertThat(database.behind(connection).url()).isEqualTo(urlOfOthers);
      assertThat(database.behind(connection).loginProperties()).doesNotContainValue("own");
    }
  }

  @Test
  void allIdentitiesTogetherStayWithinMaxSize() throws Exception {
    start("max-size=2");
    warm(2);

    for (String user : List.of("ann", "bob", "cy", "ann")) {
      assertThat(database.connection(queryAs(user, "p")).loginProperties())
          .containsEntry("user", user);
    }

    assertThat(database.peakOpenCount()).isEqualTo(2);
    assertThat(clock.elapsed()).isLessThan(ofSeconds(1));
  }

  @Test
  void aTimeoutNamesTheSharedCap() throws Exception {
    start("max-size=1");

    try (Connection held = pool.getConnection()) {
      assertThatThrownBy(() -> queryAs("ann", "a"))
          .hasMessageContaining("the shared cap of 1 connections has been in full use for 30.0 s");
    }
  }

  @Test
  void whatTheOperatorDoesReachesEveryIdentity() throws Exception {
    start();
    queryAs("ann", "a");

    pool.reconfigure(settings -> settings.schema("sales"));
    assertThat(database.connection(queryAs("ann", "a")).schema()).isEqualTo("sales");
    pool.suspend();
    assertThatThrownBy(() -> queryAs("bob", "b")).hasMessageContaining("suspended");
    pool.close();

    assertThat(database.openCount()).isZero();
    assertThatThrownBy(() -> queryAs("cy", "c")).hasMessageContaining("closed");
  }

  @Test
  void aConnectionTooOldForAJobMakesRoomWhileAnotherUserHoldsTheRest() throws Exception {
    start("max-size=2", "min-size=1", "server-session-limit=60m", "longest-job=1m");
    clock.advance(ofMinutes(5));

    try (Connection held = pool.getConnection("ann", "a")) {
      BorrowOptions longJob = BorrowOptions.defaults().withExpectedDuration(ofMinutes(58));
      assertThat(job(ofSeconds(1), longJob)).isEqualTo(3);
    }
  }

  @Test
  void aListenerThatThrowsKeepsNoEventOfAnotherUserFromTheNext() throws Exception {
    start();
    List<PoolEvent> heard = new CopyOnWriteArrayList<>();
    pool.addListener(
        event -> {
          throw new IllegalStateException("broken listener");
        });
    pool.addListener(heard::add);

    queryAs("ann", "a");
    clock.settle();

    assertThat(heard).hasExactlyElementsOfTypes(PoolEvent.Opened.class);
  }

  @Test
  void aChangeOfSettingsReachesAUsersPoolThatIsJustBeingMade() throws Exception {
    AtomicBoolean changeDue = new AtomicBoolean();
    Dialect changingWhileAPoolStarts =
        new Dialect() {
          @Override
          public String name() {
            return "changing";
          }

          @Override
          public boolean accepts(String url) {
            return true;
          }

          @Override
          public String sharedUrl(String url, String databaseName) {
            if (changeDue.getAndSet(false)) {
              pool.reconfigure(settings -> settings.schema("new"));
            }
            return url;
          }
        };
    start(settings("schema=old").dialect(changingWhileAPoolStarts));
    changeDue.set(true);

    try (Connection connection = pool.getConnection("ann", "a")) {
      assertThat(connection.getSchema()).isEqualTo("new");
    }
  }

  @Test
  void withNoWaitersAllowedAUserStillGetsThePlaceOfAnIdleConnection() throws Exception {
    start("max-size=1", "max-waiters=0");
    query();

    try (Connection held = pool.getConnection("ann", "a")) {
      assertThatThrownBy(this::query).hasMessageContaining("max-waiters");
      assertThat(clock.elapsed()).isLessThan(ofSeconds(1));
    }
  }

  @Test
  void aPoolWhosePlacesOtherUsersHaveBorrowedIsBusyAndNotDown() throws Exception {
    start("max-size=1");

    try (Connection held = pool.getConnection("ann", "a")) {
      assertThat(pool.health().status()).isEqualTo(PoolHealth.Status.BUSY);
    }
  }

  @Test
  void aLoginThatHangsGetsASecondWhileAnotherUserHoldsTheRest() throws Exception {
    start("max-size=2");

    try (Connection held = pool.getConnection("ann", "a")) {
      database.onLogin().once().hangUninterruptibly();

      assertThat(query()).isEqualTo(3);
      assertThat(clock.elapsed()).isLessThan(ofSeconds(5));
    }
  }

  private int queryAs(String user, String password) throws SQLException {
    try (Connection connection = pool.getConnection(user, password)) {
      return queryOn(connection);
    }
  }

  @Test
  void aNewUserTakesThePlaceOfASurplusConnectionBeforeOneOfMinSize() throws Exception {
    start("min-size=1", "max-size=2");
    clock.advance(ofSeconds(5));
    pool.getConnection("ann", "secret").close();
    clock.advance(ofSeconds(5));

    pool.getConnection("bob", "secret").close();

    assertThat(database.connection(1).isClosed()).isFalse();
    assertThat(database.connection(2).isClosed()).isTrue();
  }

  @Test
  void minSizeIsRefilledOnceAnotherUserHasLetGoOfThePlace() throws Exception {
    start("min-size=1", "max-size=1", "idle-timeout=1m");
    pool.getConnection("ann", "secret").close();

    clock.advance(ofSeconds(62));

    assertThat(database.connection(2).isClosed()).isTrue();
    assertThat(database.connection(3).isClosed()).isFalse();
  }

  @Test
  void oneTimeoutCoversTheWaitForEveryUsersConnections() throws Exception {
    start();
    clock.advance(ofSeconds(5));
    var unused = queued(() -> job(ofMillis(600)));
    try (Connection held = pool.getConnection("ann", "secret")) {
      pool.evict();

      assertThat(pool.awaitEmpty(ofSeconds(1))).isFalse();
      assertThat(clock.elapsed()).isEqualTo(ofSeconds(6));
    }
  }
}
