package mpi;

/** As {@link Before}, but after a success, and the parameters may name results too. */
@interface After {
  String[] value();
}
