package dev.cistern.internal.dialects.snowflake;

import static dev.cistern.dialect.ErrorKind.CREDENTIALS_REJECTED;
import static dev.cistern.dialect.ErrorKind.RETIRE;
import static dev.cistern.dialect.ErrorKind.SUSPECT_SIBLINGS;

import dev.cistern.dialect.ErrorRules;
import dev.cistern.internal.dialects.BuiltInDialect;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.sql.Fact;
import dev.cistern.internal.sql.Lexer;
import dev.cistern.internal.sql.SqlScanner;
import dev.cistern.internal.sql.Vocabulary;

/** Snowflake. It has no reset. Its native ping is a heartbeat that needs no warehouse. */
public final class SnowflakeDialect extends BuiltInDialect {

  private static final ErrorRules ERRORS =
      ErrorRules.STANDARD
          // The driver could not connect; a network or I/O error.
          .codes(SUSPECT_SIBLINGS, 200002, 200015, 200016)
          // The session or its master token gone, which a new login cures. Others are as old.
          .codes(SUSPECT_SIBLINGS, 390111, 390113, 390114, 390115)
          .codes(RETIRE, 200052)
          // A password wrong, a user locked, or a token invalid. These come as SQLState 08001.
          .codes(CREDENTIALS_REJECTED, 390100, 390102, 390110, 390144, 390195, 390303, 390318)
          .codes(CREDENTIALS_REJECTED, 394400);

  private static final SqlScanner SCANNER =
      new SqlScanner(
          Vocabulary.COMMON
              .with(Vocabulary.HARMLESS, "put get list ls remove rm undrop")
              .with(Vocabulary.MODIFIER, "transient secure dynamic iceberg hybrid")
              .with(Vocabulary.MODIFIER, "masking row access network storage api notification")
              .with(Vocabulary.PERMANENT, "stage stream pipe file tag policy integration secret")
              .with(Vocabulary.PERMANENT, "task alert share role user resource")
              // To create or drop a warehouse, database or schema may change the current one.
              .statements("alter warehouse, execute task, execute alert")
              // WITH p AS PROCEDURE () ... CALL p()
              .phrases("as procedure (", Fact.CHANGES_SESSION)
              .functions("setvariable", Fact.CHANGES_SETTING)
              .functions("last_query_id", Fact.ASKS_ABOUT_SESSION)
              .with(Vocabulary.SEPARATOR, "->>"),
          Lexer.SLASH_COMMENTS | Lexer.BACKSLASH_IN_STRINGS | Lexer.DOLLAR_STRINGS);

  public SnowflakeDialect() {
    super(
        "Snowflake",
        "net.snowflake.client.jdbc.SnowflakeDriver",
        ERRORS,
        SCANNER,
        new SnowflakeBanding(),
        FetchStyle.IGNORED);
  }

  @Override
  public boolean isMetered(String url) {
    return true;
  }

  @Override
  public boolean staysAwakeWhileConnected(String url) {
    return false;
  }

  @Override
  public boolean catalogMovesSchema() {
    return true;
  }
}
