#include "c/waiting/wait_hook.hpp"

#include "api/waiting.hpp"

namespace transom::shim {

void set_wait_hook(MPIX_Wait_hook_function *hook) {
  wait_hook.store(hook, std::memory_order_release);
}

}  // namespace transom::shim
