package dev.cistern.internal.dialects.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.dialect.QueryBand;
import dev.cistern.internal.dialects.RoleSwitch;
import dev.cistern.internal.dialects.Sql;
import dev.cistern.internal.dialects.TagText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Works out, for one connection, which settings a change of band comes to. */
final class PostgresBandSettings {
  private final Connection connection;
  private final boolean mayHaveDefaults;
  private final RoleSwitch roles;
  private @Nullable String ownName;
  private boolean sendsWholeTags = true;

  /** What each variable was before a band first set it. */
  private final Map<String, @Nullable String> defaults = new HashMap<>();

  /** Takes whether SQL, such as init-sql, may have given variables a value. */
  PostgresBandSettings(Connection connection, boolean mayHaveDefaults) {
    this.connection = connection;
    this.mayHaveDefaults = mayHaveDefaults;
    this.roles = new RoleSwitch(connection, "SHOW role");
  }

  /**
   * Leaves out {@code cistern.tags}, which unlike the application's name PgBouncer does not track.
   */
  void onlyNameApplication() {
    sendsWholeTags = false;
  }

  boolean asksServerFor(QueryBand from, QueryBand to) {
    return !Objects.equals(from.user(), to.user())
        || (mayHaveDefaults && !defaults.keySet().containsAll(to.variables().keySet()));
  }

  /** Returns the values by name. Null stands for the value that the session started with. */
  Map<String, @Nullable String> between(QueryBand from, QueryBand to) throws SQLException {
    Map<String, @Nullable String> settings = new LinkedHashMap<>();
    if (!from.tags().equals(to.tags())) {
      if (ownName == null) {
        ownName = requireNonNullElse(connection.getClientInfo("ApplicationName"), "");
      }
      boolean none = to.tags().isEmpty();
      settings.put("application_name", none ? ownName : PostgresBanding.summary(to.tags()));
      if (sendsWholeTags) {
        settings.put("cistern.tags", none ? "" : TagText.json(to.tags()));
      }
    }
    for (var change : to.variablesChangedSince(from).entrySet()) {
      String name = change.getKey();
      if (mayHaveDefaults && !defaults.containsKey(name)) {
        String query = "SELECT pg_catalog.current_setting(%s, true)";
        defaults.put(name, Sql.value(connection, query.formatted(PostgresBanding.literal(name))));
      }
      settings.put(name, change.getValue() != null ? change.getValue() : defaults.get(name));
    }
    String role = roles.roleFor(from, to);
    if (role != null) {
      settings.put("role", role);
    }
    return settings;
  }
}
