package dev.cistern.internal.catalog;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cistern.internal.catalog.Code.IfMissing;
import dev.cistern.internal.catalog.Code.Link;
import dev.cistern.internal.catalog.Name.Use;
import dev.cistern.internal.catalog.NameGraph.Round;
import dev.cistern.internal.catalog.NameGraph.Start;
import dev.cistern.internal.sql.Reference;
import dev.cistern.internal.sql.References;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/**
 * What one pool knows of the names that its statements use. It is thread-safe, and only {@link
 * #settle} talks to the server.
 *
 * <p>No server tells a client that its catalog has changed. So a name is trusted for a second, and
 * the first connection to use it after that checks the versions of all names in use.
 */
public final class Catalog {
  private static final int MOST_NAMES_PER_QUERY = 256;

  /** After a failure, the next attempt waits this many times as long as that took. */
  private static final int PAUSE_PER_FAILURE = 10;

  /** No query starts later than this. What has been learned is kept for the next attempt. */
  private static final long LONGEST_LOOK_UP = SECONDS.toNanos(2);

  /** The server has a catalog, but forbids it, lacks resources, or has ended the query. */
  private static final Pattern WITHHELD = Pattern.compile("42501|(40|5[3578]|70)...");

  private static final String IN_FAILED_TRANSACTION = "25P02";

  /** What a catalog needs from its pool. */
  public interface Host {
    long nanoTime();

    /** Whether a connection can be used after this error. */
    boolean survives(SQLException error);

    /** Tells the operator, once for each text. */
    void warn(String message);
  }

  /**
   * A statement, and whether the search path may differ from that of a new session.
   *
   * @param sql may hold secrets, and must not be kept beyond the borrow
   */
  public record Statement(SqlFacts sql, boolean inAnySchema) {}

  private final CatalogSource source;
  private final List<String> searchPath;
  private final Host host;
  private final Resolver resolver;
  private final NameGraph graph;
  private final AtomicBoolean inRound = new AtomicBoolean();
  private final AtomicInteger revocations = new AtomicInteger();
  private volatile boolean hasAnswered;

  /** Falls if a query is slow, as where thousands of schemas have the same names. */
  private volatile int namesPerQuery = MOST_NAMES_PER_QUERY;

  /** Takes the schemas in which a new session finds names, or none to have all searched. */
  public Catalog(CatalogSource source, List<String> searchPath, Host host) {
    this.source = source;
    this.searchPath = List.copyOf(searchPath);
    this.host = host;
    this.resolver = new Resolver(source, this.searchPath);
    this.graph = new NameGraph(host.nanoTime());
  }

  /** Returns one that knows nothing yet, for a transaction whose view others do not share. */
  public Catalog emptyCopy() {
    Catalog copy = new Catalog(source, searchPath, host);
    copy.hasAnswered = hasAnswered;
    return copy;
  }

  public Verdict judge(SqlFacts sql, boolean inAnySchema) {
    References references = resolver.referencesOf(sql);
    Verdict known = graph.knownVerdict(references, inAnySchema);
    return known != null
        ? known
        : graph.judge(
            references,
            inAnySchema,
            resolver.ofStatement(references, inAnySchema),
            host.nanoTime());
  }

  /** Has names looked up again at their next use. */
  public void expire(Ddl ddl) {
    graph.expire(ddl.affected());
  }

  /**
   * Rises whenever a name that was known turns out to do more to a session than it did, or has
   * changed and there was no time to read how.
   */
  public int revocations() {
    return revocations.get();
  }

  /**
   * Looks up what is not known of some statements, and checks what is due.
   *
   * @return whether another client has made a trusted name change sessions, so that any connection
   *     may hold state that nobody has noticed
   */
  public boolean settle(Connection connection, Collection<Statement> statements)
      throws SQLException {
    long deadline = host.nanoTime() + LONGEST_LOOK_UP;
    Set<Name> changed = check(connection, linksOf(statements));
    Map<Name, Verdict> before = new HashMap<>();
    Map<Name, Integer> reads = new HashMap<>();
    Set<Name> names = new HashSet<>(changed);
    Set<Name> unread = new HashSet<>(changed);
    do {
      // Each read may show further names, or a row function that a statement calls.
      Set<Link> links = linksOf(statements);
      before.keySet().forEach(name -> links.add(new Link(name, IfMissing.HARMLESS)));
      names.addAll(graph.unsettled(links, host.nanoTime()));
      // DDL may unsettle a name again and again.
      names.removeIf(name -> reads.merge(name, 1, Integer::sum) > 2);
      if (names.isEmpty()) {
        break;
      }
      for (Name name : names) {
        if (graph.isKnown(name)) {
          before.computeIfAbsent(name, unused -> graph.judge(name, host.nanoTime()));
        }
      }
      inBatches(
          names,
          deadline,
          (batch, start) -> {
            read(connection, batch, start);
            batch.forEach(unread::remove);
          });
      names.clear();
    } while (host.nanoTime() - deadline < 0);
    if (!unread.isEmpty()) {
      revocations.incrementAndGet();
    }
    return revoke(before, changed);
  }

