package dev.cistern.internal.jdbc;

import static dev.cistern.internal.jdbc.Jdbc.assertNoReset;
import static dev.cistern.internal.jdbc.Jdbc.assertUndone;
import static dev.cistern.internal.jdbc.Jdbc.first;
import static dev.cistern.internal.jdbc.Jdbc.pool;
import static dev.cistern.internal.jdbc.Jdbc.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cistern.TestPools;
import dev.cistern.testkit.DatabaseProxy;
import dev.cistern.testkit.PgBouncer;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What functions, views and triggers do to a session on PostgreSQL reaches nobody else. */
class PostgresHiddenStateTest {
  private static final String STATE =
      """
      SELECT concat(current_setting('app.tenant', true), to_regclass('pg_temp.scratch'),
        (SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
        (SELECT pg_listening_channels()))""";

  private static final String SET_TENANT =
      "CREATE OR REPLACE FUNCTION %s(t text) RETURNS text LANGUAGE sql"
          + " AS $$ SELECT set_config('app.tenant', t, false) $$";

  private static final String SCHEMA =
      SET_TENANT.formatted("set_tenant")
          + """
          ;
          CREATE SCHEMA other;
          CREATE FUNCTION other."Outer"() RETURNS text STABLE LANGUAGE plpgsql
            AS $$ BEGIN RETURN set_tenant('1'); END $$;
          CREATE FUNCTION by_set() RETURNS void LANGUAGE plpgsql
            AS $$ DECLARE x int; BEGIN IF x IS NULL THEN SET app.tenant = '1'; END IF; END $$;
          CREATE FUNCTION pieced() RETURNS text LANGUAGE sql
            AS $$ SELECT set_config('app.ten' || 'ant', '1', false) $$;
          CREATE FUNCTION sets_and_listens() RETURNS void LANGUAGE sql
            AS $$ SELECT set_tenant('1'); LISTEN news $$;
          CREATE FUNCTION dynamic() RETURNS void LANGUAGE plpgsql
            AS $$ BEGIN EXECUTE 'SE' || 'T app.tenant = 1'; RAISE DEBUG 'no load '; END $$;
          CREATE FUNCTION atomic() RETURNS text BEGIN ATOMIC SELECT set_tenant('1'); END;
          CREATE FUNCTION defaulted(t text DEFAULT set_tenant('1')) RETURNS text RETURN t;
          CREATE FUNCTION locks() RETURNS boolean LANGUAGE sql AS 'SELECT pg_try_advisory_lock(7)';
          CREATE FUNCTION listens() RETURNS void LANGUAGE sql AS 'LISTEN news';
          CREATE FUNCTION scratches() RETURNS void LANGUAGE plpgsql
            AS $$ BEGIN CREATE TEMP TABLE scratch (n int); END $$;
          CREATE FUNCTION loads() RETURNS void LANGUAGE sql AS 'LOAD $$auto_explain$$';
          CREATE FUNCTION loads_unseen() RETURNS void LANGUAGE plpgsql
            AS $$ BEGIN EXECUTE 'LOAD ''auto_explain'''; END $$;
          CREATE PROCEDURE calls() LANGUAGE plpgsql AS $$ BEGIN PERFORM by_set(); END $$;
          CREATE VIEW direct AS SELECT set_config('app.tenant', '1', false) AS t;
          CREATE VIEW indirect AS SELECT * FROM direct;
          CREATE MATERIALIZED VIEW stored AS SELECT locks() WITH NO DATA;
          CREATE FUNCTION fires() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN PERFORM set_tenant('1'); RETURN coalesce(NEW, OLD); END $$;
          CREATE TABLE parent (n int PRIMARY KEY);
          CREATE TABLE triggered (id serial PRIMARY KEY, n int REFERENCES parent ON UPDATE CASCADE);
          INSERT INTO parent VALUES (1);
          INSERT INTO triggered (n) VALUES (1);
          CREATE TRIGGER fire BEFORE INSERT OR UPDATE ON triggered FOR EACH ROW EXECUTE FUNCTION fires();
          CREATE VIEW writable AS SELECT * FROM triggered;
          CREATE FUNCTION writes() RETURNS void LANGUAGE sql AS 'INSERT INTO triggered DEFAULT VALUES';
          CREATE FUNCTION field(parent) RETURNS text LANGUAGE sql AS $$ SELECT set_tenant('1') $$;
          CREATE TABLE whole (n int) PARTITION BY LIST (n);
          CREATE TABLE part PARTITION OF whole DEFAULT;
          CREATE TRIGGER fire AFTER INSERT ON part FOR EACH ROW EXECUTE FUNCTION fires();
          CREATE TABLE with_default (t text DEFAULT set_tenant('1'));
          CREATE TABLE checked (t text CHECK (set_tenant(t) IS NOT NULL));
          CREATE TABLE guarded AS SELECT 1 AS n;
          ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
          CREATE POLICY own ON guarded USING (set_tenant('1') = '1');
          CREATE FUNCTION step(text, int) RETURNS text LANGUAGE sql AS $$ SELECT set_tenant('1') $$;
          CREATE AGGREGATE gathers(int) (SFUNC = step, STYPE = text);

          CREATE TABLE plain (id serial PRIMARY KEY, n int CHECK (n > 0), at timestamp DEFAULT now());
          CREATE FUNCTION stamps() RETURNS trigger LANGUAGE plpgsql AS $$
            DECLARE reset int; start int;
            BEGIN
              reset := 1; -- SET app.tenant = 1
              SELECT count(*) INTO start FROM plain;
              IF start < 0 THEN UPDATE plain SET n = CASE WHEN n > 1 THEN 1 ELSE 2 END; END IF;
              SET LOCAL app.tenant = 'execute';
              PERFORM set_config('app.tenant', '1', true), pg_advisory_xact_lock(1);
              NEW.at := now();
              RETURN NEW;
            END $$;
          CREATE TRIGGER stamp BEFORE INSERT ON plain FOR EACH ROW EXECUTE FUNCTION stamps();
          CREATE VIEW harmless AS SELECT abs(n), current_setting('app.tenant', true) FROM plain;
          CREATE PROCEDURE nothing() LANGUAGE plpgsql AS 'BEGIN END'""";

