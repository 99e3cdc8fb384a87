package dev.cistern.internal.jdbc.handle;

import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.internal.jdbc.vendor.Guard;
import java.io.OutputStream;
import java.io.Writer;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A value that may use the connection, and that the borrower may hand back as an argument. */
abstract class ValueHandle extends Handle implements Guard {
  private final Object value;

  ValueHandle(Borrow borrow, Object target) {
    super(borrow);
    this.value = target;
    borrow.opened(this);
  }

  /** Frees the driver's value, unless the end of the borrow has seen to that. */
  final void free(JdbcAction freeing) throws SQLException {
    if (!borrow.isOver()) {
      run(
          () -> {
            freeing.run();
            borrow.closed(this);
          });
    }
  }

  @Override
  final void enter() throws SQLException {
    super.enter();
    try {
      Executions.beforeWork(borrow);
    } catch (SQLException e) {
      leave();
      throw failed(e);
    }
  }

  /**
   * Reads what must outlive the borrow, or returns null. The borrower may want only the text or the
   * rows of the value; if not, the driver will fail again.
   */
  final <T> @Nullable T readAhead(JdbcCall<@Nullable T> read) {
    try {
      return read.call();
    } catch (SQLException e) {
      borrow.learnFrom(e);
      return null;
    } catch (RuntimeException undecodable) {
      crashed(undecodable);
      return null;
    }
  }

  @Override
  public final Object guarded() {
    return value;
  }

  /** Returns the driver's own object, for the driver to read. */
  Object asArgument() throws SQLException {
    borrow.checkOpen();
    return value;
  }

  final @Nullable OutputStream adopt(@Nullable OutputStream stream) {
    return stream == null ? null : new LobStreams(borrow).guard(stream);
  }

  final @Nullable Writer adopt(@Nullable Writer writer) {
    return writer == null ? null : new LobStreams(borrow).guard(writer);
  }
}
