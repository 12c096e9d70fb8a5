/* Random cases of collectives, and the sequential model that says what each must give. */
#pragma once

#include "harness.h"

enum { MOST_RANKS = 32, UNTOUCHED = 0x5a5a5a5a };
typedef enum { BLOCKING, IMMEDIATE, PERSISTENT } Form;

/* All ranks draw the same case. */
typedef struct {
  MPI_Comm comm;
  bool is_inter;
  int rank, size;
  /* The group that data comes from, which is the remote one of an intercommunicator. */
  int peers;
  int peer_ids[MOST_RANKS];
  /* This rank's number in the harness's communicator, from which its data is worked out. */
  int id;
  /* The argument, and what it makes of this rank. */
  int root;
  bool is_root, is_member;
  Form form;
  bool in_place;
  int count;
  /* A 64-bit word, alone or followed by a gap of that size. */
  MPI_Datatype type;
  int stride;
  MPI_Op op;
  bool is_sum;
  uint64_t salt;
} Case;

/* Calls `check` on every member of each of some random communicators. */
void for_each_case(void (*check)(const Case *));

/* Element `index` of what rank `from` has for rank `to`. */
uint64_t word(const Case *c, int from, int to, int index);
/* The reduction of that element over the first `ranks` peers, in order. */
uint64_t reduced(const Case *c, int ranks, int index);
/* A count for the pair that is sometimes 0. */
int varying_count(const Case *c, int from, int to);

/* An array of the case's type with every word UNTOUCHED, and one spare element. */
uint64_t *new_array(const Case *c, int count);
void fill(const Case *c, uint64_t *array, int first, int count, int from, int to);
void expect(const Case *c, const uint64_t *array, int first, int count, int from, int to);
/* Checks the element and its gap. */
void expect_word(const Case *c, const uint64_t *array, int index, uint64_t expected);

void finish(const Case *c, MPI_Request *request);

/* Calls the collective in the case's form. */
#define RUN(c, Name, Iname, ...)                                               \
  do {                                                                         \
    MPI_Request request = MPI_REQUEST_NULL;                                    \
    if ((c)->form == BLOCKING) MPI_##Name(__VA_ARGS__, (c)->comm);             \
    if ((c)->form == IMMEDIATE) MPI_##Iname(__VA_ARGS__, (c)->comm, &request); \
    if ((c)->form == PERSISTENT)                                               \
      MPI_##Name##_init(__VA_ARGS__, (c)->comm, MPI_INFO_NULL, &request);      \
    finish(c, &request);                                                       \
  } while (0)
