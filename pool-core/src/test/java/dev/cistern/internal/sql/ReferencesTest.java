package dev.cistern.internal.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.cistern.internal.sql.References.Trait;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReferencesTest {
  private static final SqlScanner SCANNER = SqlScanner.GENERIC;

  private static String namesIn(String sql) {
    return SCANNER.read(sql).references().names().stream()
        .map(
            each ->
                (each.schema() == null ? "" : each.schema() + ".")
                    + each.name()
                    + (each.kind() == Reference.Kind.RELATION ? "" : "()"))
        .sorted()
        .collect(joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT x.n FROM a x, s.b AS y, (c JOIN d z ON f(z.n)), e      | a c d e f() s.b
          SELECT * FROM a JOIN b USING (x1), g(1) x2(x3), (SELECT 1) x4(x5), c | a b c g()
          SELECT * FROM a USE INDEX FOR ORDER BY (i), b                 | BY() a b
          SELECT * FROM `A b`, cast, 2fa                                | 2fa `A b` cast
          SELECT 1FROM a WHERE n IN (TABLE b) FOR UPDATE OF x1, x2      | a b
          SELECT extract(day FROM x.at), x.n IS DISTINCT FROM y.n FROM a x | a extract()
          WITH x1 AS (TABLE a), x2 (n) AS (TABLE x1) SELECT * FROM x2, b | a b
          WITH RECURSIVE x1 AS (SELECT * FROM a, x1) SELECT * FROM x1   | a
          WITH a AS (SELECT * FROM a) SELECT * FROM a                   | a
          SELECT (WITH a AS (SELECT 1) TABLE a) FROM a                  | a
          WITH a AS (SELECT 1) DELETE FROM a USING b, c                 | a b c
          INSERT INTO a (x1) VALUES (f(1)), (2) ON DUPLICATE KEY UPDATE x1 = 1, x2 = 2 | a f()
          UPDATE a x1, b SET x2 = 1, x3 = f(2)                          | a b f()
          MERGE INTO a USING b ON f(1) WHEN MATCHED THEN UPDATE SET x1 = 1, x2 = 2 | a b f()
          {call s.p(?)}                                                 | s.p()
          CREATE TABLE x1 (x2 int DEFAULT f() REFERENCES x3 (n))        | f()
          CREATE INDEX x1 ON x2 (f(x3))                                 | f()
          CREATE TABLE x1 AS SELECT * FROM a                            | a
          """)
  void everyRelationAndRoutineIsFoundAndNoAlias(String sql, String names) {
    assertThat(namesIn(sql)).isEqualTo(names);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT U&\"\\0066\"()", "TRUNCATE a CASCADE", "CALL p(@out)"})
  void whatCannotBeFollowedByItsNamesIsIncomplete(String sql) {
    assertThat(SCANNER.read(sql).references().has(Trait.INCOMPLETE)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT 1e0INTO @t", "SELECT 1.5E-3INTO @t", "SELECT \\NINTO @t"})
  void aKeywordIsSeenDirectlyAfterAValue(String sql) {
    assertThat(SCANNER.read(sql).changesSession()).isTrue();
  }

  /** In quadratic time each of these would outlast the test's timeout. */
  @ParameterizedTest
  @ValueSource(strings = {"set ", "set local ", "then create ", "declare , ", "with a(", "a.", "("})
  void aHugeBodyIsReadInLinearTime(String piece) {
    String body = piece.repeat(500_000 / piece.length());
    assertThatNoException().isThrownBy(() -> SCANNER.effectsOfBody(body));
    assertThatNoException().isThrownBy(() -> SCANNER.referencesOfBody(body));
  }

  @Test
  void noTextMakesTheReaderFail() {
    String[] pieces = "with ~a~1~$~.~(~)~,~;~\"~`~'~\\~/*~ as ~ from ~call ~u&~e".split("~", -1);
    Random random = new Random(1);
    for (int round = 0; round < 5000; round++) {
      String sql =
          Stream.generate(() -> pieces[random.nextInt(pieces.length)]).limit(8).collect(joining());
      assertThatNoException().as(sql).isThrownBy(() -> namesIn(sql));
    }
  }
}
