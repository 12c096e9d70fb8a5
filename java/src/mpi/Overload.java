package mpi;

/**
 * The generator adds an overload for each combination of these changes: defaults, {@code i = 0},
 * narrower types, {@code int size}, and other types, {@code byte[] data = wrap(data)}. Changes that
 * a semicolon joins go together.
 */
@interface Overload {
  String[] value();
}
