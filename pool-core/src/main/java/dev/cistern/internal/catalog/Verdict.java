package dev.cistern.internal.catalog;

import dev.cistern.internal.sql.Reach;
import java.util.Set;

/**
 * What a statement may do through its names, as far as they are known.
 *
 * @param variables those that it sets, if unsetting them undoes all that it does to the session
 * @param isSettled whether all its names have been looked up, and all that those lead to
 * @param runsHiddenCode whether it may run code that the catalog does not show
 * @param lacksRelation whether one of its relations was not found
 * @param dueAt when the first of its names should be checked again
 * @param expiresAt when the first of them must be
 */
public record Verdict(
    Reach reach,
    Set<String> variables,
    boolean isSettled,
    boolean runsHiddenCode,
    boolean lacksRelation,
    long dueAt,
    long expiresAt) {

  /** Whether no look-up is needed. */
  public boolean holdsAt(long now) {
    return isSettled && now - dueAt < 0;
  }

  /** Whether it shows a change of the session that an earlier verdict did not. */
  boolean exceeds(Verdict earlier) {
    return (reach.includes(Reach.SESSION) && !earlier.reach.includes(reach))
        || goesBeyondVariablesOf(earlier)
        || (runsHiddenCode && !earlier.runsHiddenCode);
  }

  /** Whether unsetting the variables of an earlier verdict would no longer undo it. */
  private boolean goesBeyondVariablesOf(Verdict earlier) {
    return !earlier.variables.isEmpty()
        && reach.includes(Reach.SESSION)
        && (variables.isEmpty() || !earlier.variables.containsAll(variables));
  }
}
