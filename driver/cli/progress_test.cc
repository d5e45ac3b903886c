#include "tenon/driver/cli/progress.h"

#include <atomic>
#include <ostream>
#include <sstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/lower.h"

namespace tenon::cli {
namespace {

// Lets a test wait until something has been drawn.
class Screen : public std::stringbuf {
 public:
  void WaitForALine() { has_line_.wait(false); }

 private:
  int sync() override {
    has_line_ = true;
    has_line_.notify_all();
    return 0;
  }

  std::atomic<bool> has_line_ = false;
};

TEST(ProgressTest, ALongCompilationGetsALineThatIsWipedAtTheEnd) {
  Screen screen;
  std::ostream terminal(&screen);
  CompileLog log;
  log.times.Add("import", 5000);
  {
    const Progress progress(&terminal, log);
    screen.WaitForALine();
  }
  EXPECT_THAT(screen.str(),
              testing::AllOf(testing::HasSubstr("] compiling, "), testing::EndsWith("\r\x1b[K")));
}

TEST(ProgressTest, AShortOneShowsNothing) {
  std::ostringstream terminal;
  Progress(&terminal, CompileLog()).Watching({}).on_progress(1);
  EXPECT_EQ(terminal.str(), "");
}

}  // namespace
}  // namespace tenon::cli