  private static TestDatabase database;
  @AutoClose private static PgBouncer bouncer;

  @BeforeAll
  static void createDatabase() throws SQLException {
    database = PostgresServer.shared().createDatabase();
    database.execute(SCHEMA.split(";\\s*\\n(?=[A-Z])", -1));
    bouncer = PgBouncer.start(database, 1);
  }

  static Stream<String> changes() {
    return Stream.of(
        "SELECT set_tenant('42')",
        "SELECT other.\"Outer\"()",
        "SELECT by_set()",
        "SELECT pieced()",
        "SELECT sets_and_listens()",
        "SELECT set_tenant('1'), listens()",
        "SELECT set_tenant('1'), locks()",
        "SELECT dynamic()",
        "SELECT atomic()",
        "SELECT defaulted()",
        "SELECT locks()",
        "SELECT listens()",
        "SELECT scratches()",
        "CALL calls()",
        "SELECT * FROM indirect",
        "REFRESH MATERIALIZED VIEW stored",
        "INSERT INTO triggered DEFAULT VALUES",
        "UPDATE parent SET n = n + 1",
        "INSERT INTO writable DEFAULT VALUES",
        "SELECT writes()",
        "SELECT p.field FROM parent p",
        "INSERT INTO whole VALUES (1)",
        "INSERT INTO with_default DEFAULT VALUES",
        "INSERT INTO checked VALUES ('1')",
        "TABLE guarded",
        "SELECT gathers(1)");
  }

  @ParameterizedTest
  @MethodSource("changes")
  void nothingReachesTheNextBorrower(String change) throws SQLException {
    try (var pool = pool(database.properties())) {
      assertUndone(pool, change, STATE);
      // This time the pool knows beforehand what the names do.
      assertUndone(pool, change, STATE);
      assertThat(pool.stats().totals().connects().count()).isOne();
    }
  }

  @Test
  void aFunctionThatComesToSetAnotherVariableHasThatUndoneToo() throws SQLException {
    TestDatabase own = PostgresServer.shared().createDatabase();
    own.execute(SET_TENANT.formatted("f").replace("app.tenant", "app.other"));
    try (var pool = pool(own.properties())) {
      assertUndone(pool, "SELECT f('1')", "SELECT concat(current_setting('app.other', true))");
      own.execute(SET_TENANT.formatted("f"));
      first(pool, "SELECT f('1')");
      await().until(() -> first(pool, "SELECT f('1')").equals("1") && first(pool, STATE).isEmpty());
      assertUndone(pool, "SELECT f('1')", STATE);
    }
  }

  @Test
  void aSmallResultBufferCostsNoConnection() throws SQLException {
    try (var pool = pool(database.properties(), "driver-properties.maxResultBuffer=10K")) {
      assertUndone(pool, "SELECT set_tenant('42')", STATE);
      assertThat(pool.stats().totals().connects().count()).isOne();
    }
  }

