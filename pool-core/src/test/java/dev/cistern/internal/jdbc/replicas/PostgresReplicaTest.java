package dev.cistern.internal.jdbc.replicas;

import static dev.cistern.internal.jdbc.Jdbc.first;
import static dev.cistern.internal.jdbc.Jdbc.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.pgvector.PGvector;
import dev.cistern.BorrowOptions;
import dev.cistern.CapturedLog;
import dev.cistern.CisternDataSource;
import dev.cistern.PositionScope;
import dev.cistern.internal.jdbc.Jdbc;
import dev.cistern.monitor.ReplicaStats.Fallback;
import dev.cistern.monitor.ReplicaStats.Status;
import dev.cistern.testkit.DatabaseProxy;
import dev.cistern.testkit.DatabaseServer;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.util.PGobject;

class PostgresReplicaTest extends ReplicaContract {
  @Override
  DatabaseServer startPrimary() {
    return PostgresServer.startPrivate();
  }

  @Override
  String portQuery() {
    return "SELECT current_setting('port')";
  }

  @Override
  String pauseSql() {
    return "DO $$ BEGIN PERFORM pg_wal_replay_pause();"
        + " WHILE pg_get_wal_replay_pause_state() <> 'paused' LOOP END LOOP; END $$";
  }

  @Override
  String resumeSql() {
    return "SELECT pg_wal_replay_resume()";
  }

  @Override
  String killSql(long session) {
    return "SELECT pg_terminate_backend(" + session + ")";
  }

  @Override
  String setStateSql() {
    return "SET work_mem = '7MB'";
  }

  @Override
  String lastKeyQuery() {
    return "SELECT lastval()";
  }

  @Override
  void grantRights() throws SQLException {
    primary.admin().execute("GRANT pg_read_all_stats TO " + database.user());
  }

  @Test
  void aStandbyWhoseTimelineTheAccountCannotSeeServesOnlyReadsThatMayBeStale() throws SQLException {
    TestDatabase plain = primary.createUser(database);
    String url = replica.copyOf(plain).url();
    CisternDataSource pool = open(plain, url);
    // One snapshot, since the status goes back to STARTING during the replica's first check.
    var state =
        await()
            .until(
                () -> {
                  read(pool, "SELECT 1");
                  return stateOf(pool);
                },
                seen -> seen.detail().contains("GRANT"));
    assertThat(state.status()).isEqualTo(Status.UNPROVEN);
    assertThat(isOn(primary, read(pool, portQuery()))).isTrue();

    CisternDataSource eventual = open(plain, url, "replicas.consistency=eventual");
    BorrowOptions after = BorrowOptions.defaults().after(pool.position());
    awaitReadsOn(replica, eventual);
    assertThat(isOn(primary, read(eventual, after, portQuery()))).isTrue();
  }

  @Test
  void aQueryThatTheServerForbidsToWriteCountsAsNoWriteWhateverItCalls() throws SQLException {
    CisternDataSource pool = pool();
    database.execute("CREATE FUNCTION raise() RETURNS void LANGUAGE sql AS '" + INCREMENT + "'");
    BorrowOptions onPrimary = BorrowOptions.defaults().after("nonsense");
    try (PositionScope scope = PositionScope.open(pool, null)) {
      assertThat(read(pool, onPrimary, "SELECT pg_is_in_recovery()")).isEqualTo("f");
      assertThat(scope.newPosition()).isNull();
      try (Connection connection = pool.getConnection(onPrimary)) {
        begin(connection);
        run(connection, "SET TRANSACTION READ WRITE");
        first(connection, "SELECT raise()");
        end(connection);
      }
      assertThat(scope.newPosition()).isNotNull();
    }
  }

