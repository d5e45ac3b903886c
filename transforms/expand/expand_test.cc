#include "tenon/transforms/expand/expand.h"

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/parser.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

absl::StatusOr<PrimFunc> Expanded(std::string_view text) {
  const Module module = Must(ParseScript(text));
  return ExpandScript(module.functions.back(), module);
}

TEST(ExpandScript, LeavesAPlainFunctionAlone) {
  const Module module = Must(ParseScript("@T.prim_func\ndef f(A: T.Buffer(1)):\n    A[0] = 1"));
  EXPECT_TRUE(Must(ExpandScript(module.functions[0], module)).body == module.functions[0].body);
}

TEST(ExpandScript, GivesTheResultAFreeName) {
  const PrimFunc func = Must(Expanded(R"(
@T.prim_func
def f(result: T.Buffer(1, "int32")) -> T.int32:
    result[0] = 1
    return 2
)"));
  EXPECT_EQ(func.params.back().name(), "result_");
  EXPECT_EQ(Interpreted(func), "1 2");
}

TEST(ExpandScript, RefusesRecursion) {
  EXPECT_THAT(MessageOf(Expanded(R"(
@T.prim_func
def f(n: T.int32) -> T.int32:
    return f(n - 1)
)")),
              testing::HasSubstr("4:12: error: 'f' calls itself"));
}

TEST(ExpandScript, RefusesCallsThatDoubleAtEveryLevel) {
  std::string text = "@T.prim_func\ndef f0(A: T.Buffer(1)):\n    A[0] += 1\n";
  for (int i = 1; i < 50; ++i)
    absl::SubstituteAndAppend(&text, "@T.prim_func\ndef f$0(A: T.Buffer(1)):\n    f$1(A); f$1(A)\n",
                              i, i - 1);
  EXPECT_THAT(MessageOf(Expanded(text)), testing::HasSubstr("too large"));
}

}  // namespace
}  // namespace tenon
