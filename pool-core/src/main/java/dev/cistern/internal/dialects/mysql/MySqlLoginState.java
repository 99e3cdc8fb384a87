package dev.cistern.internal.dialects.mysql;

import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.dialects.VendorConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The state of a session just after its login, read in one round trip. The protocol's reset would
 * lose the variables that the login has set.
 */
final class MySqlLoginState {

  /**
   * Each row has a variable as SQL names it, its value, and whether that is text. Those without
   * {@code @} are no variables. The limit overrides {@code sql_select_limit}.
   */
  private static final String WITH_WHEREABOUTS =
      """
      %s
      UNION ALL SELECT 'database', DATABASE(), 1
      UNION ALL SELECT 'role', CURRENT_ROLE(), 1
      ORDER BY 1 LIMIT 1000000000""";

  private static final String MARIADB_VARIABLES =
      """
      SELECT CONCAT('@@SESSION.', variable_name), session_value, variable_type LIKE '%CHAR%'
      FROM information_schema.system_variables
      WHERE variable_scope = 'SESSION' AND read_only = 'NO' AND variable_name NOT LIKE '%DATABASE'
        AND (NOT session_value <=> global_value OR variable_name IN ('CHARACTER_SET_CLIENT',
          'CHARACTER_SET_RESULTS', 'COLLATION_CONNECTION', 'TX_ISOLATION', 'TRANSACTION_ISOLATION'))
      UNION ALL
      SELECT CONCAT('@`', REPLACE(variable_name, '`', '``'), '`'), variable_value,
        variable_type LIKE '%CHAR%'
      FROM information_schema.user_variables""";

  /** User variables are missing, since few accounts may list them. */
  private static final String MYSQL_VARIABLES =
      """
      SELECT CONCAT('@@SESSION.', variable_name), s.variable_value, 0
      FROM performance_schema.session_variables s
        JOIN performance_schema.global_variables g USING (variable_name)
      WHERE (NOT s.variable_value <=> g.variable_value OR variable_name = 'transaction_isolation')
        AND variable_name NOT LIKE '%database'
      UNION ALL SELECT 'init_connect', @@init_connect, 1""";

  private static final Pattern ISOLATION =
      Pattern.compile("(?i)@@SESSION\\.(tx|transaction)_isolation");
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");

  /** The variable is read-only, global, or not this account's to set. */
  private static final Set<Integer> CANNOT_BE_SET = Set.of(1227, 1229, 1238, 1621);

  private List<String> assignments = new ArrayList<>(List.of("@@SESSION.autocommit = 1"));
  private final Map<String, @Nullable String> others = new HashMap<>();
  private int isolation;

  private MySqlLoginState(List<List<@Nullable String>> rows) {
    for (List<@Nullable String> row : rows) {
      String name = String.valueOf(row.get(0));
      String value = row.get(1);
      if (name.startsWith("@")) {
        assignments.add(assignment(name, value, "1".equals(row.get(2))));
      } else {
        others.put(name, value);
      }
      if (ISOLATION.matcher(name).matches()) {
        isolation = isolationNamed(String.valueOf(value));
      }
    }
  }

  /** Returns null if the variables cannot all be known. */
  static @Nullable MySqlLoginState read(Connection connection, boolean mariaDb)
      throws SQLException {
    String query = WITH_WHEREABOUTS.formatted(mariaDb ? MARIADB_VARIABLES : MYSQL_VARIABLES);
    MySqlLoginState state = new MySqlLoginState(Sql.rows(connection, query));
    if (!mariaDb) {
      String text = Objects.requireNonNullElse(state.others.get("init_connect"), "");
      if (MySqlFamilyDialect.SCANNER.read(text).callsProcedure()) {
        return null;
      }
      Set<String> names =
          MySqlFamilyDialect.SCANNER.read(text + "\n;" + driversAssignments(connection)).names();
      state.assignments.addAll(userVariables(connection, names));
    }
    return state;
  }

  @Nullable String database() {
    return others.get("database");
  }

  @Nullable String role() {
    return others.get("role");
  }

  int isolation() {
    return isolation;
  }

  /** Returns the names of the variables, among other words, in lower case. */
  Set<String> names() {
    return MySqlFamilyDialect.SCANNER.read(setting(assignments)).names();
  }

  /** Sets the variables again. What the server refuses is left out from then on. */
  void restoreVariables(Connection connection) throws SQLException {
    assignments = accepted(connection, assignments);
  }

  private static int isolationNamed(String name) {
    return switch (name) {
      case "READ-UNCOMMITTED" -> Connection.TRANSACTION_READ_UNCOMMITTED;
      case "READ-COMMITTED" -> Connection.TRANSACTION_READ_COMMITTED;
      case "SERIALIZABLE" -> Connection.TRANSACTION_SERIALIZABLE;
      default -> Connection.TRANSACTION_REPEATABLE_READ;
    };
  }

  private static String setting(List<String> assignments) {
    return "SET " + String.join(", ", assignments);
  }

  /** MySQL's driver keeps the option {@code sessionVariables} among its properties. */
  private static String driversAssignments(Connection connection) throws SQLException {
    VendorConnection mySql = VendorConnection.of(connection, MySqlFamilyDialect.MYSQL_DRIVER);
    return mySql != null && mySql.call("getProperties") instanceof Properties options
        ? options.getProperty("sessionVariables", "")
        : "";
  }

  /** Returns an assignment for each of these names that a user variable has. */
  private static List<String> userVariables(Connection connection, Set<String> names)
      throws SQLException {
    List<String> variables =
        names.stream()
            .filter(name -> name.length() <= MySqlBanding.MAX_NAME_LENGTH)
            .map(name -> "@" + Sql.quote(name, "`"))
            .toList();
    List<String> assignments = new ArrayList<>();
    if (variables.isEmpty()) {
      return assignments;
    }
    try (Statement statement = Sql.verbatimStatement(connection);
        ResultSet row =
            statement.executeQuery("SELECT " + String.join(", ", variables) + " LIMIT 1")) {
      row.next();
      for (int i = 0; i < variables.size(); i++) {
        Object value = row.getObject(i + 1);
        if (value != null) {
          assignments.add(
              assignment(variables.get(i), row.getString(i + 1), !(value instanceof Number)));
        }
      }
    }
    return assignments;
  }

  /**
   * Leaves out what differs from its global value without having been set: an account's limits, or
   * {@code gtid_executed}, which others move on while it is read. Only trying tells which those
   * are.
   */
  private static List<String> accepted(Connection connection, List<String> assignments)
      throws SQLException {
    try {
      Sql.execute(connection, setting(assignments));
      return assignments;
    } catch (SQLException refused) {
      if (!CANNOT_BE_SET.contains(refused.getErrorCode())) {
        throw refused;
      }
    }
    int half = assignments.size() / 2;
    List<String> accepted = new ArrayList<>();
    if (half > 0) {
      accepted.addAll(accepted(connection, assignments.subList(0, half)));
      accepted.addAll(accepted(connection, assignments.subList(half, assignments.size())));
    }
    return accepted;
  }

  private static String assignment(String name, @Nullable String value, boolean isText) {
    // The catalogs show the one variable that drivers set to NULL as empty.
    if (value == null
        || (value.isEmpty() && name.equalsIgnoreCase("@@SESSION.character_set_results"))) {
      return name + " = NULL";
    }
    boolean isNumber = !isText && NUMBER.matcher(value).matches();
    return name + " = " + (isNumber ? value : MySqlBanding.literal(value));
  }
}
