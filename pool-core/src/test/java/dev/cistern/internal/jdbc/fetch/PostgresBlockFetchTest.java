package dev.cistern.internal.jdbc.fetch;

import static dev.cistern.internal.jdbc.Jdbc.first;
import static dev.cistern.internal.jdbc.Jdbc.run;
import static dev.cistern.internal.jdbc.Rows.AUTO;
import static dev.cistern.internal.jdbc.Rows.begin;
import static dev.cistern.internal.jdbc.Rows.blocks;
import static dev.cistern.internal.jdbc.Rows.readOn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cistern.CisternDataSource;
import dev.cistern.internal.jdbc.Jdbc;
import dev.cistern.testkit.DatabaseProxy;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cursors on PostgreSQL lose no write and no row, and leave auto-commit as it looks without. */
class PostgresBlockFetchTest {
  private static final int ROWS = 1_000;
  private static final String MANY = "SELECT n FROM generate_series(1, 1000) n";
  private static final String ENDLESS = "SELECT generate_series(1, 2000000000)";
  private static final String STALLS =
      "SELECT n, pg_sleep(CASE n WHEN 300 THEN 600 ELSE 0 END) FROM generate_series(1, 400) n";

  /** The pool follows a view or a function to its write, but not an operator. */
  private static final String HIDDEN_WRITE =
      "SELECT CASE WHEN n > 300 THEN !! n ELSE n END FROM generate_series(1, 1000) n";

  private static TestDatabase database;

  private CisternDataSource pool;

  @BeforeAll
  static void createDatabase() throws SQLException {
    database = PostgresServer.shared().createDatabase();
    database.execute(
        "CREATE TABLE log (n int)",
        "CREATE TABLE few AS SELECT generate_series(1, 3) n",
        "CREATE FUNCTION note(n int) RETURNS int LANGUAGE sql"
            + " AS $$ INSERT INTO log VALUES (n) RETURNING n $$",
        "CREATE OPERATOR !! (RIGHTARG = int, FUNCTION = note)",
        "CREATE VIEW noted AS SELECT note(n) FROM generate_series(1, 1000) n");
  }

  @AfterEach
  void cleanUp() throws SQLException {
    if (pool != null) {
      pool.close();
    }
    database.execute("DELETE FROM log");
  }

  private Connection borrow(String... settings) throws SQLException {
    pool =
        new CisternDataSource(
            Jdbc.settings(database.properties(), AUTO).setAll(Jdbc.properties(settings)).build());
    return pool.getConnection();
  }

  private static int committedRows() throws SQLException {
    return database.query("SELECT n FROM log").size();
  }

