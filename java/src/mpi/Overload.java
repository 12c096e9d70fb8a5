package mpi;

/**
 * The generator adds an overload with these defaults, {@code i = 0}, or types, {@code int size}.
 */
@interface Overload {
  String value();
}
