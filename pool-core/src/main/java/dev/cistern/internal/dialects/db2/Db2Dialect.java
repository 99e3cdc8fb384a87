package dev.cistern.internal.dialects.db2;

import static dev.cistern.dialect.ErrorKind.CREDENTIALS_REJECTED;
import static dev.cistern.dialect.ErrorKind.READ_ONLY;
import static dev.cistern.dialect.ErrorKind.RETIRE;
import static dev.cistern.dialect.ErrorKind.SERVER_FULL;
import static dev.cistern.dialect.ErrorKind.SUSPECT_SIBLINGS;

import dev.cistern.dialect.ErrorRules;
import dev.cistern.dialect.SessionReset;
import dev.cistern.internal.dialects.BuiltInDialect;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.sql.Fact;
import dev.cistern.internal.sql.SqlScanner;
import dev.cistern.internal.sql.Vocabulary;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Db2, through IBM's JCC driver. */
public final class Db2Dialect extends BuiltInDialect {

  private static final int MIN_QUERY_DATA_BYTES = 32_767;
  private static final int MAX_QUERY_DATA_BYTES = 10_485_759;
  private static final int QUERY_DATA_STEP = 32_768;

  private static final int NOT_ON_STANDBY = -1773;

  /** Reason code 1, in the driver's own text or in the server's. */
  private static final Pattern ISOLATION_ABOVE_UR =
      Pattern.compile("SQLERRMC=1\\b|(?i)reason code\\W++1\\b");

  private static final ErrorRules ERRORS =
      ErrorRules.STANDARD
          // Disconnected, or rerouted to another server with the loss of the session's state.
          .codes(SUSPECT_SIBLINGS, -4499, -4498, -30081, -30108, -1224)
          .codes(RETIRE, -4470)
          .when(READ_ONLY, Db2Dialect::isWriteOnStandby)
          // No more applications, connections, or threads on z/OS.
          .codes(SERVER_FULL, -1040, -1226, -30041)
          .codes(CREDENTIALS_REJECTED, -4214, -30082);

  private static final SqlScanner SCANNER =
      new SqlScanner(
          Vocabulary.COMMON
              .with(Vocabulary.PERMANENT, "alias schema tablespace bufferpool role variable")
              .with(Vocabulary.PERMANENT, "mask permission nickname")
              .statements("set integrity, transfer ownership, flush package cache, audit")
              .statements(
                  "lock table, savepoint, release savepoint, release to savepoint",
                  Fact.CHANGES_TRANSACTION),
          0);

  public Db2Dialect() {
    super(
        "Db2",
        "com.ibm.db2.jcc.DB2Driver",
        ERRORS,
        SCANNER,
        new Db2Banding(),
        FetchStyle.LOGIN_PROPERTY);
  }

  @Override
  public String pingQuery() {
    return "SELECT 1 FROM SYSIBM.SYSDUMMY1";
  }

  /** The valid sizes are one short of a multiple of 32 KB. */
  @Override
  public Map<String, String> fetchProperties(long blockSize) {
    long bytes = Math.min(blockSize / QUERY_DATA_STEP * QUERY_DATA_STEP - 1, MAX_QUERY_DATA_BYTES);
    return Map.of("queryDataSize", Long.toString(Math.max(MIN_QUERY_DATA_BYTES, bytes)));
  }

  @Override
  public @Nullable SessionReset prepareReset(Connection connection) throws SQLException {
    return unlessUnsupported(() -> Db2Reset.prepare(connection));
  }

  /** A standby also refuses a read above isolation UR, which is no sign of a failover. */
  private static boolean isWriteOnStandby(Throwable link) {
    return link instanceof SQLException e
        && e.getErrorCode() == NOT_ON_STANDBY
        && !ISOLATION_ABOVE_UR.matcher(String.valueOf(e.getMessage())).find();
  }
}
