package dev.cistern.internal.jdbc.fetch;

import static dev.cistern.internal.jdbc.Rows.AUTO;
import static dev.cistern.internal.jdbc.Rows.begin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.BorrowOptions;
import dev.cistern.CisternDataSource;
import dev.cistern.TestPools;
import dev.cistern.config.FetchBlockSize;
import dev.cistern.internal.jdbc.Jdbc;
import dev.cistern.internal.jdbc.Rows;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.testkit.Answer;
import dev.cistern.testkit.Call;
import dev.cistern.testkit.FakeClock;
import dev.cistern.testkit.ScriptedDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What block fetch asks of a driver, in virtual time. */
class BlockSizeTest {
  private static final String QUERY = "SELECT id, words FROM sales";
  private static final Duration ROUND_TRIP = Duration.ofMillis(20);

  @AutoClose private final FakeClock clock = new FakeClock();
  private final ScriptedDatabase database = new ScriptedDatabase(clock);
  private final List<Integer> sizes = new ArrayList<>();
  private CisternDataSource pool;

  private Connection borrow(String... settings) throws SQLException {
    pool = TestPools.on(clock, Jdbc.settings(database.properties(), settings).build());
    return pool.getConnection();
  }

  /** Serves rows of a number and a text, whose width depends on the number. */
  private void serve(int rows, IntUnaryOperator width) {
    var values =
        IntStream.rangeClosed(1, rows)
            .mapToObj(row -> List.of(row, "x".repeat(width.applyAsInt(row) - Integer.BYTES)))
            .toList();
    database.onSql(QUERY).returning(new Answer.Rows(values));
    database.onSql(QUERY).delay(ROUND_TRIP);
    database.on("getResultSetType").returning(ResultSet.TYPE_FORWARD_ONLY);
    database.on("getResultSetConcurrency").returning(ResultSet.CONCUR_READ_ONLY);
    database
        .on("getColumnType")
        .answer(call -> call.args().get(0).equals(1) ? Types.INTEGER : Types.VARCHAR);
    database
        .on(ResultSet.class, "setFetchSize")
        .answer(
            call -> {
              sizes.add((Integer) call.args().get(0));
              return Answer.PROCEED;
            });
  }

  private void read(String... settings) throws SQLException {
    try (Connection connection = borrow(settings)) {
      Rows.readOn(begin(connection, QUERY));
    }
  }

  @Test
  void bytesBecomeRowsByTheWidthsSeen() throws SQLException {
    serve(1_000, row -> 256);
    read("fetch.block-size=64KB");
    assertThat(sizes).containsExactly(256, 256, 256, 256);
    assertThat(pool.stats().totals().rowsFetched()).isEqualTo(1_000);
    assertThat(Rows.blocks(pool)).isEqualTo(5);
  }

  @Test
  void binaryColumnsAreMeasuredToo() throws SQLException {
    serve(100, row -> 256);
    database.on("getColumnType").returning(Types.VARBINARY);
    database.on("getBytes").returning(new byte[512]);
    read("fetch.block-size=64KB");
    assertThat(sizes).containsExactly(64);
  }

  @Test
  void aColumnThatCannotBeMeasuredCountsAsWideAndTroublesNobody() throws SQLException {
    serve(100, row -> 256);
    database.on("getString").fail("22018");
    read("fetch.block-size=64KB");
    assertThat(sizes).containsOnly(15);
    assertThat(database.calls("getString")).hasSize(1);
  }

  @Test
  void theBlockShrinksAtOnceAndGrowsBackByHalves() throws SQLException {
    serve(1_000, row -> row > 300 && row <= 320 ? 16_384 : 256);
    read("fetch.block-size=64KB");
    assertThat(sizes).startsWith(256, 4, 8, 16, 32);
  }

  @Test
  void aRowLargerThanTheBlockIsFetchedAlone() throws SQLException {
    serve(70, row -> 4_096);
    read("fetch.block-size=1KB");
    assertThat(sizes).containsOnly(1);
  }

  @Test
  void autoGrowsUpToTheLargestBlock() throws SQLException {
    serve(3_000, row -> 256);
    read(AUTO, "fetch.max-block-size=256KB");
    assertThat(sizes).containsOnly(1_024);
  }

  @Test
  void autoGrowsOnALinkThatWasQuickerForAnEarlierQuery() throws SQLException {
    serve(3_000, row -> 256);
    try (Connection connection = borrow(AUTO, "fetch.max-block-size=256KB")) {
      Rows.readOn(begin(connection, "SELECT 1"));
      Rows.readOn(begin(connection, QUERY));
    }
    assertThat(sizes).containsOnly(1_024);
  }

