package dev.cistern.internal.jdbc.login;

import dev.cistern.config.Credentials;
import dev.cistern.config.InvalidSettingException;
import dev.cistern.config.SessionSettings;
import dev.cistern.internal.jdbc.session.physical.SessionRules;
import dev.cistern.internal.secrets.Secrets;
import dev.cistern.internal.url.JdbcUrl;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens physical connections, through a driver or a driver's own data source. */
@FunctionalInterface
public interface Dialer {

  Connection dial(Credentials credentials) throws SQLException;

  /**
   * Finds the driver, without connecting.
   *
   * @param databaseName what to call an in-memory database that the URL leaves unnamed
   * @throws InvalidSettingException if there is no URL, or no driver for it
   */
  static Dialer of(SessionRules rules, String databaseName) {
    SessionSettings settings = rules.settings;
    DataSource dataSource = settings.dataSource();
    if (dataSource != null) {
      return credentials -> {
        String user = providedElse(credentials.username(), settings.username());
        String password = providedElse(credentials.password(), settings.password());
        return user == null ? dataSource.getConnection() : dataSource.getConnection(user, password);
      };
    }
    String givenUrl = settings.url();
    if (givenUrl == null) {
      throw new InvalidSettingException("url", null, "give a JDBC URL, or a DataSource in code");
    }
    String url = settings.dialect().sharedUrl(givenUrl, databaseName);
    Driver driver = findDriver(settings, url);
    return credentials -> {
      Properties properties = loginProperties(rules, driver, url, credentials);
      Connection connection =
          driver.connect(rules.capabilities.prepareLogin(url, properties), properties);
      if (connection == null) {
        throw new SQLNonTransientConnectionException(
            driver.getClass().getName() + " does not accept " + Secrets.safeUrl(url), "08001");
      }
      return connection;
    };
  }

  private static Properties loginProperties(
      SessionRules rules, Driver driver, String url, Credentials credentials) {
    SessionSettings settings = rules.settings;
    Properties properties = new Properties();
    properties.putAll(settings.driverProperties());
    properties.putAll(credentials.driverProperties());
    putIfGiven(properties, "user", providedElse(credentials.username(), settings.username()));
    putIfGiven(properties, "password", providedElse(credentials.password(), settings.password()));

    // Many drivers ignore the case of names, and some refuse a name that is given twice.
    Set<String> given = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    given.addAll(properties.stringPropertyNames());
    given.addAll(JdbcUrl.parse(url).values().keySet());
    for (Map<String, String> defaults :
        List.of(
            rules.dialect.driverDefaults(url),
            rules.capabilities.defaultsFor(driver),
            rules.driverProperties())) {
      defaults.forEach(
          (name, value) -> {
            if (given.add(name)) {
              properties.setProperty(name, value);
            }
          });
    }
    return properties;
  }

  private static @Nullable String providedElse(
      @Nullable String provided, @Nullable String configured) {
    return provided != null ? provided : configured;
  }

  private static void putIfGiven(Properties properties, String name, @Nullable String value) {
    if (value != null) {
      properties.setProperty(name, value);
    }
  }

  private static Driver findDriver(SessionSettings settings, String url) {
    String named = settings.driverClassName();
    if (named != null) {
      return load(named, "driver-class-name", named);
    }
    try {
      return DriverManager.getDriver(url);
    } catch (SQLException noneRegistered) {
      String usual = settings.dialect().driverClassName(url);
      if (usual == null) {
        throw new InvalidSettingException(
            "url", Secrets.safeUrl(url), "no JDBC driver on the class path accepts it");
      }
      return load(usual, "url", Secrets.safeUrl(url));
    }
  }

  private static Driver load(String className, String key, String value) {
    try {
      return classNamed(className).asSubclass(Driver.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
      throw new InvalidSettingException(
          key, value, "add a JDBC driver " + className + " to the class path (" + e + ")");
    }
  }

  /** A SQL tool loads its drivers in a class loader of their own, which is not the thread's. */
  private static Class<?> classNamed(String name) throws ClassNotFoundException {
    try {
      return Class.forName(name, true, Thread.currentThread().getContextClassLoader());
    } catch (ClassNotFoundException notTheThreads) {
      return Class.forName(name);
    }
  }
}
