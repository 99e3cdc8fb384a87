package dev.cistern.internal.jdbc;

import static dev.cistern.internal.jdbc.Jdbc.first;
import static dev.cistern.internal.jdbc.Jdbc.pool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.BorrowOptions;
import dev.cistern.testkit.PgBouncer;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A pool at its defaults, behind a PgBouncer whose clients take turns on one server session. */
class UnknownPoolerTest {
  private static final String TAGS =
      "SELECT concat(current_setting('application_name'), current_setting('cistern.tags', true))";

  @AutoClose private static PgBouncer bouncer;
  private static TestDatabase database;

  @BeforeAll
  static void start() throws SQLException {
    TestDatabase direct = PostgresServer.shared().createDatabase();
    direct.execute("CREATE SCHEMA a", "CREATE SCHEMA b");
    bouncer = PgBouncer.start(direct, 1);
    database = bouncer.database();
  }

  @Test
  void tagsReachNoOtherClient() throws SQLException {
    try (var pool = pool(database.properties());
        Connection tagged = pool.getConnection(BorrowOptions.defaults().withTag("user", "ann"))) {
      assertThat(first(tagged, TAGS)).contains("ann");
      assertThat(database.query(TAGS)).singleElement().asString().doesNotContain("ann");
      assertThat(first(tagged, TAGS)).contains("ann");
    }
  }

  @Test
  void aSchemaIsSentEvenIfTheConnectionHasSentItBefore() throws SQLException {
    try (var pool = pool(database.properties())) {
      for (int i = 0; i < 3; i++) {
        try (Connection connection = pool.getConnection()) {
          connection.setSchema("a");
          assertThat(first(connection, "SELECT current_schema()")).isEqualTo("a");
        }
        database.execute("SET search_path = b");
      }
    }
  }
}
