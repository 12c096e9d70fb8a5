#include "bootstrap/pmi_message.hpp"
#include "bootstrap/process_mapping.hpp"
#include "fuzzer.hpp"

using namespace transom::bootstrap;

void try_input(std::string_view input) {
  require(decode_value(encode_value(input)) == input);
  ignoring_errors([&] { decode_value(input); });
  if (const auto hosts = parse_process_mapping(input, 7)) require(hosts->size() == 7);
  for (std::string rest(input); const auto line = take_line(rest);) {
    const PmiMessage message(*line);
    message.succeeded();
    message.integer("size");
  }
}
