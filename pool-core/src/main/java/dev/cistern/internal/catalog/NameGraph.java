package dev.cistern.internal.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.cistern.internal.catalog.Code.IfMissing;
import dev.cistern.internal.catalog.Code.Link;
import dev.cistern.internal.catalog.Code.Origin;
import dev.cistern.internal.catalog.Name.Use;
import dev.cistern.internal.sql.Effects;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.References;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The names that have been looked up, each linked to those that its code uses. It never blocks. */
final class NameGraph {
  static final int MOST_NAMES = 8192;

  /** A name is checked along with the others for this long after its last use. */
  private static final long IN_USE = MINUTES.toNanos(1);

  /** The start of a query, in time and in the order of the graph's events. */
  record Start(long time, long event) {}

  private static final class Entry {
    @Nullable Code code;
    Start checked = new Start(0, 0);
    long expiredAtEvent;
    long usedAt;

    boolean isSettled() {
      return code != null && checked.event > expiredAtEvent;
    }
  }

  private final KnownVerdicts verdicts = new KnownVerdicts();

  @GuardedBy("this")
  private final Map<Name, Entry> entries = new HashMap<>();

  /** Routines cost one probe of an index each, so their checks all but never slow down. */
  @GuardedBy("this")
  private final Pace routines;

  @GuardedBy("this")
  private final Pace relations;

  @GuardedBy("this")
  private long events;

  @GuardedBy("this")
  private long prunedAt;

  NameGraph(long now) {
    routines = new Pace(10, now);
    relations = new Pace(50, now);
    prunedAt = now;
  }

  @Nullable Verdict knownVerdict(References statement, boolean inAnySchema) {
    return verdicts.get(statement, inAnySchema);
  }

  /** Judges a statement, notes that its names are in use, and keeps the verdict. */
  synchronized Verdict judge(References statement, boolean inAnySchema, Code code, long now) {
    Verdict verdict = judge(code, now);
    verdicts.put(statement, inAnySchema, verdict);
    return verdict;
  }

  /** Judges one use of a name. */
  synchronized Verdict judge(Name name, long now) {
    Set<Link> use = Set.of(new Link(name, IfMissing.HARMLESS));
    return judge(Code.ofStatement(Reach.NOTHING, use), now);
  }

  @GuardedBy("this")
  private Verdict judge(Code statement, long now) {
    Effects effects = statement.effects();
    boolean settled = true;
    boolean hidden = false;
    boolean lacksRelation = false;
    boolean isImplicit = false;
    long dueAt = now + DAYS.toNanos(365);
    long expiresAt = dueAt;
    for (Link link : closure(statement.links())) {
      Name name = link.name();
      Entry entry = entries.get(name);
      Code code = entry == null ? null : entry.code;
      if (entry == null && !hasRoom(now)) {
        hidden = true;
        dueAt = earlier(dueAt, now + Pace.SHORTEST_TRUST);
        expiresAt = earlier(expiresAt, dueAt);
      } else if (entry == null || code == null) {
        settled = false;
      } else {
        entry.usedAt = now;
        settled &= entry.isSettled();
        dueAt = earlier(dueAt, paceOf(name).dueAt(entry.checked.time));
        expiresAt = earlier(expiresAt, paceOf(name).expiresAt(entry.checked.time));
        // One operator that writes must not make each query a write. The server refuses its writes
        // wherever the pool relies on there being none.
        isImplicit |= name.use() == Use.IMPLICIT;
        Effects own = code.effectsAs(link);
        boolean onlyWrites = own.reach() == Reach.WRITE && own.variables().isEmpty();
        effects = isImplicit && onlyWrites ? effects : effects.and(own);
        hidden |= code.isHidden() || (code.isMissing() && link.ifMissing() == IfMissing.HIDDEN);
        lacksRelation |= code.isMissing() && (name.use() == Use.READ || name.use() == Use.WRITE);
      }
    }
    Set<String> variables = effects.variables();
    boolean onlySets = !effects.reach().includes(Reach.SEARCH_PATH) && !hidden;
    return new Verdict(
        effects.reach().or(variables.isEmpty() ? Reach.NOTHING : Reach.SESSION),
        onlySets ? variables : Set.of(),
        settled,
        hidden,
        lacksRelation,
        dueAt,
        expiresAt);
  }

  private static long earlier(long one, long other) {
    return one - other < 0 ? one : other;
  }

  /** Returns all that some links lead to. What only {@link Name#IMPLICIT} leads to comes last. */
  @GuardedBy("this")
  private Set<Link> closure(Collection<Link> first) {
    Set<Link> reached = new LinkedHashSet<>();
    Deque<Link> stack = new ArrayDeque<>();
    for (Link link : first) {
      if (link.name().use() == Use.IMPLICIT) {
        stack.addLast(link);
      } else {
        stack.push(link);
      }
    }
    for (Link link = stack.poll(); link != null; link = stack.poll()) {
      Entry entry = entries.get(link.name());
      if (reached.add(link) && entry != null && entry.code != null) {
        entry.code.links().forEach(stack::push);
      }
    }
    return reached;
  }

  @GuardedBy("this")
  private boolean hasRoom(long now) {
    if (entries.size() >= MOST_NAMES && now - prunedAt >= Pace.SHORTEST_TRUST) {
      prunedAt = now;
      entries.values().removeIf(entry -> now - entry.usedAt > IN_USE);
    }
    return entries.size() < MOST_NAMES;
  }

  @GuardedBy("this")
  private Pace paceOf(Name name) {
    return name.use() == Use.CALL ? routines : relations;
  }

