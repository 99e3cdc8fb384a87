package dev.cistern.internal.jdbc.fetch;

import static java.util.Objects.requireNonNull;

import dev.cistern.internal.jdbc.session.physical.ResultSizes;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import dev.cistern.internal.sql.SqlFacts;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many rows of one result to ask for next. It is the least of four limits:
 *
 * <ul>
 *   <li>The block size, at the width of recent rows. Wider rows count at once, and narrower ones
 *       are believed slowly.
 *   <li>With {@code auto}, enough rows to keep the reader busy for many round trips.
 *   <li>Caution. A driver cannot stop in the middle of a block, so rows that widen there overshoot,
 *       and the more so the narrower they were. A block starts with as many rows as would fit the
 *       heap if they all turned wide, and earns more by the bytes that have been read.
 *   <li>The result's part of the {@link HeapShare}.
 * </ul>
 *
 * <p>The first block is asked for before the rows can be seen. It is small, unless the same query
 * has run before: then it holds what recent runs read, within the block size and the same caution.
 */
final class BlockSizer {
  /** The first block of a query of which nothing is known. */
  static final int FIRST_ROWS = 64;

  /** With {@code auto}, round trips should take one part in this many of the time. */
  private static final int ROUND_TRIPS_PER_BLOCK = 20;

  private static final int WIDE_ROW_BYTES = 64 << 10;
  private static final int BYTES_THAT_EARN_A_ROW = 64;

  /** What a result may take even when others hold the whole share. */
  private static final int LEAST_HEAP_BYTES = 64 << 10;

  private final BlockFetch fetch;
  private final String sql;
  private final ResultSizes earlierRuns;
  private final long blockBytes;

  private @Nullable RowGauge gauge;
  private volatile HeapShare.@Nullable Claim claim;

  private long blockStart;

  /** The quickest answer so far stands for it. An earlier query's would miss a link that slowed. */
  private long roundTripNanos;

  private long rowsForPace;
  private long rowBytes;
  private long widestRow;
  private long rowsRead;
  private long bytesRead;
  private long lastSample;
  private long sampledBytes;
  private int samples;

  BlockSizer(BlockFetch fetch, SqlFacts sql) {
    this.fetch = fetch;
    this.sql = sql.text();
    SessionRules rules = fetch.session.rules;
    this.earlierRuns = rules.resultSizes;
    // Half of what the driver may hold, since a block can overshoot.
    long largest = Math.min(rules.settings.fetchMaxBlockSize(), rules.resultLimit / 2);
    this.blockBytes = fetch.size.isAuto() ? largest : Math.min(fetch.size.bytes(), largest);
    this.rowsForPace = fetch.size.isAuto() ? FIRST_ROWS : Integer.MAX_VALUE;
  }

  /** Returns the number of rows for the first block, just before the query runs. */
  int first() {
    blockStart = fetch.now();
    ResultSizes.Size earlier = earlierRuns.of(sql);
    return earlier == null ? FIRST_ROWS : firstAfter(earlier);
  }

  private int firstAfter(ResultSizes.Size earlier) {
    // A block that is not full tells the driver that there is no more, and results grow.
    long ample = earlier.rows() + earlier.rows() / 8 + 1;
    long wanted = Math.min(Math.max(ample, FIRST_ROWS), blockBytes / earlier.widestRow());
    if (earlier.bytes() <= blockBytes) {
      wanted = Math.max(wanted, ample);
    }
    // Other parameters may select other rows, so then the bytes of the earlier run earn nothing.
    long earned = sql.indexOf('?') < 0 ? earlier.bytes() : 0;
    return grant(
        Math.min(wanted, cautiousRows(earlier.declaredRow(), earned)), earlier.heapPerRow());
  }

  /** Notes that the query has returned its first block. */
  void executed() {
    roundTripNanos = fetch.now() - blockStart;
  }

  /**
   * Measures the current row. Call it for some rows of each block, and always for the last. Returns
   * false if this result cannot be measured.
   */
  boolean sample(ResultSet result) throws SQLException {
    if (gauge == null) {
      gauge = new RowGauge(result);
      // What the pool and the reader have done once, to set up, says nothing of the reader's pace.
      blockStart = fetch.now() - roundTripNanos;
    }
    if (gauge.hasStream()) {
      return false;
    }
    lastSample = gauge.measure();
    widestRow = Math.max(widestRow, lastSample);
    sampledBytes += lastSample;
    samples++;
    return true;
  }

  /** Ends a block, and returns the number of rows for the next. */
  int next(int rows) {
    RowGauge measured = requireNonNull(gauge);
    rowBytes = Math.max(Math.max(count(rows), lastSample), rowBytes / 2);
    rowsForPace = Math.max(rowsForPace, (long) (rows * timeBlock()));

    long allowed = Math.min(rowsForPace, cautiousRows(measured.declaredBytes(), bytesRead));
    return grant(Math.min(blockBytes / rowBytes, allowed), measured.heapBytes(rowBytes));
  }

  /** Returns how many blocks like this one would keep the reader busy for long enough. */
  private double timeBlock() {
    long now = fetch.now();
    long nanos = now - blockStart;
    blockStart = now;
    roundTripNanos = Math.min(roundTripNanos, nanos);

    double busyNanos = Math.max((double) (nanos - roundTripNanos), roundTripNanos / 16.0);
    return busyNanos == 0 ? 16 : ROUND_TRIPS_PER_BLOCK * (roundTripNanos / busyNanos);
  }

  /** Ends the last block, and tells the query's next run. A result of a few rows tells nothing. */
  void finish(int rows) {
    count(rows);
    if (gauge != null && (rowsRead >= FIRST_ROWS || bytesRead > blockBytes)) {
      long heapPerRow = gauge.heapBytes(bytesRead / rowsRead);
      earlierRuns.remember(
          sql,
          new ResultSizes.Size(rowsRead, bytesRead, widestRow, heapPerRow, gauge.declaredBytes()));
    }
  }

  /** From any thread. */
  void releaseHeap() {
    HeapShare.Claim share = claim;
    if (share != null) {
      share.release();
    }
  }

  /** Adds a block to the totals, and returns the mean width of its rows. */
  private long count(int rows) {
    long mean = samples == 0 ? lastSample : sampledBytes / samples;
    sampledBytes = samples = 0;
    rowsRead += rows;
    bytesRead += mean * rows;
    return mean;
  }

  private long cautiousRows(long declaredBytes, long bytesSeen) {
    long ifWide = claim().available() / Math.min(declaredBytes, WIDE_ROW_BYTES);
    return Math.max(FIRST_ROWS, Math.max(ifWide, bytesSeen / BYTES_THAT_EARN_A_ROW));
  }

  private int grant(long rows, long heapPerRow) {
    long granted = Math.max(claim().renew(rows * heapPerRow), LEAST_HEAP_BYTES);
    return (int) Math.max(1, Math.min(rows, granted / heapPerRow));
  }

  private HeapShare.Claim claim() {
    HeapShare.Claim share = claim;
    if (share == null) {
      share = HeapShare.OF_THIS_JVM.newClaim();
      claim = share;
      if (fetch.borrow.isOver()) {
        share.release(); // An abort on another thread may have come too early to see the claim.
      }
    }
    return share;
  }
}
