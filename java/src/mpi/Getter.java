package mpi;

/** The generator adds a public getter for the field, with the field's Javadoc. */
@interface Getter {}