  @Test
  void autoStaysSmallForAReaderThatIsSlowerThanTheLink() throws Exception {
    serve(300, row -> 256);
    try (Connection connection = borrow(AUTO)) {
      for (ResultSet result = begin(connection, QUERY); result.next(); ) {
        clock.sleep(ROUND_TRIP);
      }
    }
    assertThat(sizes).containsOnly(BlockSizer.FIRST_ROWS);
  }

  @Test
  void theTimeThatAReaderTakesToSetUpDoesNotCountAsItsPace() throws Exception {
    serve(3_000, row -> 256);
    try (Connection connection = borrow(AUTO, "fetch.max-block-size=256KB")) {
      ResultSet result = begin(connection, QUERY);
      clock.sleep(Duration.ofSeconds(1));
      Rows.readOn(result);
    }
    assertThat(sizes).containsOnly(1_024);
  }

  @Test
  void aFetchSizeOnTheResultEndsTheAdjusting() throws SQLException {
    serve(1_000, row -> 256);
    try (Connection connection = borrow(AUTO)) {
      ResultSet result = begin(connection, QUERY);
      result.setFetchSize(10);
      Rows.readOn(result);
    }
    assertThat(sizes).containsExactly(10);
  }

  @Test
  void theFirstBlocksSizeHoldsForTheQueryAloneAndNotForItsStatement() throws SQLException {
    serve(100, row -> 256);
    try (Connection connection = borrow(AUTO)) {
      begin(connection, QUERY);
      assertThat(database.calls().stream().map(Call::text))
          .containsSubsequence(
              "setFetchSize(64)", "executeQuery(" + QUERY + ")", "setFetchSize(0)");
    }
  }

  @Test
  void aBorrowsBlockSizeDoesNotReachTheNextBorrower() throws SQLException {
    serve(100, row -> 256);
    borrow().close();
    pool.getConnection(BorrowOptions.defaults().withFetchBlockSize(FetchBlockSize.AUTO)).close();
    assertThat(Rows.count(pool, QUERY)).isEqualTo(100);
    assertThat(database.calls("setFetchSize")).isEmpty();
  }

  @Test
  void aResultThatHasFailedNeverLooksComplete() throws SQLException {
    serve(100, row -> 256);
    try (Connection connection = borrow(AUTO)) {
      ResultSet result = begin(connection, QUERY);
      database.on("next").once().fail("22012");
      database.on("next").returning(false);
      assertThat(Jdbc.outcome(result::next)).isEqualTo("failure 22012");
      assertThat(Jdbc.outcome(result::next)).isEqualTo("failure 22012");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"last row", "error", "close", "next query", "next result", "abort", "return"})
  void aResultGivesBackTheHeapHoweverItEnds(String end) throws SQLException {
    serve(1_000, row -> 256);
    long claimed = HeapShare.OF_THIS_JVM.claimed();
    Connection connection = borrow(AUTO);
    ResultSet result = begin(connection, QUERY);
    for (int row = 0; row < BlockSizer.FIRST_ROWS; row++) {
      result.next();
    }
    assertThat(HeapShare.OF_THIS_JVM.claimed()).isGreaterThan(claimed);
    switch (end) {
      case "last row" -> Rows.readOn(result);
      case "error" -> {
        database.on("next").fail("22012");
        assertThatThrownBy(result::next).isInstanceOf(SQLException.class);
      }
      case "close" -> result.close();
      case "next query" -> result.getStatement().execute("SELECT 1");
      case "next result" -> assertThat(result.getStatement().getMoreResults()).isFalse();
      case "abort" -> {
        connection.abort(Runnable::run);
        clock.settle();
      }
      default -> connection.close();
    }
    assertThat(HeapShare.OF_THIS_JVM.claimed()).isEqualTo(claimed);
    connection.close();
  }

  @Test
  void byDefaultNoFetchSizeIsSet() throws SQLException {
    serve(100, row -> 256);
    read();
    assertThat(database.calls("setFetchSize")).isEmpty();
  }

  @Test
  void onOracleTheDefaultIsTwoMegabytes() throws SQLException {
    database.poseAs("jdbc:oracle:thin:@//blocks/sales");
    serve(100, row -> 8_192);
    read();
    assertThat(sizes).containsExactly(256);
  }

  @ParameterizedTest
  @ValueSource(strings = {"LONG", "LONG RAW"})
  void aColumnThatCanBeReadOnlyOnceIsLeftToTheBorrower(String type) throws SQLException {
    serve(100, row -> 256);
    database
        .on("getColumnType")
        .returning(type.equals("LONG") ? Types.LONGVARCHAR : Types.LONGVARBINARY);
    database.on("getColumnTypeName").returning(type);
    read(AUTO);
    assertThat(database.calls()).extracting(Call::method).doesNotContain("getString", "getBytes");
  }

