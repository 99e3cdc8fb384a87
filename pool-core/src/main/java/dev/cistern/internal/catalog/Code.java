package dev.cistern.internal.catalog;

import dev.cistern.internal.sql.Effects;
import dev.cistern.internal.sql.Reach;
import java.util.Set;

/**
 * What a statement, or all the definitions of a name, may do by themselves, and the names that they
 * use. The bodies are not kept.
 */
record Code(Origin origin, long version, Effects effects, boolean isHidden, Set<Link> links) {

  static final Code MISSING = bare(Origin.MISSING, false);

  /** How the pool came to know it. */
  enum Origin {
    FOUND,
    /** The catalog has no such name. It may be built in, or be a keyword. */
    MISSING,
    /** The catalog could not be read. */
    ASSUMED
  }

  /** What it means if the catalog does not have a name. */
  enum IfMissing {
    HARMLESS,
    HIDDEN,
    CHANGES_SESSION
  }

  record Link(Name name, IfMissing ifMissing) {}

  boolean isMissing() {
    return origin == Origin.MISSING;
  }

  Effects effectsAs(Link link) {
    return origin != Origin.FOUND && link.ifMissing == IfMissing.CHANGES_SESSION
        ? Effects.of(Reach.SESSION)
        : effects;
  }

  static Code ofStatement(Reach reach, Set<Link> links) {
    return new Code(Origin.FOUND, 0, Effects.of(reach), false, links);
  }

  static Code assumed(boolean isHidden) {
    return bare(Origin.ASSUMED, isHidden);
  }

  private static Code bare(Origin origin, boolean isHidden) {
    return new Code(origin, 0, Effects.NONE, isHidden, Set.of());
  }
}
