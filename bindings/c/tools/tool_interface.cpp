#include "c/tools/tool_interface.hpp"

#include <mutex>
#include <numeric>

#include "api/tools.hpp"
#include "base/counters.hpp"
#include "base/settings.hpp"
#include "base/wait_timer.hpp"
#include "c/environment/thread_levels.hpp"
#include "c/string_results.hpp"
#include "runtime/runtime.hpp"

namespace transom::shim {
namespace {

std::mutex tool_mutex;
int tool_users = 0;
// The ABI reserves the numbers below this for predefined handles.
std::uintptr_t last_handle = 4096;

/// The one category holds every variable.
constexpr std::string_view category_name = "transom";

int list_members(int category, int capacity, int *indices, std::size_t members) {
  return tool_call([&] {
    if (category != 0) return MPI_T_ERR_INVALID_INDEX;
    if (capacity < 0 || (capacity > 0 && indices == nullptr)) return MPI_T_ERR_INVALID;
    std::iota(indices, indices + std::min<std::size_t>(capacity, members), 0);
    return MPI_SUCCESS;
  });
}

}  // namespace

int tool_call(FunctionRef<int()> body) noexcept {
  const std::lock_guard guard(tool_mutex);
  if (tool_users == 0) return MPI_T_ERR_NOT_INITIALIZED;
  try {
    return body();
  } catch (const std::bad_alloc &) {
    return MPI_T_ERR_MEMORY;
  } catch (const Error &) {
    return MPI_T_ERR_INVALID;
  }
}

void give_result(char *buffer, int *length, std::string_view value) {
  if (length == nullptr) return;
  // Unlike the info calls, these report the length of what they wrote.
  const bool is_query = buffer == nullptr || *length <= 0;
  *length = 1 + (is_query ? static_cast<int>(value.size()) : copy_string(value, buffer, *length));
}

int give_number(int *result, std::size_t number) {
  return tool_call([&] {
    if (result == nullptr) return MPI_T_ERR_INVALID;
    *result = static_cast<int>(number);
    return MPI_SUCCESS;
  });
}

std::uintptr_t next_tool_handle() { return ++last_handle; }

void pcontrol(int /*level*/) {}

void total_waits(MPI_Count *total) { wait_total = total; }

int t_init_thread(int required, int *provided) {
  if (provided == nullptr) return MPI_T_ERR_INVALID;
  const std::lock_guard guard(tool_mutex);
  try {
    if (tool_users == 0 && !runtime::is_started()) settings::read_environment();
  } catch (const std::exception &) {
    return MPI_T_ERR_CANNOT_INIT;  // MPI_Init will name the setting that is wrong.
  }
  ++tool_users;
  *provided = granted_thread_level(required).value;
  return MPI_SUCCESS;
}

int t_finalize() {
  return tool_call([] {
    if (--tool_users == 0) {
      drop_control_handles();
      drop_performance_sessions();
    }
    return MPI_SUCCESS;
  });
}

int t_category_get_num(int *num_cat) { return give_number(num_cat, 1); }

int t_category_changed(int *update_number) { return give_number(update_number, 0); }

int t_category_get_index(const char *name, int *cat_index) {
  return tool_call([&] {
    if (name == nullptr || cat_index == nullptr) return MPI_T_ERR_INVALID;
    if (name != category_name) return MPI_T_ERR_INVALID_NAME;
    *cat_index = 0;
    return MPI_SUCCESS;
  });
}

int t_category_get_info(int cat_index, char *name, int *name_len, char *desc, int *desc_len,
                        int *num_cvars, int *num_pvars, int *num_categories) {
  return tool_call([&] {
    if (cat_index != 0) return MPI_T_ERR_INVALID_INDEX;
    give_result(name, name_len, category_name);
    give_result(desc, desc_len, "All of Transom's settings and counters.");
    give_result(num_cvars, static_cast<int>(settings::all().size()));
    give_result(num_pvars, static_cast<int>(counters::all().size()));
    give_result(num_categories, 0);
    return MPI_SUCCESS;
  });
}

int t_category_get_num_events(int cat_index, int *num_events) {
  const int code = list_members(cat_index, 0, nullptr, 0);
  return code != MPI_SUCCESS ? code : give_number(num_events, 0);
}

int t_category_get_cvars(int cat_index, int len, int *indices) {
  return list_members(cat_index, len, indices, settings::all().size());
}

int t_category_get_pvars(int cat_index, int len, int *indices) {
  return list_members(cat_index, len, indices, counters::all().size());
}

int t_category_get_events(int cat_index, int len, int *indices) {
  return list_members(cat_index, len, indices, 0);
}

int t_category_get_categories(int cat_index, int len, int *indices) {
  return list_members(cat_index, len, indices, 0);
}

}  // namespace transom::shim
