package dev.cistern.internal.url;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC URL, read in its driver's syntax: {@code jdbc:wrappers:scheme:address}, then properties.
 * Any text can be read, in linear time. A part that it lacks is empty.
 */
public final class JdbcUrl {
  private static final Pattern START =
      Pattern.compile("(?i)\\s*+jdbc:((?:(?:p6spy|log4jdbc|otel|aws-wrapper|tc):)*+)([^:]*+):|");

  /**
   * The mode; a login, in the usual form or Oracle's with its protocol, which is skipped; the
   * hosts; the database.
   */
  private static final Pattern SERVER =
      Pattern.compile(
          "((?:[\\w.+-]++:)*+)(?://(?:[^/@(]*+@)*+|(?<=(?i:thin|oci|oci8):)[^@]*+@(?i:(?:tcps?|wss):(?=//))?+/*+)"
              + "((?:\\([^)(]*+\\)|[^/])*+)/?(.*)");

  /** A login before a host, in Oracle's form, and in either of MySQL's lists in brackets. */
  private static final Pattern LOGIN_IN_ADDRESS =
      Pattern.compile(
          String.join(
                  "|",
                  "(?i)(?<=//|,)[^/@(),]*+@",
                  "(?<=^(?:thin|oci|oci8):)[^@]*+(?=@)",
                  "\\(PAIR\\)",
                  "(?<=[(,])PAIR,",
                  ",PAIR")
              .replace("PAIR", "\\s*+(?:user|password)\\s*+=[^,)]*+"));

  private static final Pattern LOGIN_PROPERTY =
      Pattern.compile("(?i)\\s*+(?:user(?:name)?|uid|password|pwd)\\s*+");

  private static final Pattern HOST = Pattern.compile("(?:\\([^)(]*+\\)|[^,])++");

  private static final Pattern IN_ANY_SYNTAX =
      Pattern.compile("(?<=^|[?&;,:/()#])([^?&;,:/(#=]*+)(?:=(?=([^?&;,)]{0,256}+)))?");

  /**
   * A name and its value, as they are written.
   *
   * @param value null if the name stands alone
   * @param start where the name starts in the URL
   */
  public record Property(String name, @Nullable String value, int start) {
    public boolean isNamed(String other) {
      return name.strip().equalsIgnoreCase(other);
    }

    /** Where the property ends in the URL. */
    public int end() {
      return start + name.length() + (value == null ? 0 : 1 + value.length());
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private final String text;
  private final MatchResult start;
  private final Syntax syntax;
  private final String address;
  private final @Nullable MatchResult server;
  private final List<Property> listed;

  private JdbcUrl(String text) {
    this.text = text;
    this.start = matchAt(START, text, 0);
    this.syntax = Syntax.of(scheme());
    MatchResult beforeList = matchAt(syntax.address, text, start.end());
    this.address = beforeList.group();
    Matcher remote = SERVER.matcher(address);
    this.server = remote.matches() ? remote : null;
    Matcher list = syntax.property.matcher(text).region(beforeList.end(), text.length());
    this.listed = list.results().map(JdbcUrl::toProperty).toList();
  }

  public static JdbcUrl parse(String text) {
    return new JdbcUrl(text);
  }

  /** The drivers that stand before the database's own, such as {@code p6spy}, in lower case. */
  public List<String> wrappers() {
    String wrappers = lower(start.group(1));
    return wrappers.isEmpty() ? List.of() : List.of(wrappers.split(":"));
  }

  /** Whether Testcontainers runs the server, and stops it when its last connection closes. */
  public boolean startsContainer() {
    return wrappers().contains("tc");
  }

  /** The name of the database's own driver, such as {@code postgresql}, in lower case. */
  public String scheme() {
    return lower(start.group(2));
  }

  /** All between the scheme's colon and the properties, as it is written. */
  public String address() {
    return address;
  }

  /** What stands between the scheme and the hosts, such as {@code replication}, in lower case. */
  public String mode() {
    return server == null ? "" : lower(server.group(1)).replaceFirst(":$", "");
  }

  /** Each host with its port, as it is written. An embedded database has none. */
  public List<String> hosts() {
    return server == null
        ? List.of()
        : HOST.matcher(server.group(2)).results().map(MatchResult::group).toList();
  }

  /** What follows the hosts, or the whole address if there are none. */
  public String database() {
    return server == null ? address : server.group(3);
  }

  public List<Property> properties() {
    return listed.stream().filter(property -> !property.name.isBlank()).toList();
  }

  /** Returns the last value of each property, by its name in any letter case. */
  public Map<String, String> values() {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Property property : properties()) {
      String value = property.value == null ? "" : property.value.strip();
      values.put(property.name.strip(), syntax == Syntax.QUERY ? decode(value) : value);
    }
    return values;
  }

