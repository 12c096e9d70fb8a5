/* The JNI layer: the class mpi.Native. Every pointer and handle crosses as a long, so a call is
   one transition with primitive arguments, and no Java object is held while it blocks. */
%module(jniclassname="Native") NativeModule

%{
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"
#include "rules.h"
#include "support/ranks.hpp"
#include "support/views.hpp"
%}

%pragma(java) jniclassclassmodifiers="final class"
%pragma(java) jniclasscode=%{
  static {
    NativeLoader.load();
  }
%}

%define AS_LONG(TYPE...)
%typemap(jni) TYPE "jlong"
%typemap(jtype) TYPE "long"
%typemap(jstype) TYPE "long"
%typemap(in) TYPE "$1 = ($1_ltype)(intptr_t)$input;"
%typemap(out) TYPE "$result = (jlong)(intptr_t)$1;"
%typemap(freearg) TYPE ""
%typemap(argout) TYPE ""
%typemap(javain) TYPE "$javainput"
%typemap(javaout) TYPE { return $jnicall; }
%enddef

AS_LONG(SWIGTYPE *)
AS_LONG(SWIGTYPE [])
AS_LONG(char *)
AS_LONG(MPI_Aint)
AS_LONG(MPI_Count)
AS_LONG(MPI_Offset)
AS_LONG(size_t)
AS_LONG(std::size_t)
%typemap(in, numinputs=0) JNIEnv * "$1 = jenv;"

void *malloc(size_t bytes);
void *calloc(size_t count, size_t bytes);
void free(void *memory);
void memset(void *memory, int value, size_t bytes);
size_t strlen(const char *text);
void memcpy(void *to, const void *from, size_t bytes);

%rename("$ignore", regexmatch$name="^P?MPI") "";
%include "calls.i"
%ignore TRANSOM_ABI_ONLY;
#define TRANSOM_ABI_ONLY
%include "mpi.h"

%rename("%(regex:/^transom_(.*)/\\1/)s", regexmatch$name="^transom_") "";
%include "support.h"
%include "rules.h"
%rename("%(lowercamelcase)s", regexmatch$name="^[a-z]+_(view|address|count)$") "";
%include "support/ranks.hpp"
%include "support/views.hpp"
%constant int ZEROES = static_cast<int>(transom::support::AfterFree::zeroes);
