/* What Java cannot do for itself. SWIG wraps each function without its prefix. */
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void *transom_addressOf(JNIEnv *env, jobject direct_buffer);
jobject transom_newView(JNIEnv *env, void *address, int bytes);

/* Copies between a primitive array and native memory. `element` is a JNI type letter. */
void transom_load(JNIEnv *env, jobject array, char element, int first, int count, void *to);
void transom_store(JNIEnv *env, jobject array, char element, int first, int count, void *from);
/* Stores only the elements that differ from `before`. */
void transom_storeChanged(JNIEnv *env, jobject array, char element, int first, int count,
                          void *from, const void *before);

/* Private zeroes, or null. */
void *transom_mapPrivate(size_t bytes);
/* Makes the pages at `place` a second mapping of the shared pages at `shared`. */
bool transom_mapOver(void *shared, size_t bytes, void *place);
/* Maps shared memory a second time, and returns the new address of `start`. Returns null if the
   memory is private. */
void *transom_mapAgain(void *start, size_t bytes);
/* Puts private zeroes in the place of such a mapping. */
void transom_blank(void *start, size_t bytes);
void transom_unmap(void *start, size_t bytes);

/* Whether a caller is running cleanup code, after which it throws an exception again. */
bool transom_isUnwinding(JNIEnv *env);

/* An MPI_User_function that calls Reduction.apply with `slot`, or null if there are too few. */
void *transom_reductionEntry(JNIEnv *env, int slot);

#ifdef __cplusplus
}
#endif
