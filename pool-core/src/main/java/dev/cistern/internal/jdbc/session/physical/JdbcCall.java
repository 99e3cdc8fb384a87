package dev.cistern.internal.jdbc.session.physical;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Work on a driver that gives a result. */
@FunctionalInterface
public interface JdbcCall<T extends @Nullable Object> {
  /** Does the work. */
  T call() throws SQLException;
}
