package dev.cistern.internal.jdbc.session.physical;

import dev.cistern.dialect.ErrorKind;
import dev.cistern.internal.catalog.Catalog;
import dev.cistern.internal.dialects.CatalogQueries;
import dev.cistern.internal.engine.Scheduler;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Gives all sessions of a pool the same {@link Catalog}. The first login makes it. */
public final class RoutineCatalog {
  private final AtomicReference<@Nullable Catalog> shared = new AtomicReference<>();

  private record Host(SessionRules rules, Scheduler scheduler) implements Catalog.Host {
    @Override
    public long nanoTime() {
      return scheduler.nanoTime();
    }

    @Override
    public boolean survives(SQLException error) {
      return rules.settings.classify(error) == ErrorKind.KEEP;
    }

    @Override
    public void warn(String message) {
      rules.notes.add(message);
    }
  }

  /**
   * Returns null for a database whose routines the pool cannot follow. Call it under auto-commit,
   * once the session has its configured schema and role.
   */
  public @Nullable Catalog of(Connection physical, SessionRules rules, Scheduler scheduler)
      throws SQLException {
    if (shared.get() == null) {
      shared.compareAndSet(null, create(physical, rules, scheduler));
    }
    return shared.get();
  }

  private static @Nullable Catalog create(
      Connection physical, SessionRules rules, Scheduler scheduler) throws SQLException {

    CatalogQueries source = rules.capabilities.catalog(physical, rules.resultLimit);
    if (source == null) {
      return null;
    }
    Host host = new Host(rules, scheduler);
    List<String> searchPath = List.of();
    // Each end user has a path of their own, and so has each transaction behind a proxy.
    if (rules.resetsSessions() && !rules.settings.trustedSessions()) {
      try {
        searchPath = source.searchPath(physical);
      } catch (SQLException e) {
        if (!host.survives(e)) {
          throw e;
        }
      }
    }
    return new Catalog(source, searchPath, host);
  }
}
