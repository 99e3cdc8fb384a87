package dev.cistern.internal.keyed.tenant;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.PoolSettings;
import dev.cistern.config.TenantLogin;
import dev.cistern.internal.secrets.Secrets;
import dev.cistern.internal.support.Names;
import dev.cistern.internal.url.JdbcUrl;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a pool's settings where it logs in, and as whom. Every spelling that leads to the same
 * account gives the same answer, so that a string cannot pass for a new tenant.
 */
public final class LoginReader {
  private static final Set<String> IGNORE_CASE =
      Set.of("teradata", "sqlserver", "oracle", "db2", "snowflake", "redshift", "h2");

  /** These drivers pass over a name in the wrong case. */
  private static final Set<String> KNOW_ONLY_LOWER_CASE_USER = Set.of("postgresql", "mysql");

  /** These pass over a host or a port among the properties, always or if the address has one. */
  private static final Set<String> IGNORES_SERVER_BESIDE_ADDRESS =
      Set.of("mysql", "mysql+srv", "mariadb");

  private static final Set<String> USER = Set.of("user", "username", "uid");
  private static final Set<String> HOST = Set.of("host", "pghost", "servername");
  private static final Set<String> PORT = Set.of("port", "pgport", "portnumber", "dbsport");
  private static final Set<String> DATABASE =
      Set.of("database", "databasename", "db", "dbname", "pgdbname", "servicename", "sid");
  private static final Set<String> LOGDATA = Set.of("logdata");

  private static final Pattern CREDENTIAL =
      Pattern.compile("pass|pwd|token|secret|privatekey|logdata");

  /** A credential that a person may have chosen, as {@code name=value}. */
  private static final Pattern PASSWORD =
      Pattern.compile("(?i)[^=]*?(pass|pwd)|logdata=(?![\\s']*+token\\s*+=)");

  /** The drivers of Databricks, whose password is a token unless a user is named. */
  private static final Set<String> TAKE_TOKEN_AS_PASSWORD = Set.of("databricks", "spark");

  /** Teradata's {@code authcid=ann password=x}, {@code ann password=x} and {@code ann@@x}. */
  private static final Pattern USER_IN_LOGDATA =
      Pattern.compile(
          "(?i)(?<![^\\s'])authcid\\s*+=\\s*+([^\\s']++)"
              + "|^[\\s']*+([^\\s=]{1,128}?)(?:\\s*+@@|\\s++password\\s*+=)");

  /** In Oracle's {@code ann[bob]} and {@code ann as sysdba}, the password is that of ann. */
  private static final Pattern AFTER_ORACLE_USER = Pattern.compile("(?s)[\\[\\s].*");

  private static final Pattern QUOTES = Pattern.compile("[\"']");

  /** A user and a password before the host, in the usual form or Oracle's. */
  private static final Pattern LOGIN_IN_ADDRESS =
      Pattern.compile("(?:[\\w.+-]++:)*?(?://|(?<=(?i:thin|oci):))([^:/@(]*+)[:/]?([^@(]*+)@");

  private static final Pattern TRAILING_SLASHES = Pattern.compile("(?<!/)/++$");

  private final PoolSettings settings;
  private final JdbcUrl url;
  private final List<Map.Entry<String, String>> properties = new ArrayList<>();
  private final @Nullable MatchResult inAddress;
  private final ServerName server;
  private final List<String> users;
  private final List<String> databases;
  private final TenantLogin login;

  public LoginReader(PoolSettings settings) {
    this.settings = settings;
    this.url = JdbcUrl.parse(requireNonNullElse(settings.url(), ""));
    Matcher beforeHost = LOGIN_IN_ADDRESS.matcher(url.address());
    this.inAddress = beforeHost.lookingAt() ? beforeHost : null;
    // The URL comes first, as it does for the drivers of PostgreSQL and MariaDB.
    Stream.concat(url.properties().stream(), partsOfDescriptor())
        .forEach(
            property ->
                properties.add(
                    Map.entry(
                        JdbcUrl.decode(property.name()).strip(),
                        JdbcUrl.decode(requireNonNullElse(property.value(), "")).strip())));
    properties.addAll(settings.driverProperties().entrySet());
    this.server = new ServerName(url, valuesOf(HOST).toList(), valuesOf(PORT).toList());
    this.users = users();
    this.databases = databases();
    this.login =
        new TenantLogin(
            Secrets.safeUrl(server.canonical()), database(), firstOf(users), shownProperties());
  }

  /** PostgreSQL's default database has the user's name. */
  private String database() {
    return firstOf(databases.isEmpty() && url.scheme().equals("postgresql") ? users : databases);
  }

  /** Oracle and MySQL also take an address as {@code (host=a)(port=1)}. */
  private Stream<JdbcUrl.Property> partsOfDescriptor() {
    return isDescriptor() ? JdbcUrl.possibleProperties(url.address()).stream() : Stream.empty();
  }

  private boolean isDescriptor() {
    return url.address().contains("(");
  }

  /** Returns the login, for which the first of two different answers counts. */
  public TenantLogin login() {
    return login;
  }

