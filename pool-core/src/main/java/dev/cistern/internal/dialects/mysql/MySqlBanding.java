package dev.cistern.internal.dialects.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.dialect.Banding;
import dev.cistern.dialect.QueryBand;
import dev.cistern.internal.dialects.RoleSwitch;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.dialects.TagText;
import dev.cistern.internal.dialects.VariableBanding;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Tags go, as JSON, into the user variable {@code @cistern_tags}, and variables into others. */
record MySqlBanding(boolean carriesIdentity) implements VariableBanding {

  static final Banding TAGS = new MySqlBanding(/* carriesIdentity= */ false);
  static final Banding TAGS_AND_ROLE = new MySqlBanding(/* carriesIdentity= */ true);

  private static final int MAX_ROLE_LENGTH = 128;
  static final int MAX_NAME_LENGTH = 64;

  /** Means the same whatever {@code sql_mode} and the connection's character set are. */
  static String literal(String text) {
    return "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
  }

  @Override
  public boolean needsAutoCommit() {
    return false;
  }

  @Override
  public String valueQuery(String name) {
    return "SELECT @" + Sql.quote(name, "`") + " LIMIT 1";
  }

  @Override
  public void check(QueryBand band) throws SQLException {
    TagText.checkVariables(band.variables(), MAX_NAME_LENGTH, TagText.MAX_LENGTH);
    for (String name : band.variables().keySet()) {
      TagText.requireOfVariable(!name.startsWith("cistern_"), name, "its prefix is the pool's own");
    }
    TagText.checkJson(band.tags(), TagText.MAX_LENGTH);
    RoleSwitch.check(band, String::length, MAX_ROLE_LENGTH, "characters");
  }

  @Override
  public QueryBand.Writer writerFor(Connection connection) {
    RoleSwitch roles = new RoleSwitch(connection, "SELECT CURRENT_ROLE() LIMIT 1");
    return (from, to) -> {
      String tags = to.tags().isEmpty() ? "NULL" : literal(TagText.json(to.tags()));
      String role = roles.roleFor(from, to);
      StringJoiner sql = new StringJoiner(", ", "SET ", "");
      if (role != null) {
        sql.add("ROLE " + Sql.quote(role, "`"));
      }
      sql.add("@cistern_tags = " + tags);
      to.variablesChangedSince(from).forEach((name, value) -> sql.add(assignment(name, value)));
      Sql.execute(connection, sql.toString());
    };
  }

  /** The cast gives the value the connection's collation, as a plain literal would have. */
  private static String assignment(String name, @Nullable String value) {
    String text = value == null ? "NULL" : "CAST(" + literal(value) + " AS CHAR)";
    return "@" + Sql.quote(name, "`") + " = " + text;
  }
}
