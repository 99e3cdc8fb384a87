package dev.cistern.internal.jdbc.handle;

import static dev.cistern.internal.jdbc.Jdbc.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cistern.internal.jdbc.ScriptedPoolTestBase;
import dev.cistern.monitor.EvictionReason;
import dev.cistern.testkit.ScriptedConnection;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.lang.reflect.Method;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a borrower can reach from a handle, before and after the return. */
class HandleTest extends ScriptedPoolTestBase {

  @Test
  void everyWayBackLeadsToAHandle() throws SQLException {
    try (Connection connection = borrow()) {
      PreparedStatement statement = connection.prepareStatement("SELECT 1");
      ResultSet result = statement.executeQuery();
      CallableStatement call = connection.prepareCall("CALL p(?)");
      database.on(CallableStatement.class, "getObject").answer(ignored -> cursorOfTheDriver());

      assertThat(statement.getConnection()).isSameAs(connection);
      assertThat(statement.getResultSet()).isSameAs(result);
      assertThat(result.getStatement()).isSameAs(statement);
      assertThat(statement.getGeneratedKeys().getStatement()).isSameAs(statement);
      assertThat(connection.getMetaData().getConnection()).isSameAs(connection);
      for (ResultSet loose :
          List.of(
              connection.getMetaData().getSchemas(),
              (ResultSet) call.getObject(1),
              call.getObject(1, ResultSet.class),
              result.getArray(1).getResultSet(),
              connection.createArrayOf("int", new Object[0]).getResultSet())) {
        assertThat(loose.getStatement()).isSameAs(loose.getStatement());
        assertThat(loose.getStatement().getConnection()).isSameAs(connection);
      }
    }
  }

  private ResultSet cursorOfTheDriver() throws SQLException {
    return database.connection(1).jdbc().createStatement().executeQuery("SELECT 1");
  }

  @Test
  void everyWayToMakeAStatementGivesAHandleAndHasItsTextInspected() throws Exception {
    for (Method method : Connection.class.getMethods()) {
      if (Statement.class.isAssignableFrom(method.getReturnType())) {
        Map<Class<?>, Object> samples = Map.of(String.class, "SET x = 1", int.class, 1);
        Object[] arguments = Stream.of(method.getParameterTypes()).map(samples::get).toArray();
        int used = nextConnection();
        try (Connection connection = borrow()) {
          Statement statement = (Statement) method.invoke(connection, arguments);
          assertThat(statement.getConnection()).as("%s", method).isSameAs(connection);
        }
        assertThat(nextConnection() > used)
            .as("%s", method)
            .isEqualTo(method.getName().startsWith("prepare"));
      }
    }
  }

  @Test
  void aClosedStatementStaysClosedThoughTheDriverKeepsItForReuse() throws SQLException {
    database.on(Statement.class, "close").returning(null);
    try (Connection connection = borrow()) {
      Statement statement = connection.createStatement();
      ResultSet result = statement.executeQuery("SELECT 1");
      assertThat(List.of(statement.isClosed(), result.isClosed())).containsOnly(false);
      statement.close();
      assertThat(List.of(statement.isClosed(), result.isClosed())).containsOnly(true);
      assertThatThrownBy(() -> statement.execute("DELETE FROM t")).hasMessageContaining("closed");
    }
  }

  @Test
  void aTimeoutIsTakenBackFromAStatementThatClosedOnCompletion() throws SQLException {
    try (Connection connection = borrow()) {
      Statement statement = connection.createStatement();
      statement.setQueryTimeout(5);
      statement.setQueryTimeout(7);
      statement.closeOnCompletion();
      statement.executeQuery("SELECT 1").close();
    }
    assertThat(calls()).containsSubsequence("setQueryTimeout(7)", "setQueryTimeout(0)");
  }

  @Test
  void aQueryTimeoutInWholeSecondsIsKept() throws SQLException {
    try (Connection connection = borrow("query-timeout=2s")) {
      assertThat(connection.createStatement().getQueryTimeout()).isEqualTo(2);
    }
  }