  @Test
  void aReadSeesCommitsThatNoSqlTextShows() throws SQLException {
    CisternDataSource pool = pool();
    database.execute("CREATE FUNCTION bump() RETURNS void LANGUAGE sql AS '" + INCREMENT + "'");
    assertSeen(pool, () -> first(pool, "SELECT bump()"));
    assertSeen(pool, () -> run(pool, "SET synchronous_commit = off", INCREMENT));
    try (Connection writer = pool.getConnection()) {
      awaitReadsOn(replica, pool);
      CopyManager copy = writer.unwrap(PGConnection.class).getCopyAPI();
      pause();
      copy.copyIn("COPY log (n) FROM STDIN", new StringReader("4711"));
      assertThat(read(pool, "SELECT count(*) FROM log WHERE n = 4711")).isEqualTo("1");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aWriteThatTheDriverAllowsOnAReadOnlyConnectionGoesToThePrimary() throws SQLException {
    CisternDataSource pool = pool();
    try (Connection connection = pool.getConnection()) {
      connection.setReadOnly(true);
      assertSeen(pool, () -> run(connection, INCREMENT));
    }
  }

  @Test
  void anOpenWriteTransactionKeepsNoReadFromTheReplica() throws SQLException {
    CisternDataSource pool = pool();
    try (Connection writer = pool.getConnection()) {
      writer.setAutoCommit(false);
      run(writer, INCREMENT);
      first(pool, VALUE);
      awaitReadsOn(replica, pool);
    }
  }

  @Test
  void aReplicaGetsTheTagsAndVariablesOfTheBorrow() throws SQLException {
    CisternDataSource pool = pool("variables.app.region=north");
    BorrowOptions options = BorrowOptions.defaults().withVariable("app.tenant", "7");
    String query =
        "SELECT pg_is_in_recovery() || current_setting('app.region') || current_setting('app.tenant')";
    await().until(() -> read(pool, options, query).equals("truenorth7"));
  }

  /** A process that writes, and prints its position. */
  static final class Writer {
    private Writer() {}

    public static void main(String[] settings) throws SQLException {
      try (CisternDataSource pool = new CisternDataSource(Jdbc.properties(settings))) {
        run(pool, INCREMENT);
        System.out.println("position " + pool.position());
      }
    }
  }

  @Test
  void aPositionFromAnotherJvmIsHonoured() throws Exception {
    CisternDataSource reader = pool();
    pause();
    Process writer =
        new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Writer.class.getName(),
                "url=" + database.url(),
                "username=" + database.user(),
                "password=" + database.password(),
                "replicas.urls=" + replica.copyOf(database).url())
            .redirectErrorStream(true)
            .start();
    String printed = new String(writer.getInputStream().readAllBytes(), UTF_8);
    assertThat(writer.waitFor()).as(printed).isZero();
    BorrowOptions after =
        BorrowOptions.defaults().after(printed.replaceFirst("(?s).*position (\\S+).*", "$1"));

    assertThat(read(reader, VALUE)).isNotEqualTo(truth());
    assertThat(read(reader, after, VALUE)).isEqualTo(truth());
  }

  @Test
  void readsReturnToTheReplicaAfterEitherServerHasRestarted() throws SQLException {
    replica.admin().execute("ALTER SYSTEM SET wal_retrieve_retry_interval = '50ms'");
    CisternDataSource pool = pool();
    for (DatabaseServer server : List.of(replica, primary)) {
      server.restart();
      await().ignoreExceptions().until(() -> first(pool, VALUE) != null);
      assertSeen(pool, () -> run(pool, INCREMENT));
    }
    awaitReadsOn(replica, pool);
  }

  @Test
  void aSerializableTransactionGoesToThePrimary() throws SQLException {
    CisternDataSource pool = pool();
    try (Connection connection = pool.getConnection()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      assertThat(read(connection, VALUE)).isEqualTo(truth());
    }
    assertThat(pool.replicas().fallbacks(Fallback.STATEMENT)).isOne();
  }

  @Test
  void anArrayParameterMovesWithItsStatement() throws SQLException {
    CisternDataSource pool = pool();
    try (Connection reader = pool.getConnection()) {
      begin(reader);
      PreparedStatement query = reader.prepareStatement("SELECT n FROM counter WHERE id = ANY(?)");
      query.setArray(1, reader.createArrayOf("int4", new Object[] {1, 2}));
      pause();
      run(pool, INCREMENT);
      var result = query.executeQuery();
      result.next();
      assertThat(result.getString(1)).isEqualTo(truth());
    }
  }

  @Test
  void aTransactionWithLocalStateFailsRatherThanReadStaleRowsOrLoseThatState() throws SQLException {
    CisternDataSource pool = pool();
    try (Connection reader = beginOnReplica(pool, Connection.TRANSACTION_READ_COMMITTED)) {
      run(reader, "SET LOCAL work_mem = '7MB'");
      pause();
      run(pool, INCREMENT);
      FutureTask<String> next =
          new FutureTask<>(
              () -> first(reader, "SELECT n || current_setting('work_mem') FROM counter"));
      Thread thread = new Thread(next);
      thread.start();
      thread.interrupt();
      assertThatThrownBy(next::get).hasMessageContaining("has not caught up");
      replica.admin().execute(resumeSql());
      assertThat(first(reader, "SELECT n || current_setting('work_mem') FROM counter"))
          .isEqualTo(truth() + "7MB");
    }
  }

  @Test
  void aReadThatMeetsARecoveryConflictRunsAgainOnThePrimary() throws Exception {
    replica
        .admin()
        .execute("ALTER SYSTEM SET max_standby_streaming_delay = 0", "SELECT pg_reload_conf()");
    CisternDataSource pool = pool("replicas.consistency=eventual");
    String slowOnStandby =
        "SELECT n, pg_sleep(CASE WHEN pg_is_in_recovery() THEN 60 ELSE 0 END) FROM counter";
    FutureTask<String> reading = new FutureTask<>(() -> read(pool, slowOnStandby));
    new Thread(reading).start();
    String sleepers = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    await().until(() -> !replica.admin().query(sleepers).isEmpty());
    database.execute("BEGIN; LOCK counter; " + INCREMENT + "; COMMIT");
    assertThat(reading.get()).isEqualTo(truth());
    assertThat(pool.replicas().fallbacks(Fallback.RETRY)).isOne();
  }

  @Test
  void aReplicaThatIsDownCostsNoReadAndLeavesThePoolHealthy() throws SQLException {
    try (DatabaseProxy link = new DatabaseProxy(replica.port())) {
      CisternDataSource pool = open(database, database.through(link).url());
      awaitReadsOn(replica, pool);
      link.refuseNew();
      link.cut();
      assertThat(read(pool, VALUE)).isEqualTo(truth());
      await().until(() -> stateOf(pool).status() == Status.DOWN);
      assertThat(read(pool, VALUE)).isEqualTo(truth());
      assertThat(pool.health().isUp()).isTrue();
      link.acceptNew();
      awaitReadsOn(replica, pool);
    }
  }

  @Test
  void loadGoesToTheLeastBusyReplicaAndAPromotedOneGetsNone() throws SQLException {
    try (DatabaseServer second = primary.startReplica()) {
      String both = replica.copyOf(database).url() + "," + second.copyOf(database).url();
      CisternDataSource pool = open(database, both);
      await()
          .until(() -> pool.replicas().replicas().stream().allMatch(r -> r.status() == Status.UP));
      try (Connection busy = pool.getConnection()) {
        begin(busy);
        String taken = first(busy, portQuery());
        for (int i = 0; i < 10; i++) {
          assertThat(read(pool, portQuery())).isNotEqualTo(taken);
        }
      }

      second.admin().execute("SELECT pg_promote(false)");
      await().until(() -> pool.replicas().replicas().get(1).status() == Status.FOREIGN);
      second.copyOf(database).execute("INSERT INTO log (n) SELECT generate_series(1, 1000)");
      assertSeen(pool, () -> run(pool, INCREMENT));

      // The first standby's position is now higher than the promoted one's, on the old timeline.
      database.execute("INSERT INTO log (n) SELECT generate_series(1, 9000)");
      CisternDataSource failedOver = open(second.copyOf(database), replica.copyOf(database).url());
      await().until(() -> stateOf(failedOver).status() == Status.FOREIGN);
      assertThat(isOn(second, read(failedOver, portQuery()))).isTrue();
      failedOver.close();
      pool.close();
    }
  }

  @Test
  void aStandbyOfAnotherClusterGetsNoRead() throws SQLException {
    var other = PostgresServer.shared().admin();
    String standby = replica.admin().url() + "?user=admin&password=" + replica.admin().password();
    CisternDataSource pool = open(other, standby);
    await().until(() -> stateOf(pool).status() == Status.FOREIGN);
    assertThat(read(pool, portQuery())).isEqualTo(String.valueOf(other.port()));
    assertThat(pool.replicas().toString()).doesNotContain(replica.admin().password());
  }

  @Test
  void aPasswordInAReplicasUrlReachesNeitherTheLogNorTheStatistics() throws SQLException {
    String wrong = replica.copyOf(database).url() + "?password=hunter2";
    String malformed = "jdbc:postgresql://127.0.0.1:port/shop?password=hunter2";
    try (CapturedLog log = new CapturedLog("dev.cistern")) {
      CisternDataSource pool = open(database, wrong + "," + malformed);
      assertThat(read(pool, VALUE)).isEqualTo(truth());
      await()
          .until(
              () -> pool.replicas().replicas().stream().allMatch(r -> r.status() == Status.DOWN));
      assertThat(pool.replicas() + " " + log.lines("")).doesNotContain("hunter2");
    }
  }

  @Test
  void closingThePoolEndsItsSessionsOnEveryServer() throws SQLException {
    CisternDataSource pool = pool();
    pool.suspend();
    pool.evict();
    assertThat(pool.awaitEmpty(Duration.ofSeconds(30))).isTrue();
    await().until(() -> replica.sessions(database).isEmpty());
    pool.resume();
    awaitReadsOn(replica, pool);
    pool.close();
    await()
        .until(() -> replica.sessions(database).isEmpty() && primary.sessions(database).isEmpty());
  }

  @Test
  void aStatementMovesWithTheValuesThatItsParametersHadWhenTheyWereBound() throws SQLException {
    CisternDataSource pool = pool();
    PGobject json = new PGobject();
    json.setType("json");
    json.setValue("1");
    StringBuilder text = new StringBuilder("2");
    int[][] matrix = {{3}};
    try (Connection reader = pool.getConnection()) {
      reader.setReadOnly(true);
      try (PreparedStatement statement = reader.prepareStatement("SELECT concat(?, ?, ?)")) {
        assertThat(stateOf(pool).inUse()).isOne();
        statement.setObject(1, json);
        statement.setObject(2, text, Types.VARCHAR);
        statement.setObject(3, matrix);
        json.setValue("7");
        text.append("8");
        matrix[0][0] = 9;
        pause();
        run(pool, INCREMENT);
        ResultSet result = statement.executeQuery();
        result.next();
        assertThat(result.getString(1)).isEqualTo("12{{3}}");
        assertThat(stateOf(pool).inUse()).isZero();
      }
    }
  }

  @Test
  void aTypeThatWasRegisteredOnTheConnectionIsKnownOnTheReplica() throws SQLException {
    CisternDataSource pool = pool();
    try (Connection reader = pool.getConnection()) {
      reader.unwrap(PGConnection.class).addDataType("json", PGvector.class);
      reader.setReadOnly(true);
      await()
          .until(
              () -> {
                try (Statement statement = reader.createStatement();
                    ResultSet row = statement.executeQuery(portQuery() + ", '[1]'::json")) {
                  row.next();
                  assertThat(row.getObject(2)).isInstanceOf(PGvector.class);
                  return isOn(replica, row.getString(1));
                }
              });
    }
  }
}
