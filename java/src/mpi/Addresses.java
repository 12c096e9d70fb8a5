package mpi;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.Buffer;

/** Finds where a direct buffer's memory is. */
final class Addresses {
  /** From this release on, the JDK prints a warning when {@code Unsafe} reads memory. */
  private static final int FIRST_RELEASE_THAT_WARNS = 24;

  /** Compiles to one load, where JNI costs more than a put does. Null if it is not to be had. */
  private static final MethodHandle READ_FIELD = fieldReader();

  /** The later releases' own way to the address of a buffer's position, or null. */
  private static final MethodHandle ASK_SEGMENT = READ_FIELD == null ? segmentReader() : null;

  private Addresses() {}

  static long of(Buffer direct) {
    try {
      if (READ_FIELD != null) {
        return (long) READ_FIELD.invokeExact((Object) direct);
      }
      if (ASK_SEGMENT != null) {
        // The optimising compiler makes neither the duplicate nor the segment.
        return (long) ASK_SEGMENT.invokeExact(direct.duplicate().clear());
      }
      return Native.addressOf(direct);
    } catch (Throwable failure) {
      throw unexpected(failure);
    }
  }

  /** For a method handle, whose target throws nothing checked. */
  static RuntimeException unexpected(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    return failure instanceof RuntimeException same ? same : new IllegalStateException(failure);
  }

  private static MethodHandle segmentReader() {
    try {
      Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
      MethodHandles.Lookup lookup = MethodHandles.publicLookup();
      return MethodHandles.filterReturnValue(
          lookup.findStatic(segment, "ofBuffer", MethodType.methodType(segment, Buffer.class)),
          lookup.findVirtual(segment, "address", MethodType.methodType(long.class)));
    } catch (ReflectiveOperationException unavailable) {
      return null;
    }
  }

  private static MethodHandle fieldReader() {
    if (Runtime.version().feature() >= FIRST_RELEASE_THAT_WARNS) {
      return null;
    }
    try {
      Class<?> type = Class.forName("sun.misc.Unsafe");
      Field instance = type.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      Object unsafe = instance.get(null);
      Object offset = type.getMethod("objectFieldOffset", Field.class)
                          .invoke(unsafe, Buffer.class.getDeclaredField("address"));
      MethodType signature = MethodType.methodType(long.class, Object.class, long.class);
      MethodHandle read = MethodHandles.lookup().findVirtual(type, "getLong", signature);
      return MethodHandles.insertArguments(read.bindTo(unsafe), 1, offset);
    } catch (ReflectiveOperationException | RuntimeException unavailable) {
      return null;
    }
  }
}
