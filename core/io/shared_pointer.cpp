#include "io/shared_pointer.hpp"

namespace transom::io {

SharedPointer::SharedPointer(comm::Communicator &communicator, const std::string &file)
    : is_owner_(communicator.rank() == 0) {
  if (communicator.size() == 1) return;
  window_.emplace(communicator, is_owner_ ? sizeof own_words_ : 0, "shared pointer of " + file);
}

std::int64_t SharedPointer::advance(std::int64_t bytes) {
  if (!window_) return own_words_[word_].fetch_add(bytes);
  return window_->fetch_and_apply(datatype::Operation::sum, bytes, 0, word_ * sizeof bytes);
}

void SharedPointer::set(std::int64_t position) { store(word_, position); }

void SharedPointer::prepare_reset() {
  if (is_owner_) store(word_ ^ 1, 0);
}

void SharedPointer::store(int word, std::int64_t position) {
  if (!window_) return own_words_[word].store(position);
  window_->fetch_and_apply(datatype::Operation::replace, position, 0, word * sizeof position);
}

}  // namespace transom::io
