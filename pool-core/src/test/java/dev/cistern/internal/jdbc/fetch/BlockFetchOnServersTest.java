package dev.cistern.internal.jdbc.fetch;

import static dev.cistern.internal.jdbc.Jdbc.first;
import static dev.cistern.internal.jdbc.Jdbc.pool;
import static dev.cistern.internal.jdbc.Jdbc.run;
import static dev.cistern.internal.jdbc.Rows.AUTO;
import static dev.cistern.internal.jdbc.Rows.begin;
import static dev.cistern.internal.jdbc.Rows.blocks;
import static dev.cistern.internal.jdbc.Rows.readOn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.BorrowOptions;
import dev.cistern.config.FetchBlockSize;
import dev.cistern.internal.jdbc.Rows;
import dev.cistern.testkit.MariaDbServer;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Block fetch changes no result on any server that runs here. */
class BlockFetchOnServersTest {
  private static final int ROWS = 2_000;
  private static final String ALL = "SELECT id, words, bytes FROM mixed ORDER BY id";

  @Nested
  class OnPostgres extends OnAnyServer {
    @Override
    TestDatabase createDatabase() throws SQLException {
      TestDatabase created = PostgresServer.shared().createDatabase();
      created.execute("CREATE TABLE mixed (id int PRIMARY KEY, words text, bytes bytea)");
      return created;
    }
  }

  @Nested
  class OnMariaDb extends OnAnyServer {
    @Override
    TestDatabase createDatabase() throws SQLException {
      TestDatabase created = MariaDbServer.shared().createDatabase();
      created.execute(
          "CREATE TABLE mixed (id INT PRIMARY KEY, words TEXT CHARSET utf8mb4, bytes BLOB)");
      return created;
    }
  }

  @Nested
  class OnH2 extends OnAnyServer {
    private Server server;
    private Connection keepsTheDatabase;

    @Override
    TestDatabase createDatabase() throws SQLException {
      System.setProperty("h2.bindAddress", "127.0.0.1");
      keepsTheDatabase = DriverManager.getConnection("jdbc:h2:mem:blocks", "reader", "secret");
      server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
      var created = new TestDatabase("h2:tcp", server.getPort(), "mem:blocks", "reader", "secret");
      created.execute("CREATE TABLE mixed (id INT PRIMARY KEY, words VARCHAR, bytes VARBINARY)");
      return created;
    }

