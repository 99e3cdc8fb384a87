package dev.cistern.internal.dialects.mysql;

import static dev.cistern.dialect.ErrorKind.KEEP;
import static dev.cistern.dialect.ErrorKind.READ_ONLY;
import static dev.cistern.dialect.ErrorKind.RETIRE;
import static dev.cistern.dialect.ErrorKind.SUSPECT_SIBLINGS;
import static dev.cistern.dialect.QueryBand.NONE;
import static dev.cistern.internal.dialects.Fixtures.dialect;
import static dev.cistern.internal.dialects.Fixtures.failureOf;
import static dev.cistern.internal.dialects.Fixtures.loginFailureOf;
import static dev.cistern.internal.dialects.Fixtures.tagged;
import static dev.cistern.internal.dialects.Fixtures.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.dialect.Banding;
import dev.cistern.dialect.Dialect;
import dev.cistern.dialect.ErrorKind;
import dev.cistern.dialect.QueryBand;
import dev.cistern.dialect.SessionReset;
import dev.cistern.internal.dialects.Fixtures;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.url.JdbcUrl;
import dev.cistern.testkit.DatabaseProxy;
import dev.cistern.testkit.MariaDbServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both drivers against a MariaDB server, which is private because its globals are changed. */
class MySqlFamilyDialectTest {
  private static final String STATE =
      """
      SELECT variable_name, variable_value FROM information_schema.session_variables
      WHERE variable_name NOT IN ('TIMESTAMP', 'RAND_SEED1', 'RAND_SEED2', 'LAST_GTID')
      UNION ALL SELECT variable_name, CONCAT(variable_type, variable_value) FROM information_schema.user_variables
      UNION ALL SELECT DATABASE(), CURRENT_ROLE()
      UNION ALL SELECT 'lock', IS_USED_LOCK('a')
      UNION ALL SELECT 'rows', COUNT(*) FROM t
      ORDER BY 1 LIMIT 9999""";

  private static final String FIRST_TAG =
      """
      SELECT JSON_UNQUOTE(JSON_EXTRACT(JSON_KEYS(@cistern_tags), '$[0]')),
        JSON_UNQUOTE(JSON_EXTRACT(JSON_EXTRACT(@cistern_tags, '$.*'), '$[0]'))""";

  private static final List<String> CHANGES =
      List.of(
          "SET @a = 1, @mine = 0, wait_timeout = 5000, time_zone = '+09:00', sql_mode = 'ANSI'",
          "SET NAMES utf8mb3",
          "SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE",
          "SELECT GET_LOCK('a', 0)",
          "SET ROLE `ann's`",
          "SET autocommit = 0",
          "LOCK TABLES t WRITE",
          "INSERT INTO t VALUES (1)",
          "CREATE TEMPORARY TABLE t AS SELECT 1",
          "SET sql_select_limit = 0",
          "USE information_schema");

  private static MariaDbServer server;
  private static TestDatabase database;

  @BeforeAll
  static void startServer() throws SQLException {
    server = MariaDbServer.startPrivate();
    database = server.createDatabase();
    server
        .admin()
        .execute(
            "CREATE ROLE `ann's`, limited, " + "r".repeat(128),
            "GRANT `ann's` TO " + database.user(),
            "GRANT limited TO " + database.user(),
            "GRANT " + "r".repeat(128) + " TO " + database.user(),
            "SET DEFAULT ROLE limited FOR " + database.user(),
            "SET GLOBAL character_set_client = latin1, GLOBAL character_set_results = latin1, GLOBAL character_set_connection = latin1");
    database.execute("CREATE TABLE t (a INT PRIMARY KEY)");
  }

