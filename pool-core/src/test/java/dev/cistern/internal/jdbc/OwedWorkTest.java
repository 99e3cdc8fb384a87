package dev.cistern.internal.jdbc;

import static dev.cistern.internal.jdbc.Jdbc.first;
import static dev.cistern.internal.jdbc.Jdbc.outcome;
import static dev.cistern.internal.jdbc.Jdbc.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cistern.BorrowOptions;
import dev.cistern.CisternDataSource;
import dev.cistern.TestPools;
import dev.cistern.config.PoolSettings;
import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import dev.cistern.testkit.DatabaseProxy;
import dev.cistern.testkit.MariaDbServer;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * What the pool owes travels in front of the next statement. Each pool here has just made a
 * borrower wait, and has no timer, so it leaves all that it can to the next one.
 */
class OwedWorkTest {
  private static final String TENANT = "SELECT current_setting('app.tenant', true)";
  private static final String NAME = "SELECT name FROM item";

  private final AtomicInteger turns = new AtomicInteger();
  private TestDatabase database;
  private DatabaseProxy link;
  private CisternDataSource pool;

  private void start(String... settings) throws SQLException {
    database = PostgresServer.shared().createDatabase();
    database.execute(
        "CREATE TABLE item (n int PRIMARY KEY, name text); INSERT INTO item VALUES (1, 'public')",
        "CREATE SCHEMA a; CREATE TABLE a.item AS SELECT 1 n, 'a' AS name",
        "CREATE SCHEMA b; CREATE TABLE b.item AS SELECT 1 n, 'b'::varchar(9) AS name",
        "CREATE TYPE a.mood AS ENUM ('ok'); CREATE TABLE a.day (moods a.mood[])",
        "CREATE TYPE b.mood AS ENUM ('ok'); CREATE TABLE b.day (moods b.mood[])");
    connect(settings);
    read(pool.getConnection(), NAME);
  }

  private void connect(String... settings) {
    link = new DatabaseProxy(database.port());
    pool = Jdbc.countedPool(database, link, settings);
  }

  @AfterEach
  void stop() {
    pool.close();
    link.close();
  }

  private static String read(Connection borrowed, String query) throws SQLException {
    try (Connection connection = borrowed) {
      return readAndCommit(connection, query);
    }
  }

  private static String readAndCommit(Connection connection, String query) throws SQLException {
    connection.setReadOnly(true);
    connection.setAutoCommit(false);
    String result = first(connection, query);
    connection.commit();
    connection.setAutoCommit(true);
    connection.setReadOnly(false);
    return result;
  }

  private String nextTenant() {
    return turns.incrementAndGet() % 2 == 0 ? "a" : "b";
  }

  private Connection borrowFor(String tenant) throws SQLException {
    return pool.getConnection(BorrowOptions.defaults().withVariable("app.tenant", tenant));
  }

  /** Leaves a commit owed, and returns a connection that also needs another tenant's variable. */
  private Connection borrowWithWorkOwed() throws SQLException {
    read(borrowFor("earlier"), NAME);
    return borrowFor("mine");
  }

  private long roundTripsOf(JdbcAction request) throws SQLException {
    request.run();
    return Jdbc.steadyRoundTrips(link, request);
  }

  @Test
  void aReadOnlyTransactionTakesOneRoundTrip() throws SQLException {
    start();
    assertThat(roundTripsOf(() -> read(pool.getConnection(), NAME))).isOne();
  }

  @Test
  void soDoesOneInATenantsSchema() throws SQLException {
    start();
    JdbcAction request =
        () -> {
          String tenant = nextTenant();
          try (Connection connection = pool.getConnection()) {
            connection.setSchema(tenant);
            assertThat(readAndCommit(connection, NAME)).isEqualTo(tenant);
            connection.setSchema("public");
          }
        };
    assertThat(roundTripsOf(request)).isOne();
    assertThat(first(pool, "SHOW search_path")).isEqualTo("\"$user\", public");
    assertThat(pool.stats().sessions().resets()).isEmpty();
  }