  /** Call before each query, so that its answer cannot replace what was learned later. */
  synchronized Start begin(long now) {
    return new Start(now, ++events);
  }

  /**
   * Returns the names behind some links whose definitions must be read, as far as there is room.
   */
  synchronized Set<Name> unsettled(Collection<Link> links, long now) {
    Set<Name> names = new LinkedHashSet<>();
    for (Link link : closure(links)) {
      Name name = link.name();
      Entry entry = entries.get(name);
      if (entry == null && hasRoom(now)) {
        entry = new Entry();
        entry.usedAt = now;
        entries.put(name, entry);
      }
      if (entry != null && (!entry.isSettled() || (isAssumed(entry) && isDue(name, entry, now)))) {
        names.add(name);
      }
    }
    if (entries.size() >= MOST_NAMES) {
      verdicts.clear(); // Some wait for a look-up that there is no room for.
    }
    return names;
  }

  private static boolean isAssumed(Entry entry) {
    return entry.code != null && entry.code.origin() == Origin.ASSUMED;
  }

  @GuardedBy("this")
  private boolean isDue(Name name, Entry entry, long now) {
    return now - paceOf(name).dueAt(entry.checked.time) >= 0;
  }

  /** Returns the names behind some links that are due for a check, or only the overdue ones. */
  synchronized Set<Name> due(Collection<Link> links, boolean onlyOverdue, long now) {
    Set<Name> names = new LinkedHashSet<>();
    for (Link link : closure(links)) {
      Name name = link.name();
      Entry entry = entries.get(name);
      if (entry != null
          && entry.isSettled()
          && !isAssumed(entry)
          && isDue(name, entry, now)
          && !(onlyOverdue && now - paceOf(name).expiresAt(entry.checked.time) < 0)) {
        names.add(name);
      }
    }
    return names;
  }

  /** The names in use that should join a check, so that one query a second serves them all. */
  record Round(List<Name> names, boolean hasRoutines, boolean hasRelations) {}

  /** A slow check of the relations does not join one for which only routines are due. */
  synchronized Round round(Set<Name> due, long now) {
    List<Name> names = new ArrayList<>();
    entries.forEach(
        (name, entry) -> {
          if (now - entry.usedAt <= IN_USE && entry.isSettled() && !isAssumed(entry)) {
            names.add(name);
          }
        });
    boolean hasRoutines = routines.allowsCheckOfAll(now);
    boolean hasRelations =
        relations.allowsCheckOfAll(now)
            && (!relations.isSlow() || due.stream().anyMatch(name -> name.use() != Use.CALL));
    names.removeIf(name -> !(name.use() == Use.CALL ? hasRoutines : hasRelations));
    return new Round(names, hasRoutines, hasRelations);
  }

  /** The time of a round that has both classes counts as that of the relations. */
  synchronized void finish(Round round, long begun, long duration) {
    if (round.hasRelations) {
      relations.checkedAll(begun, duration);
    }
    if (round.hasRoutines) {
      routines.checkedAll(begun, round.hasRelations ? 0 : duration);
    }
    verdicts.clear();
  }

  /**
   * Notes the versions that a check has found.
   *
   * @param versions null if the check failed, so that what is known must do
   * @return the names that have changed, and those that use them, since a view or a trigger follows
   *     an object that is renamed
   */
  synchronized Set<Name> confirm(
      List<Name> names, @Nullable Map<Name, Long> versions, Start start) {
    Set<Name> changed = new LinkedHashSet<>();
    for (Name name : names) {
      Entry entry = entries.get(name);
      if (entry == null || entry.code == null || !entry.isSettled()) {
        continue;
      }
      if (versions != null && !hasVersion(entry.code, versions.get(name))) {
        changed.add(name);
      } else if (start.event > entry.checked.event) {
        entry.checked = start;
      }
    }
    verdicts.clear();
    if (!changed.isEmpty()) {
      changed.addAll(usersOf(Set.copyOf(changed)));
    }
    return changed;
  }

  private static boolean hasVersion(Code code, @Nullable Long version) {
    return version == null ? code.isMissing() : !code.isMissing() && code.version() == version;
  }

  @GuardedBy("this")
  private List<Name> usersOf(Set<Name> used) {
    List<Name> users = new ArrayList<>();
    entries.forEach(
        (name, entry) -> {
          if (entry.code != null
              && entry.code.links().stream().anyMatch(link -> used.contains(link.name()))) {
            users.add(name);
          }
        });
    return users;
  }

  /** Whether statements have been judged by what a name was found to do. */
  synchronized boolean isKnown(Name name) {
    Entry entry = entries.get(name);
    return entry != null && entry.code != null;
  }

  synchronized void put(Name name, Code code, Start start) {
    Entry entry = entries.get(name);
    if (entry != null && start.event > entry.checked.event) {
      entry.code = code;
      entry.checked = start;
      verdicts.clear();
    }
  }

  /** Unsettles some names, and those that use them, even if a query for them is under way. */
  synchronized void expire(Predicate<Name> isAffected) {
    Set<Name> affected = new LinkedHashSet<>();
    for (Name name : entries.keySet()) {
      if (isAffected.test(name)) {
        affected.add(name);
      }
    }
    if (!affected.isEmpty()) {
      affected.addAll(usersOf(Set.copyOf(affected)));
      long event = ++events;
      for (Name name : affected) {
        requireNonNull(entries.get(name)).expiredAtEvent = event;
      }
      verdicts.clear();
    }
  }
}
