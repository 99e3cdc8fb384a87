package dev.cistern.internal.dialects.teradata;

import static dev.cistern.dialect.ErrorKind.CREDENTIALS_REJECTED;
import static dev.cistern.dialect.ErrorKind.RETIRE;
import static dev.cistern.dialect.ErrorKind.SERVER_FULL;

import dev.cistern.dialect.ErrorRules;
import dev.cistern.dialect.SessionReset;
import dev.cistern.internal.dialects.BuiltInDialect;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.sql.Fact;
import dev.cistern.internal.sql.SqlScanner;
import dev.cistern.internal.sql.Vocabulary;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Teradata. */
public final class TeradataDialect extends BuiltInDialect {

  private static final int MIN_MESSAGE_BYTES = 65_536;
  private static final int MAX_MESSAGE_BYTES = 16_775_168;

  private static final ErrorRules ERRORS =
      ErrorRules.STANDARD
          // This session forced off, or unknown to the gateway; too many responses left open.
          .codes(RETIRE, 8055, 8018, 3130)
          .codes(SERVER_FULL, 8024)
          // A password expired, or wrong.
          .codes(CREDENTIALS_REJECTED, 3032, 8017);

  private static final SqlScanner SCANNER =
      new SqlScanner(
          Vocabulary.COMMON
              .with(Vocabulary.QUERY, "sel")
              // LOCKING is a prefix to one request, and its lock ends with the transaction.
              .with(Vocabulary.HARMLESS, "ins upd del lock locking help collect")
              .with(Vocabulary.STATE_KEYWORD, "call exec execute volatile")
              .with(Vocabulary.HARMLESS, "ct cv give echo using")
              .with(Vocabulary.MODIFIER, "set multiset join hash error")
              .with(Vocabulary.PERMANENT, "statistics stats stat role profile")
              .with(Vocabulary.LEADING_ESCAPE, "{")
              // Temporal qualifiers.
              .statements("current validtime, current transactiontime, validtime, transactiontime")
              .statements("sequenced, nonsequenced, nontemporal, as of")
              .statements("bt", Fact.BEGINS_TRANSACTION)
              .statements("et", Fact.ENDS_TRANSACTION)
              // Of all settings, only the default database can be read back for certain.
              .statements("database", Fact.CHANGES_SETTING)
              .statements("set", Fact.CHANGES_SESSION),
          0);

  public TeradataDialect() {
    super(
        "Teradata",
        "com.teradata.jdbc.TeraDriver",
        ERRORS,
        SCANNER,
        new TeradataBanding(),
        FetchStyle.LOGIN_PROPERTY);
  }

  @Override
  public String pingQuery() {
    return "SELECT 1";
  }

  @Override
  public Map<String, String> fetchProperties(long blockSize) {
    long bytes = Math.max(MIN_MESSAGE_BYTES, Math.min(blockSize, MAX_MESSAGE_BYTES));
    return Map.of("MAX_MESSAGE_BODY", Long.toString(bytes));
  }

  /** The driver's {@code setSchema} does nothing. */
  @Override
  public void useSchema(Connection connection, String schema) throws SQLException {
    Sql.execute(connection, TeradataState.use(schema));
  }

  @Override
  public @Nullable SessionReset prepareReset(Connection connection) throws SQLException {
    return unlessUnsupported(() -> TeradataState.prepareReset(connection));
  }
}
