package dev.cistern.internal.dialects.sqlserver;

import static dev.cistern.dialect.ErrorKind.CREDENTIALS_REJECTED;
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

/** SQL Server and Azure SQL. */
public final class SqlServerDialect extends BuiltInDialect {

  /** The driver makes up most SQLStates, so these go by vendor code. */
  private static final ErrorRules ERRORS =
      ErrorRules.STANDARD
          // Azure is moving or upgrading the database.
          .codes(SUSPECT_SIBLINGS, 40197)
          // This session killed.
          .codes(RETIRE, 596)
          .codes(READ_ONLY, 3906)
          .codes(SERVER_FULL, 10928, 10929, 17809, 40501)
          // A paused database or SQL pool is resuming.
          .codes(WAKING_UP, 40613, 42109)
          // A login failed; an account locked; a password expired.
          .codes(CREDENTIALS_REJECTED, 18456, 18486, 18487, 18488);

  private static final String BEGINNINGS = "begin tran, begin transaction, begin distributed";

  /** Statements need no semicolon between them, but their first words are reserved. */
  private static final SqlScanner SCANNER =
      new SqlScanner(
          Vocabulary.COMMON
              .with(Vocabulary.STATE_KEYWORD, "exec execute open dbcc setuser revert")
              .with(Vocabulary.STATE_KEYWORD, "commit rollback save")
              .with(Vocabulary.MODIFIER, "columnstore primary xml")
              .with(Vocabulary.PERMANENT, "schema statistics role partition")
              .statements("if, else, while, break, continue, return, begin, end, waitfor")
              .statements("print, raiserror, throw, bulk insert, deny, backup")
              .statements("enable trigger, disable trigger")
              .statements(BEGINNINGS, Fact.BEGINS_TRANSACTION)
              .phrases(BEGINNINGS, Fact.BEGINS_TRANSACTION)
              // A variable ends with its batch, and a cursor does not.
              .phrases("declare", Fact.CHANGES_SESSION)
              .phrases("declare @")
              .statements("declare @, set @")
              .phrases("use", Fact.CHANGES_SETTING)
              .phrases("use hint, use plan")
              .with(Vocabulary.UNSEPARATED_SET, "set"),
          Lexer.NESTED_COMMENTS | Lexer.BRACKET_NAMES);

  public SqlServerDialect() {
    super(
        "SQL Server",
        "com.microsoft.sqlserver.jdbc.SQLServerDriver",
        ERRORS,
        SCANNER,
        new SqlServerBanding(),
        FetchStyle.IGNORED);
  }

  @Override
  public String readOnlyQuery() {
    return "SELECT 1 WHERE DATABASEPROPERTYEX(DB_NAME(), 'Updateability') = 'READ_ONLY'";
  }

  @Override
  public boolean ignoresSchema() {
    return true;
  }

  @Override
  public @Nullable SessionReset prepareReset(Connection connection) throws SQLException {
    return SqlServerReset.prepare(connection);
  }
}
