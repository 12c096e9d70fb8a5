#pragma once

/* Runs body(0, state) to body(count - 1, state), each on its own thread, and waits for them. */
void run_threads(int count, void (*body)(int thread, void *state), void *state);
