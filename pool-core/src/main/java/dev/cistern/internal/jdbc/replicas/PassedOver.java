package dev.cistern.internal.jdbc.replicas;

import dev.cistern.monitor.ReplicaStats.Fallback;
import java.sql.SQLTransientException;

/** No replica has lent a connection for a read, which therefore goes to the primary. */
final class PassedOver extends SQLTransientException {
  private static final long serialVersionUID = 1;

  final Fallback reason;

  PassedOver(Fallback reason) {
    super("No replica can serve this call: " + reason.label(), "08001");
    this.reason = reason;
  }

  /** It is caught a few frames up. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