  @Test
  void soDoesOneWithATenantsVariableTagsAndIsolation() throws SQLException {
    start();
    String seen =
        "SELECT concat_ws(' ', current_setting('app.tenant'), current_setting('application_name'),"
            + " current_setting('transaction_isolation'), current_setting('transaction_read_only'))";
    JdbcAction request =
        () -> {
          String tenant = nextTenant();
          boolean repeatable = tenant.equals("a");
          var options = BorrowOptions.defaults().withVariable("app.tenant", tenant);
          Connection connection = pool.getConnection(options.withTag("t", tenant));
          if (repeatable) {
            connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
          }
          String level = repeatable ? "repeatable read" : "read committed";
          assertThat(read(connection, seen)).isEqualTo("%s t=%1$s %s on", tenant, level);
        };
    assertThat(roundTripsOf(request)).isOne();
    assertThat(roundTripsOf(request)).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET app.tenant = 'x'",
        "select set_config('App.Tenant', 'x', false);",
        "SELECT enter('x')"
      })
  void aSettingIsUndoneAtNoCost(String set) throws SQLException {
    start();
    database.execute(
        "CREATE FUNCTION enter(t text) RETURNS void LANGUAGE plpgsql SECURITY DEFINER"
            + " AS $$ BEGIN PERFORM set_config('App.Tenant', t, false); END $$");
    JdbcAction request =
        () -> {
          try (Connection connection = pool.getConnection()) {
            run(connection, set);
            assertThat(first(connection, TENANT)).isEqualTo("x");
          }
          assertThat(first(pool, TENANT)).isEmpty();
        };
    assertThat(roundTripsOf(request)).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      work_mem          | '77MB' | 2
      statement_timeout | 5000   | 2
      statement_timeout | '1min' | 2
      statement_timeout | 999    | 3
      TimeZone          | 'Cuba' | 3""")
  void soIsTuningThatCannotHarmTheUndoing(String name, String value, int roundTrips)
      throws SQLException {
    start();
    String usual = first(pool, "SHOW " + name);
    JdbcAction request =
        () -> {
          run(pool, "SET %s TO %s".formatted(name, value));
          assertThat(first(pool, "SHOW " + name)).isEqualTo(usual);
        };
    assertThat(roundTripsOf(request)).isEqualTo(roundTrips);
  }

  /** Once defined, a variable reads as an empty text, which is no boolean and no number. */
  @Test
  void aVariableThatAFunctionMightHaveSetStaysUndefined() throws SQLException {
    start();
    database.execute(
        "CREATE FUNCTION work(debug boolean) RETURNS void LANGUAGE plpgsql AS $$ BEGIN"
            + " IF debug THEN PERFORM set_config('app.debug', 'on', false); END IF; END $$");
    String debugs = "SELECT coalesce(current_setting('app.debug', true), 'off')::boolean";
    for (int i = 0; i < 4; i++) {
      run(pool, "SELECT work(false)");
      assertThat(first(pool, debugs)).isEqualTo("f");
    }
    run(pool, "SELECT work(true)");
    assertThat(first(pool, "SHOW app.debug")).isEmpty();
  }

  @Test
  void whatADataSourceSetsAtLoginIsWhatComesBack() throws SQLException {
    start();
    var tuned =
        new PGSimpleDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            Connection connection = database.connect();
            run(connection, "SET work_mem = '9MB'");
            return connection;
          }
        };
    try (var own =
        TestPools.timeless(PoolSettings.builder().dataSource(tuned).maxSize(1).build())) {
      run(own, "SET work_mem = '77MB'");
      assertThat(first(own, "SHOW work_mem")).isEqualTo("9MB");
    }
  }

  @Test
  void aLoopOfQuickTransactionsSavesItsCommitsThoughNobodyWaits() throws SQLException {
    start();
    earlyCommitsIn(70); // The first borrower has waited for the login, and that is now forgotten.
    assertThat(earlyCommitsIn(40)).isZero();
    earlyCommitsIn(30);
    assertThat(earlyCommitsIn(100)).isEqualTo(100);
  }

  private long earlyCommitsIn(int transactions) throws SQLException {
    long before = pool.stats().sessions().earlyCommits();
    for (int i = 0; i < transactions; i++) {
      read(pool.getConnection(), NAME);
    }
    return pool.stats().sessions().earlyCommits() - before;
  }

  @Test
  void aSearchPathThatSqlSetsAndSetsBackCostsLessThanWithoutAPool() throws SQLException {
    start();
    JdbcAction request =
        () -> {
          String tenant = nextTenant();
          try (Connection connection = pool.getConnection()) {
            run(connection, "SET search_path TO " + tenant);
            assertThat(readAndCommit(connection, NAME)).isEqualTo(tenant);
            run(connection, "SET search_path TO public");
          }
        };
    assertThat(roundTripsOf(request)).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"app.tenant", "search_path"})
  void aSetThatFailsDoesNotLeaveTheLastBorrowersValue(String name) throws SQLException {
    start();
    run(pool, "SET " + name + " = earlier");
    String usual = first(pool, "SHOW " + name);
    run(pool, "SET " + name + " = earlier");
    try (Connection connection = pool.getConnection()) {
      assertThat(outcome(() -> connection.createStatement().execute("SET " + name + " = 1 +")))
          .isEqualTo("failure 42601");
      assertThat(first(connection, "SHOW " + name)).isEqualTo(usual).isNotEqualTo("earlier");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aVariableThatTheServerWillNotUnsetCostsAResetAndNobodyAFailure(boolean autoCommit)
      throws SQLException {
    start();
    stop();
    // A module that the pool does not know, with a variable that no session may change.
    PostgresServer.shared()
        .admin()
        .execute(
            "ALTER DATABASE %s SET session_preload_libraries = basic_archive"
                .formatted(database.name()));
    connect();
    read(pool.getConnection(), NAME);
    String set = "SELECT set_config('basic_archive.archive_directory', '', false)";
    for (int i = 0; i < 3; i++) {
      try (Connection connection = pool.getConnection()) {
        run(connection, "SET app.tenant = 'x'");
        connection.setAutoCommit(autoCommit);
        assertThat(outcome(() -> first(connection, set))).isEqualTo("failure 55P02");
      }
      assertThat(first(pool, TENANT)).isEmpty();
      assertThat(read(pool.getConnection(), NAME)).isEqualTo("public");
    }
    assertThat(pool.stats().totals().connects().count()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", "SELECT nothing"})
  void theUsualIsolationLevelIsNotLearnedInsideATransaction(String first) throws SQLException {
    start();
    stop();
    connect();
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      outcome(() -> connection.createStatement().execute(first));
      assertThatThrownBy(
              () -> connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ))
          .hasFieldOrPropertyWithValue("SQLState", "25001");
    }
    try (Connection connection = pool.getConnection()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      assertThat(first(connection, "SHOW transaction_isolation")).isEqualTo("serializable");
    }
  }

  @Test
  void preparedStatementsAreReusedWhateverTheTenant() throws SQLException {
    start();
    for (int tenant = 0; tenant < 30; tenant++) {
      assertThat(read(borrowFor("t" + tenant), TENANT)).isEqualTo("t" + tenant);
    }
    String prepared = "FROM pg_prepared_statements WHERE statement LIKE 'SELECT current_setting%'";
    assertThat(first(pool, "SELECT count(*) || ' ' || (max(generic_plans) > 20) " + prepared))
        .isEqualTo("1 true");
  }

  @ParameterizedTest
  @ValueSource(strings = {"setSchema", "SET search_path TO %s", "SET SCHEMA '%s'", "set_config"})
  void aStatementThatWasPreparedInOneSchemaRunsInAnother(String way) throws SQLException {
    start();
    for (int i = 0; i < 2; i++) {
      try (Connection connection = pool.getConnection()) {
        String schema = i % 2 == 0 ? "b" : "public";
        if (way.equals("setSchema") && i % 2 == 0) {
          connection.setSchema(schema);
        } else if (i % 2 == 0) {
          String setConfig = "SELECT set_config('search_path', '%s', false)";
          run(connection, (way.equals("set_config") ? setConfig : way).formatted(schema));
        }
        connection.setAutoCommit(false);
        for (int again = 0; again < 8; again++) {
          assertThat(first(connection, NAME)).isEqualTo(schema);
        }
        connection.commit();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachTenantGetsTheTypesOfItsOwnSchema(boolean autoCommit) throws SQLException {
    start("auto-commit=" + autoCommit);
    for (int i = 0; i < 4; i++) {
      try (Connection connection = pool.getConnection()) {
        connection.setSchema(nextTenant());
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO day VALUES (?)")) {
          insert.setArray(1, connection.createArrayOf("mood", new String[] {"ok"}));
          assertThat(insert.executeUpdate()).isOne();
        }
      }
    }
  }

  @Test
  void aTransactionStaysOneTransaction() throws SQLException {
    start();
    String earlier = read(pool.getConnection(), "SELECT now()");
    try (Connection connection = borrowFor("mine")) {
      connection.setReadOnly(true);
      connection.setAutoCommit(false);
      String now = first(connection, "SELECT now() FROM set_config('app.local', 'x', true), item");
      assertThat(first(connection, "SELECT now()")).isEqualTo(now).isNotEqualTo(earlier);
      assertThat(first(connection, "SHOW app.local")).isEqualTo("x");
      assertThatThrownBy(() -> database.execute("BEGIN; LOCK TABLE item NOWAIT"))
          .hasFieldOrPropertyWithValue("SQLState", "55P03");
      assertThat(outcome(() -> first(connection, "DELETE FROM item"))).isEqualTo("failure 25006");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"rollback", "ROLLBACK", "close", "auto-commit"})
  void aFailureNeverBringsTheLastBorrowersStateBack(String ending) throws SQLException {
    start();
    try (Connection connection = borrowWithWorkOwed()) {
      connection.setReadOnly(true);
      connection.setAutoCommit(ending.equals("auto-commit"));
      assertThat(outcome(() -> first(connection, "SELECT 1 / 0"))).isEqualTo("failure 22012");
      if (ending.equalsIgnoreCase("rollback")) {
        assertThat(outcome(() -> first(connection, NAME))).isEqualTo("failure 25P02");
        JdbcAction rollback = connection::rollback;
        (ending.equals("rollback") ? rollback : (JdbcAction) () -> run(connection, ending)).run();
      }
      if (!ending.equals("close")) {
        assertThat(first(connection, TENANT)).isEqualTo("mine");
      }
    }
    assertThat(read(borrowFor("earlier"), TENANT)).isEqualTo("earlier");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ifOwedWorkFailsTheStatementHasNotRun(boolean autoCommit) throws SQLException {
    start();
    try (Connection connection = pool.getConnection()) {
      database.execute(
          "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
              + " WHERE datname = current_database() AND pid <> pg_backend_pid()");
      connection.setAutoCommit(autoCommit);
      assertThatThrownBy(() -> run(connection, "DELETE FROM item"))
          .isInstanceOf(SQLException.class);
      assertThat(connection.isClosed()).isTrue();
    }
    assertThat(first(pool, NAME)).isEqualTo("public");
  }

  @Test
  void theBorrowerSeesItsOwnResultsAlsoWhenItRunsTheStatementAgain() throws SQLException {
    start();
    try (Connection connection = borrowWithWorkOwed();
        PreparedStatement query = connection.prepareStatement("SELECT ?::int AS n, ?::timestamp")) {
      Timestamp time = Timestamp.valueOf("2001-02-03 04:05:06");
      query.setInt(1, 7);
      query.setTimestamp(2, time);
      time.setTime(0);
      assertThatThrownBy(() -> query.setInt(3, 0))
          .hasMessageContaining("3")
          .hasMessageContaining("2");

      ResultSet result = query.executeQuery();
      assertThat(result.next()).isTrue();
      assertThat(result.getInt("n") + " " + result.getString(2)).isEqualTo("7 2001-02-03 04:05:06");
      assertThat(result.getStatement()).isSameAs(query);
      assertThat(query.getResultSet()).isSameAs(result);
      assertThat(query.getUpdateCount()).isEqualTo(-1);
      assertThat(query.getMetaData().getColumnLabel(1)).isEqualTo("n");
      assertThat(query.getParameterMetaData().getParameterCount()).isEqualTo(2);
      assertThat((Throwable) query.getWarnings()).isNull();

      query.setInt(1, 8);
      ResultSet again = query.executeQuery();
      assertThat(result.isClosed()).isTrue();
      assertThat(again.next()).isTrue();
      assertThat(again.getInt(1) + " " + again.getString(2)).isEqualTo("8 2001-02-03 04:05:06");
      assertThat(query.getMoreResults()).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void andItsOwnCountsWarningsAndErrors(boolean prepared) throws SQLException {
    start();
    database.execute(
        "CREATE FUNCTION warn() RETURNS int LANGUAGE plpgsql"
            + " AS $$BEGIN RAISE WARNING 'mine'; RETURN 1; END$$");
    String update = "UPDATE item SET n = warn()";
    try (Connection connection = borrowWithWorkOwed();
        Statement statement =
            prepared ? connection.prepareStatement(update) : connection.createStatement()) {
      assertThat(
              statement instanceof PreparedStatement it
                  ? it.executeUpdate()
                  : statement.executeUpdate(update))
          .isOne();
      assertThat((Throwable) statement.getWarnings()).hasMessage("mine");
      assertThat((Throwable) statement.getWarnings().getNextWarning()).isNull();
      assertThat(statement.getMoreResults()).isFalse();
      assertThat(statement.getUpdateCount()).isEqualTo(-1);
    }
    String wrong = prepared ? "SELECT ?" : "SELECT nothing";
    JdbcUser failing = prepared ? c -> first(c, wrong) : c -> run(c, wrong);
    try (Connection connection = borrowWithWorkOwed();
        Connection plain = database.connect()) {
      assertThat(messageOf(connection, failing)).isEqualTo(messageOf(plain, failing));
      assertThat(first(connection, TENANT)).isEqualTo("mine");
    }
  }

  private interface JdbcUser {
    void use(Connection connection) throws SQLException;
  }

  private static String messageOf(Connection connection, JdbcUser failing) {
    return assertThrows(SQLException.class, () -> failing.use(connection)).getMessage();
  }

  @ParameterizedTest
  @ValueSource(strings = {"batch", "keys", "call", "cursor", "vacuum", "write"})
  void whatCannotCarryTheWorkRunsAfterIt(String kind) throws SQLException {
    start();
    String insert = "INSERT INTO item VALUES (2, current_setting('app.tenant'))";
    try (Connection connection = borrowWithWorkOwed()) {
      connection.setAutoCommit(!kind.matches("cursor|write"));
      switch (kind) {
        case "batch" -> {
          PreparedStatement batch = connection.prepareStatement(insert);
          batch.addBatch();
          assertThat(batch.executeBatch()).containsExactly(1);
        }
        case "keys" -> {
          Statement statement = connection.createStatement();
          statement.executeUpdate(insert, Statement.RETURN_GENERATED_KEYS);
          assertThat(statement.getGeneratedKeys().next()).isTrue();
        }
        case "call" -> connection.prepareCall(insert).execute();
        case "cursor" -> {
          PreparedStatement statement = connection.prepareStatement(insert + " RETURNING n");
          statement.setFetchSize(1);
          assertThat(statement.executeQuery().next()).isTrue();
        }
        case "vacuum" -> run(connection, "VACUUM item", insert);
        default -> connection.prepareStatement(insert).executeUpdate();
      }
      connection.setAutoCommit(true);
    }
    assertThat(database.query(NAME + " WHERE n = 2")).containsExactly("mine");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCarrierWhosePlanIsOutdatedRunsAgain(boolean autoCommit) throws SQLException {
    start("auto-commit=" + autoCommit);
    for (int i = 0; i < 16; i++) {
      if (i == 8) {
        run(pool, "ALTER TABLE item ADD more int; COMMIT");
      }
      try (Connection connection = borrowFor(nextTenant())) {
        assertThat(first(connection, "SELECT * FROM item")).isEqualTo("1");
      }
    }
  }

  @Test
  void aVariableGoesBackToWhatInitSqlGaveIt() throws SQLException {
    start("init-sql=SET app.tenant = 'nobody'");
    assertThat(read(borrowFor("a"), TENANT)).isEqualTo("a");
    assertThat(read(pool.getConnection(), TENANT)).isEqualTo("nobody");
  }

  @Test
  void aTenantsDatabaseOnMariaDbCostsOnlyItsOwnRoundTrip() throws SQLException {
    database = MariaDbServer.shared().admin(MariaDbServer.shared().createDatabase());
    String[] tenants = {database.name() + "_a", database.name() + "_b"};
    for (String tenant : tenants) {
      database.execute("CREATE DATABASE " + tenant, "CREATE TABLE " + tenant + ".item (n int)");
    }
    connect();
    JdbcAction request =
        () -> {
          String tenant = tenants[turns.incrementAndGet() % 2];
          try (Connection connection = pool.getConnection()) {
            connection.setCatalog(tenant);
            assertThat(readAndCommit(connection, "SELECT DATABASE(), count(*) FROM item"))
                .isEqualTo(tenant);
            connection.setCatalog(database.name());
            assertThat(connection.getCatalog()).isEqualTo(database.name());
          }
        };
    assertThat(roundTripsOf(request)).as("the change, the query and the commit").isEqualTo(3);
    assertThat(first(pool, "SELECT DATABASE()")).isEqualTo(database.name());
  }
}
