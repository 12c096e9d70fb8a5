#pragma once

// A device, io_uring or Linux AIO writes to a pinned page by its physical address, and so would
// miss a swap. Linux does not say which pages are pinned, only who might have done it.
namespace transom::memory {

/// Before UCX opens anything: the RDMA adapters that Transom has not opened are the program's.
void note_programs_devices();
/// After it: the others are Transom's, which pins only what a Watch or a Pin protects.
void note_own_devices();

/// Why any page may be pinned without Transom's knowledge, or null. It allocates nothing.
const char *suspect_pins();

}  // namespace transom::memory
