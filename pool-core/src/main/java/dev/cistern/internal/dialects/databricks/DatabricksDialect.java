package dev.cistern.internal.dialects.databricks;

import static dev.cistern.dialect.ErrorKind.CREDENTIALS_REJECTED;
import static dev.cistern.dialect.ErrorKind.RETIRE;
import static dev.cistern.dialect.ErrorKind.SUSPECT_SIBLINGS;
import static dev.cistern.dialect.ErrorKind.WAKING_UP;

import dev.cistern.dialect.ErrorRules;
import dev.cistern.internal.dialects.BuiltInDialect;
import dev.cistern.internal.dialects.FetchStyle;
import dev.cistern.internal.sql.Fact;
import dev.cistern.internal.sql.Lexer;
import dev.cistern.internal.sql.SqlScanner;
import dev.cistern.internal.sql.Vocabulary;

/** Databricks, through its open-source driver. It has no reset. */
public final class DatabricksDialect extends BuiltInDialect {

  private static final ErrorRules ERRORS =
      ErrorRules.STANDARD
          .states(SUSPECT_SIBLINGS, "CONNECTION_ERROR")
          .states(RETIRE, "CONNECTION_CLOSED")
          .states(CREDENTIALS_REJECTED, "AUTH_ERROR")
          // These come as connection errors, with a code that any failure of the link may have.
          .saying(CREDENTIALS_REJECTED, "Invalid access token")
          .saying(CREDENTIALS_REJECTED, "Token is expired")
          .saying(CREDENTIALS_REJECTED, "Credential was not sent")
          .saying(CREDENTIALS_REJECTED, "(HTTP 401)")
          .saying(CREDENTIALS_REJECTED, "HTTP Response code: 401")
          .saying(SUSPECT_SIBLINGS, "Invalid SessionHandle")
          .saying(WAKING_UP, "TEMPORARILY_UNAVAILABLE");

  /** Backslashes escape, but not in raw strings. */
  private static final SqlScanner SCANNER =
      new SqlScanner(
          Vocabulary.COMMON
              .with(
                  Vocabulary.HARMLESS, "put get list remove restore undrop msck repair fsck reorg")
              .with(Vocabulary.HARMLESS, "convert generate sync load deny")
              .with(Vocabulary.MODIFIER, "streaming storage service")
              .with(Vocabulary.PERMANENT, "volume share recipient")
              .statements("create schema, create database, create catalog", Fact.CHANGES_CATALOG)
              .statements("alter schema, alter database, alter catalog", Fact.CHANGES_CATALOG)
              .with(Vocabulary.PERMANENT, "connection location credential")
              .statements("cache select, set tag on, unset tag on"),
          Lexer.NESTED_COMMENTS | Lexer.BACKTICK_NAMES,
          Lexer.BACKSLASHES);

  public DatabricksDialect() {
    super(
        "Databricks",
        "com.databricks.client.jdbc.Driver",
        ERRORS,
        SCANNER,
        new DatabricksBanding(),
        FetchStyle.IGNORED);
  }

  @Override
  public boolean isMetered(String url) {
    return true;
  }

  /** {@code isValid} does not reach the server. */
  @Override
  public String pingQuery() {
    return "SELECT 1";
  }

  @Override
  public boolean authenticatesEachRequest() {
    return true;
  }

  @Override
  public boolean catalogMovesSchema() {
    return true;
  }

  /** It holds settings, for which the driver guesses defaults, and a token, which it masks. */
  @Override
  public boolean restoresClientInfo() {
    return false;
  }
}
