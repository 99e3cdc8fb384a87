package dev.cistern.internal.jdbc.session.state;

import static dev.cistern.internal.jdbc.session.state.PropertyValues.UNKNOWN;
import static java.util.Objects.requireNonNull;

import dev.cistern.internal.dialects.Pipeline;
import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import dev.cistern.internal.jdbc.session.physical.Property;
import dev.cistern.internal.jdbc.session.physical.SessionLink;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import dev.cistern.internal.jdbc.session.reset.Leftover;
import dev.cistern.internal.jdbc.session.reset.Leftovers;
import dev.cistern.internal.jdbc.session.transaction.Transaction;
import dev.cistern.internal.jdbc.session.transaction.TransactionState;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The {@linkplain Property properties} of one connection: when each is read, sent and undone.
 *
 * <p>A baseline is read from the driver only when somebody is about to change it. A change that the
 * dialect knows to be accepted waits until it matters, and so does its undoing: a run of borrowers
 * who all want the same isolation level sends it once. Any other change goes to the driver at once,
 * so that it fails where it would without a pool, and is undone on return.
 *
 * <p>Nothing waits inside a transaction, where drivers have rules of their own, nor once the
 * session is opaque.
 */
public final class JdbcState {
  private final SessionLink link;
  private final SessionRules rules;
  private final Transaction transaction;
  private final Leftovers leftovers;
  private final @Nullable Pipeline pipeline;
  private final PropertyValues values = new PropertyValues();

  public JdbcState(
      SessionLink link, Transaction transaction, Leftovers leftovers, @Nullable Pipeline pipeline) {
    this.link = link;
    this.rules = link.rules;
    this.transaction = transaction;
    this.leftovers = leftovers;
    this.pipeline = pipeline;
    if (pipeline != null) {
      values.startFrom(Property.SCHEMA, Pipeline.STARTING_SCHEMA);
    }
  }

  /** Gives a property the value that the pool's settings ask for, if they do. */
  public void configure(Property property, @Nullable Object value) throws SQLException {
    if (value != null && !transaction.confines(property)) {
      if (property == Property.SCHEMA) {
        rules.capabilities.useSchema(link.driver(), (String) value);
      } else {
        property.write(link.driver(), value);
      }
      // init-sql runs after the catalog and the schema are set, and may choose others.
      boolean lasts = !property.isNamespace() || rules.settings.initSql() == null;
      if (!isQueuedSchema(property)) {
        values.startFrom(property, lasts ? value : UNKNOWN);
      }
    }
  }

  public @Nullable Object get(Property property) throws SQLException {
    if (transaction.confines(property)) {
      return transaction.get(property);
    }
    boolean mayWait = property == Property.READ_ONLY || property == Property.ISOLATION;
    if (mayWait && isSettled() && values.wanted(property) == UNKNOWN && remember(property)) {
      return values.wanted(property);
    }
    boolean isKnown =
        property.isNamespace()
            ? values.isWaiting(property)
            : values.wanted(property) != UNKNOWN && canWait(property, values.wanted(property));
    return isKnown ? values.wanted(property) : property.read(link.driver());
  }

  /** Returns the isolation level of a transaction in which SQL has not set one. */
  public @Nullable Object usualIsolation() throws SQLException {
    if (transaction.confines(Property.ISOLATION)) {
      return transaction.get(Property.ISOLATION);
    }
    return remember(Property.ISOLATION) ? values.wanted(Property.ISOLATION) : null;
  }

  /** Whether a driver runs a statement for this property, which is part of the transaction. */
  public boolean isTransactional(Property property) {
    return property.isNamespace() && !rules.capabilities.switchesDatabaseOutsideTransactions();
  }

  public void set(Property property, @Nullable Object value) throws SQLException {
    if (transaction.confines(property)) {
      transaction.set(property, value);
      return;
    }
    boolean undoable = prepareUndo(property);
    if (undoable && canWait(property, value)) {
      values.want(property, value);
      return;
    }
    boolean movesSchema = movesSchema(property);
    if (movesSchema) {
      // A driver that cannot tell the schema has none.
      prepareUndo(Property.SCHEMA);
    }
    property.write(link.driver(), value);
    values.want(property, value);
    values.markSent(property);
    if (isTransactional(property) && (!transaction.autoCommit() || isQueuedSchema(property))) {
      // A rollback may yet undo it.
      forget(property);
    }
    if (movesSchema) {
      forget(Property.SCHEMA);
    }
    if (!undoable) {
      leftovers.add(Leftover.IRREVERSIBLE, "a change of " + property);
    } else if ((movesSchema || property == Property.SCHEMA) && !restoresSchema()) {
      leftovers.add(Leftover.SEARCH_PATH, movesSchema ? "setCatalog" : "setSchema");
    }
  }

