package dev.cistern.internal.jdbc.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Measures the rows of one result. A column of fixed width is judged by its type. Text and bytes
 * are read from the driver's buffer before the borrower sees the row, so that a column counts
 * however the borrower reads it, and even if it never does.
 */
final class RowGauge {
  /** What is assumed of a value that may be a locator, which it would take a round trip to read. */
  private static final int UNSEEN_BYTES = 4096;

  /** As text, which is how drivers often hold one. */
  private static final int UUID_BYTES = 36;

  // What drivers spend on objects and their headers.
  private static final int HEAP_PER_ROW = 48;
  private static final int HEAP_PER_VALUE = 32;

  private final ResultSet result;
  private final List<Integer> texts = new ArrayList<>();
  private final List<Integer> binaries = new ArrayList<>();
  private final int columns;
  private long fixedBytes;
  private long declaredBytes;
  private boolean hasStream;

  RowGauge(ResultSet result) throws SQLException {
    this.result = result;
    ResultSetMetaData metadata = result.getMetaData();
    columns = metadata.getColumnCount();
    for (int column = 1; column <= columns; column++) {
      int type = metadata.getColumnType(column);
      int fixed = isUuid(metadata, column, type) ? UUID_BYTES : fixedWidthOf(type);
      if (fixed > 0) {
        fixedBytes += fixed;
        declaredBytes += fixed;
      } else {
        addVariable(metadata, column, type);
      }
    }
  }

  private void addVariable(ResultSetMetaData metadata, int column, int type) throws SQLException {
    boolean binary = type == Types.BINARY || type == Types.VARBINARY || type == Types.LONGVARBINARY;
    (binary ? binaries : texts).add(column);
    // The precision of an array is that of one element.
    int precision = isCompound(type) ? 0 : metadata.getPrecision(column);
    declaredBytes += precision > 0 ? precision : Integer.MAX_VALUE;
    if (type == Types.LONGVARCHAR || type == Types.LONGVARBINARY) {
      String name = metadata.getColumnTypeName(column);
      hasStream |= "LONG".equals(name) || "LONG RAW".equals(name);
    }
  }

  private static boolean isUuid(ResultSetMetaData metadata, int column, int type)
      throws SQLException {
    return type == Types.OTHER && UUID.class.getName().equals(metadata.getColumnClassName(column));
  }

  private static boolean isCompound(int type) {
    return switch (type) {
      case Types.OTHER, Types.ARRAY, Types.SQLXML, Types.STRUCT, Types.JAVA_OBJECT -> true;
      default -> false;
    };
  }

  /** Returns 0 for a type whose values must be measured. Vendors' own types have negative codes. */
  private static int fixedWidthOf(int type) {
    if (isCompound(type)) {
      return 0;
    }
    return switch (type) {
      case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR -> 0;
      case Types.NCHAR, Types.NVARCHAR, Types.LONGNVARCHAR -> 0;
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY -> 0;
      case Types.NULL, Types.BIT, Types.BOOLEAN, Types.TINYINT, Types.SMALLINT, Types.INTEGER -> 4;
      case Types.BIGINT, Types.REAL, Types.FLOAT, Types.DOUBLE, Types.DATE, Types.TIME -> 8;
      case Types.NUMERIC, Types.DECIMAL, Types.ROWID, Types.TIMESTAMP -> 16;
      case Types.TIME_WITH_TIMEZONE, Types.TIMESTAMP_WITH_TIMEZONE -> 16;
      default -> type < 0 ? 32 : UNSEEN_BYTES;
    };
  }

  /** Whether the result has one of Oracle's LONG columns, which can be read only once. */
  boolean hasStream() {
    return hasStream;
  }

  /** Returns how wide the metadata allows a row to be. */
  long declaredBytes() {
    return Math.max(1, declaredBytes);
  }

  /** Estimates the heap that a row takes. Binary values may be held as hexadecimal text. */
  long heapBytes(long rowBytes) {
    return HEAP_PER_ROW + (long) HEAP_PER_VALUE * columns + rowBytes * (binaries.isEmpty() ? 1 : 2);
  }

  /** Returns the size of the current row's values. */
  long measure() {
    long bytes = fixedBytes + measure(texts, false) + measure(binaries, true);
    return Math.max(1, bytes);
  }

  private long measure(List<Integer> variable, boolean binary) {
    long bytes = 0;
    for (int i = variable.size() - 1; i >= 0; i--) {
      try {
        bytes += binary ? binaryLength(variable.get(i)) : textLength(variable.get(i));
      } catch (SQLException | RuntimeException e) {
        // The driver has no such form of the value. That must not trouble the borrower.
        variable.remove(i);
        fixedBytes += UNSEEN_BYTES;
        bytes += UNSEEN_BYTES;
      }
    }
    return bytes;
  }

  private int binaryLength(int column) throws SQLException {
    byte[] value = result.getBytes(column);
    return value == null ? 0 : value.length;
  }

  private int textLength(int column) throws SQLException {
    String value = result.getString(column);
    return value == null ? 0 : value.getBytes(UTF_8).length;
  }
}
