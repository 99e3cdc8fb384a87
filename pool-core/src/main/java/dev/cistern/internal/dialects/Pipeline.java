package dev.cistern.internal.dialects;

import dev.cistern.dialect.QueryBand;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A queue of changes to one session, for a driver that sends all the statements of a text in one
 * round trip. They can then travel in front of a borrower's statement.
 *
 * <p>Each change can be repeated, and a later one replaces an earlier one of the same thing. So the
 * queue is kept until it is known to have arrived, and after a failure it is simply sent again.
 */
public interface Pipeline {
  /** Stands for the whole search path that every borrower starts with, which JDBC cannot read. */
  Object STARTING_SCHEMA = new Object();

  /** The transaction that the server is in when a preamble arrives. */
  enum Before {
    NONE,
    TO_COMMIT,
    TO_ROLL_BACK
  }

  /** The transaction that a preamble leaves open for the statement behind it. */
  enum After {
    NONE,
    READ_WRITE,
    READ_ONLY
  }

  /**
   * SQL to put in front of a statement. It commits the queue's changes before that begins, so no
   * rollback of the borrower's can undo them.
   *
   * @param values those of its parameters
   * @param results how many results come before the statement's own
   */
  record Preamble(String sql, List<@Nullable String> values, int results) {}

  /** Whether the login was answered by a pooler, such as PgBouncer, and not by the server. */
  boolean isBehindPooler();

  /** From now on, puts tags only where a pooler keeps them for each of its clients. */
  void keepTagsFromOtherClients();

  /** Takes what {@code setSchema} takes, or {@link #STARTING_SCHEMA}. */
  void queueSchema(@Nullable Object schema);

  /** Notes that the search path has changed by other means. */
  void schemaChanged();

  void queueIsolation(int level);

  /** Whether {@link #queueBand} will first have to ask the server for a value to go back to. */
  boolean asksServerFor(QueryBand from, QueryBand to);

  void queueBand(QueryBand from, QueryBand to) throws SQLException;

  /** Whether any user may put these variables back. */
  boolean canUndo(Set<String> variables);

  /** Queues the undoing of settings, on a session with this band. */
  void queueUndo(Set<String> settings, QueryBand band);

  /**
   * Returns the settings that a statement changes, if that is all it does and each can be undone.
   */
  Set<String> settingsChangedBy(SqlFacts sql);

  /**
   * Takes out of the queue what a statement under auto-commit is about to overwrite. Returns what
   * puts it back, should that fail.
   */
  Runnable withdrawFor(SqlFacts sql);

  /** Whether the search path is among the {@link #settingsChangedBy} a statement. */
  boolean setsSearchPath(SqlFacts sql);

  boolean isEmpty();

  /** Empties the queue, whose changes have arrived or have been overtaken by a reset. */
  void clear();

  /** With {@code bound}, values are parameters, so that the text is the same for every tenant. */
  Preamble preamble(Before before, After after, boolean bound);

  /** Sends the queue by itself, and ends any transaction as it is told to. */
  void send(Before before) throws SQLException;

  /** Sends the queue from within a failed transaction, and leaves another such in its place. */
  void sendInFailedTransaction() throws SQLException;

  /** Whether the driver's settings let a statement behave behind a preamble as it does alone. */
  boolean keepsStatementsExact() throws SQLException;

  boolean isInTransaction() throws SQLException;

  boolean isInFailedTransaction() throws SQLException;

  /** Whether a statement has not run because its prepared form was outdated, as it now is not. */
  boolean isCuredByRepeating(SQLException error);
}
