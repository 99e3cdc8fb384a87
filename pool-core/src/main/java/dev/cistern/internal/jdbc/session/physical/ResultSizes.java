package dev.cistern.internal.jdbc.session.physical;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * What a pool's larger queries have returned lately. Each text has one place, which a later query
 * may take, so this is small however many there are.
 */
public final class ResultSizes {
  private static final int PLACES = 128;
  private static final int LONGEST_TEXT = 16 << 10;

  /**
   * The part of a result that was read.
   *
   * @param rows how many rows
   * @param bytes the size of them all, as far as samples tell
   * @param widestRow the size of the widest sample
   * @param heapPerRow the heap that a row takes on average
   * @param declaredRow how wide the columns' types allow a row to be
   */
  public record Size(long rows, long bytes, long widestRow, long heapPerRow, long declaredRow) {
    /**
     * Parameters make a result now large and now small, so a large one is forgotten slowly. It says
     * nothing of wider rows.
     */
    private Size followedBy(Size later) {
      long fadedRows = rows - rows / 16;
      return later.rows >= fadedRows || later.widestRow > widestRow
          ? later
          : new Size(fadedRows, bytes - bytes / 16, widestRow, heapPerRow, later.declaredRow);
    }
  }

  private record Entry(String sql, Size size) {}

  /** Made on first use, as most pools have no block fetch. A race loses one entry. */
  private volatile @Nullable AtomicReferenceArray<@Nullable Entry> entries;

  ResultSizes() {}

  /** Returns null for a query that has not been seen, or is forgotten. */
  public @Nullable Size of(String sql) {
    var known = entries;
    Entry entry = known == null || sql.length() > LONGEST_TEXT ? null : known.get(placeOf(sql));
    return entry != null && entry.sql.equals(sql) ? entry.size : null;
  }

  /** Adds a run to what is known of a query. */
  public void remember(String sql, Size size) {
    if (sql.length() <= LONGEST_TEXT) {
      var known = entries;
      if (known == null) {
        known = new AtomicReferenceArray<>(PLACES);
        entries = known;
      }
      Size earlier = of(sql);
      known.set(placeOf(sql), new Entry(sql, earlier == null ? size : earlier.followedBy(size)));
    }
  }

  private static int placeOf(String sql) {
    return Math.floorMod(sql.hashCode(), PLACES);
  }
}