  private Map<String, String> shownProperties() {
    Map<String, String> shown = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    properties.forEach(
        each ->
            shown.putIfAbsent(each.getKey(), Secrets.safeProperty(each.getKey(), each.getValue())));
    return Collections.unmodifiableMap(shown);
  }

  /** Throws if it depends on the driver which user, server or database the settings mean. */
  public void checkUnambiguous() {
    if (users.size() > 1) {
      throw new InvalidSettingException("User Id", null, "the string names two different users");
    }
    if (databases.size() > 1) {
      throw new InvalidSettingException(
          "Data Source", null, "the string names two different databases");
    }
    if (namesTwoServers()) {
      throw new InvalidSettingException(
          "Data Source", null, "the string names two different servers or ports");
    }
  }

  private boolean namesTwoServers() {
    if (IGNORES_SERVER_BESIDE_ADDRESS.contains(driver())) {
      return Stream.concat(
              url.values().keySet().stream(), settings.driverProperties().keySet().stream())
          .map(Names::fold)
          .anyMatch(name -> HOST.contains(name) || PORT.contains(name));
    }
    return !isDescriptor() && server.isAmbiguous();
  }

  /** With this property, MariaDB's driver takes MySQL's URLs. */
  private String driver() {
    return url.scheme().equals("mysql") && url.property("permitMysqlScheme") != null
        ? "mariadb"
        : url.scheme();
  }

  /**
   * Returns the account whose password is tried, or null if there is no password to guess.
   * Spellings that any server or directory may take for one user give one account. So does the lack
   * of a user, for which drivers have a default.
   */
  @Nullable String account() {
    String user = QUOTES.matcher(login.user().toLowerCase(Locale.ROOT)).replaceAll("").strip();
    boolean hasNoPassword =
        TAKE_TOKEN_AS_PASSWORD.contains(url.scheme())
            ? user.isEmpty() || user.equals("token")
            : user.isEmpty() && credentials().noneMatch(each -> PASSWORD.matcher(each).lookingAt());
    if (hasNoPassword) {
      return null;
    }
    boolean isOracle = url.scheme().equals("oracle");
    return (isOracle ? AFTER_ORACLE_USER.matcher(user).replaceFirst("") : user)
        + "@"
        + login.server();
  }

  /** Returns a text that is equal for two pools if they send the same passwords and tokens. */
  String secrets() {
    return credentials().map(each -> each.substring(each.indexOf('='))).collect(joining("\0"));
  }

  /** Returns each password and token as {@code name=value}. */
  private Stream<String> credentials() {
    Stream<Map.Entry<String, String>> passwords =
        Stream.of(settings.password(), inAddress != null ? inAddress.group(2) : null)
            .map(password -> Map.entry("password", requireNonNullElse(password, "")));
    return Stream.concat(passwords, properties.stream())
        .filter(each -> CREDENTIAL.matcher(Names.fold(each.getKey())).find())
        .filter(each -> !each.getValue().isEmpty())
        .map(each -> Names.fold(each.getKey()) + "=" + each.getValue());
  }

  private List<String> users() {
    Stream<String> inProperties =
        KNOW_ONLY_LOWER_CASE_USER.contains(driver())
            ? properties.stream()
                .filter(each -> each.getKey().equals("user"))
                .map(Map.Entry::getValue)
            : valuesOf(USER);
    String beforeHost = inAddress != null ? JdbcUrl.decode(inAddress.group(1)) : "";
    Stream<String> inLogData =
        valuesOf(LOGDATA)
            .flatMap(data -> USER_IN_LOGDATA.matcher(data).results())
            .map(found -> requireNonNullElse(found.group(1), found.group(2)));
    return distinct(
        Stream.concat(
            Stream.concat(inProperties, inLogData),
            Stream.of(beforeHost, requireNonNullElse(settings.username(), ""))));
  }

  private List<String> databases() {
    boolean hasPath = !isDescriptor() || url.address().contains(")/");
    String path =
        hasPath ? TRAILING_SLASHES.matcher(JdbcUrl.decode(url.database())).replaceFirst("") : "";
    return distinct(Stream.concat(valuesOf(DATABASE), Stream.of(path)));
  }

  private Stream<String> valuesOf(Set<String> names) {
    return properties.stream()
        .filter(each -> names.contains(Names.fold(each.getKey())))
        .map(Map.Entry::getValue);
  }

  private List<String> distinct(Stream<String> names) {
    boolean ignoresCase = IGNORE_CASE.contains(url.scheme());
    return names
        .map(String::strip)
        .map(
            name ->
                name.startsWith("{") && name.endsWith("}")
                    ? name.substring(1, name.length() - 1)
                    : name)
        .map(name -> ignoresCase ? name.toLowerCase(Locale.ROOT) : name)
        .filter(name -> !name.isEmpty())
        .distinct()
        .toList();
  }

  /** After a forgotten semicolon, a name runs on into the password. */
  private static String firstOf(List<String> names) {
    return names.isEmpty() ? "" : Secrets.safeUrl(names.get(0));
  }
}
