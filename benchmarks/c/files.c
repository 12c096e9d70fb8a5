/* Reads and writes of one file in $BENCHMARK_FILES, or else in $TMPDIR or /tmp. Each 8-byte word
 * of the file holds its own index. A write starts from an empty file, and a read finds the file in
 * the page cache. The view is set inside the timed part, since that is where a library may flatten
 * it. */
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "benchmark.h"

enum { BLOCKS, INTERLEAVED, CONTIGUOUS, RECORDS };
enum { COLLECTIVE, INDEPENDENT, CHECKPOINT };
enum { RECORD_WORDS = 8, RECORDS_PER_FILE = 4096, MOST_SAMPLES = 256 };

typedef struct {
  char path[4096];
  MPI_File file;
  int pattern, style;
  bool writes, syncs;
  MPI_Datatype filetype;
  MPI_Offset displacement;
  int64_t *words;
  int count;
  double samples[MOST_SAMPLES];
  int sample_count;
} Job;

static void make_path(Job *job) {
  const char *folder = getenv("BENCHMARK_FILES") ? getenv("BENCHMARK_FILES") : getenv("TMPDIR");
  long id = getpid();
  MPI_Bcast(&id, 1, MPI_LONG, 0, MPI_COMM_WORLD);
  snprintf(job->path, sizeof job->path, "%s/transom-benchmark-%ld", folder ? folder : "/tmp", id);
}

static void open_file(Job *job) {
  const int code = MPI_File_open(MPI_COMM_WORLD, job->path, MPI_MODE_CREATE | MPI_MODE_RDWR,
                                 MPI_INFO_NULL, &job->file);
  require(code == MPI_SUCCESS, "the file opens");
  MPI_File_set_errhandler(job->file, MPI_ERRORS_ARE_FATAL);
}

/* A cube, cut first along the dimension that varies fastest, so that ranks share every row. */
static void divide_into_blocks(Job *job, long words) {
  int grid[3] = {0}, sizes[3], subsizes[3], starts[3], side = 2 * ranks;
  MPI_Dims_create(ranks, 3, grid);
  while ((long)side * side * side < words) side += ranks;
  for (int axis = 2, rest = rank; axis >= 0; rest /= grid[2 - axis], axis--) {
    sizes[axis] = side;
    subsizes[axis] = side / grid[2 - axis];
    starts[axis] = rest % grid[2 - axis] * subsizes[axis];
  }
  MPI_Type_create_subarray(3, sizes, subsizes, starts, MPI_ORDER_C, MPI_INT64_T, &job->filetype);
  job->count = subsizes[0] * subsizes[1] * subsizes[2];
  job->words = zeroed_memory(job->count * sizeof(int64_t));
  for (long i = 0; i < job->count; i++) {
    const long row = i / subsizes[2];
    job->words[i] =
        ((starts[0] + row / subsizes[1]) * side + starts[1] + row % subsizes[1]) * side +
        starts[2] + i % subsizes[2];
  }
}

/* The ranks take pieces in turn. */
static void divide_into_pieces(Job *job, long words, int piece) {
  const int pieces = (int)(words / ranks / piece);
  MPI_Type_vector(pieces, piece, pieces > 1 ? piece * ranks : piece, MPI_INT64_T, &job->filetype);
  job->displacement = (MPI_Offset)rank * piece * (MPI_Offset)sizeof(int64_t);
  job->count = pieces * piece;
  job->words = zeroed_memory(job->count * sizeof(int64_t));
  for (long i = 0; i < job->count; i++)
    job->words[i] = (i / piece * ranks + rank) * piece + i % piece;
}

static void move(Job *job, bool writes, int64_t *words) {
  MPI_File_set_view(job->file, job->displacement, MPI_INT64_T, job->filetype, "native",
                    MPI_INFO_NULL);
  if (writes) {
    (job->style == INDEPENDENT ? MPI_File_write : MPI_File_write_all)(
        job->file, words, job->count, MPI_INT64_T, MPI_STATUS_IGNORE);
  } else {
    (job->style == INDEPENDENT ? MPI_File_read : MPI_File_read_all)(job->file, words, job->count,
                                                                    MPI_INT64_T, MPI_STATUS_IGNORE);
  }
}

static void append_records(const Job *job) {
  int64_t record[RECORD_WORDS];
  for (int number = rank; number < RECORDS_PER_FILE; number += ranks) {
    for (int word = 0; word < RECORD_WORDS; word++) record[word] = number * RECORD_WORDS + word;
    MPI_File_write_shared(job->file, record, RECORD_WORDS, MPI_INT64_T, MPI_STATUS_IGNORE);
  }
}

