#include "tenon/transforms/expand/inline_calls.h"

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(AsOneExpression, TurnsBranchesIntoAChoice) {
  const Expr value = AsOneExpression(Func(R"(
def relu(x: T.float32) -> T.float32:
    if x < 0:
        return 0
    return x
)"));
  ASSERT_TRUE(value);
  EXPECT_EQ(ToScript(value), "T.if_then_else(x < T.float32(0.0), T.float32(0.0), x)");
}

TEST(AsOneExpression, LeavesAFunctionThatStores) {
  EXPECT_FALSE(AsOneExpression(Func(R"(
def f(A: T.Buffer(1)) -> T.int32:
    A[0] = 1
    return 0
)")));
}

std::string Inlined(std::string_view argument) {
  const Module module = Must(ParseScript(absl::StrCat(R"(
@T.prim_func
def twice(x: T.handle):
    n = T.int32()
    X = T.match_buffer(x, (n, 2))
    for i in range(n):
        X[i, 0] *= 2
@T.prim_func
def main(A: )",
                                                      argument, "):\n    twice(A)")));
  const Routine routine{module.functions[0]};
  const absl::StatusOr<Stmt> body =
      InlineCalls(module.functions[1], [&](const Call&, const Span&) { return &routine; });
  return body.ok() ? BodyOf(module.functions[1].WithBody(*body)) : MessageOf(body);
}

TEST(InlineCalls, ABufferBindsTheSizes) {
  EXPECT_EQ(Inlined("T.Buffer((8, 2))"), R"(
for i in range(8):
    A[i, 0] = A[i, 0] * T.float32(2.0)
)");
}

TEST(InlineCalls, RefusesAnotherTypeOrShape) {
  EXPECT_THAT(Inlined("T.Buffer((8, 2), 'int32')"),
              testing::HasSubstr("10:5: error: 'X' takes float32, but 'A' holds int32"));
  EXPECT_THAT(Inlined("T.Buffer((8, 3))"),
              testing::HasSubstr("dimension 1 of 'A' is not that of 'X'"));
}

}  // namespace
}  // namespace tenon
