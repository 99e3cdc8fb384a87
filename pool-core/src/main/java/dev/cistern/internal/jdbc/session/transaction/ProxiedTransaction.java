package dev.cistern.internal.jdbc.session.transaction;

import static dev.cistern.internal.jdbc.session.transaction.TransactionState.STATEMENT;
import static java.util.Objects.requireNonNull;

import dev.cistern.dialect.QueryBand;
import dev.cistern.internal.dialects.TransactionScope;
import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.internal.jdbc.session.physical.Property;
import dev.cistern.internal.jdbc.session.physical.SessionLink;
import dev.cistern.internal.jdbc.session.reset.Leftovers;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLNonTransientException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Transactions behind {@code transaction-proxy}, to which all state is confined.
 *
 * <p>A proxy lends its server connection to somebody else whenever no transaction is open. So each
 * transaction begins by setting its scope (tags, identity, isolation and schema) for itself alone,
 * and under auto-commit a statement that needs a scope runs in a private transaction. One that ran
 * SQL which may change the session ends with a wipe, in the same round trip as its commit.
 */
public final class ProxiedTransaction extends Transaction {
  private final TransactionScope scope;
  private final TransactionScope.Wipe wipe;
  private final Supplier<QueryBand> band;
  private final @Nullable String initSql;
  private final boolean wipesChanges;

  // Null stands for the server's default.
  private @Nullable Integer isolation;
  private @Nullable String schema;

  private @Nullable Integer serversIsolation;

  /** The schemas set during this transaction. Only the server knows which a rollback has undone. */
  private final List<@Nullable String> schemaChanges = new ArrayList<>(0);

  private boolean scoped;
  private boolean needsWipe;

  /**
   * Returns the transactions of a new connection: these behind a proxy, and otherwise direct ones.
   */
  public static Transaction orDirect(
      SessionLink link, Leftovers leftovers, Supplier<QueryBand> band) throws SQLException {
    TransactionScope scope = link.rules.transactionScope();
    return scope == null
        ? new Transaction(link, leftovers)
        : new ProxiedTransaction(link, leftovers, scope, band);
  }

  private ProxiedTransaction(
      SessionLink link, Leftovers leftovers, TransactionScope scope, Supplier<QueryBand> band)
      throws SQLException {
    super(link, leftovers);
    this.scope = scope;
    this.wipe = scope.prepareWipe(link.physical);
    this.band = band;
    this.initSql = rules.settings.initSql();
    this.wipesChanges = rules.undoesSql();
  }

  @Override
  public boolean shareServerSession() {
    return true;
  }

  /** It is part of each transaction's scope instead. */
  @Override
  public void runInitSql() {}

  @Override
  public boolean isIndifferent() {
    return false;
  }

  /** Refuses a text whose effect would be lost without notice, or would reach another client. */
  @Override
  public void admit(SqlFacts sql) throws SQLException {
    if (!wipesChanges && !hasScope()) {
      return;
    }
    if (sql.endsTransaction() || (autoCommit() && sql.beginsTransaction())) {
      throw refusal("begin and end transactions with setAutoCommit, commit and rollback");
    }
    if (wipesChanges && autoCommit() && leftovers.mayBeLockedUnseenBy(sql)) {
      rules.notes.add(
          "With transaction-proxy on and under auto-commit, a session lock is released as soon as this statement ends: "
              + sql.shape());
    }
    if (wipesChanges && autoCommit() && sql.changesSession() && !sql.callsProcedure()) {
      throw refusal("SQL that may change the session must run in a transaction, and ends with it");
    }
  }

  @Override
  public void beforeWork() throws SQLException {
    super.beforeWork();
    if (state().isBorrowers()) {
      applyScope();
    }
  }

  /** The pool does not see a vendor's calls, so it can only prepare the transaction around them. */
  @Override
  public void beforeVendorCalls() throws SQLException {
    if (autoCommit() && band.get().user() != null) {
      throw refusal("a borrow that acts for a user can be unwrapped only in a transaction");
    }
    beforeWork();
    if (wipesChanges && state().isBorrowers()) {
      wipeAtEnd();
    }
  }

  private void wipeAtEnd() {
    needsWipe = true;
    mayWrite();
  }

  @Override
  public <T extends @Nullable Object> T execute(
      SqlFacts sql, @Nullable Statement statement, JdbcCall<T> execution) throws SQLException {
    boolean wiped = wipesChanges && leftovers.mayBeLeftBy(sql);
    JdbcCall<T> inScope =
        () -> {
          applyScope();
          if (wiped) {
            wipeAtEnd();
          }
          return execution.call();
        };
    if (!autoCommit()) {
      return inScope.call();
    }
    return wiped || hasScope() ? executeAlone(statement, inScope) : execution.call();
  }

  @Override
  public void tryIdentity() throws SQLException {
    JdbcAction trial = this::applyScope;
    executeAlone(null, trial.asCall());
  }

