package dev.cistern.internal.jdbc.handle;

import dev.cistern.internal.sql.SqlFacts;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A result that no statement of the borrower's will close: metadata, a cursor, an array's rows. */
final class LooseResult extends Resource {
  private final ResultSet target;

  private LooseResult(Borrow borrow, ResultSet target) {
    super(borrow);
    this.target = target;
  }

  static ResultSet adopt(Borrow borrow, ResultSet result) {
    return new ResultSetHandle(borrow, result, track(new LooseResult(borrow, result)));
  }

  @Override
  @Nullable Statement statement() throws SQLException {
    Statement statement = this.<@Nullable Statement>call(target::getStatement);
    if (statement == null) {
      return null;
    }
    for (StatementHandle handle : StatementHandle.openIn(borrow)) {
      if (handle.target == statement) {
        return handle;
      }
    }
    return track(new StatementHandle(borrow, statement, SqlFacts.UNKNOWN_WRITE));
  }

  @Override
  void resultClosed() {
    if (!closed) {
      markClosed();
    }
  }

  @Override
  void closeTarget() throws SQLException {
    target.close();
  }
}
