/* What Java cannot do for itself. SWIG wraps each function without its prefix. */
#pragma once

#include <jni.h>
#include <mpi.h>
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
void transom_unmap(void *start, size_t bytes);

/* These stand for the functions of bindings/support. */
void *transom_holdView(MPI_Win win, void *base, size_t bytes);
void *transom_viewAddress(void *view);
void transom_blankView(void *view);
void transom_releaseView(void *view);
int transom_dimensionCount(MPI_Comm comm);
jobject transom_measures(JNIEnv *env, MPI_Datatype datatype);
jobject transom_overrunText(JNIEnv *env, MPI_Count low, MPI_Count high, MPI_Count bytes);

MPI_Count transom_bytesReceived(const MPI_Status *status);
/* Of a SocketChannel, or -1. */
int transom_descriptorOf(JNIEnv *env, jobject channel);

/* Whether a caller is running cleanup code, after which it throws an exception again. */
bool transom_isUnwinding(JNIEnv *env);

/* Functions that call Callbacks.run with `entry`. Reductions get null if there are too few. */
void *transom_reductionEntry(JNIEnv *env, int entry);
void *transom_errorEntry(JNIEnv *env, int entry);
void *transom_requestEntry(JNIEnv *env, int entry);

#ifdef __cplusplus
}
#endif
