/* Point-to-point calls and collectives on doubles. `bytes` is a rank's larger buffer. */
#include <sys/mman.h>

#include "benchmark.h"

enum { ROUND_TRIP, STREAM, RING, BARRIER, BCAST, REDUCE, ALLREDUCE, ALLGATHER, ALLTOALL };
enum { STREAM_MESSAGES = 32, STREAM_BYTES = 1 << 22 };

typedef struct {
  int call, count;
  int blocks; /* Of `count` doubles, in the receiving buffer. */
  double *sent, *received;
} Exchange;

static void send_round_trip(const Exchange *e) {
  if (rank == 0) MPI_Send(e->sent, e->count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(e->received, e->count, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(e->sent, e->count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

/* Many messages under way at once, and then an acknowledgement. */
static void send_stream(const Exchange *e) {
  MPI_Request requests[STREAM_MESSAGES];
  for (int i = 0; i < e->blocks; i++) {
    double *block = e->received + (size_t)i * e->count;
    if (rank == 0) MPI_Isend(e->sent, e->count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, &requests[i]);
    if (rank == 1) MPI_Irecv(block, e->count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[i]);
  }
  MPI_Status statuses[STREAM_MESSAGES];
  MPI_Waitall(e->blocks, requests, statuses);
  if (rank == 0) MPI_Recv(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void run(void *state, long iterations) {
  const Exchange *e = state;
  const int count = e->count, next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  MPI_Comm world = MPI_COMM_WORLD;
  for (long i = 0; i < iterations; i++) {
    switch (e->call) {
      case ROUND_TRIP:
        send_round_trip(e);
        break;
      case STREAM:
        send_stream(e);
        break;
      case RING:
        MPI_Sendrecv(e->sent, count, MPI_DOUBLE, next, 0, e->received, count, MPI_DOUBLE, previous,
                     0, world, MPI_STATUS_IGNORE);
        break;
      case BARRIER:
        MPI_Barrier(world);
        break;
      case BCAST:
        MPI_Bcast(rank == 0 ? e->sent : e->received, count, MPI_DOUBLE, 0, world);
        break;
      case REDUCE:
        MPI_Reduce(e->sent, e->received, count, MPI_DOUBLE, MPI_SUM, 0, world);
        break;
      case ALLREDUCE:
        MPI_Allreduce(e->sent, e->received, count, MPI_DOUBLE, MPI_SUM, world);
        break;
      case ALLGATHER:
        MPI_Allgather(e->sent, count, MPI_DOUBLE, e->received, count, MPI_DOUBLE, world);
        break;
      default:
        MPI_Alltoall(e->sent, count, MPI_DOUBLE, e->received, count, MPI_DOUBLE, world);
    }
  }
}

static double sent_by(int sender, long index) { return (double)(index + 1) * (sender + 1); }

static double expected(const Exchange *e, int block, int index) {
  const double sum = sent_by(0, index) * ranks * (ranks + 1) / 2;
  switch (e->call) {
    case BARRIER:
      return 0;
    case STREAM:
    case BCAST:
      return rank == 0 ? 0 : sent_by(0, index);
    case REDUCE:
      return rank == 0 ? sum : 0;
    case ALLREDUCE:
      return sum;
    case ALLGATHER:
      return sent_by(block, index);
    case ALLTOALL:
      return sent_by(block, (long)rank * e->count + index);
    default:
      return sent_by((rank + ranks - 1) % ranks, index);
  }
}

double time_message(void) {
  const long bytes = number_setting("bytes", 8);
  Exchange e = {
      .call = choice_setting(
          "call", "round_trip stream ring barrier bcast reduce allreduce allgather alltoall"),
      .count = (int)(bytes / sizeof(double)),
      .blocks = 1};
  require(e.call > STREAM || ranks == 2, "there are two ranks");
  if (e.call == STREAM) e.blocks = bytes * STREAM_MESSAGES <= STREAM_BYTES ? STREAM_MESSAGES : 2;
  if (e.call >= ALLGATHER) {
    e.blocks = ranks;
    e.count = (e.count + ranks - 1) / ranks;
  }
  const long total = (long)e.blocks * e.count;
  e.sent = zeroed_memory(total * sizeof(double));
  e.received = zeroed_memory(total * sizeof(double));
  for (long i = 0; i < total; i++) e.sent[i] = sent_by(rank, i);
  const double nanoseconds = measure(run, &e) / (e.call == STREAM ? e.blocks : 1);
  for (int block = 0; block < e.blocks; block++) {
    for (int i = 0; i < e.count; i++) {
      require(e.received[(long)block * e.count + i] == expected(&e, block, i),
              "the data are right");
    }
  }
  free(e.sent);
  free(e.received);
  return nanoseconds;
}

/* They come from the kernel, since malloc would give the same pages again. */
static void run_on_new_buffers(void *state, long iterations) {
  Exchange *e = state;
  const size_t bytes = 2 * (size_t)e->count * sizeof(double);
  for (long i = 0; i < iterations; i++) {
    pause_clock();
    e->sent = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(e->sent != MAP_FAILED, "there is enough memory");
    e->received = e->sent + e->count;
    for (int j = 0; j < e->count; j++) e->sent[j] = e->received[j] = sent_by(rank, j);
    MPI_Barrier(MPI_COMM_WORLD);
    resume_clock();
    send_round_trip(e);
    pause_clock();
    bool right = true;
    for (int j = 0; j < e->count; j++) right &= e->received[j] == expected(e, 0, j);
    require(right, "the data are right");
    munmap(e->sent, bytes);
    resume_clock();
  }
}

/* A round trip between buffers that are used only once. */
double time_new_buffer_message(void) {
  Exchange e = {.call = ROUND_TRIP, .count = (int)(number_setting("bytes", 8) / sizeof(double))};
  require(ranks == 2, "there are two ranks");
  return measure(run_on_new_buffers, &e);
}