  @Test
  void unwrapAnswersWithTheHandleAndProbesCostNothing() throws SQLException {
    try (Connection connection = borrow();
        PreparedStatement statement = connection.prepareStatement("SELECT 1")) {
      assertThat(connection.unwrap(Connection.class)).isSameAs(connection);
      assertThat(statement.unwrap(Statement.class)).isSameAs(statement);
      assertThat(connection.isWrapperFor(ScriptedConnection.class)).isTrue();
      assertThat(connection.isWrapperFor(String.class)).isFalse();
      assertThatThrownBy(() -> connection.unwrap(String.class)).isInstanceOf(SQLException.class);
    }
    assertThat(nextConnection()).isOne();
  }

  @Test
  void unwrapReachesVendorTypesAndEndsTrustInTheConnection() throws SQLException {
    try (Connection connection = borrow()) {
      ScriptedConnection vendor = connection.createStatement().unwrap(ScriptedConnection.class);
      vendor.jdbc().setAutoCommit(false);
      run(vendor.jdbc(), "INSERT INTO t VALUES (1)");
    }
    await().until(database.connection(1)::isClosed);
    assertThat(calls()).containsSubsequence("rollback()", "close()");
    assertThat(database.connection(1).commits()).isZero();
    awaitEviction(EvictionReason.STATE_CHANGED);
  }

  @Test
  void stateChangedThroughAVendorTypeIsRestoredWithoutAReset() throws SQLException {
    ScriptedConnection vendor;
    try (Connection connection = borrow("reset=never")) {
      vendor = connection.unwrap(ScriptedConnection.class);
      vendor.jdbc().setSchema("other");
      vendor.jdbc().setReadOnly(true);
      vendor.jdbc().setAutoCommit(false);
    }
    assertThat(List.of(vendor.schema(), vendor.readOnly(), vendor.autoCommit()))
        .containsExactly("public", false, true);
    assertThat(nextConnection()).isOne();
  }

  @Test
  void closedHandlesStillAnswerWhatProgramsAskOfThem() throws SQLException {
    Connection connection = borrow();
    Statement statement = connection.createStatement();
    ResultSet result = statement.executeQuery("SELECT 1");
    connection.close();

    assertThat(List.of(connection.isClosed(), statement.isClosed(), result.isClosed()))
        .containsOnly(true);
    assertThat(connection.isValid(1)).isFalse();
    assertThat(connection.toString()).contains("closed");
    assertThat(statement.toString()).contains("closed");
    result.close();
    statement.close();
    connection.close();
    assertThatThrownBy(connection::createStatement)
        .isInstanceOfSatisfying(
            SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("08003"));
  }

  @Test
  void bindingFailsAfterTheStatementsCloseAndAfterTheReturn() throws SQLException {
    Connection connection = borrow();
    PreparedStatement closed = connection.prepareStatement("SELECT ?");
    PreparedStatement leftOpen = connection.prepareStatement("SELECT ?");
    closed.close();
    assertThatThrownBy(() -> closed.setInt(1, 1)).hasMessage("The statement is closed");
    assertThatThrownBy(closed::addBatch).hasMessage("The statement is closed");
    connection.close();
    assertThatThrownBy(() -> leftOpen.setInt(1, 1)).hasMessage("The connection is closed");
    assertThatThrownBy(leftOpen::addBatch).hasMessage("The connection is closed");
    assertThat(calls()).doesNotContain("setInt(1, 1)", "addBatch()");
  }

  @Test
  void valuesGoBackToTheDriverAsItsOwn() throws SQLException {
    try (Connection connection = borrow()) {
      PreparedStatement statement = connection.prepareStatement("SELECT ?");
      Array array = connection.createArrayOf("int", new Object[] {1});
      statement.setArray(1, array);
      statement.setObject(1, array);
      statement.setBlob(1, connection.createBlob());
      statement.setClob(1, connection.createNClob());
      connection.createStruct("pair", new Object[] {1, array});
    }
    assertThat(
            database.calls().stream()
                .flatMap(call -> call.args().stream())
                .flatMap(it -> it instanceof Object[] all ? Stream.of(all) : Stream.of(it)))
        .anyMatch(Array.class::isInstance)
        .noneMatch(Handle.class::isInstance);
  }

