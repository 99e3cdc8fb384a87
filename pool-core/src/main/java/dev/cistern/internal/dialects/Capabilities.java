package dev.cistern.internal.dialects;

import dev.cistern.dialect.Dialect;
import dev.cistern.dialect.SessionReset;
import dev.cistern.internal.sql.SqlFacts;
import dev.cistern.internal.sql.SqlScanner;
import dev.cistern.internal.url.JdbcUrl;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** What only a built-in dialect can tell. Each default is safe for any database. */
public interface Capabilities {

  /** Those of a database of which nothing is known. */
  Capabilities UNKNOWN = new Capabilities() {};

  static Capabilities of(Dialect dialect) {
    return dialect instanceof Capabilities builtIn ? builtIn : UNKNOWN;
  }

  /** Says what SQL text may do. The answer is cached, and takes linear time when it is not. */
  default SqlFacts read(String sql) {
    return SqlScanner.GENERIC.read(sql);
  }

  /**
   * Whether the driver begins a transaction only with its first statement, and may be used by two
   * threads. Its auto-commit mode can then wait until it matters, and a commit can be early.
   */
  default boolean tracksTransactions() {
    return false;
  }

  /** Without a proof that a transaction is read-only, no commit is early. */
  default ReadOnlyProof readOnlyProof(Connection connection) throws SQLException {
    return ReadOnlyProof.NONE;
  }

  /**
   * Returns the pipeline of the connection that a reset was prepared for, or null if it has none.
   */
  default @Nullable Pipeline pipeline(SessionReset reset, boolean hasInitSql) throws SQLException {
    return null;
  }

  /** Whether a change of catalog or schema neither begins a transaction nor is undone by one. */
  default boolean switchesDatabaseOutsideTransactions() {
    return false;
  }

  /** Whether the driver may move a connection to another session, which lacks the first's state. */
  default boolean switchesSessions(JdbcUrl url) {
    return false;
  }

  /** Returns null where only {@code Statement.cancel} stops a query. */
  default @Nullable Canceller prepareCancel(Connection connection) throws SQLException {
    return null;
  }

  /**
   * A query whose one value differs between servers, and between databases on one. Null where the
   * pool cannot follow a session's state well enough for {@code multiplex}.
   */
  default @Nullable String serverQuery() {
    return null;
  }

  /** Returns null where the pool cannot tell how far a replica has got. */
  default @Nullable Replication replication() {
    return null;
  }

  /** A query that has a row if the server refuses writes, or null where there is no telling. */
  default @Nullable String readOnlyQuery() {
    return null;
  }

  /** Returns null where a migration fails no prepared statement. */
  default @Nullable PlanCache planCache() {
    return null;
  }

  /** How state is confined to one transaction, or null if the database has no means. */
  default @Nullable TransactionScope transactionScope() {
    return null;
  }

  /** How the driver fetches, once it has the {@link #fetchProperties}. */
  default FetchStyle fetchStyle() {
    return FetchStyle.ROWS;
  }

  /** Returns null where the pool cannot follow routines. Takes the {@link #resultLimit}. */
  default @Nullable CatalogQueries catalog(Connection connection, long resultLimit)
      throws SQLException {
    return null;
  }

  /** Has the server report changes to a new session, and returns null if it cannot. */
  default @Nullable ChangeReport reportChanges(Connection connection) throws SQLException {
    return null;
  }

  /** Without this, a {@link FetchStyle#CURSOR} driver does not stream under auto-commit. */
  default @Nullable Cursors cursors() {
    return null;
  }

  /**
   * The fetch size of a new statement where the user has not configured the driver, or -1 if that
   * is not known. Any other size is the user's, and block fetch keeps it.
   */
  default int usualFetchSize() {
    return fetchStyle() == FetchStyle.ROWS ? -1 : 0;
  }

  /** The most bytes that the user lets the driver hold of a result. */
  default long resultLimit(JdbcUrl url, Map<String, String> driverProperties) {
    return Long.MAX_VALUE;
  }

  /** Whether values may read differently in blocks, so that no preset may turn block fetch on. */
  default boolean blockFetchChangesValues() {
    return false;
  }

  /** The default of {@code fetch.block-size} in bytes, or 0 where block fetch is opt-in. */
  default long defaultBlockSize() {
    return 0;
  }

  /**
   * Driver properties that block fetch needs at login. They yield to the user's, in the URL or
   * beside it.
   *
   * @param blockSize the pool's block size in bytes; with {@code auto}, the largest
   */
  default Map<String, String> fetchProperties(long blockSize) {
    return Map.of();
  }

  /** Returns null where joining the rows of a batch is not known to be safe, or gains nothing. */
  default @Nullable BulkPath bulkPath() {
    return null;
  }

  /** Whether {@code setCatalog} may move the schema too, to the default of that catalog. */
  default boolean catalogMovesSchema() {
    return true;
  }

  /** Whether client info that reads as it did before is as it was before. */
  default boolean restoresClientInfo() {
    return true;
  }

  /** Whether a session has no default schema that a client could choose. */
  default boolean ignoresSchema() {
    return false;
  }

  /** Applies the setting {@code schema} to a new connection. */
  default void useSchema(Connection connection, String schema) throws SQLException {
    connection.setSchema(schema);
  }

  /** Returns login properties that suit this version of a driver. They yield to the user's. */
  default Map<String, String> defaultsFor(Driver driver) {
    return Map.of();
  }

  /** Adapts the properties of one login, and returns the URL for it. */
  default String prepareLogin(String url, Properties properties) {
    return url;
  }

  /** Clears the server's record of the session's last statement, if that is an error. */
  default void forgetLastError(Connection connection) throws SQLException {}

  /** Clears the server's record of the session's last warnings or error. */
  default void forgetMessages(Connection connection) throws SQLException {}
}
