package dev.cistern.internal.jdbc.fetch;

import static dev.cistern.internal.jdbc.Rows.AUTO;
import static dev.cistern.internal.jdbc.Rows.begin;
import static dev.cistern.internal.jdbc.Rows.blocks;
import static dev.cistern.internal.jdbc.Rows.readOn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cistern.CisternDataSource;
import dev.cistern.internal.jdbc.Jdbc;
import dev.cistern.internal.jdbc.Rows;
import dev.cistern.testkit.DatabaseProxy;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On PostgreSQL: what a small result pays for block fetch, and whose fetch size holds. */
class FirstBlockTest {
  private static final String NARROW = "SELECT n FROM generate_series(1, 10000) n";
  private static final String WIDE = "SELECT n, repeat('x', 1000) FROM generate_series(1, 3000) n";
  private static TestDatabase database;

  @BeforeAll
  static void createDatabase() throws SQLException {
    database = PostgresServer.shared().createDatabase();
    database.execute("CREATE TABLE log (n int)");
  }

  @Test
  void aQueryThatHasRunBeforeComesInOneBlockAndHoldsNoHeapAfterwards() throws SQLException {
    long claimed = HeapShare.OF_THIS_JVM.claimed();
    try (var pool = Jdbc.pool(database.properties(), AUTO)) {
      assertThat(blocksOf(pool, NARROW)).isGreaterThan(1);
      assertThat(blocksOf(pool, NARROW)).isOne();
      assertThat(blocksOf(pool, NARROW + " WHERE true")).isGreaterThan(1);
    }
    assertThat(HeapShare.OF_THIS_JVM.claimed()).isEqualTo(claimed);
  }

  @Test
  void theFirstBlockOfALargeResultKeepsToTheBlockSize() throws SQLException {
    try (var pool = Jdbc.pool(database.properties(), "fetch.block-size=16KB")) {
      Rows.count(pool, WIDE);
      assertThat(firstBlock(pool, WIDE)).isEqualTo(16);
    }
  }

  @Test
  void narrowRowsOfAnEarlierRunAreNotTrustedWhereTheTypesAllowWideOnes() throws SQLException {
    int fitIfWide = (int) (Runtime.getRuntime().maxMemory() / 4 / (64 << 10));
    String unbounded = "SELECT n, ''::text FROM generate_series(1, " + 2 * fitIfWide + ") n";
    try (var pool = Jdbc.pool(database.properties(), AUTO)) {
      Rows.count(pool, unbounded);
      assertThat(firstBlock(pool, unbounded)).isBetween(BlockSizer.FIRST_ROWS + 1, fitIfWide);
    }
  }

  @Test
  void theBytesOfAnEarlierRunEarnALargeFirstBlockOnlyIfTheQueryHasNoParameters()
      throws SQLException {
    int rows = 2 * (int) (Runtime.getRuntime().maxMemory() / 4 / (64 << 10));
    String query = "SELECT n, repeat('x', 100) FROM generate_series(1, %s) n";
    try (var pool = Jdbc.pool(database.properties(), AUTO);
        Connection connection = pool.getConnection();
        PreparedStatement fixed = connection.prepareStatement(query.formatted(rows));
        PreparedStatement bound = connection.prepareStatement(query.formatted("?"))) {
      bound.setInt(1, rows);
      readOn(fixed.executeQuery());
      readOn(bound.executeQuery());

      assertThat(bound.executeQuery().getFetchSize()).isLessThanOrEqualTo(rows / 2);
      assertThat(fixed.executeQuery().getFetchSize()).isGreaterThan(rows);
    }
  }