  private <T extends @Nullable Object> T executeAlone(
      @Nullable Statement statement, JdbcCall<T> execution) throws SQLException {
    // A fetch size does nothing under auto-commit. Here it would open a cursor for commit to kill.
    int fetchSize = statement == null ? 0 : statement.getFetchSize();
    JdbcAction tidying = () -> resize(statement, fetchSize, fetchSize);
    resize(statement, fetchSize, 0);
    beginPrivate(STATEMENT);
    T result;
    try {
      result = execution.call();
    } catch (SQLException e) {
      link.borrow().learnFrom(e);
      link.orDiscard(() -> endPrivate(() -> endOnServer(false), tidying));
      throw e;
    } catch (RuntimeException | Error e) {
      link.borrow().discard(e);
      throw e;
    }
    endPrivate(() -> endOnServer(true), tidying);
    return result;
  }

  private static void resize(@Nullable Statement statement, int ownSize, int size)
      throws SQLException {
    if (statement != null && ownSize != 0 && !statement.isClosed()) {
      statement.setFetchSize(size);
    }
  }

  @Override
  public void setAutoCommit(boolean on) throws SQLException {
    if (on && state().isBorrowers()) {
      end(true);
    }
    super.setAutoCommit(on);
  }

  @Override
  public void end(boolean commit) throws SQLException {
    if (!state().isBorrowers()) {
      super.end(commit);
      return;
    }
    endBorrowers(() -> endOnServer(commit));
    if (commit) {
      link.confirmCommit();
    }
  }

  private void endOnServer(boolean commit) throws SQLException {
    Connection driver = link.driver();
    int lastChange = commit && !schemaChanges.isEmpty() ? scope.lastSchemaChange(driver) : 0;
    String committedSchema = lastChange == 0 ? schema : schemaChanges.get(lastChange - 1);
    boolean wipes = needsWipe;
    // Even a commit that fails ends the transaction, and its scope.
    forgetScope();
    if (wipes) {
      try {
        wipe.end(commit);
      } finally {
        if (link.isClosed()) {
          link.borrow().discard(null);
        }
      }
    } else {
      tellDriver(driver, commit);
    }
    schema = committedSchema;
  }

  @Override
  public void ended() {
    forgetScope();
    super.ended();
  }

  private void forgetScope() {
    scoped = false;
    needsWipe = false;
    schemaChanges.clear();
  }

  @Override
  public void abandon() throws SQLException {
    if (needsWipe) {
      endOnServer(false);
    }
    forgetScope();
    super.abandon();
  }

  @Override
  public void restore() throws SQLException {
    isolation = rules.settings.isolation();
    schema = rules.settings.schema();
    super.restore();
  }

  @Override
  public boolean confines(Property property) {
    return property == Property.ISOLATION || property == Property.SCHEMA;
  }

  @Override
  public @Nullable Object get(Property property) throws SQLException {
    Connection driver = link.driver();
    if (property == Property.SCHEMA) {
      return schema != null && !scoped ? schema : driver.getSchema();
    }
    if (scoped) {
      return driver.getTransactionIsolation();
    }
    if (isolation == null && serversIsolation == null) {
      serversIsolation = driver.getTransactionIsolation();
    }
    return isolation != null ? isolation : serversIsolation;
  }

  @Override
  public void set(Property property, @Nullable Object value) throws SQLException {
    if (property == Property.ISOLATION) {
      setIsolation((int) requireNonNull(value));
    } else if (state().isBorrowers()) {
      // As on a direct connection, the change is part of the transaction.
      scope.changeSchema(link.driver(), (String) value, schemaChanges.size() + 1);
      schemaChanges.add((String) value);
    } else {
      schema = (String) value;
    }
  }

  private void setIsolation(int level) throws SQLException {
    if (scoped) {
      throw new SQLException("The isolation level cannot change during a transaction", "25001");
    }
    if (!rules.dialect.acceptsIsolation(level)) {
      throw new SQLFeatureNotSupportedException("No such isolation level: " + level, "0A000");
    }
    isolation = serversIsolation != null && serversIsolation == level ? null : level;
  }

  private boolean hasScope() {
    return initSql != null
        || isolation != null
        || schema != null
        || !band.get().equals(QueryBand.NONE);
  }

  private void applyScope() throws SQLException {
    if (scoped) {
      return;
    }
    if (initSql == null) {
      scope.apply(link.driver(), band.get(), isolation, schema);
    } else {
      // The isolation level must come first, and the identity last, where nothing overrides it.
      scope.apply(link.driver(), QueryBand.NONE, isolation, null);
      wipeAtEnd();
      link.execute(initSql);
      scope.apply(link.driver(), band.get(), null, schema);
    }
    scoped = true;
  }

  private static SQLException refusal(String rule) {
    return new SQLNonTransientException("With transaction-proxy on, " + rule, "25000");
  }
}
