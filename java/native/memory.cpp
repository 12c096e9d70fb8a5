#include <sys/mman.h>

#include "support.h"
#include "support/views.hpp"

using transom::support::View;

void *transom_addressOf(JNIEnv *env, jobject direct_buffer) {
  return env->GetDirectBufferAddress(direct_buffer);
}

jobject transom_newView(JNIEnv *env, void *address, int bytes) {
  return env->NewDirectByteBuffer(address, bytes);
}

void *transom_mapPrivate(size_t bytes) {
  void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start == MAP_FAILED ? nullptr : start;
}

bool transom_mapOver(void *shared, size_t bytes, void *place) {
  // In two steps, since older kernels unmap the place before they find that the memory is private.
  void *copy = mremap(shared, 0, bytes, MREMAP_MAYMOVE);
  if (copy == MAP_FAILED) return false;
  if (mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place) != MAP_FAILED) return true;
  munmap(copy, bytes);
  return false;
}

void transom_unmap(void *start, size_t bytes) { munmap(start, bytes); }

void *transom_holdView(MPI_Win win, void *base, size_t bytes) {
  return hold_view(win, base, bytes, transom::support::AfterFree::zeroes);
}

void *transom_viewAddress(void *view) { return view_address(static_cast<View *>(view)); }

void transom_blankView(void *view) { blank_view(static_cast<View *>(view)); }

void transom_releaseView(void *view) { release_view(static_cast<View *>(view)); }

int transom_descriptorOf(JNIEnv *env, jobject channel) {
  jmethodID getter = env->GetMethodID(env->GetObjectClass(channel), "getFDVal", "()I");
  const int descriptor = getter ? env->CallIntMethod(channel, getter) : -1;
  env->ExceptionClear();
  return descriptor;
}
