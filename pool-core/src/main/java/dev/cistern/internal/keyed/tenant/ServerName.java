package dev.cistern.internal.keyed.tenant;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.cistern.internal.url.JdbcUrl;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The server that a URL's address and its properties name, in one spelling. */
final class ServerName {
  private static final Map<String, String> DEFAULT_PORTS =
      Map.of(
          "postgresql", "5432",
          "redshift", "5439",
          "mysql", "3306",
          "mariadb", "3306",
          "sqlserver", "1433",
          "oracle", "1521",
          "teradata", "1025",
          "snowflake", "443",
          "databricks", "443",
          "hive2", "10000");

  /** The host, without SQL Server's instance, that instance, and the port. */
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(\\[[^]]*+]|[^:\\\\]*+)(\\\\[^:]*+)?(?::(.*+))?");

  private static final Pattern TYPED_PORT = Pattern.compile(":[^]:]*+$");
  private static final Pattern LEADING_ZEROS = Pattern.compile("^0+");

  private final String scheme;
  private final boolean hasHostProperty;
  private final List<String> hosts;
  private final List<String> ports;

  ServerName(JdbcUrl url, List<String> hostProperties, List<String> portProperties) {
    Stream<String> plainHosts = url.hosts().stream().filter(host -> !host.contains("="));
    this.scheme = url.scheme();
    this.hasHostProperty = !hostProperties.isEmpty();
    this.hosts = Stream.concat(hostProperties.stream(), plainHosts).toList();
    this.ports = portProperties.stream().distinct().toList();
  }

  /** Returns the hosts in order, or the driver's name for an embedded database. */
  String canonical() {
    return hosts.isEmpty() ? scheme : distinctHosts().sorted().collect(joining(","));
  }

  /** Whether the properties contradict the address, or each other. */
  boolean isAmbiguous() {
    return ports.size() > 1
        || (hasHostProperty && distinctHosts().count() > 1)
        || (!portProperty().isEmpty() && hosts.stream().anyMatch(this::hasAnotherPort));
  }

  private boolean hasAnotherPort(String host) {
    return !canonicalHost(host).equals(canonicalHost(TYPED_PORT.matcher(host).replaceFirst("")));
  }

  private String portProperty() {
    return ports.isEmpty() ? "" : ports.get(0);
  }

  private Stream<String> distinctHosts() {
    return hosts.stream().map(this::canonicalHost).distinct();
  }

  private String canonicalHost(String typed) {
    String host = JdbcUrl.decode(typed).strip().toLowerCase(Locale.ROOT);
    Matcher parts = HOST_AND_PORT.matcher(host);
    if (!parts.matches()) {
      return host;
    }
    String port =
        LEADING_ZEROS.matcher(requireNonNullElse(parts.group(3), portProperty())).replaceFirst("");
    // SQL Server's driver asks for an instance only if it has no port.
    String instance = port.isEmpty() ? requireNonNullElse(parts.group(2), "") : "";
    boolean isUsual = port.isEmpty() || port.equals(DEFAULT_PORTS.get(scheme));
    String name = parts.group(1);
    return (name.endsWith(".") ? name.substring(0, name.length() - 1) : name)
        + instance
        + (isUsual ? "" : ":" + port);
  }
}