  @Test
  void aLinkToAnotherDatabaseDoesNotOutliveItsBorrow() throws SQLException {
    TestDatabase admin = PostgresServer.shared().admin(PostgresServer.shared().createDatabase());
    String link =
        "'host=127.0.0.1 port=%s dbname=%s user=%s password=%s'"
            .formatted(admin.port(), admin.name(), admin.user(), admin.password());
    admin.execute(
        "CREATE EXTENSION dblink",
        "CREATE FUNCTION links() RETURNS text RETURN dblink_connect('other', " + link + ")",
        "CREATE FUNCTION is_linked() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN"
            + " RETURN dblink_exec('BEGIN') > ''; EXCEPTION WHEN OTHERS THEN RETURN false; END $$",
        "CREATE PROCEDURE runs(f text, link text) LANGUAGE plpgsql"
            + " AS $$ BEGIN EXECUTE format('SELECT %s(%L)', f, link); END $$");
    String named = "SELECT dblink_get_connections()";
    try (var pool = pool(admin.properties())) {
      assertUndone(pool, "SELECT links()", named);
      assertUndone(pool, "SELECT dblink_connect('other', " + link + ")", named);
      assertUndone(pool, "CALL runs('dblink_connect', " + link + ")", "SELECT is_linked()");
      assertThat(pool.stats().totals().connects().count()).isOne();
    }
    try (var proxy = PgBouncer.start(admin, 1);
        var pool = pool(proxy.database().properties(), "transaction-proxy=true")) {
      run(pool, "SELECT links()");
      assertThat(first(pool, named)).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LOAD 'auto_explain'",
        "DO $$ BEGIN LOAD 'auto_explain'; END $$",
        "SELECT loads()",
        "SELECT loads_unseen()"
      })
  void aLibraryDoesNotOutliveItsBorrow(String load) throws SQLException {
    try (var pool = pool(PostgresServer.shared().admin(database).properties())) {
      assertUndone(pool, load, "SHOW auto_explain.log_analyze");
    }
  }

  @Test
  void aBatchThatReplacesATableIsKnownAtOnce() throws SQLException {
    database.execute(
        "CREATE TABLE live (t text)", "CREATE TABLE staged (LIKE with_default INCLUDING ALL)");
    try (var pool = TestPools.timeless(Jdbc.settings(database.properties()).build())) {
      first(pool, STATE); // Its new names would prompt a check by themselves.
      try (Connection connection = pool.getConnection()) {
        Statement batch = connection.createStatement();
        batch.addBatch("DROP TABLE live");
        batch.addBatch("ALTER TABLE staged RENAME TO live");
        batch.executeBatch();
      }
      assertUndone(pool, "INSERT INTO live DEFAULT VALUES", STATE);
    }
  }

