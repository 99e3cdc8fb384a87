package dev.cistern.internal.keyed;

import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.KeyMatching;
import dev.cistern.config.PoolSettings;
import dev.cistern.config.RegistrySettings;
import dev.cistern.config.Setting;
import dev.cistern.config.SettingType;
import dev.cistern.internal.secrets.Secrets;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** Decides what a connection string that is not trusted may ask for. */
public final class TenantPolicy implements Policy {

  private final RegistrySettings operator;
  private final PoolSettings defaults;
  private final PropertyGuard propertyGuard;

  /**
   * Creates the policy.
   *
   * @throws InvalidSettingException if any host could get a driver property that is not for all
   */
  public TenantPolicy(RegistrySettings operator) {
    this.operator = operator;
    this.defaults = operator.poolDefaults();
    this.propertyGuard =
        new PropertyGuard(
            operator.allowedDriverProperties(),
            defaults.driverProperties().keySet(),
            restrictsHosts());
    if (!restrictsHosts()) {
      defaults.driverProperties().forEach(TenantPolicy::checkFitForAnyHost);
    }
  }

  private boolean restrictsHosts() {
    return !operator.allowedUrlPrefixes().isEmpty();
  }

  /** A value that may be shown can still lend a host this machine's files or identity. */
  private static void checkFitForAnyHost(String name, String value) {
    if (!Secrets.safeProperty(name, value).equals(value)
        || !SafeProperties.isSafeForSomeDriver(name, value)) {
      throw new InvalidSettingException(
          Setting.DRIVER_PROPERTIES.key() + "." + name,
          null,
          "it is not known to be harmless, and would go to any host that a tenant names. List your"
              + " servers in allowed-url-prefixes");
    }
  }

  @Override
  public RegistrySettings settings() {
    return operator;
  }

  @Override
  public boolean sharesCap() {
    return true;
  }

  @Override
  public KeyMatching keyMatching(Map<String, String> properties) {
    return operator.keyMatching();
  }

  /**
   * {@inheritDoc}
   *
   * @throws InvalidSettingException if the string would raise a limit that the operator has set,
   *     lead where it may not, or set a driver property that is not allowed
   */
  @Override
  public PoolSettings admit(ConnectionString string, Map<String, String> properties) {
    UrlGuard.check(string.url(), operator.allowedUrlPrefixes());
    propertyGuard.check(string);
    checkLimit(string, Attribute.CONNECTION_POOLING, Boolean.class, defaults.pooling());
    checkLimit(string, Attribute.MIN_POOL_SIZE, Integer.class, defaults.minSize());
    checkLimit(string, Attribute.MAX_POOL_SIZE, Integer.class, defaults.maxSize());
    checkLimit(
        string, Attribute.CONNECTION_POOLING_TIMEOUT, Duration.class, defaults.idleTimeout());

    PoolSettings.Builder builder = string.applyTo(defaults.toBuilder());
    turnOffUnsafeDefaults(string, builder);
    PoolSettings settings;
    try {
      settings = builder.build();
    } catch (InvalidSettingException contradiction) {
      throw Attribute.reword(contradiction);
    }
    var providers = operator.credentialsProviders();
    return providers == null
        ? settings
        : builder.credentialsProvider(providers.apply(settings)).build();
  }

  /** Turns off what drivers do unasked with this machine's files, identity and network. */
  private void turnOffUnsafeDefaults(ConnectionString string, PoolSettings.Builder builder) {
    String url = string.url().toLowerCase(Locale.ROOT);
    if (url.contains(":mariadb:") || url.contains(":mysql:")) {
      // MariaDB's driver, which takes both, reads local files for LOAD DATA.
      turnOff("allowLocalInfile", builder);
      if (restrictsHosts()) {
        // Some versions of it log in again wherever a session's redirect_url says.
        turnOff("permitRedirect", builder);
      }
    }
    if (url.contains(":snowflake:")) {
      // PUT and GET read and write local files.
      turnOff("enablePutGet", builder);
    }
    if (url.contains(":postgresql:")) {
      // Unless these are empty, pgjdbc logs in with what it finds in ~/.pgpass and ~/.postgresql.
      if (string.find(Attribute.PASSWORD, String.class) == null && !isSetByOperator("password")) {
        builder.driverProperty("password", "");
      }
      if (!isDecidedByOperator("sslcert") && !isDecidedByOperator("sslkey")) {
        builder.driverProperty("sslcert", "");
      }
    }
  }

  private void turnOff(String property, PoolSettings.Builder builder) {
    if (!isDecidedByOperator(property)) {
      builder.driverProperty(property, "false");
    }
  }

  private boolean isDecidedByOperator(String property) {
    return isSetByOperator(property) || propertyGuard.allows(property, "true");
  }

  private boolean isSetByOperator(String property) {
    return defaults.driverProperties().containsKey(property);
  }

  /** What the operator has set, by its key or through a preset, is a limit. A default is none. */
  private <T extends Comparable<T>> void checkLimit(
      ConnectionString string, Attribute attribute, Class<T> type, T limit) {
    T value = string.find(attribute, type);
    String key = attribute.setting.key();
    if (value != null
        && value.compareTo(limit) > 0
        && (operator.isExplicit(key) || operator.isExplicit(Setting.PRESET.key()))) {
      throw new InvalidSettingException(
          attribute.title,
          SettingType.format(value),
          "it goes beyond the operator's " + key + ", which is " + SettingType.format(limit));
    }
  }
}
