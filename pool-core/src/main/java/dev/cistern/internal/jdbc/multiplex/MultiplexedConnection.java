package dev.cistern.internal.jdbc.multiplex;

import dev.cistern.dialect.Dialect;
import dev.cistern.internal.jdbc.handle.ConnectionErrors;
import dev.cistern.internal.jdbc.handle.ConnectionHandle;
import dev.cistern.internal.jdbc.handle.Forwards;
import dev.cistern.internal.jdbc.handle.Forwards.Before;
import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import dev.cistern.internal.jdbc.session.physical.Property;
import dev.cistern.internal.jdbc.session.physical.SessionCounters;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A logical connection as a connection. It carries the JDBC state from one physical connection to
 * the next, and needs none for what frameworks call before and after a transaction.
 */
@Forwards(api = Connection.class, base = AbstractLogicalConnection.class)
public final class MultiplexedConnection extends ForwardingConnection {
  private final Dialect dialect;

  MultiplexedConnection(
      Route route,
      SessionCounters counters,
      Runnable whenClosed,
      Dialect dialect,
      CarriedState carried) {
    super(route, counters, whenClosed, carried, null);
    this.dialect = dialect;
  }

  /**
   * Returns a second logical connection for the same borrower, with the same JDBC state from now
   * on. A change must be made on each of the two that has a connection.
   */
  public MultiplexedConnection beside(Route route) {
    return new MultiplexedConnection(route, counters, () -> {}, dialect, carried);
  }

  /**
   * The target changes only between calls, so threads that share the logical connection agree on
   * it.
   */
  @Override
  void enter() throws SQLException {
    target = attach();
  }

  /** H2's savepoints lead back to their connection, and the rest cost a round trip to carry. */
  @Override
  @Before("set(Savepoint|Catalog|Schema|TypeMap)")
  void beforeChangeOfState() {
    pin(Pin.STATE);
  }

  @Override
  public void setClientInfo(String name, @Nullable String value) throws SQLClientInfoException {
    changeClientInfo(() -> target.setClientInfo(name, value));
  }

  @Override
  public void setClientInfo(Properties properties) throws SQLClientInfoException {
    changeClientInfo(() -> target.setClientInfo(properties));
  }

  private void changeClientInfo(JdbcAction change) throws SQLClientInfoException {
    ConnectionErrors.asClientInfoCall(
        () -> {
          enter();
          try {
            pin(Pin.STATE);
            change.run();
          } finally {
            leave();
          }
        });
  }

  @Override
  public boolean getAutoCommit() throws SQLException {
    return isDetached() ? carried.autoCommit : super.getAutoCommit();
  }

  @Override
  public void setAutoCommit(boolean on) throws SQLException {
    if (!whileDetached(() -> carried.autoCommit = on)) {
      ConnectionHandle handle = attach();
      try {
        handle.setAutoCommit(on);
        carried.autoCommit = on;
      } finally {
        leave();
      }
    }
  }

  @Override
  public void commit() throws SQLException {
    if (carried.autoCommit || !isDetached()) {
      super.commit();
    }
  }

  @Override
  public void rollback() throws SQLException {
    if (carried.autoCommit || !isDetached()) {
      super.rollback();
    }
  }

  @Override
  public boolean isReadOnly() throws SQLException {
    return known(Property.READ_ONLY) instanceof Boolean on ? on : super.isReadOnly();
  }

  @Override
  public void setReadOnly(boolean on) throws SQLException {
    carry(Property.READ_ONLY, on);
  }

  @Override
  public int getTransactionIsolation() throws SQLException {
    return known(Property.ISOLATION) instanceof Integer level
        ? level
        : super.getTransactionIsolation();
  }

  @Override
  public void setTransactionIsolation(int level) throws SQLException {
    carry(Property.ISOLATION, level);
  }

  @Override
  public void setHoldability(int holdability) throws SQLException {
    carry(Property.HOLDABILITY, holdability);
  }

  @Override
  public void setNetworkTimeout(@Nullable Executor executor, int millis) throws SQLException {
    carry(Property.NETWORK_TIMEOUT, millis);
  }

  /** Returns what the next connection is sure to say, or null if one must be asked. */
  private @Nullable Object known(Property property) throws SQLException {
    Object value = carried.properties.get(property);
    return isDetached() && property.isAccepted(value, dialect) ? value : null;
  }

  /** A change that the driver might refuse takes a connection, to fail where it usually would. */
  private void carry(Property property, Object value) throws SQLException {
    if (!property.isAccepted(value, dialect)
        || !whileDetached(() -> carried.properties.put(property, value))) {
      ConnectionHandle handle = attach();
      try {
        handle.set(property, value);
        carried.properties.put(property, value);
      } finally {
        leave();
      }
    }
  }

  /** A logical connection keeps a connection that has warnings. */
  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    return isDetached() ? null : super.getWarnings();
  }

  @Override
  public void clearWarnings() throws SQLException {
    if (!isDetached()) {
      super.clearWarnings();
    }
  }

  @Override
  public boolean isValid(int seconds) throws SQLException {
    try {
      return super.isValid(seconds);
    } catch (SQLException noConnection) {
      if (seconds < 0) {
        throw noConnection;
      }
      return false;
    }
  }

  @Override
  public DatabaseMetaData getMetaData() throws SQLException {
    return new MultiplexedMetaData(this, super.getMetaData());
  }
}
