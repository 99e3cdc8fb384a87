package dev.cistern.internal.dialects;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A driver's own connection, whose public methods are called without compiling against it. */
public record VendorConnection(Connection connection) {
  /**
   * The classes that each kind of connection can see, by name. Each login asks several times, and
   * finding that a class is missing means searching every jar.
   */
  private static final ClassValue<Map<String, Optional<Class<?>>>> CLASSES =
      new ClassValue<>() {
        @Override
        protected Map<String, Optional<Class<?>>> computeValue(Class<?> kind) {
          return new ConcurrentHashMap<>();
        }
      };

  /** Looks through any wrappers, and returns null if the class is not the one named. */
  public static @Nullable VendorConnection of(Connection connection, String className)
      throws SQLException {
    Class<?> kind = connection.getClass();
    Class<?> type =
        CLASSES.get(kind).computeIfAbsent(className, name -> find(name, kind)).orElse(null);
    return type != null && connection.isWrapperFor(type)
        ? new VendorConnection((Connection) connection.unwrap(type))
        : null;
  }

  private static Optional<Class<?>> find(String name, Class<?> seenFrom) {
    try {
      return Optional.of(Class.forName(name, false, seenFrom.getClassLoader()));
    } catch (ClassNotFoundException anotherDriver) {
      return Optional.empty();
    }
  }

  public @Nullable Object call(String method) throws SQLException {
    return Reflection.call(connection, method);
  }
}
