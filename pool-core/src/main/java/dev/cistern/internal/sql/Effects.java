package dev.cistern.internal.sql;

import java.util.HashSet;
import java.util.Set;

/**
 * What code may do by itself.
 *
 * @param reach the most that it may do, apart from setting the variables
 * @param variables the session variables that it sets by a constant name, in lower case. They are
 *     kept apart because they can be undone without a reset
 */
public record Effects(Reach reach, Set<String> variables) {
  public static final Effects NONE = of(Reach.NOTHING);

  public static Effects of(Reach reach) {
    return new Effects(reach, Set.of());
  }

  /** Returns the effects of running both. */
  public Effects and(Effects other) {
    if (variables.containsAll(other.variables)) {
      return and(other.reach);
    }
    Set<String> both = new HashSet<>(variables);
    both.addAll(other.variables);
    return new Effects(reach.or(other.reach), Set.copyOf(both));
  }

  public Effects and(Reach other) {
    return reach.includes(other) ? this : new Effects(other, variables);
  }
}
