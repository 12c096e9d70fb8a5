#include "rma/adoption/write_guard.hpp"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "rma/adoption/memory_map.hpp"

namespace transom::rma::adoption {
namespace {

// Newer than some distributions' headers.
constexpr std::uint64_t protects_shared_memory = 1 << 12;
constexpr unsigned long new_from_device = _IO(0xAA, 0);

FileDescriptor open_faults() {
  FileDescriptor faults(static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC)));
  if (!faults) {
    const FileDescriptor device(open("/dev/userfaultfd", O_RDWR | O_CLOEXEC));
    faults = FileDescriptor(ioctl(device.get(), new_from_device, O_CLOEXEC));
  }
  uffdio_api handshake{UFFD_API, UFFD_FEATURE_PAGEFAULT_FLAG_WP | protects_shared_memory, 0};
  if (!faults || ioctl(faults.get(), UFFDIO_API, &handshake) != 0) return {};
  return faults;
}

}  // namespace

bool WriteGuard::is_available() {
  // A seccomp filter may answer the call by killing the process.
  return read_status("Seccomp") == 0 && open_faults();
}

WriteGuard::WriteGuard(Pages pages) : pages_(pages), faults_(open_faults()) {
  const uffdio_range range{pages.first, pages.size()};
  uffdio_register registration{range, UFFDIO_REGISTER_MODE_WP, 0};
  uffdio_writeprotect protection{range, UFFDIO_WRITEPROTECT_MODE_WP};
  is_active_ = faults_ && ioctl(faults_.get(), UFFDIO_REGISTER, &registration) == 0 &&
               ioctl(faults_.get(), UFFDIO_WRITEPROTECT, &protection) == 0;
}

WriteGuard::~WriteGuard() {
  // Closing would do all this, but another thread's child may hold a copy of the descriptor.
  uffdio_range range{pages_.first, pages_.size()};
  uffdio_writeprotect protection{range, 0};
  ioctl(faults_.get(), UFFDIO_WRITEPROTECT, &protection);
  ioctl(faults_.get(), UFFDIO_UNREGISTER, &range);
  ioctl(faults_.get(), UFFDIO_WAKE, &range);
}

}  // namespace transom::rma::adoption
