package dev.cistern.internal.jdbc;

import static dev.cistern.internal.jdbc.Jdbc.assertNoReset;
import static dev.cistern.internal.jdbc.Jdbc.assertUndone;
import static dev.cistern.internal.jdbc.Jdbc.first;
import static dev.cistern.internal.jdbc.Jdbc.pool;
import static dev.cistern.internal.jdbc.Jdbc.run;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.CisternDataSource;
import dev.cistern.TestPools;
import dev.cistern.testkit.DatabaseProxy;
import dev.cistern.testkit.MariaDbServer;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The pool looks up only the names in use, behind the borrower, and as the server matches them. */
class NameLookUpTest {
  private static final String TENANT = "SELECT concat(current_setting('app.tenant', true))";
  private static final String SETS =
      "LANGUAGE sql AS $$ SELECT set_config('app.tenant', '1', false) $$";
  private static final String LONG_NAME = "f".repeat(63);
  private static final int TENANTS = 20;

  private static TestDatabase database;

  @BeforeAll
  static void createDatabase() throws SQLException {
    database = PostgresServer.shared().createDatabase();
    database.execute(
        "CREATE TABLE item (n int PRIMARY KEY)",
        "CREATE FUNCTION %s() RETURNS text %s".formatted(LONG_NAME, SETS),
        "CREATE FUNCTION \"Aa\"() RETURNS text RETURN ''",
        "CREATE FUNCTION \"BB\"() RETURNS text " + SETS,
        "CREATE FUNCTION item() RETURNS text " + SETS,
        "CREATE FUNCTION step(text, int) RETURNS text " + SETS,
        "CREATE AGGREGATE gathers(int) (SFUNC = step, STYPE = text)",
        "CREATE VIEW windowed AS SELECT gathers(1) OVER ()",
        "CREATE FUNCTION fires() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM item(); RETURN NULL; END'",
        "CREATE TABLE part (n int REFERENCES item)",
        "CREATE TRIGGER fire AFTER TRUNCATE ON part EXECUTE FUNCTION fires()",
        "CREATE SCHEMA other",
        "CREATE VIEW other.item AS SELECT item() n",
        "CREATE FUNCTION enter() RETURNS text LANGUAGE sql"
            + " AS $$ SELECT set_config('search_path', 'other', true) $$",
        "CREATE FUNCTION elsewhere() RETURNS text SET search_path = other LANGUAGE sql AS 'TABLE item'",
        "CREATE FUNCTION hides() RETURNS text LANGUAGE sql AS $$ SELECT item();"
            + " SELECT set_config('search_path', 'other', false) $$");
    for (int tenant = 0; tenant < TENANTS; tenant++) {
      database.execute("CREATE SCHEMA t%s CREATE TABLE orders (n serial)".formatted(tenant));
    }
  }

  private static long lookUps(CisternDataSource pool, DatabaseProxy proxy) throws SQLException {
    pool.getConnection().close(); // The one connection is lent only once its look-up is over.
    return proxy.catalogQueries();
  }

  @Test
  void neitherTheLoginNorTheFirstAnswerWaitsForTheCatalog() throws SQLException {
    try (var proxy = new DatabaseProxy(database.port());
        var pool = Jdbc.countedPool(database, proxy)) {
      try (Connection connection = pool.getConnection()) {
        first(connection, "SELECT count(*) FROM item");
        assertThat(proxy.catalogQueries()).isZero();
      }
      assertThat(lookUps(pool, proxy)).isOne();
      assertNoReset(pool);
    }
  }

  @Test
  void aWriterLeavesACheckToAReaderUntilItsSecondIsOver() throws SQLException {
    String write = "DELETE FROM item";
    String read = "TABLE item";
    var millis = new AtomicLong();
    try (var proxy = new DatabaseProxy(database.port());
        var pool =
            TestPools.timeless(
                Jdbc.settings(database.through(proxy).properties()).build(),
                () -> MILLISECONDS.toNanos(millis.get()))) {
      run(pool, read, write);
      long atFirst = lookUps(pool, proxy);

      millis.set(900);
      run(pool, read, write);
      assertThat(lookUps(pool, proxy)).isEqualTo(atFirst);
      run(pool, read);
      assertThat(lookUps(pool, proxy)).isEqualTo(atFirst + 1);

      millis.addAndGet(1000);
      run(pool, write);
      assertThat(lookUps(pool, proxy)).isEqualTo(atFirst + 2);
    }
  }

  @Test
  void withoutResetsNothingIsLookedUp() throws SQLException {
    try (var proxy = new DatabaseProxy(database.port());
        var pool = Jdbc.countedPool(database, proxy, "reset=never")) {
      run(pool, "SELECT item()", "DELETE FROM item");
      Jdbc.inTransaction(pool.getConnection(), null, "SELECT count(*) FROM part");
      assertThat(lookUps(pool, proxy)).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WITH c%1$s AS (SELECT n AS n%1$s FROM item) SELECT a%1$s.n%1$s FROM c%1$s a%1$s",
        "CREATE TABLE made%1$s (n varchar(9) DEFAULT now()); DROP TABLE made%1$s",
        "INSERT INTO t%s.orders DEFAULT VALUES"
      })
  void namesThatNeverRepeatSoonCostNoLookUp(String template) throws SQLException {
    try (var proxy = new DatabaseProxy(database.port());
        var pool = Jdbc.countedPool(database, proxy)) {
      long halfway = 0;
      for (int i = 0; i < TENANTS; i++) {
        halfway = i == TENANTS / 2 ? lookUps(pool, proxy) : halfway;
        run(pool, template.formatted(i));
      }
      assertThat(lookUps(pool, proxy)).isEqualTo(halfway);
      assertNoReset(pool);
    }
  }

