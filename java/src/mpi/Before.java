package mpi;

/**
 * Generated methods call this one before the C functions named, and their non-blocking forms. The
 * names lack {@code MPI_}, and may have a {@code *}. Each parameter gets the argument of its own
 * name. {@code function} gets the C function's name, and {@code self} the receiver.
 */
@interface Before {
  String[] value();
}