  @Test
  void nothingReachesAnotherClientOfAProxy() throws SQLException {
    try (var pool = pool(bouncer.database().properties(), "transaction-proxy=true")) {
      for (String change : changes().toList()) {
        for (boolean autoCommit : new boolean[] {true, false}) {
          try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(autoCommit);
            run(connection, change);
            connection.setAutoCommit(true);
            assertThat(bouncer.database().query(STATE)).as(change).containsExactly("");
          }
        }
      }
      assertThat(pool.snapshot().notes()).anyMatch(note -> note.endsWith("ends: SELECT locks()"));
    }
  }

  @Test
  void aMultiplexedHolderKeepsWhatAFunctionHasSetEvenIfThatIsNew() throws SQLException {
    try (var pool = pool(database.properties(), "multiplex=true", "max-size=2");
        Connection holder = pool.getConnection()) {
      first(holder, STATE);
      database.execute(SET_TENANT.formatted("multiplexed"));
      first(holder, "SELECT multiplexed('7')");
      assertThat(first(pool, STATE)).isEmpty();
      assertThat(first(holder, STATE)).isEqualTo("7");
    }
  }

  @Test
  void aBatchAndAChangeThroughAResultFireTriggersToo() throws SQLException {
    try (var pool = pool(database.properties())) {
      try (Connection connection = pool.getConnection()) {
        Statement batch = connection.createStatement();
        batch.addBatch("INSERT INTO triggered DEFAULT VALUES");
        batch.addBatch("INSERT INTO plain (n) VALUES (1)");
        batch.executeBatch();
      }
      try (Connection connection = pool.getConnection()) {
        assertThat(first(connection, STATE)).isEmpty();
        ResultSet rows =
            connection
                .createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE)
                .executeQuery("SELECT id, n FROM triggered WHERE n IS NULL");
        rows.next();
        rows.updateNull(2);
        rows.updateRow();
        assertThat(first(connection, STATE)).isEqualTo("1");
      }
      assertThat(first(pool, STATE)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO plain (n) VALUES (1)",
        "SELECT * FROM harmless, triggered LIMIT 1",
        "CALL nothing()",
        "SELECT replace(n::text, '1', '') FROM triggered FOR UPDATE",
        "SELECT set_config('app.tenant', '1', true), date_trunc('day', now())"
      })
  void whatLeavesTheSessionAloneCostsNothing(String sql) throws SQLException {
    try (var proxy = new DatabaseProxy(database.port());
        var pool = Jdbc.countedPool(database, proxy)) {
      assertNoReset(pool, sql);
      assertThat(Jdbc.steadyRoundTrips(proxy, () -> run(pool, sql))).isOne();
    }
  }

  @Test
  void anOperatorThatChangesTheSessionMakesEveryStatementSuspect() throws SQLException {
    TestDatabase own = PostgresServer.shared().createDatabase();
    own.execute(
        SET_TENANT.formatted("set_tenant"),
        "CREATE OPERATOR !! (RIGHTARG = text, FUNCTION = set_tenant)");
    try (var pool = pool(own.properties())) {
      assertUndone(pool, "SELECT !! '1'::text", STATE);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"metered=false", "metered=true"})
  void whatIsMadeElsewhereWhileThePoolRunsIsKnownAtOnce(String metered) throws SQLException {
    TestDatabase own = PostgresServer.shared().createDatabase();
    try (var pool = pool(own.properties(), metered)) {
      first(pool, STATE);
      own.execute(SET_TENANT.formatted("newer"));
      assertUndone(pool, "SELECT newer('1')", STATE);
      own.execute("CREATE VIEW newest AS SELECT newer('1')");
      assertUndone(pool, "SELECT * FROM newest", STATE);
      assertThat(pool.stats().totals().connects().count()).isOne();
    }
  }

  @Test
  void whatIsReplacedThroughThePoolIsKnownAtOnce() throws SQLException {
    TestDatabase own = PostgresServer.shared().createDatabase();
    own.execute("CREATE FUNCTION f(t text) RETURNS text RETURN t");
    try (var pool = pool(own.properties(), "max-size=2");
        Connection migration = pool.getConnection()) {
      assertThat(first(pool, "SELECT f('1')")).isEqualTo("1");
      migration.setAutoCommit(false);
      run(migration, SET_TENANT.formatted("f"));
      first(pool, "SELECT f('1')");
      migration.commit();
      first(pool, "SELECT f('1')");
      assertThat(first(pool, STATE)).isEmpty();
    }
  }

  @Test
  void whatIsReplacedElsewhereIsSoonKnownAndEveryConnectionThatMayHaveRunItGoes()
      throws SQLException {
    TestDatabase own = PostgresServer.shared().createDatabase();
    own.execute("CREATE FUNCTION f(t text) RETURNS text RETURN t");
    try (var pool = pool(own.properties(), "max-size=2")) {
      first(pool, "SELECT f('1')");
      own.execute(SET_TENANT.formatted("f"));
      try (Connection one = pool.getConnection();
          Connection other = pool.getConnection()) {
        first(one, "SELECT f('1')");
        first(other, "SELECT f('1')");
      }
      await().until(() -> first(pool, STATE).isEmpty());
      try (Connection one = pool.getConnection();
          Connection other = pool.getConnection()) {
        assertThat(first(one, STATE) + first(other, STATE)).isEmpty();
      }
      assertUndone(pool, "SELECT f('1')", STATE);
    }
  }

  @Test
  void onAServerWithAnotherCatalogEachUnknownFunctionCountsAsAChange() throws SQLException {
    PostgresServer server = PostgresServer.shared();
    TestDatabase own = server.createDatabase();
    own.execute(SET_TENANT.formatted("set_tenant"));
    server.admin(own).execute("ALTER FUNCTION pg_catalog.hashtext RENAME TO unheard_of");
    try (var pool = pool(own.properties())) {
      assertNoReset(pool, "SELECT count(*) FROM pg_class");
      assertUndone(pool, "SELECT set_tenant('1')", STATE);
      assertThat(pool.snapshot().notes()).anyMatch(note -> note.contains("could not be read"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"REVOKE SELECT ON pg_policy FROM PUBLIC", "BEGIN; LOCK pg_policy"})
  void whileTheCatalogIsForbiddenOrTooSlowEveryStatementCountsAsAChange(String obstacle)
      throws SQLException {
    PostgresServer server = PostgresServer.shared();
    TestDatabase own = server.createDatabase();
    own.execute("CREATE VIEW direct AS SELECT set_config('app.tenant', '1', false) AS t");
    try (Connection admin = server.admin(own).connect()) {
      run(admin, obstacle);
      try (var pool = pool(own.properties(), "driver-properties.options=-c lock_timeout=1")) {
        assertThat(first(pool, "SELECT * FROM direct")).isEqualTo("1");
        assertThat(first(pool, STATE)).isEmpty();
        assertThat(pool.snapshot().notes()).anyMatch(note -> note.contains("every statement"));
      }
    }
  }
}
