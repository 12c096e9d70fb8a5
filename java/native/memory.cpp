#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "support.h"

namespace {

/// The whole pages under a range of bytes.
struct Pages {
  Pages(void *first_byte, size_t bytes)
      : lead(reinterpret_cast<uintptr_t>(first_byte) % static_cast<size_t>(getpagesize())),
        start(static_cast<char *>(first_byte) - lead),
        length(lead + bytes) {}

  size_t lead;
  char *start;
  size_t length;
};

}  // namespace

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

void *transom_mapAgain(void *start, size_t bytes) {
  const Pages pages(start, bytes);
  // An old size of zero asks for a second mapping. Linux refuses it for private memory.
  void *copy = mremap(pages.start, 0, pages.length, MREMAP_MAYMOVE);
  return copy == MAP_FAILED ? nullptr : static_cast<char *>(copy) + pages.lead;
}

void transom_blank(void *start, size_t bytes) {
  const Pages pages(start, bytes);
  // A failed MAP_FIXED may leave a hole, so the zeroes are made elsewhere and then moved here.
  // If there is no room for them, the views keep the shared pages, which is just as safe.
  void *zeroes = mmap(nullptr, pages.length, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (zeroes == MAP_FAILED) return;
  if (mremap(zeroes, pages.length, pages.length, MREMAP_MAYMOVE | MREMAP_FIXED, pages.start) ==
      MAP_FAILED) {
    munmap(zeroes, pages.length);
  }
}

void transom_unmap(void *start, size_t bytes) {
  const Pages pages(start, bytes);
  munmap(pages.start, pages.length);
}
