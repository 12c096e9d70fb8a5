/* A spawned copy of this program plays the role that its first argument names. */
#pragma once

#include "harness.h"

void register_role(const char *name, void (*body)(MPI_Comm parent, char **arguments));

/* The role disconnects `parent` if it should. `comm` is its world. */
#define ROLE(name)                                                                               \
  static void name(MPI_Comm parent, char **arguments);                                           \
  __attribute__((constructor(200))) static void add_##name(void) { register_role(#name, name); } \
  static void name(MPI_Comm parent, __attribute__((unused)) char **arguments)

extern char *own_program;

/* Collective over `parents`, whose last rank is the root. */
MPI_Comm spawn_role(MPI_Comm parents, const char *role, int count);
/* Every rank of both sides checks a message from each rank of the other. */
void greet_all(MPI_Comm inter);