static void do_timed_part(Job *job) {
  if (job->style == CHECKPOINT) open_file(job);
  if (job->pattern == RECORDS) {
    append_records(job);
  } else {
    move(job, job->writes, job->words);
  }
  if (job->syncs) MPI_File_sync(job->file);
  if (job->style == CHECKPOINT) MPI_File_close(&job->file);
}

/* A sample runs from the first rank's start to the last rank's end, on the host's one clock. A
 * rank's own time would leave out its wait for a core. */
static void take_samples(void *state, long iterations) {
  Job *job = state;
  for (long i = 0; i < iterations; i++) {
    if (job->writes) MPI_File_set_size(job->file, 0);
    if (job->pattern == RECORDS) MPI_File_seek_shared(job->file, 0, MPI_SEEK_SET);
    if (job->style == CHECKPOINT) MPI_File_close(&job->file);
    MPI_Barrier(MPI_COMM_WORLD);
    double ends[2] = {-seconds_now(), 0};
    do_timed_part(job);
    ends[1] = seconds_now();
    MPI_Allreduce(MPI_IN_PLACE, ends, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    job->samples[job->sample_count++ % MOST_SAMPLES] = 1e9 * (ends[0] + ends[1]);
    if (job->style == CHECKPOINT) open_file(job);
  }
}

/* The first sample only warms up. */
static double time_job(Job *job) {
  measure(take_samples, job);
  return median(job->samples + 1,
                (job->sample_count < MOST_SAMPLES ? job->sample_count : MOST_SAMPLES) - 1);
}

/* Without MPI. Records may lie in any order, but each must be there once. */
static void check_file(const Job *job, long words) {
  FILE *file = fopen(job->path, "rb");
  require(file != NULL, "the file exists");
  bool seen[RECORDS_PER_FILE] = {false};
  int64_t chunk[RECORD_WORDS << 10];
  long index = 0;
  for (size_t got; (got = fread(chunk, sizeof *chunk, sizeof chunk / sizeof *chunk, file)) > 0;) {
    for (size_t i = 0; i < got; i++, index++) {
      const int64_t record = chunk[i - i % RECORD_WORDS] / RECORD_WORDS;
      if (job->pattern != RECORDS) {
        if (chunk[i] != index) require(false, "each word of the file holds its index");
        continue;
      }
      require(chunk[i] == record * RECORD_WORDS + index % RECORD_WORDS, "each record is whole");
      if (i % RECORD_WORDS != 0) continue;
      require(record >= 0 && record < RECORDS_PER_FILE && !seen[record], "no record repeats");
      seen[record] = true;
    }
  }
  require(index == words, "the file has the right size");
  fclose(file);
}

static long peak_kibibytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/* The peak never falls, so this means something only for a job's first row. */
static void report_memory(long before) {
  long growth = peak_kibibytes() - before;
  MPI_Allreduce(MPI_IN_PLACE, &growth, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) printf("The largest rank's peak memory grew by %ld KiB.\n", growth);
}

static double time_array(Job *job, long words) {
  if (job->pattern == BLOCKS) {
    divide_into_blocks(job, words);
  } else {
    const long piece = job->pattern == CONTIGUOUS ? words / ranks : number_setting("piece", 8) / 8;
    divide_into_pieces(job, words, (int)piece);
  }
  MPI_Type_commit(&job->filetype);
  int64_t *expected = job->words;
  if (!job->writes) {
    move(job, true, expected);
    job->words = zeroed_memory(job->count * sizeof(int64_t));
    MPI_Barrier(MPI_COMM_WORLD);
  }
  const long peak = peak_kibibytes();
  const double nanoseconds = time_job(job);
  if (number_setting("memory", 0)) report_memory(peak);
  require(memcmp(job->words, expected, job->count * sizeof(int64_t)) == 0, "the read is right");
  if (!job->writes) free(expected);
  free(job->words);
  MPI_Type_free(&job->filetype);
  return nanoseconds;
}

double time_file(void) {
  Job job = {.pattern = choice_setting("pattern", "blocks interleaved contiguous records"),
             .style = choice_setting("style", "collective independent checkpoint"),
             .syncs = number_setting("sync", 0),
             .writes = choice_setting("call", "write read") == 0};
  make_path(&job);
  open_file(&job);
  const bool has_records = job.pattern == RECORDS;
  const double nanoseconds = has_records ? time_job(&job) / RECORDS_PER_FILE
                                         : time_array(&job, number_setting("bytes", 1 << 20) / 8);
  /* The peers' writes, like ours, are in the page cache, where rank 0 can see them. */
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    check_file(&job, has_records ? RECORDS_PER_FILE * RECORD_WORDS : (long)job.count * ranks);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_set_size(job.file, 0);
  MPI_File_close(&job.file);
  if (rank == 0) unlink(job.path);
  return nanoseconds;
}
