#include "comm/transfers.hpp"

#include "transport/engine.hpp"

namespace transom::comm {

void Request::wait_for_completion() const {
  transport::wait_until([this] { return is_complete(); }, [this] { return "for " + subject(); },
                        [this] { return needed_ranks(); });
}

std::string describe(const Communicator *communicator, const Address &address) {
  const std::string tag = address.tag == any_tag ? "any tag" : text("tag ", address.tag);
  if (communicator == nullptr) return text("rank ", address.peer, " of the job with ", tag);
  const std::string peer = address.peer == any_source
                               ? "any rank"
                               : text("rank ", communicator->peers().rank_of(address.peer));
  return text(peer, " with ", tag, " on ", communicator->description());
}

std::string Send::subject() const {
  return text("the receipt of ", buffer_.bytes(), " bytes by ", describe(communicator_, address_));
}

std::string Receive::subject() const {
  return text("a message from ", describe(communicator_, address_));
}

std::vector<int> Send::needed_ranks() const {
  return is_offered_ ? std::vector{address_.peer} : std::vector<int>();
}

std::vector<int> Receive::needed_ranks() const {
  return is_linked() && address_.peer != any_source ? std::vector{address_.peer}
                                                    : std::vector<int>();
}

void Receive::check() const {
  if (message_bytes_ > stored_bytes_)
    fail(ErrorClass::truncate, "the message from ", describe(communicator_, matched_), " has ",
         message_bytes_, " bytes, but the buffer holds ", stored_bytes_);
  // Contiguous buffers are exempt: programs receive raw bytes into them. A pair has two elements.
  const datatype::Datatype &type = *buffer_.type;
  if (!type.is_dense() && type.element() < datatype::Element::float_int &&
      message_bytes_ % type.basic()->size() != 0) {
    fail(ErrorClass::type, "the message from ", describe(communicator_, matched_), " has ",
         message_bytes_, " bytes, which ends inside an element of ", type.description());
  }
}

}  // namespace transom::comm
