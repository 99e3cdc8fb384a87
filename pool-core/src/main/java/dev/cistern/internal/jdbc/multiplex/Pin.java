package dev.cistern.internal.jdbc.multiplex;

import dev.cistern.internal.jdbc.session.Session;
import dev.cistern.internal.jdbc.session.reset.Leftover;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Why a logical connection keeps its connection until it closes: something that only this session
 * knows.
 */
public enum Pin {
  /** A setting, a temporary table, a savepoint, or whatever else a borrower has changed. */
  STATE,

  LOCK,

  /** A vendor's object, through which anything may happen. */
  UNWRAP,

  /** The borrower may ask for the generated key or the row count. */
  WRITE,

  /** A question about the session itself, whose answer must stay the same. */
  QUESTION,

  /** The next connection might lead to another server. */
  SERVERS;

  private final String label = name().toLowerCase(Locale.ROOT);

  static @Nullable Pin after(SqlFacts sql, Session session) throws SQLException {
    if (!session.rules.canMultiplex()) {
      return STATE; // For all that the pool can tell.
    } else if (sql.asksAboutSession()) {
      return QUESTION;
    }
    return session.statements.mayWrite(sql) ? WRITE : null;
  }

  /** Returns what a borrower has left on a session, if anything. */
  public static @Nullable Pin on(Session session) {
    if (session.view.isClean()) {
      return null;
    } else if (session.view.has(Leftover.VENDOR_API)) {
      return UNWRAP;
    }
    return session.view.has(Leftover.LOCK) ? LOCK : STATE;
  }

  String label() {
    return label;
  }
}
