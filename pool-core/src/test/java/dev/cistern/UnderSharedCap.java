package dev.cistern;

import static java.time.Duration.ofMillis;

import dev.cistern.config.RegistrySettings;
import dev.cistern.testkit.Caller;
import dev.cistern.testkit.FakeClock;
import dev.cistern.testkit.ScriptedDatabase;
import dev.cistern.testkit.Trigger;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** Tenants of one scripted database under a shared cap, in virtual time. */
abstract class UnderSharedCap {

  static final int CAP = 6;

  final FakeClock clock = new FakeClock();
  final ScriptedDatabase database = new ScriptedDatabase(clock).withoutRecording();
  final PoolRegistry registry =
      new PoolRegistry(
          RegistrySettings.builder().maxTotal(CAP).build(), TestPools.scheduler(clock));
  private final List<Caller<?>> load = new ArrayList<>();
  private volatile boolean stopped;

  @AfterEach
  void close() throws Exception {
    stopped = true;
    database.releaseAll();
    registry.close();
    for (Caller<?> caller : load) {
      caller.await();
    }
    database.close();
    clock.close();
  }

  Connection borrow(String tenant) throws SQLException {
    return registry.getConnection(stringOf(tenant));
  }

  /** What follows a space in the name gives the same tenant another string, and so another pool. */
  String stringOf(String tenant) {
    String[] nameAndVariant = tenant.split(" ", 2);
    return nameAndVariant.length == 1
        ? database.url() + tenant
        : "Data Source=%s;Connection Pooling Timeout=6%s"
            .formatted(database.url() + nameAndVariant[0], nameAndVariant[1]);
  }

  Duration waitOf(String tenant) throws SQLException {
    Duration start = clock.elapsed();
    borrow(tenant).close();
    return clock.elapsed().minus(start);
  }

  Duration waitOf(String tenant, Duration hold) throws SQLException, InterruptedException {
    Duration start = clock.elapsed();
    try (Connection unused = borrow(tenant)) {
      Duration waited = clock.elapsed().minus(start);
      clock.sleep(hold);
      return waited;
    }
  }

  long openFor(String tenant) {
    return database.openConnections().stream()
        .filter(connection -> connection.url().endsWith(tenant))
        .count();
  }

  Trigger loginsOf(String tenant) {
    return database.onLogin().when(call -> call.args().get(0).toString().endsWith(tenant));
  }

  /** Starts callers that borrow, hold and return without a pause, whatever goes wrong. */
  void keepBusy(String tenant, int callers, Duration hold) {
    for (int i = 0; i < callers; i++) {
      load.add(
          clock.spawn(
              () -> {
                while (!stopped) {
                  try (Connection unused = borrow(tenant)) {
                    clock.sleep(hold);
                  } catch (SQLException failed) {
                    clock.sleep(hold);
                  }
                }
                return null;
              }));
      clock.advance(ofMillis(7));
    }
  }

  List<Connection> hold(String tenant, int connections) throws SQLException {
    List<Connection> held = new ArrayList<>();
    while (held.size() < connections) {
      held.add(borrow(tenant));
    }
    return held;
  }

  void warm(String tenant, int connections) throws SQLException {
    for (Connection connection : hold(tenant, connections)) {
      connection.close();
    }
  }

  void setCap(int cap) {
    registry.reconfigure(registry.settings().toBuilder().maxTotal(cap).build());
  }
}
