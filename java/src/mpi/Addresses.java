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

  private Addresses() {}

  static long of(Buffer direct) {
    if (READ_FIELD == null) {
      return Native.addressOf(direct);
    }
    try {
      return (long) READ_FIELD.invokeExact((Object) direct);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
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
