package dev.cistern.internal.jdbc.handle;

import dev.cistern.internal.jdbc.fetch.BlockFetch;
import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Sends a statement by the shortest way that is safe: to the driver, the session or block fetch.
 */
final class Executions {
  private Executions() {}

  /** Says what a text may do. */
  static SqlFacts read(Borrow borrow, @Nullable String sql) {
    // It is for the driver to refuse null.
    return sql == null ? SqlFacts.UNKNOWN_WRITE : borrow.session.rules.capabilities.read(sql);
  }

  /** Whether a statement can go straight to the driver. */
  static boolean canGoDirectly(Borrow borrow, SqlFacts sql) {
    return borrow.fetch == null && borrow.session.statements.isIndifferentTo(sql);
  }

  /** Like {@link #run}, but straight to the driver if it can be. */
  static <T> T send(Borrow borrow, SqlFacts sql, Statement statement, JdbcCall<T> execution)
      throws SQLException {
    if (!canGoDirectly(borrow, sql)) {
      return run(borrow, sql, statement, execution);
    }
    if (borrow.logical != null) {
      borrow.logical.beforeStatement(sql);
    }
    borrow.session.statements.noteDirect(sql);
    return execution.call();
  }

  /** Runs a statement whose result, if it has one, is left to the driver. */
  static <T extends @Nullable Object> T run(
      Borrow borrow, SqlFacts sql, @Nullable Statement statement, JdbcCall<T> execution)
      throws SQLException {
    announce(borrow, sql);
    BlockFetch fetch = borrow.fetch;
    return fetch == null
        ? borrow.session.statements.execute(sql, statement, execution)
        : fetch.executeBeside(sql, statement, execution);
  }

  /** Keeps a statement that cannot go directly from learning of somebody else's borrow. */
  static void announce(Borrow borrow, SqlFacts sql) throws SQLException {
    Session session = borrow.session;
    if (session.statements.lastError.wouldShowTo(borrow.borrower(), sql)) {
      clearWire(borrow);
      session.rules.capabilities.forgetLastError(session.link.driver());
      session.statements.lastError.forget();
    }
    if (borrow.logical != null) {
      borrow.logical.beforeStatement(sql);
    } else if (borrow.statementCount() == 1) {
      session.statements.admitAsFirst(sql);
    }
    if (!borrow.mayHaveKey) {
      if (borrow.statementCount() > 1) {
        session.statements.admitWithoutKey(sql);
      }
      borrow.mayHaveKey = session.statements.mayGenerateKey(sql);
    }
  }

  /** Loads an open stream, as the driver would before it sends anything but a statement. */
  static void clearWire(Borrow borrow) throws SQLException {
    if (borrow.fetch != null) {
      borrow.fetch.clearWire();
    }
  }

  /** Prepares for what is no statement, but is part of the transaction all the same. */
  static void beforeWork(Borrow borrow) throws SQLException {
    clearWire(borrow);
    borrow.session.beforeWork();
  }

  /** Notes that the borrower has a vendor's object, through which anything may change. */
  static void expose(Borrow borrow, Class<?> type) throws SQLException {
    clearWire(borrow);
    borrow.session.expose(type);
  }
}
