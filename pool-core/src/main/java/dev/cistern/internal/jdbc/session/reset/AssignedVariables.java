package dev.cistern.internal.jdbc.session.reset;

import static java.util.Objects.requireNonNull;

import dev.cistern.dialect.QueryBand;
import dev.cistern.dialect.SessionReset;
import dev.cistern.internal.dialects.Pipeline;
import dev.cistern.internal.dialects.VariableReset;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The variables that a borrower has set by name. They can be unset one by one, which costs less
 * than a reset and on a pipeline no round trip. Changed under the session's lock.
 */
public final class AssignedVariables {
  private static final int MOST = 64;

  private final RoutineWatch routines;
  private final Supplier<QueryBand> band;

  // The means of unsetting. With neither, every assignment takes a reset.
  private @Nullable Pipeline pipeline;
  private @Nullable VariableReset reset;

  private Set<String> assigned = Set.of();

  /** Those that the server has let this session unset before. */
  private Set<String> proven = Set.of();

  AssignedVariables(RoutineWatch routines, Supplier<QueryBand> band) {
    this.routines = routines;
    this.band = band;
  }

  void unsetThrough(@Nullable Pipeline pipeline, SessionReset reset) {
    this.pipeline = pipeline;
    this.reset = reset instanceof VariableReset cheaper ? cheaper : null;
  }

  /** Returns what a statement sets, if that is all it changes and unsetting it will undo that. */
  public Set<String> setBy(SqlFacts sql) {
    if (assigned.size() >= MOST) {
      return Set.of();
    } else if (!sql.changesSessionItself()) {
      Set<String> names = routines.variablesSetBy(sql);
      return pipeline != null && pipeline.canUndo(names) ? names : Set.of();
    } else if (routines.reachOf(sql).includes(Reach.SESSION)) {
      return Set.of();
    } else if (pipeline != null) {
      return pipeline.settingsChangedBy(sql);
    }
    Set<String> names = sql.assignedVariables();
    // A value that the login, the pool or the borrow has given would be lost.
    boolean canUnset =
        !names.isEmpty()
            && reset != null
            && reset.canUnset(names)
            && Collections.disjoint(names, band.get().variables().keySet());
    return canUnset ? names : Set.of();
  }

  /** Whether a statement changes the search path in a way that no reset will undo. */
  public boolean leavesSearchPathToState(SqlFacts sql) {
    return pipeline != null && pipeline.setsSearchPath(sql) && !setBy(sql).isEmpty();
  }

  /** Notes what a statement sets, and returns false if unsetting will not undo the statement. */
  boolean expect(SqlFacts sql) {
    Set<String> names = setBy(sql);
    if (!assigned.containsAll(names)) {
      assigned = assigned.isEmpty() ? names : union(assigned, names);
    }
    return !names.isEmpty();
  }

  private static Set<String> union(Set<String> some, Set<String> others) {
    Set<String> all = new HashSet<>(some);
    all.addAll(others);
    return all;
  }

  /**
   * Whether the unsetting can be left to the next borrower's statement. The server may refuse it
   * for a name that it has not been tried with, and that failure must not fall to somebody else.
   */
  public boolean canUnsetLater() {
    return assigned.isEmpty() || proven.containsAll(assigned);
  }

  /** Unsets them. With a pipeline they go to the queue that is given instead. */
  public void unset(Consumer<Set<String>> queue) throws SQLException {
    if (assigned.isEmpty()) {
      return;
    } else if (pipeline != null) {
      queue.accept(assigned);
    } else {
      requireNonNull(reset).unset(assigned);
    }
  }

  /** Notes that the server has unset them. */
  public void noteUnset() {
    if (!canUnsetLater()) {
      proven = proven.size() < MOST ? union(proven, assigned) : assigned;
    }
  }

  void clear() {
    assigned = Set.of();
  }
}
