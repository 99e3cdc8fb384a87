package dev.cistern.internal.dialects.oracle;

import static dev.cistern.dialect.ErrorKind.CREDENTIALS_REJECTED;
import static dev.cistern.dialect.ErrorKind.KEEP;
import static dev.cistern.dialect.ErrorKind.READ_ONLY;
import static dev.cistern.dialect.ErrorKind.RETIRE;
import static dev.cistern.dialect.ErrorKind.SERVER_FULL;
import static dev.cistern.dialect.ErrorKind.SUSPECT_SIBLINGS;
import static dev.cistern.dialect.ErrorKind.WAKING_UP;

import dev.cistern.dialect.ErrorRules;
import dev.cistern.dialect.SessionReset;
import dev.cistern.internal.dialects.BuiltInDialect;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.sql.Fact;
import dev.cistern.internal.sql.Lexer;
import dev.cistern.internal.sql.SqlScanner;
import dev.cistern.internal.sql.Vocabulary;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Oracle Database. */
public final class OracleDialect extends BuiltInDialect {

  private static final ErrorRules ERRORS =
      ErrorRules.STANDARD
          // The instance going down or away; the network failing; idle for too long.
          .codes(SUSPECT_SIBLINGS, 1014, 1034, 1089, 1090, 1092, 2396, 3113, 3114, 3135)
          .codes(SUSPECT_SIBLINGS, 12537, 12547, 12570, 17002, 17410, 25408)
          // This session killed, logged off, past its connect time, closed or out of step.
          .codes(RETIRE, 28, 1012, 2399, 17008, 17401)
          // A cancel or a query timeout.
          .codes(KEEP, 1013)
          .codes(READ_ONLY, 16000)
          // No more sessions, processes, or handlers at the listener.
          .codes(SERVER_FULL, 18, 20, 2391, 12516, 12519, 12520)
          // The instance starting, as it says itself and as the listener does.
          .codes(WAKING_UP, 1033, 12528)
          // A password wrong; an account locked; a password expired.
          .codes(CREDENTIALS_REJECTED, 1017, 28000, 28001);

  private static final SqlScanner SCANNER =
      new SqlScanner(
          Vocabulary.COMMON
              .with(Vocabulary.BARE_CALLS, "begin")
              .with(Vocabulary.HARMLESS, "purge flashback audit noaudit associate disassociate")
              .with(
                  Vocabulary.MODIFIER, "public force noforce editionable noneditionable editioning")
              .with(
                  Vocabulary.PERMANENT, "tablespace user role profile directory cluster dimension")
              .statements(
                  "lock table, savepoint, set transaction, set constraint, set constraints",
                  Fact.CHANGES_TRANSACTION)
              .statements("execute immediate", Fact.CHANGES_SESSION, Fact.RUNS_UNSEEN_SQL)
              .phrases("execute immediate", Fact.CHANGES_SESSION, Fact.RUNS_UNSEEN_SQL),
          Lexer.FLAT_COMMENTS | Lexer.Q_STRINGS);

  public OracleDialect() {
    super(
        "Oracle",
        "oracle.jdbc.OracleDriver",
        ERRORS,
        SCANNER,
        new OracleBanding(),
        FetchStyle.ROWS);
  }

  @Override
  public String readOnlyQuery() {
    return "SELECT 1 FROM dual WHERE SYS_CONTEXT('USERENV', 'DATABASE_ROLE') = 'PHYSICAL STANDBY'";
  }

  @Override
  public boolean marksRequests() {
    return true;
  }

  /** The driver's own default is 10 rows, and a larger block changes nothing but speed. */
  @Override
  public int usualFetchSize() {
    return 10;
  }

  @Override
  public long defaultBlockSize() {
    return 2L << 20;
  }

  @Override
  public @Nullable SessionReset prepareReset(Connection connection) throws SQLException {
    return unlessUnsupported(() -> OracleState.prepareReset(connection));
  }
}
