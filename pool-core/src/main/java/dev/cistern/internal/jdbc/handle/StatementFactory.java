package dev.cistern.internal.jdbc.handle;

import dev.cistern.internal.dialects.BulkPath;
import dev.cistern.internal.jdbc.batch.BulkInsert;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Puts a driver's new statement behind its handle, with the timeout and the shortcuts that apply.
 */
final class StatementFactory {
  private StatementFactory() {}

  /** Gets the session ready for a text that the driver is about to prepare. */
  static SqlFacts admit(Borrow borrow, String text) throws SQLException {
    SqlFacts sql = Executions.read(borrow, text);
    if (!borrow.session.statements.isIndifferentTo(sql)) {
      borrow.handle.run(() -> borrow.session.statements.admit(sql));
    }
    return sql;
  }

  /** Opens a statement with no options, which can carry owed work. */
  static Statement openSimple(Borrow borrow, Statement plain) throws SQLException {
    return open(
        borrow,
        mayCarry(borrow)
            ? borrow.handle.ask(() -> borrow.session.statements.carrierFor(plain))
            : plain);
  }

  /** Opens a statement with no options, whose batches can go in bulk, or that can carry work. */
  static PreparedStatement openSimple(Borrow borrow, SqlFacts sql, PreparedStatement plain)
      throws SQLException {
    Session session = borrow.session;
    BulkPath path = session.rules.bulkPath;
    PreparedStatement chosen =
        path == null
            ? plain
            : BulkInsert.of(
                plain,
                sql.text(),
                session.link.physical,
                path,
                session.profile.scheduler()::nanoTime);
    if (chosen == plain && mayCarry(borrow)) {
      chosen = borrow.handle.ask(() -> session.statements.carrierFor(plain, sql));
    }
    return open(borrow, sql, chosen);
  }

  private static boolean mayCarry(Borrow borrow) {
    return borrow.session.statements.mayHaveWorkToCarry() && borrow.fetch == null;
  }

  static Statement open(Borrow borrow, Statement statement) throws SQLException {
    return track(borrow, new StatementHandle(borrow, statement, SqlFacts.UNKNOWN_WRITE));
  }

  static PreparedStatement open(Borrow borrow, SqlFacts sql, PreparedStatement statement)
      throws SQLException {
    return track(borrow, new PreparedStatementHandle(borrow, statement, sql));
  }

  static CallableStatement open(Borrow borrow, SqlFacts sql, CallableStatement statement)
      throws SQLException {
    return track(borrow, new CallableStatementHandle(borrow, statement, sql));
  }

  private static <S extends StatementHandle> S track(Borrow borrow, S statement)
      throws SQLException {
    Resource.track(statement);
    int poolsTimeout = borrow.session.rules.queryTimeoutSeconds;
    if (poolsTimeout != 0) {
      statement.run(() -> statement.timeout().setForPool(poolsTimeout));
    }
    Integer workloadsTimeout = borrow.queryTimeout;
    if (workloadsTimeout != null) {
      statement.run(() -> statement.timeout().setForWorkload(workloadsTimeout));
    }
    return statement;
  }
}
