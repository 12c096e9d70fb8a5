#include "c/attributes/attributes.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <optional>

#include "api/attributes.hpp"
#include "base/biased_lock.hpp"
#include "c/attributes/keyval.hpp"
#include "c/attributes/world_attributes.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/datatypes/datatype_object.hpp"
#include "c/errors/raising.hpp"
#include "c/one_sided/win_object.hpp"

namespace transom::shim {
namespace {

/// Guards every object's attributes. Callbacks run without it, since they may call MPI.
constinit BiasedLock attributes_lock;

using Attributes = std::vector<Attribute>;

template <class Handle>
Attributes &attributes_of(Handle handle) {
  return lookup(handle, HandleTraits<Handle>::kind.noun).labels.attributes;
}

std::optional<void *> read(const Attributes &attributes, const std::shared_ptr<Keyval> &keyval) {
  const std::lock_guard guard(attributes_lock);
  const auto found = std::ranges::find(attributes, keyval, &Attribute::keyval);
  if (found == attributes.end()) return std::nullopt;
  return found->value;
}

void write(Attributes &attributes, const Attribute &attribute) {
  const std::lock_guard guard(attributes_lock);
  const auto found = std::ranges::find(attributes, attribute.keyval, &Attribute::keyval);
  if (found == attributes.end()) {
    attributes.push_back(attribute);
  } else {
    found->value = attribute.value;
  }
}

Attributes snapshot(const Attributes &attributes) {
  const std::lock_guard guard(attributes_lock);
  return attributes;
}

/// Runs a callback, which may make MPI calls of its own, and fails if it does.
template <class Callback>
void run_callback(const char *which, const Keyval &keyval, Callback callback) {
  const char *const this_call = current_call;
  const int code = callback();
  current_call = this_call;
  if (code == MPI_SUCCESS) return;
  throw callback_error(code, text("the ", which, " callback of the key ", keyval.number));
}

/// Tells the key's delete callback that its value is going, if it has one here.
template <class Handle>
void announce_deletion(Handle handle, const std::shared_ptr<Keyval> &keyval) {
  const auto value = read(attributes_of(handle), keyval);
  const auto erase = std::get<AttributeCallbacks<Handle>>(keyval->callbacks).erase;
  if (!value || erase == nullptr) return;
  run_callback("delete", *keyval,
               [&] { return erase(handle, keyval->number, *value, keyval->extra_state); });
}

template <class Handle>
void remove(Handle handle, const std::shared_ptr<Keyval> &keyval) {
  announce_deletion(handle, keyval);
  Attributes &attributes = attributes_of(handle);
  const std::lock_guard guard(attributes_lock);
  std::erase_if(attributes, [&](const Attribute &attribute) { return attribute.keyval == keyval; });
}

template <class Handle>
void set(Handle handle, int number, void *value) {
  const auto keyval = lookup_keyval<Handle>(number);
  announce_deletion(handle, keyval);
  write(attributes_of(handle), {keyval, value});
}

void give(std::optional<void *> value, void *attribute_val, int *flag) {
  *flag = value.has_value();
  if (value) std::memcpy(attribute_val, &*value, sizeof *value);
}

template <class Handle>
void copy_all(Handle from, Handle to) {
  // The ABI gives MPI_COMM_DUP_FN and its kin this value.
  const auto duplicate = reinterpret_cast<std::uintptr_t>(MPI_COMM_DUP_FN);
  for (const Attribute &listed : snapshot(attributes_of(from))) {
    const Keyval &keyval = *listed.keyval;
    const auto copy = std::get<AttributeCallbacks<Handle>>(keyval.callbacks).copy;
    // An earlier callback may have changed or deleted it.
    const auto original = read(attributes_of(from), listed.keyval);
    if (copy == nullptr || !original) continue;
    void *value = *original;
    int is_copied = 1;
    if (reinterpret_cast<std::uintptr_t>(copy) != duplicate) {
      is_copied = 0;
      run_callback("copy", keyval, [&] {
        return copy(from, keyval.number, keyval.extra_state, *original, &value, &is_copied);
      });
    }
    if (is_copied != 0) write(attributes_of(to), {listed.keyval, value});
  }
}

/// Last set, first deleted. A callback may set further attributes.
template <class Handle>
void delete_all(Handle handle) {
  for (Attributes left; !(left = snapshot(attributes_of(handle))).empty();) {
    for (; !left.empty(); left.pop_back()) remove(handle, left.back().keyval);
  }
}

/// The failed copy is the error to report, so one from a delete callback is dropped.
template <class Handle>
void copy_all_or_discard(Handle from, Handle to) {
  try {
    copy_all(from, to);
  } catch (...) {
    try {
      delete_all(to);
    } catch (const Error &) {
    }
    retire(&to);
    throw;
  }
}

}  // namespace

void copy_attributes(MPI_Comm from, MPI_Comm to) { copy_all_or_discard(from, to); }
void copy_attributes(MPI_Datatype from, MPI_Datatype to) { copy_all_or_discard(from, to); }
void delete_attributes(MPI_Comm comm) { delete_all(comm); }
void delete_attributes(MPI_Datatype datatype) { delete_all(datatype); }
void delete_attributes(MPI_Win win) { delete_all(win); }

void comm_set_attr(MPI_Comm comm, int keyval, void *attribute_val) {
  set(comm, keyval, attribute_val);
}

void comm_get_attr(CommObject &comm, int keyval, void *attribute_val, int *flag) {
  int *const predefined = world_attribute(keyval);
  give(predefined ? predefined : read(comm.labels.attributes, lookup_keyval<MPI_Comm>(keyval)),
       attribute_val, flag);
}

void comm_delete_attr(MPI_Comm comm, int keyval) { remove(comm, lookup_keyval<MPI_Comm>(keyval)); }

void attr_put(MPI_Comm comm, int keyval, void *attribute_val) {
  comm_set_attr(comm, keyval, attribute_val);
}

void attr_get(CommObject &comm, int keyval, void *attribute_val, int *flag) {
  comm_get_attr(comm, keyval, attribute_val, flag);
}

void attr_delete(MPI_Comm comm, int keyval) { comm_delete_attr(comm, keyval); }

void type_set_attr(MPI_Datatype datatype, int keyval, void *attribute_val) {
  set(datatype, keyval, attribute_val);
}

void type_get_attr(DatatypeObject &datatype, int keyval, void *attribute_val, int *flag) {
  give(read(datatype.labels.attributes, lookup_keyval<MPI_Datatype>(keyval)), attribute_val, flag);
}

void type_delete_attr(MPI_Datatype datatype, int keyval) {
  remove(datatype, lookup_keyval<MPI_Datatype>(keyval));
}

void win_set_attr(MPI_Win win, int keyval, void *attribute_val) { set(win, keyval, attribute_val); }

void win_get_attr(WinObject &win, int keyval, void *attribute_val, int *flag) {
  void *predefined = nullptr;
  give(win.get_predefined_attribute(keyval, &predefined)
           ? predefined
           : read(win.labels.attributes, lookup_keyval<MPI_Win>(keyval)),
       attribute_val, flag);
}

void win_delete_attr(MPI_Win win, int keyval) { remove(win, lookup_keyval<MPI_Win>(keyval)); }

}  // namespace transom::shim