  private Set<Link> linksOf(Collection<Statement> statements) {
    Set<Link> links = new HashSet<>();
    for (Statement each : statements) {
      links.addAll(resolver.ofStatement(resolver.referencesOf(each.sql), each.inAnySchema).links());
    }
    return links;
  }

  /** Returns the names that have changed. One connection at a time checks all that are in use. */
  private Set<Name> check(Connection connection, Set<Link> links) throws SQLException {
    if (!inRound.compareAndSet(false, true)) {
      return compareVersions(connection, graph.due(links, true, host.nanoTime()));
    }
    try {
      long begun = host.nanoTime();
      Set<Name> names = graph.due(links, false, begun);
      if (names.isEmpty()) {
        return names;
      }
      Round round = graph.round(names, begun);
      names.addAll(round.names());
      Set<Name> changed = compareVersions(connection, names);
      graph.finish(round, begun, host.nanoTime() - begun);
      return changed;
    } finally {
      inRound.set(false);
    }
  }

  private Set<Name> compareVersions(Connection connection, Set<Name> names) throws SQLException {
    Set<Name> changed = new HashSet<>();
    inBatches(
        names,
        host.nanoTime() + LONGEST_LOOK_UP / 2,
        (batch, start) -> {
          Map<Name, Long> versions = null;
          try {
            versions = source.versions(connection, batch);
          } catch (SQLException e) {
            warnOf(e, "what other clients change is not noticed");
          }
          changed.addAll(graph.confirm(batch, versions, start));
        });
    return changed;
  }

  private void read(Connection connection, List<Name> names, Start start) throws SQLException {
    Map<Name, List<Definition>> found;
    try {
      found = source.definitions(connection, names);
      hasAnswered = true;
    } catch (SQLException e) {
      assume(names, e, start);
      return;
    }
    if (names.contains(Name.IMPLICIT)
        && resolver.learnRowFunctions(found.getOrDefault(Name.IMPLICIT, List.of()))) {
      graph.expire(name -> name.use() == Use.CALL && !names.contains(name));
    }
    for (Name name : names) {
      graph.put(name, resolver.ofName(name, found.getOrDefault(name, List.of())), start);
    }
  }

  /**
   * A server that has never answered, and gives no reason, only speaks the protocol. Its relations
   * are trusted, since it would otherwise pay a reset for each statement.
   */
  private void assume(List<Name> names, SQLException failure, Start start) throws SQLException {
    boolean isWithheld =
        hasAnswered
            || failure instanceof SQLTimeoutException
            || WITHHELD.matcher(String.valueOf(failure.getSQLState())).matches();
    warnOf(
        failure,
        isWithheld
            ? "until it can be, every statement with a new name counts as a change of the session"
            : "views and triggers are not followed, and each unknown function counts as a change"
                + " of the session");
    long pause = PAUSE_PER_FAILURE * (host.nanoTime() - start.time());
    Start retry = new Start(start.time() + pause, start.event());
    for (Name name : names) {
      boolean isUnknownFunction = name.use() == Use.CALL && !Reference.isStandard(name.text());
      graph.put(name, Code.assumed(isWithheld || isUnknownFunction), retry);
    }
  }

  private void warnOf(SQLException failure, String consequence) throws SQLException {
    if (!host.survives(failure) || IN_FAILED_TRANSACTION.equals(failure.getSQLState())) {
      throw failure;
    }
    host.warn(
        "The catalog could not be read (SQLState %s), so %s"
            .formatted(failure.getSQLState(), consequence));
  }

  private boolean revoke(Map<Name, Verdict> before, Set<Name> changedElsewhere) {
    Set<Name> worse = new HashSet<>();
    before.forEach(
        (name, earlier) -> {
          Verdict now = graph.judge(name, host.nanoTime());
          if (now.exceeds(earlier)) {
            worse.add(name);
          }
        });
    if (!worse.isEmpty()) {
      revocations.incrementAndGet();
    }
    return worse.stream().anyMatch(changedElsewhere::contains);
  }

  /** Asks about a few names at a time, until the deadline. */
  private void inBatches(Set<Name> names, long deadline, Query query) throws SQLException {
    List<Name> all = List.copyOf(names);
    int from = 0;
    while (from < all.size() && host.nanoTime() - deadline < 0) {
      List<Name> batch = all.subList(from, Math.min(all.size(), from + namesPerQuery));
      Start start = graph.begin(host.nanoTime());
      query.ask(batch, start);
      long took = host.nanoTime() - start.time();
      if (took > LONGEST_LOOK_UP / 2) {
        namesPerQuery = Math.max(1, batch.size() / 4);
      } else if (batch.size() == namesPerQuery && took < LONGEST_LOOK_UP / 8) {
        namesPerQuery = Math.min(MOST_NAMES_PER_QUERY, namesPerQuery * 2);
      }
      from += batch.size();
    }
  }

  private interface Query {
    void ask(List<Name> batch, Start start) throws SQLException;
  }
}
