#include "tenon/driver/cli/options.h"

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "tenon/ir/script/parser.h"
#include "tenon/tests/support.h"

namespace tenon::cli {
namespace {

absl::StatusOr<Options> Parse(std::string_view line) {
  return ParseOptions(absl::StrSplit(line, ' ', absl::SkipEmpty()));
}

TEST(OptionsTest, TakesAValueAfterASpaceOrAnEqualsSign) {
  const Options options =
      Must(Parse("run --threads 3 a.tir --target=interp -DM=7 -D N=8 --in x=-1 --in=A=a=b.npy"));
  EXPECT_EQ(options.file, "a.tir");
  EXPECT_EQ(options.threads, 3);
  EXPECT_EQ(options.target, "interp");
  EXPECT_EQ(options.definitions, (Definitions{{"M", "7"}, {"N", "8"}}));
  EXPECT_EQ(options.inputs, (Options::Pairs{{"x", "-1"}, {"A", "a=b.npy"}}));
}

TEST(OptionsTest, RefusesWrongUsage) {
  for (const char* line :
       {"", "fly a", "run", "run a b", "run a --fast", "run a --threads", "run a --threads 0",
        "run a --verify=1", "run a -DM", "run a --in A=a --in A=b", "run a --emit=tir",
        "lower a --passes=polish", "build a -o a.exe"}) {
    EXPECT_TRUE(absl::IsNotFound(Parse(line).status())) << line;
  }
}

}  // namespace
}  // namespace tenon::cli