  @Test
  void whereTheDriverIgnoresFetchSizesNoneIsSetAndTheSnapshotSaysSo() throws SQLException {
    database.poseAs("jdbc:trino://blocks/");
    serve(100, row -> 256);
    read(AUTO);
    assertThat(database.calls("setFetchSize")).isEmpty();
    assertThat(pool.snapshot().notes()).anyMatch(note -> note.contains("ignores fetch sizes"));
  }

  @Test
  void aDriverThatCountsInBytesIsToldAtLogin() throws SQLException {
    database.poseAs("jdbc:teradata://blocks/");
    serve(100, row -> 256);
    read("fetch.block-size=1MB");
    assertThat(database.connection(1).loginProperties())
        .containsEntry("MAX_MESSAGE_BODY", "1048576");
    assertThat(database.calls("setFetchSize")).isEmpty();
  }

  @Test
  void aStreamThatACancelDoesNotEndCostsItsConnection() throws SQLException {
    database.poseAs("jdbc:mariadb://blocks/");
    serve(100, row -> 256);
    try (Connection connection = borrow(AUTO, "reset=never")) {
      ResultSet result = begin(connection, QUERY);
      database.on(ResultSet.class, "close").hangUninterruptibly();
      Duration start = clock.elapsed();
      assertThatThrownBy(result::close).hasMessageContaining("aborted");
      assertThat(clock.elapsed().minus(start)).isEqualTo(Duration.ofSeconds(4));
    }
    clock.settle();
    assertThat(database.calls("cancel")).isNotEmpty();
    assertThat(database.connection(1).isAborted()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"22012, closed", "40001, failure 40001", "08S01, failure 08S01"})
  void anErrorInUnwantedRowsIsThrownOnlyIfItCostMoreThanThem(String state, String outcome)
      throws SQLException {
    database.poseAs("jdbc:mariadb://blocks/");
    serve(100, row -> 256);
    try (Connection connection = borrow(AUTO, "reset=never")) {
      ResultSet result = begin(connection, QUERY);
      database.on(ResultSet.class, "close").once().fail(state);
      JdbcCall<String> close =
          () -> {
            result.close();
            return "closed";
          };
      assertThat(Jdbc.outcome(close)).isEqualTo(outcome);
    }
  }

  @Test
  void anInterruptedReaderClosesItsStreamAndStaysInterrupted() throws SQLException {
    database.poseAs("jdbc:mariadb://blocks/");
    serve(100, row -> 256);
    try (Connection connection = borrow(AUTO, "reset=never")) {
      ResultSet result = begin(connection, QUERY);
      database.on(ResultSet.class, "close").once().delay(ROUND_TRIP);
      Thread.currentThread().interrupt();
      try {
        result.close();
      } finally {
        assertThat(Thread.interrupted()).isTrue();
      }
      assertThat(connection.isValid(1)).isTrue();
    }
  }

  @Test
  void aBlockThatExhaustsTheHeapCostsItsConnection() throws SQLException {
    serve(1_000, row -> 256);
    try (Connection connection = borrow(AUTO)) {
      ResultSet result = begin(connection, QUERY);
      database.on("next").when(call -> !sizes.isEmpty()).fail(new OutOfMemoryError("scripted"));
      assertThatThrownBy(() -> Rows.readOn(result)).isInstanceOf(OutOfMemoryError.class);
      clock.settle();
      assertThat(database.connection(1).isAborted()).isTrue();
    }
  }

  @Test
  void narrowRowsThatCouldTurnWideEarnTheirBlocksSlowly() throws SQLException {
    long fitIfWide = Runtime.getRuntime().maxMemory() / 4 / (64 << 10);
    serve(100, row -> 8);
    read("fetch.block-size=16MB");
    assertThat(sizes.get(0).longValue()).isBetween(64L, fitIfWide);
  }

  @Test
  void resultsShareTheHeapEquallyAndNeverExceedIt() {
    HeapShare share = new HeapShare(1_000);
    HeapShare.Claim first = share.newClaim();
    assertThat(first.renew(5_000)).isEqualTo(1_000);
    HeapShare.Claim second = share.newClaim();
    assertThat(second.renew(5_000)).isZero();
    assertThat(first.renew(5_000)).isEqualTo(500);
    assertThat(second.renew(5_000)).isEqualTo(500);
    first.release();
    first.release();
    assertThat(second.renew(5_000)).isEqualTo(1_000);
  }
}
