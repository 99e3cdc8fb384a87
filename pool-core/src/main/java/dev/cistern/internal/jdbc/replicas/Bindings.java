package dev.cistern.internal.jdbc.replicas;

import dev.cistern.internal.dialects.Reflection;
import dev.cistern.internal.support.Calls;
import java.io.Closeable;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The options, parameters and batch that a statement has been given, to give them to another. */
final class Bindings {
  @SuppressWarnings("ArrayRecordComponent") // Calls are never compared.
  private record Call(Method method, @Nullable Object[] arguments) {}

  private record OutParameter(@Nullable Object key) {}

  private final Map<Object, Call> options = new LinkedHashMap<>(4);
  private final Map<@Nullable Object, Call> parameters = new LinkedHashMap<>();
  private final List<Call> batch = new ArrayList<>();

  /** Whether a call binds a stream or a reader, which can be read only once. */
  static boolean bindsStream(@Nullable Object[] arguments) {
    return arguments.length > 1 && arguments[1] instanceof Closeable;
  }

  /** Takes note of a call that the statement has accepted. */
  void note(Method method, @Nullable Object[] arguments) {
    String name = method.getName();
    switch (name) {
      case "clearParameters" -> parameters.clear();
      case "clearBatch" -> batch.clear();
      case "closeOnCompletion" -> put(options, name, method, arguments);
      case "registerOutParameter" ->
          put(options, new OutParameter(arguments[0]), method, arguments);
      case "addBatch" -> {
        batch.addAll(parameters.values());
        batch.add(new Call(method, arguments));
      }
      default -> {
        if (name.startsWith("set") && method.getDeclaringClass() == Statement.class) {
          put(options, name, method, arguments);
        } else if (name.startsWith("set")) {
          put(parameters, arguments[0], method, arguments);
        }
      }
    }
  }

  private static <K extends @Nullable Object> void put(
      Map<K, Call> calls, K key, Method method, @Nullable Object[] arguments) {
    for (int i = 1; i < arguments.length; i++) {
      arguments[i] = snapshotOf(arguments[i]);
    }
    calls.remove(key);
    calls.put(key, new Call(method, arguments));
  }

  /** A driver copies a value when it is bound, so a program may go on to change it. */
  @SuppressWarnings({"JavaUtilDate", "JdkObsolete", "UnnecessaryStringBuilder"})
  private static @Nullable Object snapshotOf(@Nullable Object value) {
    if (value instanceof StringBuilder text) {
      return new StringBuilder(text);
    } else if (value instanceof StringBuffer text) {
      return new StringBuffer(text);
    } else if (!(value instanceof Cloneable)) {
      return value;
    } else if (value instanceof Date date) {
      return date.clone();
    } else if (value instanceof Calendar calendar) {
      return calendar.clone();
    } else if (value.getClass().isArray()) {
      return snapshotOfArray(value);
    }
    return cloneOf(value);
  }

  /**
   * Copies something like PostgreSQL's PGobject, or a map for an hstore. The driver has accepted
   * the value, so one that has no true clone stands for itself.
   */
  private static Object cloneOf(Object value) {
    Method clone = Reflection.hidden(value, "clone");
    try {
      Object copy = clone == null ? null : Reflection.invoke(clone, value);
      return copy != null && copy.getClass() == value.getClass() ? copy : value;
    } catch (SQLException refused) {
      return value;
    }
  }

  private static Object snapshotOfArray(Object array) {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    if (copy instanceof Object[] elements) {
      for (int i = 0; i < length; i++) {
        Array.set(elements, i, snapshotOf(elements[i]));
      }
    }
    return copy;
  }

  void batchRan() {
    batch.clear();
  }

  boolean closesOnCompletion() {
    return options.containsKey("closeOnCompletion");
  }

  boolean hasStream() {
    for (Call call : parameters.values()) {
      if (bindsStream(call.arguments)) {
        return true;
      }
    }
    return false;
  }

  void giveTo(Statement statement) throws SQLException {
    for (Iterable<Call> calls : List.of(options.values(), batch, parameters.values())) {
      for (Call call : calls) {
        if (bindsStream(call.arguments)) {
          throw new SQLTransientException(
              "The statement must move to another server, and cannot take a stream along", "40001");
        }
        Calls.invoke(statement, call.method, call.arguments);
      }
    }
  }
}
