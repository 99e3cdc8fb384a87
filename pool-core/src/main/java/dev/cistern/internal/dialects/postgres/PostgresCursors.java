package dev.cistern.internal.dialects.postgres;

import dev.cistern.internal.dialects.Cursors;
import dev.cistern.internal.dialects.Sql;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;

/** The cursors of pgjdbc, which are named portals. */
final class PostgresCursors implements Cursors {

  /** This query has a portal too, which is named if the driver has a default fetch size. */
  private static final String OTHER_CURSORS =
      "SELECT count(*) FROM pg_catalog.pg_cursors"
          + " WHERE NOT is_holdable AND statement <> pg_catalog.current_query()";

  /** A setting that this version lacks reads as null, and is left out. */
  private static final String LIFT_TIMEOUTS =
      "SELECT count(pg_catalog.set_config(name, '0', true))"
          + " FROM (VALUES ('idle_in_transaction_session_timeout'), ('transaction_timeout')) t(name)"
          + " WHERE pg_catalog.current_setting(name, true) <> '0'";

  /** The field in which a result keeps its portal for as long as the server has more rows. */
  private static final ClassValue<Optional<Field>> PORTAL =
      new ClassValue<>() {
        @Override
        protected Optional<Field> computeValue(Class<?> type) {
          return Arrays.stream(type.getDeclaredFields())
              .filter(field -> field.getType().getName().equals("org.postgresql.core.ResultCursor"))
              .filter(Field::trySetAccessible)
              .findFirst();
        }
      };

  @Override
  public boolean isWhole(ResultSet result) throws SQLException {
    ResultSet own = result.unwrap(ResultSet.class);
    Optional<Field> portal = PORTAL.get(own.getClass());
    try {
      return portal.isPresent() && portal.get().get(own) == null;
    } catch (IllegalAccessException e) {
      return false;
    }
  }

  @Override
  public boolean liftTransactionTimeouts(Connection connection) throws SQLException {
    return !"0".equals(Sql.value(connection, LIFT_TIMEOUTS));
  }

  @Override
  public boolean areOpen(Connection connection) throws SQLException {
    return !"0".equals(Sql.value(connection, OTHER_CURSORS));
  }
}
