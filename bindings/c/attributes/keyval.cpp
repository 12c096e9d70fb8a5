#include "c/attributes/keyval.hpp"

#include <climits>
#include <mutex>
#include <unordered_map>

#include "api/attributes.hpp"

namespace transom::shim {
namespace {

// The ABI reserves the numbers below this for predefined keys.
constexpr int first_number = 4096;

struct Registration {
  std::weak_ptr<Keyval> keyval;
  /// The program's own share, until it frees the key.
  std::shared_ptr<Keyval> held;
};

std::mutex registry_mutex;
int next_number = first_number;

/// Never destroyed, since a program may call MPI from its own exit handlers.
std::unordered_map<int, Registration> &registry() {
  static auto *const instance = new std::unordered_map<int, Registration>;
  return *instance;
}

std::shared_ptr<Keyval> find_keyval(int number) {
  const std::lock_guard guard(registry_mutex);
  const auto found = registry().find(number);
  return found == registry().end() ? nullptr : found->second.keyval.lock();
}

bool is_predefined(int number) {
  return (number >= MPI_TAG_UB && number <= MPI_UNIVERSE_SIZE) ||
         (number >= MPI_WIN_BASE && number <= MPI_WIN_MODEL);
}

template <class Handle>
int create(AttributeCallbacks<Handle> callbacks, void *extra_state) {
  const auto keyval = std::make_shared<Keyval>(callbacks, extra_state);
  const std::lock_guard guard(registry_mutex);
  int number = 0;
  do {
    number = next_number;
    next_number = number == INT_MAX ? first_number : number + 1;
  } while (!registry().try_emplace(number, Registration{keyval, keyval}).second);
  return keyval->number = number;
}

/// Libraries free their key from its delete callback, once for each object, so a repeat is allowed
/// while the key is in use.
template <class Handle>
void release(int *number) {
  const auto keyval = lookup_keyval<Handle>(*number);
  const std::lock_guard guard(registry_mutex);
  registry().at(keyval->number).held.reset();
  *number = MPI_KEYVAL_INVALID;
}

}  // namespace

Keyval::~Keyval() {
  const std::lock_guard guard(registry_mutex);
  registry().erase(number);
}

template <class Handle>
std::shared_ptr<Keyval> lookup_keyval(int number) {
  const char *const noun = HandleTraits<Handle>::kind.noun;
  auto keyval = find_keyval(number);
  if (keyval && std::holds_alternative<AttributeCallbacks<Handle>>(keyval->callbacks))
    return keyval;
  if (keyval) fail(ErrorClass::keyval, "the key ", number, " was not made for a ", noun);
  if (number == MPI_KEYVAL_INVALID) fail(ErrorClass::keyval, "the key is MPI_KEYVAL_INVALID");
  if (is_predefined(number)) {
    fail(ErrorClass::keyval, "the key ", number,
         " is predefined: it can only be read, and only from its own kind of object");
  }
  fail(ErrorClass::keyval, "the key ", number, " was freed, or never made");
}

template std::shared_ptr<Keyval> lookup_keyval<MPI_Comm>(int);
template std::shared_ptr<Keyval> lookup_keyval<MPI_Datatype>(int);
template std::shared_ptr<Keyval> lookup_keyval<MPI_Win>(int);

void comm_create_keyval(MPI_Comm_copy_attr_function *copy, MPI_Comm_delete_attr_function *erase,
                        int *keyval, void *extra_state) {
  *keyval = create<MPI_Comm>({copy, erase}, extra_state);
}

void keyval_create(MPI_Copy_function *copy, MPI_Delete_function *erase, int *keyval,
                   void *extra_state) {
  comm_create_keyval(copy, erase, keyval, extra_state);
}

void type_create_keyval(MPI_Type_copy_attr_function *copy, MPI_Type_delete_attr_function *erase,
                        int *keyval, void *extra_state) {
  *keyval = create<MPI_Datatype>({copy, erase}, extra_state);
}

void win_create_keyval(MPI_Win_copy_attr_function *copy, MPI_Win_delete_attr_function *erase,
                       int *keyval, void *extra_state) {
  *keyval = create<MPI_Win>({copy, erase}, extra_state);
}

void comm_free_keyval(int *keyval) { release<MPI_Comm>(keyval); }
void keyval_free(int *keyval) { release<MPI_Comm>(keyval); }
void type_free_keyval(int *keyval) { release<MPI_Datatype>(keyval); }
void win_free_keyval(int *keyval) { release<MPI_Win>(keyval); }

}  // namespace transom::shim
