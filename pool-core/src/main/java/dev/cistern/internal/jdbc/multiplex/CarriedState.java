package dev.cistern.internal.jdbc.multiplex;

import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import dev.cistern.internal.jdbc.session.physical.Property;
import dev.cistern.internal.jdbc.vendor.DriverAccess;
import dev.cistern.internal.support.Copies;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The JDBC state that a borrower takes from one physical connection to the next. */
final class CarriedState {
  final Map<Property, Object> properties = new ConcurrentHashMap<>(4);
  volatile boolean autoCommit;

  /** Calls on the driver's own API, such as one that registers a type. */
  private volatile List<DriverAccess.Call<?>> repeated = List.of();

  CarriedState(boolean autoCommit) {
    this.autoCommit = autoCommit;
  }

  synchronized void repeat(DriverAccess.Call<?> call) {
    repeated = Copies.with(repeated, call);
  }

  void giveTo(ConnectionHandle next) throws SQLException {
    for (Map.Entry<Property, Object> property : properties.entrySet()) {
      next.set(property.getKey(), property.getValue());
    }
    if (next.getAutoCommit() != autoCommit) {
      next.setAutoCommit(autoCommit);
    }
    for (DriverAccess.Call<?> call : repeated) {
      call.on(next.session().link.physical);
    }
  }
}
