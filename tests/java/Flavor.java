/** The ways to make a window. */
enum Flavor {
  ALLOCATE,
  SHARED,
  /** Over {@code MPI.newByteBuffer}. */
  CREATE,
  /** Over the JVM's own direct memory. */
  CREATE_JVM,
  DYNAMIC
}
