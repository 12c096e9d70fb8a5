#include "rma/adoption/support.hpp"

#include "base/threads.hpp"
#include "memory/host_file.hpp"
#include "rma/access_section.hpp"
#include "rma/adoption/write_guard.hpp"

namespace transom::rma {

std::string describe_adoption_support() {
  if (count_program_threads() < 0) return "no: /proc cannot be read";
  if (!memory::can_wait_for_sections()) return "no: the membarrier system call is denied";
  if (!memory::host_file::can_hold_adopted_pages()) return "no: ulimit -f is finite";
  if (adoption::WriteGuard::is_available()) return "yes, in programs with any number of threads";
  return "while a program's other threads are idle, since this user may not use userfaultfd";
}

}  // namespace transom::rma