  /** Notes that a property has changed to what only the server knows. */
  public void forget(Property property) {
    values.want(property, UNKNOWN);
    values.setActual(property, UNKNOWN);
    if (pipeline != null && property == Property.SCHEMA) {
      pipeline.schemaChanged();
    }
  }

  private boolean isQueuedSchema(Property property) {
    return pipeline != null && property == Property.SCHEMA;
  }

  private boolean isQueued(Property property) {
    return isQueuedSchema(property) || (pipeline != null && property == Property.ISOLATION);
  }

  private boolean restoresSchema() {
    return pipeline != null || rules.restoresSchema();
  }

  /** Notes the way back from a change. Returns false if there will be no way back. */
  private boolean prepareUndo(Property property) throws SQLException {
    return (property == Property.SCHEMA && !restoresSchema())
        || isLeftToReset(property)
        || isRefusedByDriver(property)
        || remember(property);
  }

  /** Such a change needs no way back, and the getter would give the transaction's own level. */
  private boolean isRefusedByDriver(Property property) throws SQLException {
    if (property != Property.ISOLATION || pipeline == null || isSettled()) {
      return false;
    }
    link.driver(); // Ends an earlier transaction whose commit is held back.
    return pipeline.isInTransaction();
  }

  private boolean movesSchema(Property property) {
    return property == Property.CATALOG && rules.capabilities.catalogMovesSchema();
  }

  public void changeClientInfo(JdbcAction change) throws SQLException {
    if (!rules.capabilities.restoresClientInfo()) {
      leftovers.add(Leftover.IRREVERSIBLE, "setClientInfo");
      change.run();
      return;
    }
    boolean undoable = remember(Property.CLIENT_INFO);
    try {
      change.run();
      if (!undoable) {
        leftovers.add(Leftover.IRREVERSIBLE, "setClientInfo");
      }
    } finally {
      // A failure may have set some of several names, and a rollback may undo a success.
      values.setActual(Property.CLIENT_INFO, UNKNOWN);
    }
  }

  public boolean wantsReadOnly() {
    try {
      return isDeclaredReadOnly() || (leftovers.isOpaque() && link.physical.isReadOnly());
    } catch (SQLException e) {
      return false;
    }
  }

  /** Whether a change is waiting to be sent. */
  boolean isWaiting() {
    return values.isWaiting(Property.ISOLATION) || isReadOnlyWaiting() || isNamespaceWaiting();
  }

  boolean isReadOnlyWaiting() {
    return values.isWaiting(Property.READ_ONLY);
  }

  boolean isNamespaceWaiting() {
    return values.isWaiting(Property.CATALOG) || values.isWaiting(Property.SCHEMA);
  }

  boolean isDeclaredReadOnly() {
    return Boolean.TRUE.equals(values.wanted(Property.READ_ONLY));
  }

  /** Returns the flag that the driver will have once it has caught up. */
  boolean willBeReadOnly() throws SQLException {
    return isReadOnlyWaiting() ? isDeclaredReadOnly() : link.physical.isReadOnly();
  }

  /** Sends the changes that have waited. */
  void catchUp() throws SQLException {
    send(Property.CATALOG);
    send(Property.SCHEMA);
    send(Property.ISOLATION);
    send(Property.READ_ONLY);
  }

  /** Leaves to a pipeline those of the changes that take SQL. */
  void queue(Pipeline queue) {
    if (values.isWaiting(Property.SCHEMA)) {
      queue.queueSchema(values.markSent(Property.SCHEMA));
    }
    if (values.isWaiting(Property.ISOLATION)) {
      queue.queueIsolation((int) requireNonNull(values.markSent(Property.ISOLATION)));
    }
  }

  /** Reads the baseline of all that a vendor's API could change and a reset would not undo. */
  public void rememberAll() throws SQLException {
    for (Property property : Property.ALL) {
      if (!isLeftToReset(property) && !isQueued(property) && !transaction.confines(property)) {
        remember(property);
      }
    }
  }

