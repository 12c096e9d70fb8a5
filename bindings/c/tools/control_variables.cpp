#include <climits>
#include <map>

#include "api/tools.hpp"
#include "base/settings.hpp"
#include "c/tools/tool_interface.hpp"
#include "runtime/runtime.hpp"

// Each setting is a control variable. One that takes words is an int with an enumeration.
namespace transom::shim {
namespace {

/// Never destroyed, since a program may call MPI from its own exit handlers.
std::map<std::uintptr_t, Setting *> &handles() {
  static auto *const instance = new std::map<std::uintptr_t, Setting *>;
  return *instance;
}

Setting *setting_at(std::intptr_t index) {
  return index >= 0 && index < std::ssize(settings::all()) ? settings::all()[index] : nullptr;
}

bool is_wide(const Setting &setting) { return setting.most() > INT_MAX; }

/// An enumeration's handle is the index of its setting plus one, since zero is the null handle.
MPI_T_enum enumeration_of(int index) {
  if (setting_at(index)->words().empty()) return MPI_T_ENUM_NULL;
  return reinterpret_cast<MPI_T_enum>(std::intptr_t{index} + 1);
}

int with_enumeration(MPI_T_enum enumeration, FunctionRef<int(const Setting &)> body) {
  return tool_call([&] {
    const Setting *setting = setting_at(reinterpret_cast<std::intptr_t>(enumeration) - 1);
    return setting && !setting->words().empty() ? body(*setting) : MPI_T_ERR_INVALID_HANDLE;
  });
}

int with_setting(MPI_T_cvar_handle handle, const void *buffer, FunctionRef<int(Setting &)> body) {
  return tool_call([&] {
    const auto found = handles().find(number_of(handle));
    if (found == handles().end()) return MPI_T_ERR_INVALID_HANDLE;
    return buffer == nullptr ? MPI_T_ERR_INVALID : body(*found->second);
  });
}

}  // namespace

void drop_control_handles() { handles().clear(); }

int t_cvar_get_num(int *num_cvar) { return give_number(num_cvar, settings::all().size()); }

int t_cvar_get_index(const char *name, int *cvar_index) {
  return tool_call([&] { return find_by_name(settings::all(), name, cvar_index); });
}

int t_cvar_get_info(int cvar_index, char *name, int *name_len, int *verbosity,
                    MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                    int *bind, int *scope) {
  return tool_call([&] {
    const Setting *setting = setting_at(cvar_index);
    if (setting == nullptr) return MPI_T_ERR_INVALID_INDEX;
    give_result(name, name_len, setting->name());
    give_result(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    give_result(datatype, is_wide(*setting) ? MPI_COUNT : MPI_INT);
    give_result(enumtype, enumeration_of(cvar_index));
    give_result(desc, desc_len, setting->description());
    give_result(bind, MPI_T_BIND_NO_OBJECT);
    give_result(scope, MPI_T_SCOPE_ALL_EQ);
    return MPI_SUCCESS;
  });
}

int t_cvar_handle_alloc(int cvar_index, void * /*obj_handle*/, MPI_T_cvar_handle *handle,
                        int *count) {
  return tool_call([&] {
    Setting *setting = setting_at(cvar_index);
    if (setting == nullptr) return MPI_T_ERR_INVALID_INDEX;
    if (handle == nullptr || count == nullptr) return MPI_T_ERR_INVALID;
    const auto number = next_tool_handle();
    handles().emplace(number, setting);
    *handle = reinterpret_cast<MPI_T_cvar_handle>(number);
    *count = 1;
    return MPI_SUCCESS;
  });
}

int t_cvar_handle_free(MPI_T_cvar_handle *handle) {
  return tool_call([&] {
    if (handle == nullptr) return MPI_T_ERR_INVALID;
    if (handles().erase(number_of(*handle)) == 0) return MPI_T_ERR_INVALID_HANDLE;
    *handle = MPI_T_CVAR_HANDLE_NULL;
    return MPI_SUCCESS;
  });
}

int t_cvar_read(MPI_T_cvar_handle handle, void *buf) {
  return with_setting(handle, buf, [&](const Setting &setting) {
    if (is_wide(setting)) {
      *static_cast<MPI_Count *>(buf) = setting.value();
    } else {
      *static_cast<int *>(buf) = static_cast<int>(setting.value());
    }
    return MPI_SUCCESS;
  });
}

int t_cvar_write(MPI_T_cvar_handle handle, const void *buf) {
  return with_setting(handle, buf, [&](Setting &setting) {
    // The core's threads read settings without a lock, and some shape its start.
    if (runtime::is_started()) return MPI_T_ERR_CVAR_SET_NOT_NOW;
    setting.override_with(is_wide(setting) ? *static_cast<const MPI_Count *>(buf)
                                           : *static_cast<const int *>(buf));
    return MPI_SUCCESS;
  });
}

int t_enum_get_info(MPI_T_enum enumtype, int *num, char *name, int *name_len) {
  return with_enumeration(enumtype, [&](const Setting &setting) {
    give_result(num, static_cast<int>(setting.words().size()));
    give_result(name, name_len, setting.name());
    return MPI_SUCCESS;
  });
}

int t_enum_get_item(MPI_T_enum enumtype, int index, int *value, char *name, int *name_len) {
  return with_enumeration(enumtype, [&](const Setting &setting) {
    if (index < 0 || index >= std::ssize(setting.words())) return MPI_T_ERR_INVALID_INDEX;
    give_result(value, index);
    give_result(name, name_len, setting.words()[index]);
    return MPI_SUCCESS;
  });
}

}  // namespace transom::shim