  private static List<String> sessions(String condition) throws SQLException {
    return database.query(
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND " + condition);
  }

  private static boolean isInTransaction() throws SQLException {
    return !sessions("state LIKE 'idle in%'").isEmpty();
  }

  @Test
  void theTransactionEndsWithTheResultHoweverThatEnds() throws SQLException {
    try (Connection connection = borrow("early-commit=false")) {
      ResultSet result = begin(connection, MANY);
      assertThat(isInTransaction()).isTrue();
      readOn(result);
      assertThat(isInTransaction()).isFalse();
      begin(connection, ENDLESS).close();
      assertThat(isInTransaction()).isFalse();
      begin(connection, ENDLESS).getStatement().close();
      assertThat(isInTransaction()).isFalse();
      begin(connection, "SELECT 1");
      assertThat(isInTransaction()).isFalse();
      begin(connection, ENDLESS);
    }
    assertThat(isInTransaction()).isFalse();
  }

  @Test
  void theBorrowerSeesAutoCommitWhileItReads() throws SQLException {
    try (Connection connection = borrow()) {
      ResultSet result = begin(connection, MANY);
      assertThat(connection.getAutoCommit()).isTrue();
      assertThat(connection.isReadOnly()).isFalse();
      assertThatThrownBy(connection::commit).hasMessageContaining("auto-commit");
      assertThatThrownBy(connection::rollback).hasMessageContaining("auto-commit");
      assertThatThrownBy(connection::setSavepoint).hasMessageContaining("auto-commit");
      connection.setAutoCommit(true);
      assertThat(connection.isValid(5)).isTrue();
      assertThat(readOn(result)).isEqualTo(ROWS);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO log SELECT generate_series(1, 1000) RETURNING n",
        "WITH w AS (INSERT INTO log SELECT generate_series(1, 1000) RETURNING n) SELECT n FROM w",
        "SELECT note(n) FROM generate_series(1, 1000) n",
        "SELECT * FROM noted",
        "SELECT public.\"note\" (n) FROM generate_series(1, 1000) n"
      })
  void aWriteThatReturnsRowsIsDurableWhenItsCallReturns(String sql) throws SQLException {
    try (Connection connection = borrow();
        Statement statement = connection.createStatement()) {
      statement.executeQuery(MANY).next();
      statement.executeQuery(sql);
      assertThat(committedRows()).isEqualTo(ROWS);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"transaction", "always", "ignore"})
  void aHiddenWriteFailsWithItsCause(String readOnlyMode) throws SQLException {
    try (Connection connection = borrow("driver-properties.readOnlyMode=" + readOnlyMode)) {
      assertThatThrownBy(() -> readOn(begin(connection, HIDDEN_WRITE)))
          .hasMessageContaining("has written nothing");
      assertThat(committedRows()).isZero();
      Statement unstreamed = connection.createStatement();
      unstreamed.setFetchSize(0);
      unstreamed.executeQuery(HIDDEN_WRITE);
      assertThat(committedRows()).isEqualTo(700);
    }
    assertThat(pool.stats().totals().connects().count()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UPDATE", "SHARE", "KEY SHARE"})
  void aQueryThatLocksItsRowsIsLeftToTheDriver(String lock) throws SQLException {
    try (Connection connection = borrow()) {
      assertThat(readOn(begin(connection, "SELECT n FROM few FOR " + lock))).isEqualTo(3);
      assertThat(blocks(pool)).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"INSERT INTO log VALUES (1)", "SELECT note(1)"})
  void aWriteDuringALargeResultIsRefusedAndTheResultGoesOn(String write) throws SQLException {
    try (Connection connection = borrow()) {
      ResultSet result = begin(connection, MANY);
      assertThatThrownBy(() -> run(connection, write)).hasMessageContaining("was not run");
      assertThat(readOn(result)).isEqualTo(ROWS);
      run(connection, write);
      assertThat(committedRows()).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10})
  void aWriteDuringASmallResultIsDurable(int driversFetchSize) throws SQLException {
    try (Connection connection =
        borrow("driver-properties.defaultRowFetchSize=" + driversFetchSize)) {
      ResultSet result = begin(connection, "SELECT n FROM few");
      run(connection, "INSERT INTO log VALUES (1)");
      assertThat(committedRows()).isOne();
      assertThat(readOn(result)).isEqualTo(3);
    }
  }

  @Test
  void aSmallOpenResultDoesNotFreezeWhatLaterQueriesSee() throws SQLException {
    try (Connection connection = borrow("isolation=repeatable-read")) {
      begin(connection, "SELECT n FROM few");
      database.execute("INSERT INTO log VALUES (1)");
      assertThat(first(connection, "SELECT count(*) FROM log")).isEqualTo("1");
    }
  }

  @Test
  void aCommitWhileReadingGivesAnErrorThatNamesItAndNeverAShortResult() throws SQLException {
    try (Connection connection = borrow("auto-commit=false")) {
      ResultSet result = begin(connection, MANY);
      run(connection, "INSERT INTO log VALUES (1)");
      connection.commit();
      assertThatThrownBy(() -> readOn(result)).hasMessageContainingAll("cursor", "commit");
      assertThatThrownBy(result::next).hasMessageContainingAll("cursor", "commit");
      assertThat(committedRows()).isOne();
    }
  }

  @Test
  void aTransactionThatBeginsWhileReadingIsTheBorrowersOwn() throws SQLException {
    try (Connection connection = borrow()) {
      ResultSet result = begin(connection, MANY);
      connection.setAutoCommit(false);
      run(connection, "INSERT INTO log VALUES (1)");
      result.close();
      assertThat(committedRows()).isZero();
      connection.commit();
      assertThat(committedRows()).isOne();
    }
  }

  @Test
  void aTransactionBegunInSqlIsNotEndedByAResult() throws SQLException {
    try (Connection connection = borrow()) {
      run(connection, "BEGIN", "INSERT INTO log VALUES (1)");
      assertThat(readOn(begin(connection, MANY))).isEqualTo(ROWS);
      run(connection, "ROLLBACK");
      assertThat(committedRows()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 500})
  void aFailedQueryLeavesAutoCommitAtWork(int failingRow) throws SQLException {
    String fails = "SELECT n, 1 / (n - " + failingRow + ") FROM generate_series(1, 1000) n";
    try (Connection connection = borrow()) {
      assertThatThrownBy(() -> readOn(begin(connection, fails))).hasMessageContaining("by zero");
      run(connection, "INSERT INTO log VALUES (1)");
      assertThat(committedRows()).isOne();
    }
  }

  @Test
  void aSecondQueryThatFailsEndsTheFirstResultWithAnError() throws SQLException {
    try (Connection connection = borrow()) {
      ResultSet result = begin(connection, MANY);
      assertThatThrownBy(() -> first(connection, "SELECT 1 / 0")).hasMessageContaining("by zero");
      run(connection, "INSERT INTO log VALUES (1)");
      assertThatThrownBy(() -> readOn(result)).hasMessageContaining("a failed statement");
      assertThat(committedRows()).isOne();
    }
  }

  @Test
  void theQueryTimeoutCancelsALaterBlockAndKeepsTheConnection() throws SQLException {
    try (Connection connection = borrow("query-timeout=1s")) {
      ResultSet result = begin(connection, STALLS);
      assertThat(Jdbc.outcome(() -> readOn(result))).isEqualTo("failure 57014");
      assertThat(first(connection, "SELECT 1")).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTimeoutCoversAllTheBlocksTogether(boolean isStatementsOwn) throws SQLException {
    try (Connection connection = isStatementsOwn ? borrow() : borrow("query-timeout=1s");
        Statement statement = connection.createStatement()) {
      if (isStatementsOwn) {
        statement.setQueryTimeout(1);
      }
      statement.setFetchSize(10);
      String slow = "SELECT n, pg_sleep(0.01) FROM generate_series(1, 500) n";
      assertThat(Jdbc.outcome(() -> readOn(statement.executeQuery(slow))))
          .isEqualTo("failure 57014");
      assertThat(first(connection, "SELECT 1")).isEqualTo("1");
    }
    assertThat(pool.stats().totals().connects().count()).isOne();
  }

  @Test
  void aStatementsTimeIsThatOfAllItsBlocks() throws SQLException {
    try (Connection connection = borrow("slow-query-threshold=1h")) {
      readOn(begin(connection, STALLS.replace("600", "0.2")));
    }
    assertThat(pool.statements().get(0).total()).isGreaterThanOrEqualTo(Duration.ofMillis(200));
    assertThat(blocks(pool)).isGreaterThan(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 1000})
  void aReaderMayPauseForLongerThanATransactionMayBeIdle(int rows) throws SQLException {
    String limit = "idle_in_transaction_session_timeout";
    try (Connection connection = borrow("driver-properties.options=-c " + limit + "=1s")) {
      ResultSet result = begin(connection, "SELECT generate_series(1, " + rows + ")");
      database.execute("SELECT pg_sleep(1.2)");
      assertThat(readOn(result)).isEqualTo(rows);
      connection.setAutoCommit(false);
      assertThat(first(connection, "SHOW " + limit)).isEqualTo("1s");
    }
  }

  @Test
  void aLimitThatTheBorrowerSetsIsLiftedToo() throws SQLException {
    String limit = "idle_in_transaction_session_timeout";
    try (Connection connection = borrow()) {
      readOn(begin(connection, MANY));
      run(connection, "SET " + limit + " = '1h'");
      begin(connection, ENDLESS);
      assertThat(first(connection, "SELECT setting FROM pg_settings WHERE name = '" + limit + "'"))
          .isEqualTo("0");
    }
  }

  @Test
  void aResultThatIsHeldOverCommitsIsWholeAndTheNotesSayWhyItIsNotStreamed() throws SQLException {
    try (Connection connection = borrow("auto-commit=false")) {
      connection.setHoldability(ResultSet.HOLD_CURSORS_OVER_COMMIT);
      begin(connection, MANY);
      ResultSet result = begin(connection, MANY);
      connection.commit();
      assertThat(readOn(result)).isEqualTo(ROWS);
    }
    assertThat(pool.snapshot().notes()).singleElement().asString().contains("HOLD_CURSORS");
  }

  @Test
  void cancelReachesALaterBlock() throws Exception {
    try (Connection connection = borrow()) {
      ResultSet result = begin(connection, STALLS);
      Statement statement = result.getStatement();
      var reader = new FutureTask<>(() -> Jdbc.outcome(() -> readOn(result)));
      new Thread(reader).start();
      await().until(() -> !sessions("wait_event = 'PgSleep'").isEmpty());
      statement.cancel();
      assertThat(reader.get()).isEqualTo("failure 57014");
    }
  }

  @Test
  void behindATransactionProxyOnlyTransactionsStream() throws SQLException {
    try (Connection connection = borrow("transaction-proxy=true", "tags.job=copy")) {
      assertThat(readOn(begin(connection, MANY))).isEqualTo(ROWS);
      assertThat(blocks(pool)).isZero();
      connection.setAutoCommit(false);
      assertThat(readOn(begin(connection, MANY))).isEqualTo(ROWS);
      assertThat(blocks(pool)).isGreaterThan(1);
    }
  }

  @Test
  void aOneRowQueryGainsNoRoundTripInATransactionAndOneOutside() throws SQLException {
    assertThat(roundTripsOfOneRow("auto", false)).isEqualTo(roundTripsOfOneRow("off", false));
    assertThat(roundTripsOfOneRow("auto", true)).isEqualTo(roundTripsOfOneRow("off", true) + 1);
  }

  @Test
  void theFirstCursorOfAConnectionCostsNoMoreRoundTripsThanALaterOne() throws SQLException {
    try (var proxy = new DatabaseProxy(database.port());
        var proxied = Jdbc.countedPool(database, proxy, AUTO, "early-commit=false");
        Connection connection = proxied.getConnection()) {
      long before = proxy.roundTrips();
      first(connection, "SELECT 1");
      long ofFirst = proxy.roundTrips() - before;
      assertThat(ofFirst)
          .isEqualTo(Jdbc.steadyRoundTrips(proxy, () -> first(connection, "SELECT 1")));
    }
  }

  private static long roundTripsOfOneRow(String size, boolean autoCommit) throws SQLException {
    try (var proxy = new DatabaseProxy(database.port());
        var proxied =
            Jdbc.countedPool(database, proxy, "fetch.block-size=" + size, "early-commit=false");
        Connection connection = proxied.getConnection()) {
      connection.setAutoCommit(autoCommit);
      return Jdbc.steadyRoundTrips(proxy, () -> first(connection, "SELECT md5('one')"));
    }
  }

  @Test
  void underAutoCommitAQuerySurvivesAMigrationAsItDoesWithoutBlocks() throws SQLException {
    database.execute("CREATE TABLE migrated AS SELECT 1 AS id");
    try (Connection connection = borrow();
        PreparedStatement query = connection.prepareStatement("SELECT * FROM migrated")) {
      for (int run = 0; run < 10; run++) {
        readOn(query.executeQuery());
      }

      database.execute("ALTER TABLE migrated ADD name text");

      ResultSet result = query.executeQuery();
      assertThat(result.getMetaData().getColumnCount()).isEqualTo(2);
      assertThat(readOn(result)).isEqualTo(1);
      await().until(() -> !isInTransaction());
    }
  }
}
