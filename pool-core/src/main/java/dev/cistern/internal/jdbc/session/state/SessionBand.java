package dev.cistern.internal.jdbc.session.state;

import dev.cistern.dialect.Banding;
import dev.cistern.dialect.QueryBand;
import dev.cistern.internal.dialects.Pipeline;
import dev.cistern.internal.jdbc.session.physical.BandRules;
import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import dev.cistern.internal.jdbc.session.physical.SessionLink;
import dev.cistern.internal.jdbc.session.transaction.Transaction;
import dev.cistern.internal.support.Tags;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The tags, variables and identity of one connection: those that the borrower wants, and those that
 * the server has. Tags and variables are replaced just before they matter, so a run of borrowers
 * with the same ones sends them once. An identity is set and cleared at once.
 */
public final class SessionBand {
  private final SessionLink link;
  private final BandRules rules;

  /** Null unless the borrower has tags beyond the pool's. */
  private @Nullable Map<String, String> ownTags;

  private QueryBand wanted;
  private QueryBand actual = QueryBand.NONE;
  private QueryBand.@Nullable Writer writer;

  public SessionBand(SessionLink link) {
    this.link = link;
    this.rules = link.rules.bands;
    this.wanted = rules.poolBand;
  }

  public QueryBand wanted() {
    return wanted;
  }

  /** The borrower's tags, whether or not they have reached the server. From any thread. */
  public Map<String, String> borrowersTags() {
    Map<String, String> own = ownTags;
    return own != null ? own : link.rules.settings.tags();
  }

  /** Whether the server has these tags, and these variables beside the pool's. From any thread. */
  public boolean isSent(Map<String, String> tags, Map<String, String> ownVariables) {
    QueryBand sent = actual;
    return sent.tags().equals(withPools(tags))
        && sent.variables().equals(allVariables(ownVariables));
  }

  private Map<String, String> withPools(Map<String, String> tags) {
    return tags.isEmpty() ? rules.poolBand.tags() : tags;
  }

  private Map<String, String> allVariables(Map<String, String> own) {
    Map<String, String> pools = rules.poolBand.variables();
    return own.isEmpty() ? pools : Tags.merge(pools, own);
  }

  /** Takes all the tags, or none for the pool's, and the variables beside the pool's. */
  public void want(Map<String, String> tags, Map<String, String> ownVariables) throws SQLException {
    // What the server has was checked before it was sent.
    boolean unchanged = actual.user() == null && isSent(tags, ownVariables);
    wanted = unchanged ? actual : rules.bandOf(withPools(tags), allVariables(ownVariables));
    ownTags = tags.isEmpty() ? null : tags;
  }

  public void wantPools() {
    ownTags = null;
    wanted = rules.poolBand;
  }

  /** Whether the borrower has tags or variables beyond the pool's. */
  @SuppressWarnings("ReferenceEquality") // An equal band is only put back needlessly.
  public boolean isBorrowers() {
    return ownTags != null || wanted != rules.poolBand;
  }

  public void actAs(String user, @Nullable String role) throws SQLException {
    wanted = rules.withIdentity(wanted, user, role);
  }

  public boolean hasIdentityOnServer() {
    return actual.user() != null;
  }

  boolean isWaiting(Transaction transaction) {
    return !transaction.shareServerSession() && !wanted.equals(actual);
  }

  /**
   * Sends the band, between transactions. After a failure nobody knows which band the server has.
   */
  public void catchUp(Transaction transaction) throws SQLException {
    if (isWaiting(transaction)) {
      write(wanted, transaction);
    }
  }

  /** Tags and variables stay until the next borrower is known to want others. */
  void dropIdentity(Transaction transaction) throws SQLException {
    write(actual.actingAs(null, null), transaction);
  }

  QueryBand actual() {
    return actual;
  }

  /** Like {@link #catchUp}, but leaves the sending to a pipeline. */
  void queue(Pipeline pipeline, Transaction transaction) throws SQLException {
    if (!isWaiting(transaction)) {
      return;
    }
    JdbcAction queueing = () -> pipeline.queueBand(actual, wanted);
    if (pipeline.asksServerFor(actual, wanted)) {
      transaction.autoCommitted(queueing);
    } else {
      queueing.run();
    }
    actual = wanted;
  }

  /** Keeps a ping's query from being logged under the last borrower's tags, where that is free. */
  public void beforePing(Transaction transaction) throws SQLException {
    if (link.rules.dialect.pingQuery() != null
        && isWaiting(transaction)
        && rules.banding != null
        && !rules.banding.needsAutoCommit()
        && !actual.tags().equals(wanted.tags())) {
      write(actual.withTags(wanted.tags()), transaction);
    }
  }

  /** Takes the band off the server, for a reset that would take it for a difference. */
  public void clear(Transaction transaction) throws SQLException {
    if (!actual.equals(QueryBand.NONE)) {
      write(QueryBand.NONE, transaction);
    }
  }

  public void afterReset() {
    wantPools();
    actual = QueryBand.NONE;
    writer = null;
  }

  /** Writes under auto-commit, where no rollback of the borrower's can undo it. */
  private void write(QueryBand band, Transaction transaction) throws SQLException {
    Banding banding = Objects.requireNonNull(rules.banding);
    JdbcAction writing =
        () -> {
          Connection driver = link.driver();
          if (writer == null) {
            writer = banding.writerFor(driver);
          }
          writer.write(actual, band);
          actual = band;
        };
    if (banding.needsAutoCommit()) {
      transaction.autoCommitted(writing);
    } else {
      writing.run();
    }
  }
}