  @Test
  void theStreamsOfAColumnEndWithTheBorrow() throws Exception {
    database.on("getBinaryStream").returning(InputStream.nullInputStream());
    database.on("getObject").returning(new BufferedReader(new StringReader("ab")));
    InputStream stream;
    Reader reader;
    try (Connection connection = borrow()) {
      ResultSet result = connection.createStatement().executeQuery("SELECT 1");
      stream = result.getBinaryStream(1);
      reader = result.getObject(1, Reader.class);
      assertThat(stream.read()).isEqualTo(-1);
      assertThat(reader.ready()).isTrue();
      reader.mark(1);
      assertThat(reader.read()).isEqualTo('a');
      reader.reset();
      assertThat(reader.read()).isEqualTo('a');
    }
    assertThatThrownBy(stream::read).isInstanceOf(IOException.class);
    assertThatThrownBy(reader::read).isInstanceOf(IOException.class);
    assertThat(nextConnection()).isOne();
  }

  @Test
  void aStructInAnArrayOutlivesItsBorrowWithoutTouchingTheConnection() throws SQLException {
    Array array;
    try (Connection connection = borrow()) {
      Connection driver = database.connection(1).jdbc();
      database.on("getAttributes").returning(new Object[] {1, driver.createBlob()});
      database.on("getSQLTypeName").returning("pair");
      database
          .on(Array.class, "getArray")
          .returning(new Object[] {driver.createStruct("pair", null)});
      array = connection.createStatement().executeQuery("SELECT 1").getArray(1);
    }
    database.clearCalls();
    Struct struct = (Struct) ((Object[]) array.getArray())[0];

    assertThat(struct.getSQLTypeName()).isEqualTo("pair");
    assertThat(struct.getAttributes()[0]).isEqualTo(1);
    assertThatThrownBy(((Blob) struct.getAttributes()[1])::length).isInstanceOf(SQLException.class);
    assertThatThrownBy(() -> struct.getAttributes(Map.of())).isInstanceOf(SQLException.class);
    assertThat(database.calls()).isEmpty();
  }

  @Test
  void whatIsLeftOpenIsClosedWhateverTheOrderOfClosing() throws SQLException {
    Random random = new Random(1);
    for (int round = 0; round < 20; round++) {
      try (Connection connection = borrow()) {
        List<AutoCloseable> open = new ArrayList<>();
        for (int step = 0; step < 12; step++) {
          open.add(
              step % 3 == 0 ? connection.getMetaData().getSchemas() : connection.createStatement());
          if (random.nextBoolean()) {
            assertThatCode(open.get(random.nextInt(open.size()))::close).doesNotThrowAnyException();
          }
        }
      }
      assertThat(database.connection(1).openStatements()).isZero();
      assertThat(database.connection(1).openResults()).isZero();
    }
  }

  @Test
  void aStatementThatClosesOnCompletionIsNotHeldUntilTheReturn() throws SQLException {
    try (Connection connection = borrow()) {
      Statement statement = connection.createStatement();
      statement.closeOnCompletion();
      statement.executeQuery("SELECT 1").close();
      assertThat(StatementHandle.openIn(((ConnectionHandle) connection).borrow)).isEmpty();
    }
  }

  @Test
  void abortEndsTheConnectionWithoutCommitting() throws SQLException {
    Connection connection = borrow();
    connection.setAutoCommit(false);
    run(connection, "INSERT INTO t VALUES (1)");
    connection.abort(Runnable::run);

    await().until(database.connection(1)::isAborted);
    assertThat(connection.isClosed()).isTrue();
    assertThat(database.connection(1).commits()).isZero();
    assertThat(nextConnection()).isEqualTo(2);
  }

  @Test
  void theQueryTimeoutIsRoundedUpAndYieldsToAStatementsOwn() throws SQLException {
    try (Connection connection = borrow("query-timeout=1500ms")) {
      assertThat(connection.prepareStatement("SELECT 1").getQueryTimeout()).isEqualTo(2);
      Statement statement = connection.createStatement();
      statement.setQueryTimeout(0);
      statement.execute("SELECT 1");
      assertThat(statement.getQueryTimeout()).isZero();
    }
  }
}