  /** Goes back to the baseline, after the rollback, in all that a due reset will not cover. */
  public void restore() throws SQLException {
    boolean resetIsDue = leftovers.needsReset();
    for (Property property : Property.ALL) {
      if (isQueued(property) && leftovers.isOpaque()) {
        distrust(property, resetIsDue);
      }
      values.want(property, values.baseline(property));
      if (values.baseline(property) == UNKNOWN) {
        continue;
      }
      if (resetIsDue && property.isOnServer()) {
        values.setActual(property, values.baseline(property));
      } else if (!isQueued(property) && !canWait(property, values.baseline(property))) {
        undo(property);
      }
    }
    // Client info also carries tags on some databases, so its baseline holds for one borrow.
    values.forgetBaseline(Property.CLIENT_INFO);
  }

  /**
   * Asking the server what a property has become would cost a round trip, and sending it does not.
   */
  private void distrust(Property property, boolean resetIsDue) {
    if (!values.isAtBaseline(property)) {
      forget(property);
    } else if (!resetIsDue && property == Property.ISOLATION) {
      // Without a reset, whatever SQL or a vendor's API has made of it stays.
      values.forgetBaseline(property);
      values.setActual(property, UNKNOWN);
    }
  }

  private void undo(Property property) throws SQLException {
    boolean mustAsk = leftovers.isOpaque() || property == Property.CLIENT_INFO;
    if (!mustAsk && values.isAtBaseline(property)) {
      return;
    }
    if (property.isNamespace()) {
      transaction.autoCommitted(() -> writeBaseline(property));
    } else {
      writeBaseline(property);
    }
  }

  private void writeBaseline(Property property) throws SQLException {
    Connection driver = link.driver();
    // Some drivers go on naming the schema that a change of catalog has left.
    boolean getterMayLag =
        property == Property.SCHEMA
            && values.actual(property) == UNKNOWN
            && values.baseline(property) != null;
    if ((leftovers.isOpaque() && !getterMayLag) || property == Property.CLIENT_INFO) {
      values.setActual(property, property.read(driver));
    }
    if (values.isAtBaseline(property)) {
      return;
    }
    boolean restored = property.restore(driver, values.baseline(property));
    values.setActual(property, values.baseline(property));
    if (movesSchema(property)) {
      values.setActual(Property.SCHEMA, UNKNOWN);
    }
    if (!restored
        || (property == Property.SCHEMA && !restoresSchema())
        || (property == Property.CLIENT_INFO && !rules.capabilities.restoresClientInfo())) {
      leftovers.add(Leftover.IRREVERSIBLE);
    }
  }

  private void send(Property property) throws SQLException {
    if (values.isWaiting(property)) {
      property.write(link.driver(), values.wanted(property));
      values.markSent(property);
    }
  }

  /** Makes sure that the baseline is known, and returns false if the driver will not tell. */
  private boolean remember(Property property) throws SQLException {
    if (values.baseline(property) == UNKNOWN) {
      values.learnBaseline(
          property, rules.gaps.optional(property, () -> property.read(link.driver()), UNKNOWN));
    }
    return values.baseline(property) != UNKNOWN;
  }

  /** Once a reset is due, what the server says may not be the baseline, and is not needed. */
  private boolean isLeftToReset(Property property) {
    return leftovers.isOpaque() && leftovers.needsReset() && property.isOnServer();
  }

  private boolean isSettled() {
    return !leftovers.isOpaque() && transaction.state() == TransactionState.NONE;
  }

  /** Whether a value is known to be accepted, and no transaction could undo it. */
  public boolean canWait(Property property, @Nullable Object value) throws SQLException {
    // Behind a pooler, what this connection has sent says nothing of what the server has.
    if (!isSettled() || (isQueued(property) && rules.bands.isBehindUnknownPooler())) {
      return false;
    } else if (isQueuedSchema(property)) {
      return transaction.autoCommit() && !(value instanceof String name && name.contains("\0"));
    } else if (property.isNamespace()) {
      return !isTransactional(property)
          && value != null
          && (value.equals(values.baseline(property)) || value.equals(values.actual(property)));
    }
    return property.isAccepted(value, rules.dialect);
  }
}