  /** Returns a property's value: empty if its name stands alone, and null if it is absent. */
  public @Nullable String property(String name) {
    return values().get(name);
  }

  /** Whether a property has a value that matches a regular expression, in any letter case. */
  public boolean says(String name, String values) {
    String value = property(name);
    return value != null && value.matches("(?is)" + values);
  }

  public String withAddress(String other) {
    return text.substring(0, start.end()) + other + text.substring(start.end() + address.length());
  }

  /** Returns the URL without the user and the password, wherever it has them. */
  public String withoutLogin() {
    return parse(withAddress(LOGIN_IN_ADDRESS.matcher(address).replaceAll("")))
        .without(property -> isLoginProperty(property.name));
  }

  /** Whether any driver takes a property of this name for the user or the password. */
  public static boolean isLoginProperty(String name) {
    return LOGIN_PROPERTY.matcher(name).matches();
  }

  /** Returns the URL without some properties, and with all else as it is written. */
  public String without(Predicate<Property> unwanted) {
    StringBuilder url = new StringBuilder(text.substring(0, start.end())).append(address);
    if (properties().stream().allMatch(unwanted)) {
      return url.toString();
    }
    // The separator that opens a list passes to the first property that stays in it.
    char separator = 0;
    for (Property property : listed) {
      char own = text.charAt(property.start - 1);
      separator = separator == 0 || own == '?' || own == '#' ? own : separator;
      if (!unwanted.test(property)) {
        url.append(separator).append(text, property.start, property.end());
        separator = 0;
      }
    }
    return url.toString();
  }

  /**
   * Returns all that any driver could take for a property, each with the shortest value that it
   * could have, cut at 256 characters. This is for guards and secrets, which must not depend on
   * knowing the driver.
   */
  public static List<Property> possibleProperties(String text) {
    return IN_ANY_SYNTAX
        .matcher(text)
        .results()
        .map(found -> new Property(found.group(1), found.group(2), found.start()))
        .filter(found -> found.value != null || opensEntry(text, found.start))
        .toList();
  }

  /** Undoes percent-encoding. Text that is not validly encoded stands for itself. */
  public static String decode(String text) {
    try {
      return URLDecoder.decode(text, StandardCharsets.UTF_8);
    } catch (IllegalArgumentException notEncoded) {
      return text;
    }
  }

  private static boolean opensEntry(String text, int index) {
    return index > 0 && "?&;".indexOf(text.charAt(index - 1)) >= 0;
  }

  private static Property toProperty(MatchResult entry) {
    String[] pair = entry.group().substring(1).split("=", 2);
    return new Property(pair[0], pair.length == 2 ? pair[1] : null, entry.start() + 1);
  }

  /** These patterns all match the empty text. */
  private static MatchResult matchAt(Pattern pattern, String text, int index) {
    return pattern.matcher(text).region(index, text.length()).results().findFirst().orElseThrow();
  }

  private static String lower(@Nullable String part) {
    return part == null ? "" : part.toLowerCase(Locale.ROOT);
  }
}
