package dev.cistern.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.testkit.DatabaseProxy;
import dev.cistern.testkit.MariaDbServer;
import dev.cistern.testkit.PostgresServer;
import dev.cistern.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** What the pool adds to a driver's own login. */
class LoginCostTest {

  @Test
  void onPostgresALoginTakesNoMoreRoundTripsThanTheDriversOwn() throws SQLException {
    assertThat(extraRoundTrips(PostgresServer.shared().createDatabase())).isNotPositive();
  }

  @Test
  void onMariaDbALoginTakesTwoMore() throws SQLException {
    assertThat(extraRoundTrips(MariaDbServer.shared().createDatabase())).isEqualTo(2);
  }

  /** Counts those of a pool's second login, since the first also asks for the search path. */
  @SuppressWarnings("try") // The connections are only held.
  private static long extraRoundTrips(TestDatabase database) throws SQLException {
    try (var proxy = new DatabaseProxy(database.port());
        Connection plain = database.through(proxy).connect()) {
      long ofDriver = proxy.roundTrips();
      try (var pool = Jdbc.pool(database.through(proxy).properties(), "min-size=0", "max-size=2");
          Connection first = pool.getConnection()) {
        long before = proxy.roundTrips();
        try (Connection second = pool.getConnection()) {
          return proxy.roundTrips() - before - ofDriver;
        }
      }
    }
  }
}
