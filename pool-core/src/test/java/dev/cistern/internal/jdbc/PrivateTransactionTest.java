package dev.cistern.internal.jdbc;

import static dev.cistern.internal.jdbc.Jdbc.run;
import static dev.cistern.internal.jdbc.Rows.begin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cistern.CisternDataSource;
import dev.cistern.internal.dialects.Cursors;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.dialects.ReadOnlyProof;
import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.testkit.ScriptedConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The transaction that block fetch opens for a cursor takes in nothing of the borrower's. */
class PrivateTransactionTest extends ScriptedPoolTestBase {
  /** Unless a test says otherwise every result is large, so its cursor stays open. */
  private JdbcCall<Boolean> cursorsAreOpen = () -> true;

  @BeforeEach
  void startPool() {
    database.on("getResultSetType").returning(ResultSet.TYPE_FORWARD_ONLY);
    database.on("getResultSetConcurrency").returning(ResultSet.CONCUR_READ_ONLY);
    pool = new CisternDataSource(settings(Rows.AUTO).dialect(new CursorDialect()).build());
  }

  @ParameterizedTest
  @ValueSource(strings = {"unwrap", "setSchema", "setTransactionIsolation", "setClientInfo"})
  void itEndsBeforeTheBorrowerChangesTheConnection(String method) throws SQLException {
    try (Connection connection = borrow()) {
      begin(connection, "SELECT 1");
      assertThat(database.connection(1).autoCommit()).isFalse();
      switch (method) {
        case "unwrap" -> connection.unwrap(ScriptedConnection.class);
        case "setSchema" -> connection.setSchema("other");
        case "setClientInfo" -> connection.setClientInfo("ApplicationName", "other");
        default -> connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      }
      assertThat(database.connection(1).autoCommit()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itLeavesReadOnlyAsTheBorrowerSetIt(boolean readOnly) throws SQLException {
    try (Connection connection = borrow()) {
      connection.setReadOnly(readOnly);
      ResultSet result = begin(connection, "SELECT 1");
      assertThat(connection.isReadOnly()).isEqualTo(readOnly);
      result.close();
      assertThat(database.connection(1).readOnly()).isEqualTo(readOnly);
    }
  }

  @Test
  void aRowChangeIsRefusedWhileItCouldNotBeCommitted() throws SQLException {
    try (Connection connection = borrow()) {
      ResultSet editable = connection.prepareCall("CALL p()").executeQuery();
      begin(connection, "SELECT 1");
      assertThatThrownBy(editable::updateRow).hasMessageContaining("was not run");
      assertThat(database.calls("updateRow")).isEmpty();
    }
  }

  @Test
  void ifAutoCommitCannotBeBroughtBackNoWriteIsAccepted() throws SQLException {
    try (Connection connection = borrow()) {
      ResultSet result = begin(connection, "SELECT 1");
      database.on("setAutoCommit").once().fail("HY000");
      result.close();
      assertThatThrownBy(() -> run(connection, "DELETE FROM t")).isInstanceOf(SQLException.class);
    }
    assertThat(database.executedSql()).containsExactly("SELECT 1");
    assertThat(nextConnection()).isEqualTo(2);
  }

  @Test
  void itIsCommittedOnceItsLastResultIsClosedAndHasNoSavepoints() throws SQLException {
    try (Connection connection = borrow()) {
      ResultSet first = begin(connection, "SELECT 1");
      ResultSet second = begin(connection, "SELECT 2");
      assertThatThrownBy(connection::setSavepoint).hasMessageContaining("auto-commit is on");
      first.close();
      assertThat(database.calls("commit")).isEmpty();
      second.getStatement().getMoreResults(Statement.CLOSE_CURRENT_RESULT);
      assertThat(database.calls("commit")).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT 2", "DELETE FROM t"})
  void itEndsBeforeTheNextStatementIfTheDriverHoldsTheWholeResult(String sql) throws SQLException {
    cursorsAreOpen = () -> false;
    try (Connection connection = borrow()) {
      begin(connection, "SELECT 1");
      run(connection, sql);
      assertThat(calls()).containsSubsequence("commit()", "execute(" + sql + ")");
    }
  }

  @Test
  void aBatchOnTheSameStatementEndsItAndRuns() throws SQLException {
    try (Connection connection = borrow()) {
      Statement statement = begin(connection, "SELECT 1").getStatement();
      statement.addBatch("DELETE FROM t");
      statement.executeBatch();
      assertThat(calls()).containsSubsequence("commit()", "executeBatch()");
    }
  }

  @Test
  void itIsRolledBackIfTheServerSaysThatItHasFailed() throws SQLException {
    cursorsAreOpen =
        () -> {
          throw new SQLException("The transaction is aborted", "25P02");
        };
    try (Connection connection = borrow()) {
      begin(connection, "SELECT 1");
      run(connection, "DELETE FROM t");
      assertThat(calls()).containsSubsequence("rollback()", "execute(DELETE FROM t)");
    }
  }

  @Test
  void turningAutoCommitOffEndsItSoThatTheBorrowersOwnIsNotReadOnly() throws SQLException {
    try (Connection connection = borrow()) {
      begin(connection, "SELECT 1");
      connection.setAutoCommit(false);
      assertThat(database.calls("commit")).hasSize(1);
      assertThat(database.connection(1).readOnly()).isFalse();
    }
  }

  @Test
  void itIsMadeReadOnlyInSqlIfTheDriverIgnoresTheSetter() throws SQLException {
    database.on("isReadOnly").returning(false);
    try (Connection connection = borrow()) {
      begin(connection, "SELECT 1");
    }
    assertThat(database.executedSql()).containsExactly("SET TRANSACTION READ ONLY", "SELECT 1");
  }

  @Test
  void noneIsOpenedInsideATransactionThatOnlyTheDriverKnowsOf() throws SQLException {
    try (Connection connection = borrow()) {
      database.on("setReadOnly").fail("25001");
      begin(connection, "SELECT 1");
      assertThat(database.connection(1).autoCommit()).isTrue();
    }
  }

  @Test
  void anotherThreadsWriteWaitsForTheReaderAndIsThenCommitted() throws Exception {
    try (Connection connection = borrow()) {
      ResultSet result = begin(connection, "SELECT 1");
      JdbcAction delete = () -> run(connection, "DELETE FROM t");
      FutureTask<?> write = new FutureTask<>(delete.asCall()::call);
      Thread writer = new Thread(write);
      writer.start();
      await()
          .pollInterval(Duration.ofMillis(1))
          .until(() -> write.isDone() || writer.getState() == Thread.State.TIMED_WAITING);

      result.close();

      write.get();
      assertThat(calls()).containsSubsequence("setAutoCommit(true)", "execute(DELETE FROM t)");
    }
  }

  @Test
  void anotherThreadsWriteThatIsInterruptedIsRefusedAndStaysInterrupted() throws Exception {
    try (Connection connection = borrow()) {
      begin(connection, "SELECT 1");
      FutureTask<Boolean> write =
          new FutureTask<>(
              () -> {
                Thread.currentThread().interrupt();
                assertThatThrownBy(() -> run(connection, "DELETE FROM t"))
                    .hasMessageContaining("was not run");
                return Thread.interrupted();
              });
      new Thread(write).start();
      assertThat(write.get()).isTrue();
    }
  }

  private class CursorDialect extends ScanningDialect implements Cursors {
    @Override
    public FetchStyle fetchStyle() {
      return FetchStyle.CURSOR;
    }

    @Override
    public Cursors cursors() {
      return this;
    }

    @Override
    public boolean areOpen(Connection connection) throws SQLException {
      return cursorsAreOpen.call();
    }

    @Override
    public boolean isWhole(ResultSet result) {
      return false;
    }

    @Override
    public boolean liftTransactionTimeouts(Connection connection) {
      return false;
    }

    @Override
    public ReadOnlyProof readOnlyProof(Connection connection) {
      return connection::isReadOnly;
    }
  }
}
