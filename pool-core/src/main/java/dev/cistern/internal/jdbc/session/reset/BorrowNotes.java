package dev.cistern.internal.jdbc.session.reset;

import dev.cistern.internal.catalog.Catalog;
import dev.cistern.internal.catalog.Ddl;
import dev.cistern.internal.catalog.Doubts;
import dev.cistern.internal.sql.SqlFacts;
import org.jspecify.annotations.Nullable;

/** What one borrow has done that the catalog must hear of. Most borrows have no such notes. */
final class BorrowNotes {
  final Doubts doubts = new Doubts();
  boolean changedSearchPath;
  @Nullable Ddl ddl;
  @Nullable SqlFacts latest;

  /** The catalog as the borrower's transaction sees it. */
  @Nullable Catalog ownView;

  /**
   * A thread that has written waits for its own connection, in case it asks for the key. So it
   * leaves a check to a borrow that reads, for as long as its verdicts are trusted.
   */
  boolean hasDoubtsAt(long now) {
    SqlFacts last = latest;
    boolean endsWithWrite = last != null && last.mayChangeRows();
    return !doubts.isEmpty() && !(endsWithWrite && doubts.canWaitAt(now));
  }

  /** A check that is merely due is put off if it would overwrite a count of rows. */
  boolean needLookUpAt(long now) {
    return (latest != null && latest.countsRows()) ? doubts.hasUnsettled() : hasDoubtsAt(now);
  }
}
