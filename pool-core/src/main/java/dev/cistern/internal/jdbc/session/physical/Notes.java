package dev.cistern.internal.jdbc.session.physical;

import dev.cistern.internal.support.Copies;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an operator should know about a pool, such as a setting that has no effect. */
public final class Notes {
  private static final Logger log = LoggerFactory.getLogger(Notes.class);

  private volatile List<String> all = List.of();

  public List<String> all() {
    return all;
  }

  /** Keeps and logs a note, unless it is known. */
  public void add(String note) {
    if (!all.contains(note) && keep(note)) {
      log.warn(note);
    }
  }

  private synchronized boolean keep(String note) {
    boolean isNew = !all.contains(note);
    if (isNew) {
      all = Copies.with(all, note);
    }
    return isNew;
  }
}
