package mpi;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/**
 * A reduction written in Java. Override either {@code call} method. It may run on a thread of the
 * library's. What it throws comes out of the call or the request that ran it.
 */
public abstract class UserFunction {
  /** Makes the function. */
  public UserFunction() {}

  /**
   * Combines two arrays of the primitive type that the datatype is built from.
   *
   * @param inVec the left operands
   * @param inOutVec the right operands, which the results replace
   * @param count the number of items
   * @param datatype the type of an item
   * @throws MPIException if the function fails
   */
  public void call(Object inVec, Object inOutVec, int count, Datatype datatype)
      throws MPIException {
    throw new UnsupportedOperationException(getClass().getName() + " overrides neither call");
  }

  /**
   * Combines two buffers in the machine's byte order. By default it calls the other form.
   *
   * @param in the left operands
   * @param inOut the right operands, which the results replace
   * @param count the number of items
   * @param datatype the type of an item
   * @throws MPIException if the function fails
   */
  public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype)
      throws MPIException {
    Element element = datatype.element;
    int length = inOut.capacity() / element.bytes;
    Object left = Array.newInstance(element.type, length);
    Object right = Array.newInstance(element.type, length);
    try (Call call = Call.begin("UserFunction.call")) {
      int facts = call.spanOfBytes((long) length * element.bytes) | Buffers.MAY_COPY;
      element.store(left, 0, length, Buffers.address(call, "in", in, length, MPI.BYTE, facts));
      long results =
          Buffers.address(call, "inOut", inOut, length, MPI.BYTE, facts | Buffers.WRITTEN);
      element.store(right, 0, length, results);
      call(left, right, count, datatype);
      element.load(right, 0, length, results);
      call.finish(MPI.SUCCESS, 0);
    }
  }
}
