package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.config.RegistrySettings;
import dev.cistern.testkit.Caller;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WrongPasswordTest extends OnFakeClock {
  private static final BorrowOptions WITHOUT_LONG_WAIT =
      BorrowOptions.defaults().withTimeout(ofSeconds(1));

  private final PoolRegistry registry =
      new PoolRegistry(RegistrySettings.builder().build(), TestPools.scheduler(clock));

  @BeforeEach
  void rejectWrongPasswords() {
    database.poseAs("jdbc:teradata://tdhost");
    database
        .onLogin()
        .when(
            call ->
                !((Properties) call.args().get(1)).getProperty("password", "").startsWith("right"))
        .fail("28000");
  }

  @AfterEach
  void closeRegistry() {
    registry.close();
  }

  private Duration logIn(String user, String passwordAndMore) throws SQLException {
    Duration start = clock.elapsed();
    registry
        .getConnection("Data Source=tdhost;User Id=%s;Password=%s".formatted(user, passwordAndMore))
        .close();
    return since(start);
  }

  private List<Caller<Throwable>> guess(int passwords) {
    return IntStream.range(0, passwords)
        .mapToObj(i -> queued(() -> catchThrowable(() -> logIn("ann", "guess" + i))))
        .toList();
  }

  @Test
  void aRejectedPasswordIsNotTransient() {
    start("username=ann", "password=wrong");

    assertThatThrownBy(this::query)
        .isInstanceOfSatisfying(
            SQLInvalidAuthorizationSpecException.class,
            error -> assertThat(error.getSQLState()).isEqualTo("28000"));
  }

  @Test
  void aRejectionThatOutlastsTheStartupTimeoutIsNotTransientEither() {
    start("username=ann", "password=wrong", "startup-timeout=1m");

    assertThatThrownBy(this::query).isInstanceOf(SQLInvalidAuthorizationSpecException.class);
  }

  @Test
  void ofTwentyWrongPasswordsThreeReachTheServerAtOnceAndThenOneEveryTenSeconds() throws Exception {
    List<Caller<Throwable>> guesses = guess(20);
    assertThat(database.logins()).isEqualTo(3);

    clock.advance(ofSeconds(11));
    assertThat(database.logins()).isEqualTo(4);
    assertThat(guesses.get(19).await())
        .isInstanceOf(SQLTransientConnectionException.class)
        .hasMessageContainingAll("ann@tdhost", "Try again in")
        .hasMessageNotContaining("guess");
  }

  /** Each {@code #} is the number of the guess. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      3 | jdbc:teradata://h    | User Id=token;Password=guess#
      3 | jdbc:teradata://h    | Password=guess#
      3 | jdbc:teradata://h    | LOGMECH=LDAP;LOGDATA=ann@@guess#
      3 | jdbc:teradata://h    | LOGMECH=LDAP;LOGDATA=authcid=ann password=guess#
      3 | jdbc:oracle:thin:@h  | User Id=ann[client#];Password=guess#
      3 | jdbc:databricks://h  | User Id=ann;Password=guess#
      6 | jdbc:databricks://h  | User Id=token;Password=guess#
      6 | jdbc:teradata://h    | LOGMECH=JWT;LOGDATA=token=guess#
      6 | jdbc:snowflake://h   | authenticator=oauth;token=guess#
      """)
  void onlyTokensWhichAllTenantsSendUnderOneNameAreNotSlowed(int logins, String url, String login) {
    database.poseAs(url);
    database.onLogin().fail("28000");

    for (int i = 0; i < 6; i++) {
      String string = "Data Source=" + url + ";" + login.replace("#", "" + i);
      assertThatThrownBy(() -> registry.getConnection(string, WITHOUT_LONG_WAIT));
    }

    assertThat(database.logins()).isEqualTo(logins);
  }

  @Test
  void theSpellingsOfAUserThatADirectoryTakesForOneShareTheirTries() {
    database.poseAs("jdbc:trino://h");

    for (String user : List.of("ann", "Ann", "aNn", "anN", "ANN")) {
      String string = "Data Source=jdbc:trino://h;User Id=%s;Password=%<s".formatted(user);
      assertThatThrownBy(() -> registry.getConnection(string, WITHOUT_LONG_WAIT));
    }

    assertThat(database.logins()).isEqualTo(3);
  }

  @Test
  void aPasswordThatHasWorkedIsNeverHeldUpEvenAfterItsPoolHasGone() throws SQLException {
    logIn("ann", "right");
    clock.advance(ofMinutes(5));
    assertThat(registry.pools()).isEmpty();
    guess(20);

    assertThat(logIn("ann", "right")).isZero();
    assertThat(logIn("ANN", "right;DATABASE=other")).isZero();
    assertThat(logIn("bob", "right")).isZero();
  }

  @Test
  void aPasswordThatWorksIsNotHeldUpAfterOneDatabaseHasTurnedItAway() throws SQLException {
    logIn("ann", "right");
    database.onLogin().once().fail("28000");
    assertThatThrownBy(() -> logIn("ann", "right;DATABASE=closed"))
        .isInstanceOf(SQLInvalidAuthorizationSpecException.class);
    guess(20);

    assertThat(logIn("ann", "right;DATABASE=other")).isZero();
  }

  @Test
  void aPasswordThatHasStoppedWorkingIsSlowedLikeAnyOther() throws SQLException {
    logIn("ann", "right");
    database.onLogin().fail("28000");
    for (int i = 0; i < 3; i++) {
      String string = "right;DATABASE=d" + i;
      assertThatThrownBy(() -> logIn("ann", string));
    }

    var unused = queued(() -> catchThrowable(() -> logIn("ann", "right;DATABASE=last")));

    assertThat(database.logins()).isEqualTo(1 + 3);
  }

  @Test
  void aNewPasswordWaitsForOneTryAtMostAfterTypingErrors() throws SQLException {
    guess(3);

    assertThat(logIn("ann", "right")).isBetween(ofSeconds(9), ofSeconds(11));
  }

  @Test
  void aClientThatRepeatsOneWrongPasswordUsesUpOneTry() throws SQLException {
    for (int i = 0; i < 20; i++) {
      assertThatThrownBy(() -> logIn("ann", "old"))
          .isInstanceOf(SQLInvalidAuthorizationSpecException.class);
    }

    assertThat(database.logins()).isOne();
    assertThat(logIn("ann", "right")).isZero();
  }

  @Test
  void manyNewStringsWithOnePasswordLogInSideBySide() throws Exception {
    database.onLogin().delay(ofMillis(500));
    List<Caller<Duration>> callers =
        IntStream.range(0, 10)
            .mapToObj(i -> queued(() -> logIn("ann", "right;DATABASE=d" + i)))
            .toList();

    for (Caller<Duration> caller : callers) {
      assertThat(caller.await()).isEqualTo(ofMillis(500));
    }
  }

  @Test
  void wrongPasswordsGivenToADataSourceAreSlowedToo() throws SQLException {
    start("username=own", "password=right");
    pool.getConnection("ann", "right").close();
    for (int i = 0; i < 20; i++) {
      String guess = "guess" + i;
      var unused = queued(() -> catchThrowable(() -> pool.getConnection("ann", guess)));
    }

    assertThat(database.logins()).isEqualTo(1 + 3);
  }
}
