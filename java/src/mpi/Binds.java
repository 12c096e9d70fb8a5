package mpi;

/** Names the C function behind a method, whose description gives what the Javadoc leaves out. */
@interface Binds {
  String value();
}
