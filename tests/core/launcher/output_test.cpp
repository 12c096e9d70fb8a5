#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/error.hpp"
#include "launcher/hang_report.hpp"
#include "launcher/line_merger.hpp"
#include "launcher/pmi_server.hpp"
#include "launcher/words.hpp"

namespace transom::launcher {
namespace {

using namespace std::chrono_literals;

constexpr Time start{};

LineMerger two_streams() {
  LineMerger merger(5s);
  merger.add_stream("0:");
  merger.add_stream("1:");
  return merger;
}

TEST(LineMerger, ShowsAPromptAndHoldsOthersUntilItsLineEnds) {
  LineMerger merger = two_streams();
  merger.receive(0, "n? ", start);
  EXPECT_EQ(merger.take(start), "");
  EXPECT_EQ(merger.take(merger.next_deadline().value()), "0:n? ");
  merger.receive(1, "other\n", start + 1s);
  EXPECT_EQ(merger.take(start + 2s), "");
  merger.receive(0, "ok\n", start + 3s);
  EXPECT_EQ(merger.take(start + 3s), "ok\n1:other\n");
  EXPECT_FALSE(merger.next_deadline());
}

TEST(LineMerger, BreaksALineThatHoldsOthersForTooLong) {
  LineMerger merger = two_streams();
  merger.receive(0, "n? ", start);
  EXPECT_EQ(merger.take(start + 1s), "0:n? ");
  merger.receive(1, "other\n", start + 1s);
  EXPECT_EQ(merger.next_deadline(), start + 6s);
  EXPECT_EQ(merger.take(start + 6s), "\n1:other\n");
}

TEST(LineMerger, AnyInterleavingKeepsEachLineWholeAndInOrder) {
  EXPECT_TRUE(rc::check([] {
    LineMerger merger = two_streams();
    std::string sent[2];
    std::string merged;
    Time time = start;
    for (int step = *rc::gen::inRange(0, 30); step > 0; --step) {
      const int stream = *rc::gen::element(0, 1);
      const std::string piece = *rc::gen::element<std::string>("a", "b\n", "\nc", "d\ne\n");
      time += *rc::gen::element(0, 1) * 150ms;
      sent[stream] += piece;
      merged += merger.take(time);
      merger.receive(stream, piece, time);
      merged += merger.take(time);
    }
    merger.end(0);
    merger.end(1);
    merged += merger.take(time);
    std::string received[2];
    for (const auto line : split(merged, "\n"))
      received[line[0] - '0'] += text(line.substr(2), '\n');
    for (const int stream : {0, 1}) {
      if (!sent[stream].empty() && !sent[stream].ends_with('\n')) sent[stream] += '\n';
      RC_ASSERT(received[stream] == sent[stream]);
    }
  }));
}

TEST(HangReport, RanksWithTheSameWaitShareALine) {
  EXPECT_EQ(hang_report({{"a"}, {"a", "a"}, {"a", "b"}, {"c"}, {"a"}}),
            "  ranks 0-2, 4: a\n  rank 2: b\n  rank 3: c\n");
}

TEST(HangReport, NamesStayText) {
  EXPECT_EQ(printable("a\n\x1b[2J\xc2\x9b\xff gr\xc3\xbcn\xe2"),
            "a\\x0a\\x1b[2J\\xc2\\x9b\\xff gr\xc3\xbcn\\xe2");
}

TEST(PmiServer, ReleasesABarrierOnlyWhenAllHaveEntered) {
  PmiServer server({0, 1}, "");
  EXPECT_TRUE(server.handle(1, "cmd=barrier_in").empty());
  EXPECT_THROW(server.handle(1, "cmd=barrier_in"), Error);
  EXPECT_EQ(server.handle(0, "cmd=barrier_in").size(), 2U);
  EXPECT_EQ(server.ranks_in_barrier(), 0);
}

TEST(PmiServer, RefusesWhatItCannotServe) {
  PmiServer server({0}, "");
  EXPECT_TRUE(server.handle(0, "cmd=init pmi_version=2").at(0).line.ends_with("rc=-1\n"));
  EXPECT_TRUE(server.handle(0, "cmd=init pmi_version=1").at(0).line.ends_with("rc=0\n"));
  for (const char *line : {"cmd=init pmi_version=1", "cmd=spawn", "cmd=put key=a", "noise"}) {
    EXPECT_THROW(server.handle(0, line), Error) << line;
  }
}

}  // namespace
}  // namespace transom::launcher
