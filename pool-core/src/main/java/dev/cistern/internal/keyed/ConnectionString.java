package dev.cistern.internal.keyed;

import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.KeyMatching;
import dev.cistern.config.PoolSettings;
import dev.cistern.config.SettingType;
import dev.cistern.internal.secrets.Secrets;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The part of a connection string that chooses a pool, which is all but its {@linkplain
 * BandedString query band}.
 *
 * <p>A connection string is a JDBC URL, or attributes in the style of Teradata's .NET provider:
 *
 * <pre>Data Source=jdbc:postgresql://127.0.0.1/sales;User Id=ann;Password='se;cret'</pre>
 */
public final class ConnectionString {

  private static final int MAX_ATTRIBUTES = 256;
  private static final Pattern SPACES = Pattern.compile("\\s+");
  private static final Pattern BAND_IN_URL = Pattern.compile("(?i);\\s*+query\\s*+band\\s*+=");

  private final Map<Attribute, Object> attributes = new EnumMap<>(Attribute.class);
  private final Map<String, String> driverProperties = new LinkedHashMap<>();
  private final Map<String, String> byPlainName = new TreeMap<>();
  private final StringJoiner source = new StringJoiner(";");

  private ConnectionString(String text) {
    if (isUrl(text)) {
      add(Attribute.DATA_SOURCE.title, text.strip());
      source.add(text);
    } else {
      AttributeReader reader = new AttributeReader(text);
      while (reader.next()) {
        add(reader.name(), reader.value());
        source.add(reader.source());
      }
    }
    if (!attributes.containsKey(Attribute.DATA_SOURCE)) {
      throw new InvalidSettingException(
          AttributeReader.WHOLE,
          null,
          "it is no JDBC URL and has no " + Attribute.DATA_SOURCE.title);
    }
    if (BAND_IN_URL.matcher(url()).find()) {
      throw new InvalidSettingException(
          Attribute.QUERY_BAND,
          null,
          "it cannot be part of a JDBC URL; give the URL as Data Source, and the band beside it");
    }
  }

  /**
   * Reads a connection string. Its query band is checked and left out.
   *
   * @throws InvalidSettingException that names the attribute at fault and shows no secret
   */
  static ConnectionString parse(String text) {
    return new ConnectionString(BandedString.split(text).rest());
  }

  /**
   * Returns a text that is equal for two strings exactly if they may share a pool. It holds the
   * password, so it must never be shown.
   */
  String key(KeyMatching matching) {
    if (matching == KeyMatching.EXACT) {
      return "=" + source;
    }
    StringBuilder key = new StringBuilder();
    // With its length before it, no value can pose as further attributes.
    byPlainName.forEach(
        (name, value) ->
            key.append(name).append('=').append(value.length()).append(':').append(value));
    return key.toString();
  }

  /** Sets in a builder all that this string says, unchecked: see {@link TenantPolicy}. */
  PoolSettings.Builder applyTo(PoolSettings.Builder builder) {
    attributes.forEach(
        (attribute, value) -> builder.set(attribute.setting.key(), SettingType.format(value)));
    DriverSpelling.respell(url(), driverProperties).forEach(builder::driverProperty);
    return builder;
  }

  /** Names the database, without secrets. */
  @Override
  public String toString() {
    return Secrets.safeUrl(url());
  }

  String url() {
    return Objects.requireNonNull(find(Attribute.DATA_SOURCE, String.class));
  }

  <T> @Nullable T find(Attribute attribute, Class<T> type) {
    return type.cast(attributes.get(attribute));
  }

  Map<String, String> driverProperties() {
    return Collections.unmodifiableMap(driverProperties);
  }

  static boolean isUrl(String text) {
    return text.stripLeading().regionMatches(true, 0, "jdbc:", 0, 5);
  }

  /** Drops case and spaces, which never matter in an attribute's name. */
  static String plain(String name) {
    return withoutSpaces(name).toLowerCase(Locale.ROOT);
  }

  private static String withoutSpaces(String name) {
    return SPACES.matcher(name).replaceAll("");
  }

  private void add(String name, String value) {
    Attribute attribute = Attribute.find(name);
    // Two spellings of one attribute would otherwise compete unseen.
    String spelt = plain(attribute != null ? attribute.title : name);
    String plain = spelt.equals("accountname") ? "account" : spelt;
    if (byPlainName.put(plain, value) != null) {
      throw new InvalidSettingException(name, null, "it is given twice");
    }
    if (byPlainName.size() > MAX_ATTRIBUTES) {
      throw new InvalidSettingException(
          name, null, "a connection string has at most " + MAX_ATTRIBUTES + " attributes");
    }
    if (attribute != null) {
      attributes.put(attribute, attribute.read(value));
    } else {
      driverProperties.put(plain.equals("account") ? "ACCOUNT" : withoutSpaces(name), value);
    }
  }
}