  @AfterAll
  static void stopServer() {
    if (server != null) {
      server.close();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          mariadb |
          mariadb | sessionVariables=wait_timeout=77,long_query_time=1.5,@mine=5,@text='007'
          mariadb | transactionIsolation=READ-COMMITTED&timezone=-03:00&connectionCollation=utf8mb4_bin
          mariadb | useLocalSessionState=true&useServerPrepStmts=true&useCatalogTerm=SCHEMA
          mariadb | sessionVariables=sql_select_limit=1,wait_timeout=77
          mysql   |
          mysql   | sessionVariables=wait_timeout=77,sql_mode='',@mine=5&connectionCollation=utf8mb4_bin
          mysql   | connectionTimeZone=-03:00&forceConnectionTimeZoneToSession=true
          mysql   | useLocalSessionState=true&useServerPrepStmts=true&databaseTerm=SCHEMA
          """)
  void aResetLeavesTheSessionAsItWasAfterLogin(String driver, String options) throws SQLException {
    try (Connection connection = connect(driver, database, options)) {
      SessionReset reset = dialect(driver).prepareReset(connection);
      var atLogin = Sql.rows(connection, STATE);
      int isolation = connection.getTransactionIsolation();

      for (int round = 0; round < 2; round++) {
        for (String change : CHANGES) {
          Sql.execute(connection, change);
        }

        assertThat(reset.reset()).isTrue();
        assertThat(Sql.rows(connection, STATE)).containsExactlyInAnyOrderElementsOf(atLogin);
        assertThat(connection.getAutoCommit()).isTrue();
        assertThat(connection.getTransactionIsolation()).isEqualTo(isolation);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"mariadb, cachePrepStmts=true&useServerPrepStmts=true", "mysql, cachePrepStmts=true"})
  void afterAResetTheDriverSendsWhatItIsAskedFor(String driver, String options)
      throws SQLException {
    try (Connection connection =
        connect(driver, database, options + "&useLocalSessionState=true")) {
      SessionReset reset = dialect(driver).prepareReset(connection);
      for (int round = 0; round < 3; round++) {
        connection.setCatalog("information_schema");
        connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        try (PreparedStatement statement =
                connection.prepareStatement("SELECT CONCAT(DATABASE(), ' ', @@tx_isolation)");
            ResultSet results = statement.executeQuery()) {
          results.next();
          assertThat(results.getString(1)).isEqualTo("information_schema SERIALIZABLE");
        }
        assertThat(reset.reset()).isTrue();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mariadb, useResetConnection=false",
    "mariadb, initSql=DO 1",
    "mariadb:replication,",
    "mariadb:load-balance-read,",
    "mysql, paranoid=true",
    "mysql:loadbalance,",
    "mysql:replication,",
    "mysql, cachePrepStmts=true&useServerPrepStmts=true",
    "mysql, useConfigs=maxPerformance&useCursorFetch=true"
  })
  void aResetThatCannotBeTrustedSaysSo(String driver, String options) throws SQLException {
    try (Connection connection = connect(driver, database, options)) {
      SessionReset reset = dialect(driver).prepareReset(connection);

      assertThat(reset != null && reset.reset()).isFalse();
    }
  }

  @Test
  void aMySqlConnectionThatMayFailOverToAnotherSessionHasNoReset() throws SQLException {
    String url = through("mysql", database).url().replaceFirst("//([^/]*)", "//$1,$1");
    try (Connection connection =
        DriverManager.getConnection(url, database.user(), database.password())) {
      assertThat(dialect("mysql").prepareReset(connection)).isNull();
    }
  }

  @Test
  void aSessionThatHadNoDatabaseCannotBeResetOnceItHasOne() throws SQLException {
    TestDatabase none =
        new TestDatabase("", database.port(), "", database.user(), database.password());
    try (Connection connection = connect("mariadb", none, null)) {
      SessionReset reset = dialect("mariadb").prepareReset(connection);
      assertThat(reset.reset()).isTrue();

      Sql.execute(connection, "USE " + database.name());
      assertThat(reset.reset()).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mariadb, ''",
    "mariadb, NO_BACKSLASH_ESCAPES",
    "mysql, ''",
    "mysql, NO_BACKSLASH_ESCAPES"
  })
  void anyTagArrivesIntactInOneRoundTrip(String driver, String mode) throws SQLException {
    Banding banding = dialect(driver).banding();
    try (DatabaseProxy proxy = new DatabaseProxy(server.port());
        Connection connection = connect(driver, database.through(proxy), null)) {
      Sql.execute(connection, "SET sql_mode = '" + mode + "'");
      QueryBand.Writer writer = banding.writerFor(connection);
      Random random = new Random(3);
      QueryBand current = NONE;
      for (int round = 0; round < 200; round++) {
        QueryBand next = Fixtures.awkwardTag(random);
        banding.check(next);
        long before = proxy.roundTrips();
        writer.write(current, next);
        assertThat(proxy.roundTrips() - before).isEqualTo(1);
        current = next;

        List<String> tag = Sql.rows(connection, FIRST_TAG).get(0);
        assertThat(tagged(tag.get(0), tag.get(1))).isEqualTo(next);
      }
      writer.write(current, NONE);
      assertThat(Sql.value(connection, "SELECT @cistern_tags")).isNull();
    }
  }

  @Test
  void writingTagsOpensNoTransactionAndARollbackKeepsThem() throws SQLException {
    try (Connection connection = database.connect()) {
      connection.setAutoCommit(false);
      dialect("mariadb").banding().writerFor(connection).write(NONE, tagged("a", "1"));
      assertThat(Sql.value(connection, "SELECT @@in_transaction")).isEqualTo("0");

      Sql.execute(connection, "ROLLBACK");
      assertThat(Sql.value(connection, "SELECT @cistern_tags")).isEqualTo("{\"a\":\"1\"}");
    }
  }

  @Test
  void anIdentityIsSetWholeAndClearedToTheRoleBeforeIt() throws SQLException {
    try (Connection connection = database.connect()) {
      QueryBand.Writer writer = dialect("mariadb").banding().writerFor(connection);
      for (String name : List.of("ann's", "r".repeat(128))) {
        writer.write(NONE, user(name));
        assertThat(Sql.value(connection, "SELECT CURRENT_ROLE()")).isEqualTo(name);
        writer.write(user(name), NONE);
        assertThat(Sql.value(connection, "SELECT CURRENT_ROLE()")).isEqualTo("limited");
      }
      assertThatThrownBy(() -> writer.write(NONE, user("limited`, @a = `b")))
          .hasMessageContaining("Invalid role");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "mysql"})
  void theServersErrorsAreSorted(String driver) throws SQLException {
    Dialect dialect = dialect(driver);
    try (Connection connection = connect(driver, database, null)) {
      assertThat(
              List.of(
                  "INSERT INTO t VALUES (1), (1)",
                  "SET STATEMENT max_statement_time = 0.01 FOR SELECT SLEEP(60)",
                  "KILL QUERY CONNECTION_ID()"))
          .map(sql -> dialect.classify(failureOf(connection, sql)))
          .containsOnly(KEEP);

      server.admin().execute("SET GLOBAL read_only = ON");
      SQLException demoted = failureOf(connection, "INSERT INTO t VALUES (1)");
      server.admin().execute("SET GLOBAL read_only = OFF");
      assertThat(dialect.classify(demoted)).isEqualTo(READ_ONLY);

      assertThat(dialect.classify(failureOf(connection, "KILL CONNECTION_ID()"))).isEqualTo(RETIRE);
      assertThat(dialect.classify(failureOf(connection, "SELECT 1"))).isEqualTo(SUSPECT_SIBLINGS);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "IDENTIFIED BY 'other', CREDENTIALS_REJECTED",
    "ACCOUNT LOCK, CREDENTIALS_REJECTED",
    "PASSWORD EXPIRE, CREDENTIALS_REJECTED",
    "WITH MAX_USER_CONNECTIONS -1, SERVER_FULL"
  })
  void refusedLoginsAreSorted(String change, ErrorKind kind) throws SQLException {
    TestDatabase login = server.createUser(database);
    server.admin().execute("ALTER USER " + login.user() + " " + change);

    for (String driver : List.of("mariadb", "mysql")) {
      assertThat(dialect(driver).classify(loginFailureOf(through(driver, login))))
          .as(driver)
          .isEqualTo(kind);
    }
  }

  @Test
  void theCodeOfMySqlsIdleTimeoutIsAnOrdinaryErrorOnMariaDb() throws SQLException {
    try (Connection connection = connect("mariadb", database, null)) {
      SQLException error =
          failureOf(connection, "CREATE TRIGGER a BEFORE INSERT ON t FOR EACH ROW FOLLOWS b DO 1");

      assertThat(error.getErrorCode()).isEqualTo(4031);
      assertThat(dialect("mariadb").classify(error)).isEqualTo(KEEP);
    }
  }

  private static Connection connect(String driver, TestDatabase target, String options)
      throws SQLException {
    String url = through(driver, target).url() + (options == null ? "" : "?" + options);
    Properties properties = new Properties();
    properties.putAll(dialect(driver).driverDefaults(url));
    JdbcUrl.parse(url).values().keySet().forEach(properties::remove);
    properties.putAll(Map.of("user", target.user(), "password", target.password()));
    return DriverManager.getConnection(url, properties);
  }

  private static TestDatabase through(String driver, TestDatabase target) {
    return new TestDatabase(driver, target.port(), target.name(), target.user(), target.password());
  }
}
