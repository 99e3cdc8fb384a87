package dev.cistern.internal.jdbc.handle;

import static dev.cistern.internal.jdbc.vendor.VendorTypes.castable;

import dev.cistern.internal.jdbc.session.physical.JdbcAction;
import dev.cistern.internal.jdbc.session.physical.JdbcCall;
import dev.cistern.internal.jdbc.vendor.Guard;
import dev.cistern.internal.jdbc.vendor.VendorTypes;
import java.io.ByteArrayInputStream;
import java.io.CharArrayReader;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.ParameterMetaData;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Struct;
import java.sql.Wrapper;
import java.util.Arrays;
import java.util.Date;
import org.jspecify.annotations.Nullable;

/**
 * What a borrower holds in place of one of the driver's objects.
 *
 * <p>Every handle belongs to one {@link Borrow} and asks it before each call, so closing the borrow
 * cuts off all that was reached from it. Whatever the driver returns that could lead back to the
 * connection is adopted, that is, put behind a handle of its own. A handle that comes back as an
 * argument is unwrapped, because drivers cast their arguments.
 *
 * <p>Fields that are set once are not {@code final} in the handles that every request creates. On
 * Arm, Java 17 ends each constructor that sets a final field with a full memory fence, which would
 * make a request a third slower.
 */
abstract class Handle {

  Borrow borrow;

  Handle(Borrow borrow) {
    this.borrow = borrow;
  }

  /** Begins a call to the driver. */
  void enter() throws SQLException {
    borrow.enter();
  }

  /** Ends a call that {@link #enter} began. */
  void leave() {
    borrow.leave();
  }

  /** Lets the pool learn from an error, and returns it for throwing. */
  SQLException failed(SQLException error) {
    if (borrow.fetch != null) {
      borrow.fetch.suspectStream(error); // The driver may have loaded an open stream for this call.
    }
    return borrow.learnFrom(error);
  }

  /** Lets the pool learn from something unchecked. */
  final void crashed(Throwable failure) {
    DriverFailures.learnFromCrash(borrow, failure);
  }

  /** Does for hand-written calls, off the fast path, what the generated methods do. */
  final <T extends @Nullable Object> T call(JdbcCall<T> work) throws SQLException {
    enter();
    return callAndLeave(work);
  }

  final <T extends @Nullable Object> T callAndLeave(JdbcCall<T> work) throws SQLException {
    try {
      return work.call();
    } catch (SQLException e) {
      throw failed(e);
    } catch (RuntimeException | Error e) {
      crashed(e);
      throw e;
    } finally {
      leave();
    }
  }

  /** See {@link Guard#callVendor}. A result that is not plain data may lead to the connection. */
  public final <T extends @Nullable Object> T callVendor(JdbcCall<T> work) throws SQLException {
    return call(
        () -> {
          borrow.session.beforeLookup();
          T result = work.call();
          if (result != null && !isPlain(result)) {
            Executions.expose(borrow, result.getClass());
          }
          return result;
        });
  }

  final void run(JdbcAction work) throws SQLException {
    call(work.asCall());
  }

  final boolean isWrapperFor(Wrapper target, Class<?> type) throws SQLException {
    return type.isInstance(this)
        || call(() -> type.isInstance(target) || target.isWrapperFor(type));
  }

  /** A probe that the handle can answer, or that fails, leaves the session as trusted as it was. */
  final <T> T unwrap(Wrapper target, Class<T> type) throws SQLException {
    if (type.isInstance(this)) {
      return type.cast(this);
    }
    return call(
        () -> {
          T vendorObject = type.isInstance(target) ? type.cast(target) : target.unwrap(type);
          Executions.expose(borrow, type);
          return vendorObject;
        });
  }

  @Nullable ResultSet adopt(@Nullable ResultSet result) {
    return result == null ? null : LooseResult.adopt(borrow, result);
  }

  final @Nullable ResultSetMetaData adopt(@Nullable ResultSetMetaData metadata) {
    return metadata != null && needsGuard(metadata)
        ? castable(ResultSetMetaData.class, new ResultSetMetaDataHandle(borrow, metadata))
        : metadata;
  }

  final @Nullable ParameterMetaData adopt(@Nullable ParameterMetaData metadata) {
    return metadata != null && needsGuard(metadata)
        ? new ParameterMetaDataHandle(borrow, metadata)
        : metadata;
  }

  final @Nullable Array adopt(@Nullable Array array) {
    return array == null ? null : ArrayHandle.fetched(borrow, array);
  }

  final @Nullable Blob adopt(@Nullable Blob blob) {
    return blob != null && needsGuard(blob)
        ? castable(Blob.class, new BlobHandle(borrow, blob))
        : blob;
  }

  final @Nullable Clob adopt(@Nullable Clob clob) {
    if (clob instanceof NClob national) {
      return adopt(national);
    }
    return clob != null && needsGuard(clob)
        ? castable(Clob.class, new ClobHandle(borrow, clob))
        : clob;
  }