  @Test
  void aQueryWhoseParametersSelectFewRowsAndThenManyAgainComesInOneBlock() throws SQLException {
    try (var pool = Jdbc.pool(database.properties(), AUTO);
        Connection connection = pool.getConnection();
        PreparedStatement query = connection.prepareStatement("SELECT generate_series(1, ?)")) {
      for (int rows : new int[] {5_000, 100}) {
        query.setInt(1, rows);
        readOn(query.executeQuery());
      }

      query.setInt(1, 5_000);
      assertThat(query.executeQuery().getFetchSize()).isGreaterThan(5_000);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "text, true",
    "real[], true",
    "varchar(5)[], true",
    "varchar(5), false",
    "uuid, false"
  })
  void emptyValuesEarnALargeBlockOnlyIfTheirTypeBoundsThem(String type, boolean isUnbounded)
      throws SQLException {
    long fitIfWide = Runtime.getRuntime().maxMemory() / 4 / (64 << 10);
    String query = "SELECT n, NULL::" + type + " FROM generate_series(1, 5000) n";
    try (var pool =
            Jdbc.pool(database.properties(), "fetch.block-size=1GB", "fetch.max-block-size=1GB");
        Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      ResultSet result = statement.executeQuery(query);
      for (int row = result.getFetchSize(); row > 0; row--) {
        result.next();
      }
      assertThat(result.getFetchSize() <= fitIfWide).isEqualTo(isUnbounded);
    }
  }

  @Test
  void theReaderDoesNotWaitForThePoolsOwnCommitAndALaterWriteDoes() throws SQLException {
    try (var network = new DatabaseProxy(database.port());
        var pool = Jdbc.pool(database.through(network).properties(), AUTO);
        Connection connection = pool.getConnection()) {
      network.delay(Duration.ofMillis(1));
      readOn(begin(connection, NARROW));
      readOn(begin(connection, NARROW));
      ResultSet result = begin(connection, NARROW);

      network.freeze();
      assertThat(readOn(result)).isEqualTo(10_000);
      result.getStatement().close();
      network.thaw();

      Jdbc.run(connection, "INSERT INTO log VALUES (1)");
      assertThat(database.query("SELECT n FROM log")).containsExactly("1");
      readOn(begin(connection, NARROW));
      await().until(() -> idleInTransaction() == 0);
    }
  }

  @Test
  void theDriversOwnFetchSizeWins() throws SQLException {
    try (var pool =
        Jdbc.pool(database.properties(), AUTO, "driver-properties.defaultRowFetchSize=500")) {
      assertThat(blocksOf(pool, NARROW)).isEqualTo(20);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "maxResultBuffer=200K",
        "maxResultBuffer=200000&adaptiveFetch=true",
        "maxResultBuffer=200k&adaptiveFetch=true&defaultRowFetchSize=10"
      })
  void noBlockPassesTheDriversLimit(String parameters) throws SQLException {
    try (var pool =
        Jdbc.pool(database.properties(), AUTO, "url=" + database.url() + "?" + parameters)) {
      assertThat(Rows.count(pool, WIDE)).isEqualTo(3_000);
      assertThat(Rows.count(pool, WIDE)).isEqualTo(3_000);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10})
  void aToolsFetchSizeCanBeOverridden(int fetchSize) throws SQLException {
    try (var pool =
            Jdbc.pool(
                database.properties(), "fetch.block-size=1MB", "fetch.override-fetch-size=true");
        Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      statement.setFetchSize(fetchSize);

      assertThat(readOn(statement.executeQuery(WIDE))).isEqualTo(3_000);
      assertThat(blocks(pool)).isEqualTo(4);
      assertThat(statement.getFetchSize()).isEqualTo(fetchSize);
    }
  }

  private static long blocksOf(CisternDataSource pool, String query) throws SQLException {
    long before = blocks(pool);
    Rows.count(pool, query);
    return blocks(pool) - before;
  }

  private static int firstBlock(CisternDataSource pool, String query) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return begin(connection, query).getFetchSize();
    }
  }

  private static int idleInTransaction() throws SQLException {
    return database
        .query(
            "SELECT pid FROM pg_stat_activity"
                + " WHERE datname = current_database() AND state LIKE 'idle in%'")
        .size();
  }
}
