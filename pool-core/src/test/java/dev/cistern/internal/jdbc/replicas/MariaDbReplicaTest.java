package dev.cistern.internal.jdbc.replicas;

import static dev.cistern.internal.jdbc.Jdbc.first;
import static dev.cistern.internal.jdbc.Jdbc.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.monitor.ReplicaStats.Status;
import dev.cistern.testkit.DatabaseServer;
import dev.cistern.testkit.MariaDbServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MariaDbReplicaTest extends ReplicaContract {
  @Override
  DatabaseServer startPrimary() {
    return MariaDbServer.startPrimary();
  }

  @Override
  String portQuery() {
    return "SELECT variable_value FROM information_schema.global_variables"
        + " WHERE variable_name = 'port'";
  }

  @Override
  String pauseSql() {
    return "STOP SLAVE SQL_THREAD";
  }

  @Override
  String resumeSql() {
    return "START SLAVE SQL_THREAD";
  }

  @Override
  String killSql(long session) {
    return "KILL " + session;
  }

  @Override
  String setStateSql() {
    return "SET @own = 1";
  }

  @Override
  String lastKeyQuery() {
    return "SELECT LAST_INSERT_ID()";
  }

  @Override
  void prove(CisternDataSource pool) throws SQLException {
    if (pool.replicas().replicas().stream().anyMatch(one -> one.status() == Status.UNPROVEN)) {
      database.execute("DROP TABLE IF EXISTS absent");
    }
  }

  @Test
  void aReplicaGetsNoReadUntilItHasBeenSeenToFollowAWrite() throws SQLException {
    CisternDataSource pool = open(database, replica.copyOf(database).url());
    await()
        .until(() -> read(pool, "SELECT 1") != null && stateOf(pool).status() == Status.UNPROVEN);
    assertThat(isOn(primary, read(pool, portQuery()))).isTrue();
    run(pool, INCREMENT);
    await().until(() -> isOn(replica, read(pool, portQuery())));
  }

  @Test
  void aFunctionCannotWriteOnAReplicaThroughADriverThatIgnoresReadOnly() throws SQLException {
    primary
        .admin(database)
        .execute(
            "CREATE FUNCTION note() RETURNS int DETERMINISTIC"
                + " BEGIN INSERT INTO log (id, n) VALUES (9999, 4711); RETURN 1; END");
    TestDatabase viaMySql =
        new TestDatabase(
            "mysql", database.port(), database.name(), database.user(), database.password());
    String url = replica.copyOf(viaMySql).url();
    CisternDataSource pool =
        open(viaMySql, url + (url.contains("?") ? "&" : "?") + "readOnlyPropagatesToServer=false");
    awaitReadsOn(replica, pool);
    for (int borrow = 0; borrow < 2; borrow++) {
      try (Connection reader = beginOnReplica(pool, Connection.TRANSACTION_REPEATABLE_READ)) {
        run(reader, setStateSql()); // So that the session is reset for the next borrow.
        assertThatThrownBy(() -> first(reader, "SELECT note()")).hasMessageContaining("READ ONLY");
      }
    }
  }

  @Test
  void aReadSeesWhatDdlHasCommittedImplicitly() throws SQLException {
    CisternDataSource pool = pool();
    try (Connection writer = pool.getConnection()) {
      writer.setAutoCommit(false);
      run(writer, INCREMENT);
      assertSeen(pool, () -> run(writer, "TRUNCATE log"));
    }
  }

  @Test
  void aQuestionAboutAQueryOnTheReplicaIsNeverAnsweredByThePrimary() throws SQLException {
    CisternDataSource pool = pool();
    first(pool, "SELECT SQL_CALC_FOUND_ROWS seq FROM seq_1_to_9 LIMIT 1");
    try (Connection reader = beginOnReplica(pool, Connection.TRANSACTION_READ_COMMITTED)) {
      first(reader, "SELECT SQL_CALC_FOUND_ROWS seq FROM seq_1_to_3 LIMIT 1");
      assertThat(first(reader, "SELECT FOUND_ROWS()")).isEqualTo("3");
      end(reader);
      assertThatThrownBy(() -> first(reader, "SELECT FOUND_ROWS()"))
          .hasMessageContaining("one transaction");
    }
  }

  @Test
  void mySqlsDriverReadsTheSamePositions() throws SQLException {
    TestDatabase viaMySql =
        new TestDatabase(
            "mysql", database.port(), database.name(), database.user(), database.password());
    CisternDataSource pool = open(viaMySql, replica.copyOf(viaMySql).url());
    assertSeen(pool, () -> run(pool, INCREMENT));
  }

  @Test
  void aPrimaryWithoutABinaryLogServesAllReads() throws SQLException {
    TestDatabase plain = MariaDbServer.shared().createDatabase();
    CisternDataSource pool = open(plain, plain.url());
    await()
        .until(
            () -> read(pool, "SELECT 1").equals("1") && stateOf(pool).status() == Status.FOREIGN);
    assertThat(stateOf(pool).reads()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"DEFAULT", "EMPTY_STRING_IS_NULL"})
  void aServerThatHasNeverReplicatedGetsNoReadEvenIfItsGtidsMoveInStep(String sqlMode)
      throws SQLException {
    CisternDataSource pool =
        open(database, database.url() + "?sessionVariables=sql_mode=" + sqlMode);
    await()
        .until(
            () -> {
              run(pool, INCREMENT);
              return stateOf(pool).status() == Status.FOREIGN
                  || stateOf(pool).status() == Status.UP;
            });
    assertThat(stateOf(pool).status()).isEqualTo(Status.FOREIGN);
  }
}
