package mpi;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Optional;
import java.util.function.Consumer;

/** Reaches {@code MemorySegment} through method handles, since the jar must also run on JDK 17. */
final class Segments {
  private static final int FIRST_RELEASE = 22;
  private static final Class<?> SEGMENT = load("MemorySegment");
  private static final Class<?> SCOPE = load("MemorySegment$Scope");
  private static final Class<?> ARENA = load("Arena");
  private static final MethodHandle ADDRESS = getter(SEGMENT, "address", long.class);
  private static final MethodHandle BYTE_SIZE = getter(SEGMENT, "byteSize", long.class);
  private static final MethodHandle IS_NATIVE = getter(SEGMENT, "isNative", boolean.class);
  private static final MethodHandle IS_READ_ONLY = getter(SEGMENT, "isReadOnly", boolean.class);
  private static final MethodHandle HEAP_BASE = getter(SEGMENT, "heapBase", Optional.class);
  private static final MethodHandle SCOPE_OF = getter(SEGMENT, "scope", SCOPE);
  private static final MethodHandle IS_ALIVE = getter(SCOPE, "isAlive", boolean.class);
  private static final MethodHandle IS_ACCESSIBLE =
      getter(SEGMENT, "isAccessibleBy", boolean.class, Thread.class);

  private Segments() {}

  static boolean isSegment(Object data) {
    return SEGMENT != null && SEGMENT.isInstance(data);
  }

  /** The address of a native segment that this thread may use for so many bytes, or -1. */
  static long fitting(Object data, long bytes, boolean isWritten) {
    try {
      boolean fits = isSegment(data) && (boolean) IS_NATIVE.invokeExact(data) && isOpen(data)
          && bytes <= bytesIn(data) && !(isWritten && (boolean) IS_READ_ONLY.invokeExact(data));
      return fits ? (long) ADDRESS.invokeExact(data) : -1;
    } catch (Throwable failure) {
      throw Addresses.unexpected(failure);
    }
  }

  static long bytesIn(Object segment) {
    try {
      return (long) BYTE_SIZE.invokeExact(segment);
    } catch (Throwable failure) {
      throw Addresses.unexpected(failure);
    }
  }

  /** Returns null if its arena is closed, or belongs to another thread. */
  static Region regionOf(Object segment, long bytesUsed) {
    try {
      long address = (long) ADDRESS.invokeExact(segment);
      boolean isReadOnly = (boolean) IS_READ_ONLY.invokeExact(segment);
      if ((boolean) IS_NATIVE.invokeExact(segment)) {
        return isOpen(segment) ? new Region(null, address, bytesIn(segment), isReadOnly) : null;
      }
      if (!isReadOnly) {
        Optional<?> array = (Optional<?>) (Object) HEAP_BASE.invokeExact(segment);
        return new Region(array.orElseThrow(), address, bytesIn(segment), false);
      }
      long[] copy = new long[Element.LONG.covering(Math.min(bytesUsed, bytesIn(segment)))];
      SEGMENT.getMethod("copy", SEGMENT, long.class, SEGMENT, long.class, long.class)
          .invoke(null, segment, 0, SEGMENT.getMethod("ofArray", long[].class).invoke(null, copy),
              0, Math.min(bytesUsed, bytesIn(segment)));
      return new Region(copy, 0, bytesIn(segment), true);
    } catch (Throwable failure) {
      throw Addresses.unexpected(failure);
    }
  }

  /** The owner stays reachable for as long as the segment or a slice of it is. */
  static Object view(long address, long bytes, Object owner) {
    if (SEGMENT == null) {
      throw new UnsupportedOperationException("a MemorySegment needs JDK 22 or later");
    }
    Consumer<Object> keeper = unused -> java.lang.ref.Reference.reachabilityFence(owner);
    try {
      return SEGMENT.getMethod("reinterpret", long.class, ARENA, Consumer.class)
          .invoke(SEGMENT.getMethod("ofAddress", long.class).invoke(null, address), bytes,
              ARENA.getMethod("ofAuto").invoke(null), keeper);
    } catch (ReflectiveOperationException failure) {
      throw Addresses.unexpected(failure.getCause() == null ? failure : failure.getCause());
    }
  }

  private static boolean isOpen(Object segment) throws Throwable {
    return (boolean) IS_ALIVE.invokeExact(SCOPE_OF.invokeExact(segment))
        && (boolean) IS_ACCESSIBLE.invokeExact(segment, (Object) Thread.currentThread());
  }

  private static Class<?> load(String name) {
    try {
      boolean exists = Runtime.version().feature() >= FIRST_RELEASE;
      return exists ? Class.forName("java.lang.foreign." + name) : null;
    } catch (ClassNotFoundException failure) {
      throw Addresses.unexpected(failure);
    }
  }

  /** Every class in the handle's type is {@code Object}. */
  private static MethodHandle getter(Class<?> owner, String name, Class<?> type, Class<?>... more) {
    if (owner == null) {
      return null;
    }
    try {
      MethodHandle handle =
          MethodHandles.publicLookup().findVirtual(owner, name, MethodType.methodType(type, more));
      return handle.asType(handle.type().erase());
    } catch (ReflectiveOperationException failure) {
      throw Addresses.unexpected(failure);
    }
  }
}
