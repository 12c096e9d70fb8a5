/* What Java cannot do for itself. SWIG wraps each function without its prefix. */
#pragma once

#include <jni.h>
#include <mpi.h>

void *transom_addressOf(JNIEnv *env, jobject direct_buffer);
jobject transom_newView(JNIEnv *env, void *address, int bytes);

/* Copies between a primitive array and native memory. `element` is a JNI type letter. */
void transom_load(JNIEnv *env, jobject array, char element, int first, int count, void *to);
void transom_store(JNIEnv *env, jobject array, char element, int first, int count, void *from);
/* Stores only the elements that differ from `before`. */
void transom_storeChanged(JNIEnv *env, jobject array, char element, int first, int count,
                          void *from, const void *before);

/* As support::overrun_text, and support::measures_of. */
jstring transom_overrunText(JNIEnv *env, MPI_Count low, MPI_Count high, MPI_Count bytes);
void transom_measure(MPI_Datatype datatype, void *measures);

/* Whether a tool stands in front of the library. */
bool transom_isIntercepted();

/* Of a SocketChannel, or -1. */
int transom_descriptorOf(JNIEnv *env, jobject channel);

/* Whether a caller is running cleanup code, after which it throws an exception again. */
bool transom_isUnwinding(JNIEnv *env);

/* Functions that call Callbacks.run with `entry`. Reductions get null if there are too few. */
void *transom_reductionEntry(JNIEnv *env, int entry);
void *transom_errorEntry(JNIEnv *env, int entry);
void *transom_requestEntry(JNIEnv *env, int entry);
