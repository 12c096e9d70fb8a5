#include "run_threads.h"

#include <pthread.h>

#include "harness.h"

typedef struct {
  pthread_t id;
  int number;
  void (*body)(int, void *);
  void *state;
} Thread;

static void *start(void *argument) {
  const Thread *thread = argument;
  thread->body(thread->number, thread->state);
  return NULL;
}

void run_threads(int count, void (*body)(int thread, void *state), void *state) {
  Thread threads[count];
  for (int i = 0; i < count; i++) {
    threads[i] = (Thread){.number = i, .body = body, .state = state};
    CHECK_EQUAL(pthread_create(&threads[i].id, NULL, start, &threads[i]), 0);
  }
  for (int i = 0; i < count; i++) pthread_join(threads[i].id, NULL);
}
