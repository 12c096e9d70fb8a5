/**
 * MPI for Java, with the names and signatures of Open MPI's package.
 *
 * <p>Blocking and one-sided calls take arrays, buffers and segments of any kind. Other calls take
 * native memory, best made by {@link mpi.MPI#newIntBuffer} and its kin. A buffer's position and
 * limit are ignored: {@link mpi.MPI#slice(java.nio.IntBuffer, int)} gives an offset.
 *
 * <p>A null, a freed handle, or a buffer that is too small or of the wrong kind always throws
 * {@link mpi.MPIException}. Errors that the library finds go to the object's error handler, which
 * ends the job unless it is {@link mpi.MPI#ERRORS_RETURN}.
 */
package mpi;
