#include <map>
#include <utility>

#include "api/tools.hpp"
#include "base/counters.hpp"
#include "c/tools/tool_interface.hpp"

// Each counter is a performance variable.
namespace transom::shim {
namespace {

/// One handle's view of a counter: what it has gained while started.
class Measurement {
 public:
  explicit Measurement(const Counter &counter) : counter_(&counter) {}

  std::uint64_t read() {
    const std::uint64_t now = counter_->value();
    if (is_started_) value_ += now - last_seen_;
    last_seen_ = now;
    return value_;
  }
  std::uint64_t exchange(std::uint64_t value) {
    read();
    return std::exchange(value_, value);
  }
  void set_started(bool is_started) {
    read();
    is_started_ = is_started;
  }

 private:
  const Counter *counter_;
  std::uint64_t value_ = 0;
  std::uint64_t last_seen_ = 0;
  bool is_started_ = false;
};

using Measurements = std::map<std::uintptr_t, Measurement>;

/// Never destroyed, since a program may call MPI from its own exit handlers.
std::map<std::uintptr_t, Measurements> &sessions() {
  static auto *const instance = new std::map<std::uintptr_t, Measurements>;
  return *instance;
}

const Counter *counter_at(int index) {
  return index >= 0 && index < std::ssize(counters::all()) ? counters::all()[index] : nullptr;
}

int with_session(MPI_T_pvar_session session, FunctionRef<int(Measurements &)> body) {
  return tool_call([&] {
    const auto found = sessions().find(number_of(session));
    return found == sessions().end() ? MPI_T_ERR_INVALID_SESSION : body(found->second);
  });
}

int with_one(MPI_T_pvar_session session, MPI_T_pvar_handle handle, bool has_buffer,
             FunctionRef<void(Measurement &)> body) {
  return with_session(session, [&](Measurements &measurements) {
    const auto found = measurements.find(number_of(handle));
    if (found == measurements.end()) return MPI_T_ERR_INVALID_HANDLE;
    if (!has_buffer) return MPI_T_ERR_INVALID;
    body(found->second);
    return MPI_SUCCESS;
  });
}

int with_one_or_all(MPI_T_pvar_session session, MPI_T_pvar_handle handle,
                    FunctionRef<void(Measurement &)> body) {
  if (handle != MPI_T_PVAR_ALL_HANDLES) return with_one(session, handle, true, body);
  return with_session(session, [&](Measurements &measurements) {
    for (auto &[number, measurement] : measurements) body(measurement);
    return MPI_SUCCESS;
  });
}

}  // namespace

void drop_performance_sessions() { sessions().clear(); }

int t_pvar_get_num(int *num_pvar) { return give_number(num_pvar, counters::all().size()); }

int t_pvar_get_index(const char *name, int var_class, int *pvar_index) {
  return tool_call([&] {
    if (var_class != MPI_T_PVAR_CLASS_COUNTER) return MPI_T_ERR_INVALID_NAME;
    return find_by_name(counters::all(), name, pvar_index);
  });
}

int t_pvar_get_info(int pvar_index, char *name, int *name_len, int *verbosity, int *var_class,
                    MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                    int *bind, int *readonly, int *continuous, int *atomic) {
  return tool_call([&] {
    const Counter *counter = counter_at(pvar_index);
    if (counter == nullptr) return MPI_T_ERR_INVALID_INDEX;
    give_result(name, name_len, counter->name());
    give_result(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    give_result(var_class, MPI_T_PVAR_CLASS_COUNTER);
    give_result(datatype, MPI_UNSIGNED_LONG_LONG);
    give_result(enumtype, MPI_T_ENUM_NULL);
    give_result(desc, desc_len, counter->description());
    give_result(bind, MPI_T_BIND_NO_OBJECT);
    give_result(readonly, 0);
    give_result(continuous, 0);
    give_result(atomic, 1);
    return MPI_SUCCESS;
  });
}

int t_pvar_session_create(MPI_T_pvar_session *session) {
  return tool_call([&] {
    if (session == nullptr) return MPI_T_ERR_INVALID;
    const auto number = next_tool_handle();
    sessions().try_emplace(number);
    *session = reinterpret_cast<MPI_T_pvar_session>(number);
    return MPI_SUCCESS;
  });
}

int t_pvar_session_free(MPI_T_pvar_session *session) {
  return tool_call([&] {
    if (session == nullptr) return MPI_T_ERR_INVALID;
    if (sessions().erase(number_of(*session)) == 0) return MPI_T_ERR_INVALID_SESSION;
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
  });
}

int t_pvar_handle_alloc(MPI_T_pvar_session session, int pvar_index, void * /*obj_handle*/,
                        MPI_T_pvar_handle *handle, int *count) {
  return with_session(session, [&](Measurements &measurements) {
    const Counter *counter = counter_at(pvar_index);
    if (counter == nullptr) return MPI_T_ERR_INVALID_INDEX;
    if (handle == nullptr || count == nullptr) return MPI_T_ERR_INVALID;
    const auto number = next_tool_handle();
    measurements.try_emplace(number, *counter);
    *handle = reinterpret_cast<MPI_T_pvar_handle>(number);
    *count = 1;
    return MPI_SUCCESS;
  });
}

int t_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle *handle) {
  return with_session(session, [&](Measurements &measurements) {
    if (handle == nullptr) return MPI_T_ERR_INVALID;
    if (measurements.erase(number_of(*handle)) == 0) return MPI_T_ERR_INVALID_HANDLE;
    *handle = MPI_T_PVAR_HANDLE_NULL;
    return MPI_SUCCESS;
  });
}

int t_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  return with_one_or_all(session, handle, [](Measurement &each) { each.set_started(true); });
}

int t_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  return with_one_or_all(session, handle, [](Measurement &each) { each.set_started(false); });
}

int t_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  return with_one_or_all(session, handle, [](Measurement &each) { each.exchange(0); });
}

int t_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf) {
  return with_one(session, handle, buf != nullptr, [&](Measurement &measurement) {
    *static_cast<unsigned long long *>(buf) = measurement.read();
  });
}

int t_pvar_readreset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf) {
  return with_one(session, handle, buf != nullptr, [&](Measurement &measurement) {
    *static_cast<unsigned long long *>(buf) = measurement.exchange(0);
  });
}

int t_pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void *buf) {
  return with_one(session, handle, buf != nullptr, [&](Measurement &measurement) {
    measurement.exchange(*static_cast<const unsigned long long *>(buf));
  });
}

}  // namespace transom::shim