  final @Nullable NClob adopt(@Nullable NClob clob) {
    return clob != null && needsGuard(clob)
        ? castable(NClob.class, new ClobHandle.National(borrow, clob))
        : clob;
  }

  final @Nullable Ref adopt(@Nullable Ref ref) {
    return ref != null && needsGuard(ref) ? castable(Ref.class, new RefHandle(borrow, ref)) : ref;
  }

  final @Nullable SQLXML adopt(@Nullable SQLXML xml) {
    return xml != null && needsGuard(xml) ? new SqlXmlHandle(borrow, xml) : xml;
  }

  final @Nullable InputStream adopt(@Nullable InputStream stream) {
    return stream == null || stream instanceof ByteArrayInputStream || !needsGuard(stream)
        ? stream
        : new LobStreams(borrow).guard(stream);
  }

  final @Nullable Reader adopt(@Nullable Reader reader) {
    boolean inMemory = reader instanceof StringReader || reader instanceof CharArrayReader;
    return reader == null || inMemory || !needsGuard(reader)
        ? reader
        : new LobStreams(borrow).guard(reader);
  }

  final @Nullable Object adopt(@Nullable Object value) {
    return isPlain(value) ? value : adoptDriverValue(value);
  }

  /** Checks for an interface are slow when they fail, so the JDK's own values are let by first. */
  static boolean isPlain(@Nullable Object value) {
    return value == null || value.getClass().getClassLoader() == null || value instanceof Date;
  }

  @SuppressWarnings("unchecked") // The handle has just been found to be a T.
  final <T> @Nullable T adopt(@Nullable T value, Class<T> type) throws SQLException {
    Object adopted =
        type == InputStream.class || type == Reader.class ? adoptDriverValue(value) : adopt(value);
    if (adopted == value || type.isInstance(adopted)) {
      return (T) adopted;
    }
    borrow.handle.run(() -> Executions.expose(borrow, borrow.link.physical.getClass()));
    return value;
  }

  private @Nullable Object adoptDriverValue(@Nullable Object value) {
    if (value instanceof ResultSet cursor) {
      return LooseResult.adopt(borrow, cursor);
    } else if (value instanceof Array array) {
      return adopt(array);
    } else if (value instanceof Clob clob) {
      return adopt(clob);
    } else if (value instanceof Blob blob) {
      return adopt(blob);
    } else if (value instanceof SQLXML xml) {
      return adopt(xml);
    } else if (value instanceof Struct struct) {
      return needsGuard(struct) ? castable(Struct.class, new StructHandle(borrow, struct)) : struct;
    } else if (value instanceof InputStream stream) {
      return adopt(stream);
    } else if (value instanceof Reader reader) {
      return adopt(reader);
    }
    return value instanceof Ref ref ? adopt(ref) : value;
  }

  /** Adopts the members of an array or a struct. An array of a narrower type holds plain values. */
  final @Nullable Object @Nullable [] adopt(@Nullable Object @Nullable [] members) {
    return members != null && members.getClass() == Object[].class && needsGuard(members)
        ? Arrays.stream(members).map(member -> adopt(member)).toArray()
        : members;
  }

  /** Values in memory stay the driver's own, to be cast and to be read after the return. */
  private boolean needsGuard(Object value) {
    return borrow.session.rules.dialect.usesConnection(value);
  }

  static @Nullable Object unwrapArgument(@Nullable Object value) throws SQLException {
    return VendorTypes.handleOf(value) instanceof ValueHandle handle ? handle.asArgument() : value;
  }

  static @Nullable Array unwrapArgument(@Nullable Array value) throws SQLException {
    return (Array) unwrapArgument((Object) value);
  }

  static @Nullable Blob unwrapArgument(@Nullable Blob value) throws SQLException {
    return (Blob) unwrapArgument((Object) value);
  }

  static @Nullable Clob unwrapArgument(@Nullable Clob value) throws SQLException {
    return (Clob) unwrapArgument((Object) value);
  }

  static @Nullable NClob unwrapArgument(@Nullable NClob value) throws SQLException {
    return (NClob) unwrapArgument((Object) value);
  }

  static @Nullable Ref unwrapArgument(@Nullable Ref value) throws SQLException {
    return (Ref) unwrapArgument((Object) value);
  }

  static @Nullable SQLXML unwrapArgument(@Nullable SQLXML value) throws SQLException {
    return (SQLXML) unwrapArgument((Object) value);
  }

  static @Nullable Object @Nullable [] unwrapArgument(@Nullable Object @Nullable [] values)
      throws SQLException {
    if (values == null
        || Arrays.stream(values)
            .map(VendorTypes::handleOf)
            .noneMatch(ValueHandle.class::isInstance)) {
      return values;
    }
    @Nullable Object[] unwrapped = values.clone();
    for (int i = 0; i < unwrapped.length; i++) {
      unwrapped[i] = unwrapArgument(unwrapped[i]);
    }
    return unwrapped;
  }
}
