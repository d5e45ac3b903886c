#include "tenon/transforms/expand/hoist_calls.h"

#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

std::string Hoisted(std::string_view text) {
  const PrimFunc func = Func(text);
  return BodyOf(func.WithBody(HoistCalls(
      func.body, [](const Call& call) { return call.callee == Intrinsic::kCallExtern; })));
}

TEST(HoistCalls, GoesFromLeftToRight) {
  EXPECT_EQ(Hoisted(R"(
def f(A: T.Buffer(1, "int32")):
    A[0] = T.call_extern("int32", "a") + T.call_extern("int32", "b", T.call_extern("int32", "c"))
)"),
            R"(
value: T.int32 = T.call_extern("int32", "a")
value_1: T.int32 = T.call_extern("int32", "c")
value_2: T.int32 = T.call_extern("int32", "b", value_1)
A[0] = value + value_2
)");
}

TEST(HoistCalls, KeepsACallUnderItsCondition) {
  EXPECT_EQ(Hoisted(R"(
def f(A: T.Buffer(1, "int32")):
    A[0] = T.call_extern("int32", "a") if A[0] > 0 else 7
)"),
            R"(
chosen = T.decl_buffer((), "int32")
if A[0] > 0:
    value: T.int32 = T.call_extern("int32", "a")
    chosen[()] = value
else:
    chosen[()] = 7
A[0] = chosen[()]
)");
}

}  // namespace
}  // namespace tenon