  static Stream<String> inexactUses() {
    return Stream.of(
        "SELECT " + LONG_NAME + "_and_more()",
        "SELECT U&\"\\0069tem\"()",
        "SELECT \"BB\"()", // It has the hash of "Aa".
        "SELECT item()",
        "TABLE windowed",
        "TRUNCATE item CASCADE",
        "SELECT table_to_xml('windowed', true, true, '')",
        "TABLE other.item",
        "SELECT elsewhere()",
        "SELECT hides()");
  }

  @ParameterizedTest
  @MethodSource("inexactUses")
  void aNameIsNeverTakenForAHarmlessOneThatItResembles(String change) throws SQLException {
    try (var pool = pool(database.properties())) {
      assertNoReset(pool, "SELECT \"Aa\"(), n FROM item");
      assertUndone(pool, change, TENANT);
      assertUndone(pool, change, TENANT);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "SET search_path = other", "SET LOCAL search_path = other", "SELECT enter()"})
  void aNameIsFollowedIntoTheSchemaThatTheBorrowerChose(String choice) throws SQLException {
    try (var pool = pool(database.properties())) {
      assertNoReset(pool, "TABLE item");
      for (int borrow = 0; borrow < 2; borrow++) {
        try (Connection connection = pool.getConnection()) {
          connection.setAutoCommit(false);
          if (choice.isEmpty()) {
            connection.setSchema("other");
          } else {
            run(connection, choice);
          }
          assertThat(first(connection, "TABLE item")).isEqualTo("1");
          connection.commit();
        }
        assertThat(first(pool, TENANT)).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "schema=other",
        "init-sql=SET search_path = other",
        "driver-properties.currentSchema=other"
      })
  void andIntoThePoolsOwnSchema(String setting) throws SQLException {
    try (var pool = pool(database.properties(), setting)) {
      assertUndone(pool, "TABLE item", TENANT);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"SET search_path = other, public", "SELECT 1", "SET app.pins = 1"})
  void andIntoTheSchemaOfAHolderUnderMultiplex(String earlier) throws SQLException {
    try (var pool = Jdbc.pool(database.properties(), "multiplex=true")) {
      try (Connection holder = pool.getConnection()) {
        if (!earlier.contains("search_path")) {
          holder.setSchema("other");
        }
        Jdbc.run(holder, earlier);
        Jdbc.run(holder, "TABLE item");
      }

      assertThat(first(pool, TENANT)).isEmpty();
    }
  }

  @Test
  void aBodyBeyondTheDriversResultBufferCountsAsAChangeAndCostsNoConnection() throws SQLException {
    database.execute(
        "CREATE FUNCTION bulky() RETURNS int LANGUAGE sql AS 'SELECT 1 %s'"
            .formatted(" ".repeat(20_000)));
    try (var pool = pool(database.properties(), "driver-properties.maxResultBuffer=10K")) {
      run(pool, "SELECT bulky(), \"Aa\"()");
      run(pool, "SELECT \"Aa\"()");
      pool.getConnection().close();
      assertThat(pool.stats().sessions().resets()).containsExactly(entry("routine", 1L));
      assertThat(pool.stats().totals().connects().count()).isOne();
    }
  }

  @Test
  void aLookUpThatFailsInsideATransactionDoesNotEndIt() throws SQLException {
    TestDatabase own = PostgresServer.shared().createDatabase();
    own.execute("CREATE TABLE t (n int)");
    PostgresServer.shared().admin(own).execute("REVOKE SELECT ON pg_policy FROM PUBLIC");
    try (var pool = pool(own.properties(), "fetch.block-size=auto");
        Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      run(connection, "INSERT INTO t VALUES (7)");
      assertThat(first(connection, "TABLE t")).isEqualTo("7");
      assertThat(pool.snapshot().notes()).anyMatch(note -> note.contains("could not be read"));
      connection.commit();
    }
    assertThat(own.query("TABLE t")).containsExactly("7");
  }

  @Test
  void mariaDbMatchesNamesWithoutRegardToAccents() throws SQLException {
    TestDatabase maria = MariaDbServer.shared().createDatabase();
    MariaDbServer.shared().admin().execute("SET GLOBAL log_bin_trust_function_creators = 1");
    maria.execute(
        "CREATE FUNCTION café() RETURNS INT RETURN (SELECT @tenant := 1)",
        "CREATE TABLE größe (n INT)");
    try (var pool = pool(maria.properties())) {
      assertNoReset(pool, "INSERT INTO größe VALUES (1)");
      for (String change :
          new String[] {"SELECT cafe()", "SELECT CÄFE()", "SELECT 1e0INTO @tenant"}) {
        assertUndone(pool, change, "SELECT @tenant");
      }
      assertThat(pool.snapshot().notes()).isEmpty();
    }
  }
}
