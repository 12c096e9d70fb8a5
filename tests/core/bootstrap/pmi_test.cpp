#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <thread>

#include "base/error.hpp"
#include "bootstrap/pmi_message.hpp"
#include "bootstrap/process_mapping.hpp"
#include "bootstrap/wait_board.hpp"

namespace transom::bootstrap {
namespace {

using Hosts = std::vector<int>;
using Notes = std::vector<std::string>;

TEST(PmiMessage, ReadsFieldsInAnyOrderAndSpacing) {
  const PmiMessage message("rc=-1  cmd=get_result msg=not found value=a=b\r");
  EXPECT_EQ(message.command(), "get_result");
  EXPECT_EQ(message.field("value"), "a=b");
  EXPECT_EQ(message.integer("rc"), -1);
  EXPECT_FALSE(message.succeeded());
  EXPECT_FALSE(message.find("key"));
  EXPECT_TRUE(PmiMessage("cmd=barrier_out").succeeded());
}

TEST(PmiMessage, RefusesWhatIsNoMessage) {
  EXPECT_THROW(PmiMessage(""), Error);
  EXPECT_THROW(PmiMessage("mcmd=spawn"), Error);
  EXPECT_THROW(PmiMessage("cmd=put").field("key"), Error);
  EXPECT_THROW(PmiMessage("cmd=abort exitcode=99999999999").integer("exitcode"), Error);
}

TEST(PmiMessage, TakesWholeLinesUpToTheLimit) {
  std::string input = "cmd=a\ncmd=b";
  EXPECT_EQ(take_line(input), "cmd=a");
  EXPECT_FALSE(take_line(input));
  EXPECT_EQ(input, "cmd=b");
  input.assign(longest_pmi_line + 1, 'x');
  EXPECT_THROW(take_line(input), Error);
}

TEST(PmiMessage, AnyValueSurvivesAMessage) {
  EXPECT_TRUE(rc::check([](const std::string &bytes) {
    std::string input = "cmd=put value=" + encode_value(bytes) + " key=k\n";
    const PmiMessage message(take_line(input).value());
    RC_ASSERT(decode_value(message.field("value")) == bytes);
    RC_ASSERT(message.field("key") == "k");
  }));
  for (const char *broken : {"%", "%4", "%4g", "%-1"}) EXPECT_THROW(decode_value(broken), Error);
}

TEST(ProcessMapping, RepeatsItsBlocks) {
  EXPECT_EQ(parse_process_mapping("(vector,(0,1,1))", 3), (Hosts{0, 0, 0}));
  EXPECT_EQ(parse_process_mapping("(vector,(0,2,2))", 6), (Hosts{0, 0, 1, 1, 0, 0}));
  EXPECT_EQ(parse_process_mapping("(vector,(0,1,3),(1,2,1))", 5), (Hosts{0, 0, 0, 1, 2}));
}

TEST(ProcessMapping, NumbersHostsWithoutGaps) {
  EXPECT_EQ(parse_process_mapping("(vector,(7,1,1),(2,1,1))", 3), (Hosts{0, 1, 0}));
  EXPECT_EQ(parse_process_mapping("(vector,(2147483647,2147483647,1))", 2), (Hosts{0, 1}));
  EXPECT_EQ(number_hosts({"b", "a", "b"}), (Hosts{0, 1, 0}));
}

TEST(ProcessMapping, RefusesOtherTexts) {
  for (const char *text : {"", "(vector)", "(vector,(0,0,1))", "(vector,(0,1,0))",
                           "(vector,(-1,1,1))", "(vector,(0,1,1)", "(vector,(0,1))"}) {
    EXPECT_FALSE(parse_process_mapping(text, 2)) << text;
  }
}

TEST(WaitBoard, KeepsOneNoteForEachThread) {
  const FileDescriptor file = WaitBoard::create_file(2);
  const auto writer = WaitBoard::map(file.get(), 2);
  const auto reader = WaitBoard::map(file.get(), 2);
  writer->write(1, "first");
  writer->write(1, "second");
  std::thread([&] { writer->write(1, std::string(1000, 'x')); }).join();
  const std::string cut(WaitBoard::longest_note, 'x');
  EXPECT_EQ(reader->read(0), Notes{});
  EXPECT_EQ(reader->read(1), (Notes{"second", cut}));
  writer->write(1, "");
  EXPECT_EQ(reader->read(1), Notes{cut});
}

TEST(WaitBoard, LeavesOtherFilesAlone) {
  const FileDescriptor file = WaitBoard::create_file(2);
  EXPECT_FALSE(WaitBoard::map(file.get(), 3));
  EXPECT_FALSE(WaitBoard::map(STDERR_FILENO, 2));
}

}  // namespace
}  // namespace transom::bootstrap
