package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Java's primitive types, and copies between their arrays and native memory. */
enum Element {
  BOOLEAN(boolean.class, 1),
  BYTE(byte.class, 1),
  CHAR(char.class, 2),
  SHORT(short.class, 2),
  INT(int.class, 4),
  LONG(long.class, 8),
  FLOAT(float.class, 4),
  DOUBLE(double.class, 8);

  private static final Element[] ALL = values();

  final Class<?> type;
  final int bytes;
  private final char letter;

  Element(Class<?> type, int bytes) {
    this.type = type;
    this.bytes = bytes;
    letter = type.descriptorString().charAt(0);
  }

  /** Returns null for anything but an array of a primitive type. */
  static Element ofArray(Object array) {
    Class<?> component = array.getClass().getComponentType();
    for (Element element : ALL) {
      if (element.type == component) {
        return element;
      }
    }
    return null;
  }

  static int bytesIn(Buffer buffer) {
    if (buffer instanceof LongBuffer || buffer instanceof DoubleBuffer) {
      return 8;
    }
    if (buffer instanceof IntBuffer || buffer instanceof FloatBuffer) {
      return 4;
    }
    return buffer instanceof ByteBuffer ? 1 : 2;
  }

  /** Whether its order is not the machine's. Java's default is big-endian on every machine. */
  static boolean isSwapped(Buffer buffer) {
    return orderOf(buffer) != ByteOrder.nativeOrder();
  }

  private static ByteOrder orderOf(Buffer buffer) {
    if (buffer instanceof LongBuffer longs) {
      return longs.order();
    } else if (buffer instanceof DoubleBuffer doubles) {
      return doubles.order();
    } else if (buffer instanceof IntBuffer ints) {
      return ints.order();
    } else if (buffer instanceof FloatBuffer floats) {
      return floats.order();
    } else if (buffer instanceof ByteBuffer bytes) {
      return bytes.order();
    }
    return buffer instanceof CharBuffer chars ? chars.order() : ((ShortBuffer) buffer).order();
  }

  /** Copies the start of a heap buffer that will not show its array. */
  static Object copyOf(Buffer hidden, int count) {
    Buffer whole = hidden.duplicate().clear().limit(count);
    if (whole instanceof ByteBuffer bytes) {
      return ByteBuffer.allocate(count).put(bytes).array();
    } else if (whole instanceof CharBuffer chars) {
      return CharBuffer.allocate(count).put(chars).array();
    } else if (whole instanceof ShortBuffer shorts) {
      return ShortBuffer.allocate(count).put(shorts).array();
    } else if (whole instanceof IntBuffer ints) {
      return IntBuffer.allocate(count).put(ints).array();
    } else if (whole instanceof LongBuffer longs) {
      return LongBuffer.allocate(count).put(longs).array();
    } else if (whole instanceof FloatBuffer floats) {
      return FloatBuffer.allocate(count).put(floats).array();
    }
    return DoubleBuffer.allocate(count).put((DoubleBuffer) whole).array();
  }

  /** How many elements it takes to hold some bytes. */
  int covering(long byteCount) {
    return Math.toIntExact((byteCount + bytes - 1) / bytes);
  }

  void load(Object array, int first, int count, long to) {
    if (count > 0) {
      Native.load(array, letter, first, count, to);
    }
  }

  void store(Object array, int first, int count, long from) {
    if (count > 0) {
      Native.store(array, letter, first, count, from);
    }
  }

  <T> T fill(T array, int count, long from) {
    store(array, 0, count, from);
    return array;
  }

  void storeChanged(Object array, int first, int count, long from, long before) {
    Native.storeChanged(array, letter, first, count, from, before);
  }
}
