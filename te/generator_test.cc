#include "tenon/te/generator.h"

#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "tenon/driver/read_script.h"
#include "tenon/te/te.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

// The exit status and what it printed.
std::pair<int, std::string> Generated(std::vector<const char*> words) {
  words.insert(words.begin(), "generator");
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const int status = RunGenerator(words.size(), words.data(), [](Defines& defines) {
    const Tensor squares = Compute({defines.Int("N", 2)}, [](Value i) { return i * i; }, "Squares");
    return Lower({squares}, defines.Text("NAME", "squares"));
  });
  return {status, testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr()};
}

TEST(Generator, PrintsAScriptThatRuns) {
  const auto [status, script] = Generated({"-DN=4", "-DNAME=four"});
  ASSERT_EQ(status, 0) << script;
  EXPECT_EQ(Interpreted(Must(SelectFunction(Must(ReadScript(script)), "four"))), "0 1 4 9");
}

TEST(Generator, RefusesWrongDefines) {
  using Outcome = std::pair<int, std::string>;
  EXPECT_EQ(Generated({"-DN=x"}), Outcome(2, "error: 'N' takes a whole number, not 'x'\n"));
  EXPECT_EQ(Generated({"-DM=1"}), Outcome(2, "error: the generator never asks for 'M'\n"));
  EXPECT_EQ(Generated({"N=1"}), Outcome(2, "error: expected -DNAME=VALUE, not 'N=1'\n"));
}

}  // namespace
}  // namespace tenon::te
