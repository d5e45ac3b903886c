#include "tenon/transforms/gpu/load_early.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string Hoisted(std::string_view first) {
  const PrimFunc func = WideFunc(absl::StrCat(R"(
def f(A: T.Buffer(8), B: T.Buffer(8)):
    for t in T.thread_binding(1, thread="threadIdx.x"):
        S = T.decl_buffer((2,), scope="shared")
        S[0] = 0
        for k in range(8):
            )",
                                              first, R"(
            B[k] = S[k % 2]
            if k + 1 < 8: S[(k + 1) % 2] = A[k + 1])"));
  const PrimFunc hoisted = Must(LoadEarly(func));
  ExpectSameMeaning(func, hoisted);
  return BodyOf(hoisted);
}

TEST(LoadEarlyTest, AGuardedCopyLoadsBeforeTheWorkAndStoresAfterIt) {
  EXPECT_THAT(Hoisted("B[k] = 1"),
              ContainsRegex("range.8.:\n +early: .*if_then_else.*\n.*\n.*\n.*\n.* = early"));
}

TEST(LoadEarlyTest, GuardedStoresLoadTogetherUnlessALoadIsUnderAChoice) {
  const auto stores = [](std::string_view value) {
    return Hoisted(absl::StrCat("if k < 7: B[0] = A[k + 1]\n            if k < 6: B[1] = ", value));
  };
  EXPECT_THAT(stores("A[k + 2] * 2"), ContainsRegex("A.k . 1.*\n +early.*A.k . 2.*\n"));
  EXPECT_THAT(stores("T.if_then_else(k > 0, A[k - 1], 0)"), HasSubstr("B[1] = T.if_then_else"));
}

TEST(LoadEarlyTest, NoLoadPassesAnAssertion) {
  EXPECT_THAT(Hoisted("assert B[k] == B[k]"), ContainsRegex("assert .*\n +early"));
}

TEST(LoadEarlyTest, LeavesALoadOfWhatTheKernelWrites) {
  EXPECT_THAT(Hoisted("A[7] = k"), Not(HasSubstr("early")));
}

}  // namespace
}  // namespace tenon
