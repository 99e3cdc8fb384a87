package dev.cistern.internal.secrets;

import dev.cistern.internal.url.JdbcUrl;
import dev.cistern.internal.url.JdbcUrl.Property;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the secrets in a JDBC URL of any driver: all values that are not {@link Harmless}.
 *
 * <p>This looks at all that any driver could take for a property, and takes the character before
 * its name as the sign of how the list is separated. Where the end of a secret is in doubt, more is
 * taken for secret.
 */
final class UrlSecrets {

  /** The parts of an Oracle descriptor, or a MySQL address, that only hold further parts. */
  private static final Pattern GROUP_NAME =
      Pattern.compile("(?i)\\s*((description|address)(_list)?|connect_data|security)\\s*");

  /** Oracle's {@code jdbc:oracle:thin:user/password@host}. */
  private static final Pattern ORACLE_LOGIN = Pattern.compile("(?i):oracle:\\w+:[^@/]{0,256}+/");

  /** A host with a port, or an IPv6 address: the colons in them start no password. */
  private static final Pattern HOST = Pattern.compile("\\[[0-9a-fA-F:.]+]|[^:]*+:\\d{1,5}[/?;,:]");

  /** A stretch of the URL, from {@code start} up to but without {@code end}. */
  record Span(int start, int end) {}

  private UrlSecrets() {}

  /** Returns the secrets' places, which may overlap. */
  static List<Span> find(String url) {
    List<Span> spans = new ArrayList<>();
    findLogin(url, spans);
    char afterComma = JdbcUrl.parse(url).scheme().equals("teradata") ? ',' : ')';
    int end = 0;
    for (Property property : JdbcUrl.possibleProperties(url)) {
      String value = property.value();
      if (value != null && property.start() >= end && !isHarmless(property.name(), value)) {
        int start = property.end() - value.length();
        end = endOfValue(url, start, separator(url, property.start(), afterComma));
        spans.add(new Span(start, end));
      }
    }
    return spans;
  }

  private static boolean isHarmless(String name, String value) {
    return Harmless.isProperty(name, JdbcUrl.decode(value))
        || (GROUP_NAME.matcher(name).matches() && value.stripLeading().startsWith("("));
  }

  /** Finds a password without a name, which runs up to an at sign. */
  private static void findLogin(String url, List<Span> spans) {
    int at = url.lastIndexOf('@');
    Matcher oracle = ORACLE_LOGIN.matcher(url);
    int start = oracle.find() ? oracle.end() : afterUserInAuthority(url);
    if (start > 0 && start < at) {
      spans.add(new Span(start, at));
    }
  }

  /** Returns where the password of {@code //user:password@host} starts, or 0. */
  private static int afterUserInAuthority(String url) {
    int slashes = url.indexOf("//");
    int colon = url.indexOf(':', slashes + 1);
    int at = url.indexOf('@', colon + 1);
    if (slashes < 0 || colon < 0 || at < 0) {
      return 0;
    }
    int equals = url.indexOf('=', slashes);
    boolean atSignIsInProperty =
        equals >= 0
            && equals < at
            && (equals < colon || HOST.matcher(url).region(slashes + 2, url.length()).lookingAt());
    return atSignIsInProperty ? 0 : colon + 1;
  }

  private static char separator(String url, int nameStart, char afterComma) {
    return switch (nameStart == 0 ? ';' : url.charAt(nameStart - 1)) {
      case '?', '&' -> '&';
      case '/', ',', '(' -> afterComma;
      default -> ';';
    };
  }

  /** A value ends at a separator outside quotes and brackets, if a {@code name=} follows it. */
  private static int endOfValue(String url, int start, char separator) {
    int end = url.length();
    int depth = 0;
    for (int i = afterQuoted(url, start); i < url.length(); i++) {
      char c = url.charAt(i);
      if (c == '\\') {
        i++;
      } else if (c == separator && depth == 0) {
        if (separator == ')') {
          return i;
        }
        end = i;
      } else if (c == '=' && end < i) {
        return end;
      } else if (c == '(' && separator != '&' && separator != ';') {
        depth++;
      } else if (c == ')' && depth > 0) {
        depth--;
      }
    }
    return end == url.length() - 1 ? end : url.length();
  }

  /** Skips a value in quotes or braces, in which the closing character is doubled. */
  private static int afterQuoted(String url, int start) {
    int i = start;
    while (i < url.length() && url.charAt(i) == ' ') {
      i++;
    }
    int kind = i < url.length() ? "'\"{".indexOf(url.charAt(i)) : -1;
    if (kind < 0) {
      return start;
    }
    char closing = "'\"}".charAt(kind);
    int close = url.indexOf(closing, i + 1);
    while (close >= 0 && close + 1 < url.length() && url.charAt(close + 1) == closing) {
      close = url.indexOf(closing, close + 2);
    }
    return close < 0 ? url.length() : close + 1;
  }
}
