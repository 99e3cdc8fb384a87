package dev.cistern.internal.jdbc.session.physical;

import static java.util.Objects.requireNonNull;

import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.SessionSettings;
import dev.cistern.dialect.Banding;
import dev.cistern.dialect.Dialect;
import dev.cistern.dialect.QueryBand;
import dev.cistern.internal.dialects.KeepsDefaults;
import dev.cistern.internal.support.Variables;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLNonTransientException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which tags, variables and identities the sessions of one pool can carry safely. */
public final class BandRules {
  private static final String STATE_THE_MODE =
      "Set transaction-proxy to true if it pools by transaction, and to false if it pools by session";

  public final @Nullable Banding banding;

  /** The band of a borrower who adds nothing. */
  public final QueryBand poolBand;

  private final SessionSettings settings;
  private final Dialect dialect;
  private final Notes notes;
  private final boolean switchesSessions;
  private volatile boolean behindUnknownPooler;

  /**
   * Checks the pool's own tags and variables.
   *
   * @param setsDefaults whether the login may give variables a value
   */
  BandRules(SessionSettings settings, Notes notes, boolean setsDefaults, boolean switchesSessions) {
    this.settings = settings;
    this.dialect = settings.dialect();
    this.notes = notes;
    this.switchesSessions = switchesSessions;
    this.banding =
        setsDefaults && dialect.banding() instanceof KeepsDefaults keeper
            ? keeper.overDefaults()
            : dialect.banding();
    checkedBand("tags", Map.of());
    this.poolBand = checkedBand("variables", Variables.copyOf(settings.variables()));
  }

  public QueryBand bandOf(Map<String, String> tags, Map<String, String> variables)
      throws SQLException {
    boolean carriesTags = banding != null && banding.carriesTags();
    if (!carriesTags && !tags.isEmpty()) {
      notes.add("Tags are ignored: " + dialect.name() + " has no means to carry them");
    }
    if (!variables.isEmpty()) {
      if (banding == null || !banding.carriesVariables()) {
        throw new SQLFeatureNotSupportedException(
            "The pool cannot set session variables on " + dialect.name(), "0A000");
      }
      requireOneSession("session variables");
      Variables.checkNames(variables);
    } else if (!carriesTags || tags.isEmpty()) {
      return QueryBand.NONE;
    }
    QueryBand band = new QueryBand(carriesTags ? tags : Map.of(), variables, null, null);
    requireNonNull(banding).check(band);
    return band;
  }

  private QueryBand checkedBand(String setting, Map<String, String> variables) {
    try {
      return bandOf(settings.tags(), variables);
    } catch (SQLException e) {
      throw new InvalidSettingException(setting, null, String.valueOf(e.getMessage()));
    }
  }

  public QueryBand withIdentity(QueryBand band, String user, @Nullable String role)
      throws SQLException {
    if (!settings.trustedSessions()) {
      throw new SQLNonTransientException("Acting for a user needs trusted-sessions on", "0A000");
    }
    if (banding == null || !banding.carriesIdentity()) {
      throw new SQLFeatureNotSupportedException(
          dialect.name() + " has no trusted sessions, so the pool cannot act for a user", "0A000");
    }
    requireOneSession("the identity");
    QueryBand acting = band.actingAs(user, role);
    banding.check(acting);
    return acting;
  }

  /**
   * Notes that a login has met a pooler. Only the user knows whether that keeps a session's state.
   */
  public void noticePooler() throws SQLException {
    if (!settings.isTransactionProxyStated()) {
      behindUnknownPooler = true;
      notes.add("The database is behind a pooler. " + STATE_THE_MODE);
      bandOf(settings.tags(), poolBand.variables());
    }
  }

  /** Whether each transaction may run on another server session, though no setting says so. */
  public boolean isBehindUnknownPooler() {
    return behindUnknownPooler;
  }

  private void requireOneSession(String what) throws SQLException {
    if (behindUnknownPooler) {
      throw new SQLNonTransientException(
          "A pooler in front of the database could pass "
              + what
              + " on to its other clients. "
              + STATE_THE_MODE,
          "0A000");
    } else if (switchesSessions) {
      throw new SQLFeatureNotSupportedException(
          "With this URL the driver moves between servers unseen, and would lose " + what, "0A000");
    }
  }
}