    @AfterAll
    void stopServer() throws SQLException {
      server.stop();
      keepsTheDatabase.close();
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class OnAnyServer {
    private TestDatabase database;

    abstract TestDatabase createDatabase() throws SQLException;

    @BeforeAll
    void fillTable() throws SQLException {
      database = createDatabase();
      Random random = new Random(7);
      try (Connection connection = database.connect();
          var insert = connection.prepareStatement("INSERT INTO mixed VALUES (?, ?, ?)")) {
        connection.setAutoCommit(false);
        for (int id = 1; id <= ROWS; id++) {
          byte[] bytes = new byte[random.nextInt(id)];
          random.nextBytes(bytes);
          insert.setInt(1, id);
          insert.setString(2, random.nextBoolean() ? "Zoë\r\n".repeat(random.nextInt(40)) : null);
          insert.setBytes(3, random.nextBoolean() ? bytes : null);
          insert.addBatch();
        }
        insert.executeBatch();
        connection.commit();
      }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "1KB", "64KB"})
    void everyRowIsAsTheDriverAloneGivesIt(String size) throws SQLException {
      try (var pool = pool(database.properties(), "fetch.block-size=" + size);
          Connection pooled = pool.getConnection();
          Connection plain = database.connect()) {
        assertThat(describe(pooled)).isEqualTo(describe(plain));
        assertThat(pool.stats().totals().rowsFetched()).isEqualTo(ROWS);
        assertThat(blocks(pool)).isGreaterThan(1);
      }
    }

    private static List<List<Object>> describe(Connection connection) throws SQLException {
      List<List<Object>> rows = new ArrayList<>();
      try (PreparedStatement statement = connection.prepareStatement(ALL);
          ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          rows.add(
              Arrays.asList(
                  result.getInt(1),
                  result.getString(2),
                  result.wasNull(),
                  Arrays.toString(result.getBytes(3)),
                  result.getRow(),
                  result.isFirst(),
                  result.isLast()));
        }
      }
      return rows;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 15, 16, 17, 63, 64, 65, 128, 255, 256, 257})
    void aResultMayEndAnywhereInABlock(int rows) throws SQLException {
      try (var pool = pool(database.properties(), AUTO);
          Connection connection = pool.getConnection();
          var query =
              connection.prepareStatement("SELECT id FROM mixed WHERE id <= ? ORDER BY 1")) {
        query.setInt(1, rows);
        // Often enough for a driver to prepare it on the server.
        for (int execution = 0; execution < 7; execution++) {
          assertThat(readOn(query.executeQuery())).isEqualTo(rows);
        }
      }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 16, 64, 65, 1_000})
    void maxRowsIsRespected(int maxRows) throws SQLException {
      try (var pool = pool(database.properties(), AUTO);
          Connection connection = pool.getConnection();
          Statement statement = connection.createStatement()) {
        statement.setMaxRows(maxRows);
        assertThat(readOn(statement.executeQuery(ALL))).isEqualTo(maxRows);
        statement.setMaxRows(0);
        assertThat(readOn(statement.executeQuery(ALL))).isEqualTo(ROWS);
      }
    }

    @Test
    void anExplicitFetchSizeWins() throws SQLException {
      try (var pool = pool(database.properties(), AUTO);
          Connection connection = pool.getConnection();
          Statement statement = connection.createStatement()) {
        statement.setFetchSize(100);
        assertThat(readOn(statement.executeQuery(ALL))).isEqualTo(ROWS);
        assertThat(blocks(pool)).isEqualTo(ROWS / 100);
        assertThat(statement.getFetchSize()).isEqualTo(100);
      }
    }

    @Test
    void aScrollableResultIsLeftToTheDriver() throws SQLException {
      try (var pool = pool(database.properties(), AUTO);
          Connection connection = pool.getConnection();
          Statement statement =
              connection.createStatement(
                  ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY);
          ResultSet result = statement.executeQuery(ALL)) {
        assertThat(result.last()).isTrue();
        result.beforeFirst();
        assertThat(readOn(result)).isEqualTo(ROWS);
        assertThat(blocks(pool)).isZero();
      }
    }

    @Test
    void aSecondQueryLeavesTheFirstResultWhole() throws SQLException {
      try (var pool = pool(database.properties(), AUTO);
          Connection connection = pool.getConnection()) {
        ResultSet outer = begin(connection, ALL);
        assertThat(readOn(begin(connection, ALL))).isEqualTo(ROWS);
        assertThat(readOn(outer)).isEqualTo(ROWS);
      }
    }

    @Test
    void aStatementCanRunAgainBeforeItsResultIsRead() throws SQLException {
      try (var pool = pool(database.properties(), AUTO);
          Connection connection = pool.getConnection();
          Statement statement = connection.createStatement()) {
        assertThat(statement.execute(ALL)).isTrue();
        assertThat(statement.executeUpdate("UPDATE mixed SET id = 1 WHERE id < 0")).isZero();
        assertThat(statement.execute(ALL)).isTrue();
        assertThat(statement.getMoreResults()).isFalse();
        assertThat(statement.execute(ALL)).isTrue();
        assertThat(readOn(statement.getResultSet())).isEqualTo(ROWS);
      }
    }

    @Test
    void aBorrowsBlockSizeEndsWithIt() throws SQLException {
      var inBlocks = BorrowOptions.defaults().withFetchBlockSize(FetchBlockSize.AUTO);
      try (var pool = pool(database.properties())) {
        try (Connection connection = pool.getConnection(inBlocks)) {
          readOn(begin(connection, ALL));
        }
        Rows.count(pool, ALL);
        assertThat(pool.stats().totals().rowsFetched()).isEqualTo(ROWS);
      }
    }

    @Test
    void aResultThatIsLeftOpenDoesNotReachTheNextBorrower() throws SQLException {
      database.execute("CREATE TABLE later (n INT)");
      long claimed = HeapShare.OF_THIS_JVM.claimed();
      try (var pool = pool(database.properties(), AUTO)) {
        try (Connection connection = pool.getConnection()) {
          ResultSet result = begin(connection, ALL);
          for (int row = 1; row < 100; row++) {
            result.next();
          }
        }
        assertThat(HeapShare.OF_THIS_JVM.claimed()).isEqualTo(claimed);
        try (Connection connection = pool.getConnection()) {
          run(connection, "INSERT INTO later VALUES (1)");
          assertThat(database.query("SELECT n FROM later")).containsExactly("1");
          assertThat(first(connection, ALL)).isEqualTo("1");
        }
        assertThat(pool.stats().totals().connects().count()).isOne();
      }
    }
  }
}
