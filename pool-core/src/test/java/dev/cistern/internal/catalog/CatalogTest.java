package dev.cistern.internal.catalog;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.internal.sql.SqlScanner;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The pace and the bounds of a catalog, on a made-up database and in virtual time. */
class CatalogTest implements CatalogSource, Catalog.Host {
  private final Map<String, String> bodies = new HashMap<>(Map.of("f", "SELECT 1", "t", ""));
  private final Catalog catalog = new Catalog(this, List.of("home"), this);
  private long now;
  private long costOfRelations;
  private long busy;
  private SQLException failure;
  private Runnable duringQuery = () -> {};

  private static SqlFacts read(String sql) {
    return SqlScanner.GENERIC.read(sql);
  }

  /** Does what a borrow does, and returns whether trust was revoked. */
  private boolean use(String sql) throws SQLException {
    return !verdictOn(sql).holdsAt(now)
        && catalog.settle(null, List.of(new Catalog.Statement(read(sql), false)));
  }

  private Verdict verdictOn(String sql) {
    return catalog.judge(read(sql), false);
  }

  @Test
  void slowChecksOfTablesTakeAFiftiethOfTheTimeAndDoNotDelayThoseOfFunctions() throws SQLException {
    costOfRelations = MILLISECONDS.toNanos(300);
    while (now < MINUTES.toNanos(10)) {
      use("SELECT f() FROM t");
      now += MILLISECONDS.toNanos(10);
    }
    assertThat((double) busy / now).isLessThan(0.03);

    bodies.put("f", "SET @tenant = 1");
    long replacedAt = now;
    while (!use("SELECT f() FROM t")) {
      now += MILLISECONDS.toNanos(10);
      assertThat(now - replacedAt).isLessThan(SECONDS.toNanos(1));
    }
    assertThat(verdictOn("SELECT f() FROM t").reach()).isEqualTo(Reach.SESSION);
  }

  @Test
  void aSlowCheckOfTablesDoesNotJoinOneOfFunctionsAlone() throws SQLException {
    costOfRelations = MILLISECONDS.toNanos(300);
    while (now < SECONDS.toNanos(5)) {
      use("SELECT f() FROM t");
      now += MILLISECONDS.toNanos(10);
    }
    long busyBefore = busy;
    while (now < SECONDS.toNanos(30)) {
      use("SELECT f()");
      now += MILLISECONDS.toNanos(10);
    }
    assertThat(busy).isEqualTo(busyBefore);
  }

  @Test
  void namesBeyondTheLimitAreInDoubtUntilOthersFallOutOfUse() throws SQLException {
    List<Catalog.Statement> many =
        IntStream.range(0, NameGraph.MOST_NAMES)
            .mapToObj(i -> new Catalog.Statement(read("TABLE t" + i), false))
            .toList();
    catalog.settle(null, many);
    use("TABLE t");
    assertThat(verdictOn("TABLE t").runsHiddenCode()).isTrue();

    now += MINUTES.toNanos(2);
    use("TABLE t");
    use("TABLE t");
    assertThat(verdictOn("TABLE t").runsHiddenCode()).isFalse();
    assertThat(verdictOn("TABLE t").isSettled()).isTrue();
  }

  @Test
  void anAnswerThatDdlHasOvertakenIsNotTrusted() throws SQLException {
    duringQuery =
        () -> {
          duringQuery = () -> {};
          bodies.put("f", "SET @tenant = 1");
          catalog.expire(new Ddl().add(read("CREATE OR REPLACE FUNCTION f")));
        };
    use("SELECT f()");
    assertThat(verdictOn("SELECT f()").reach()).isEqualTo(Reach.SESSION);
  }

  @Test
  void aChangeThatThereIsNoTimeToReadCostsAReset() throws SQLException {
    use("SELECT f() FROM t");
    bodies.put("f", "SET @tenant = 1");
    now += SECONDS.toNanos(1);
    costOfRelations = SECONDS.toNanos(2);

    use("SELECT f() FROM t");

    assertThat(catalog.revocations()).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"53200, true", "40001, true", "42501, true", "42P01, false"})
  void onlyAServerWithoutACatalogHasItsRelationsTrustedUnseen(String sqlState, boolean isInDoubt)
      throws SQLException {
    failure = new SQLException("no answer", sqlState);

    use("TABLE t");

    assertThat(verdictOn("TABLE t").runsHiddenCode()).isEqualTo(isInDoubt);
  }

  @Override
  public Map<Name, List<Definition>> definitions(Connection connection, List<Name> names)
      throws SQLException {
    if (failure != null) {
      throw failure;
    }
    Map<Name, List<Definition>> found = new HashMap<>();
    for (Name name : names) {
      String body = bodies.get(name.text());
      if (body != null) {
        found.put(
            name,
            List.of(new Definition(Definition.Kind.CODE, null, false, body, body.hashCode())));
      }
    }
    if (names.stream().anyMatch(name -> name.use() != Name.Use.CALL)) {
      now += costOfRelations;
      busy += costOfRelations;
    }
    duringQuery.run();
    return found;
  }

  @Override
  public Map<Name, Long> versions(Connection connection, List<Name> names) throws SQLException {
    Map<Name, Long> versions = new HashMap<>();
    definitions(connection, names).forEach((name, all) -> versions.put(name, all.get(0).version()));
    return versions;
  }

  @Override
  public SqlScanner scanner() {
    return SqlScanner.GENERIC;
  }

  @Override
  public List<String> searchPath(Connection connection) {
    return List.of();
  }

  @Override
  public String spell(String part) {
    return part;
  }

  @Override
  public boolean has(Name.Use use) {
    return false;
  }

  @Override
  public long nanoTime() {
    return now;
  }

  @Override
  public boolean survives(SQLException error) {
    return true;
  }

  @Override
  public void warn(String message) {
    assertThat((Throwable) failure).as(message).isNotNull();
  }
}
