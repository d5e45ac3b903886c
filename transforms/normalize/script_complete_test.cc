#include "tenon/transforms/normalize/script_complete.h"

#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

TEST(ScriptCompleteTest, AddsARootAndInfersWhatIsLeftOut) {
  const PrimFunc func = Func(R"(
def f(A: T.Buffer((4, 4))):
    B = T.alloc_buffer((4, 4))
    for i in range(4):
        with T.block("outer"):
            vi = T.axis.spatial(4, i)
            for j in range(4):
                with T.block("inner"):
                    vj = T.axis.spatial(4, j)
                    T.reads()
                    B[vi, vj] = A[vi, vj]
)");
  const PrimFunc complete = Must(CompleteScript(func));
  EXPECT_EQ(BodyOf(complete), R"(
with T.block("root"):
    B = T.alloc_buffer((4, 4), "float32")
    T.reads()
    T.writes()
    for i in range(4):
        with T.block("outer"):
            vi = T.axis.spatial(4, i)
            T.reads()
            T.writes(B[vi, 0:4])
            for j in range(4):
                with T.block("inner"):
                    vj = T.axis.spatial(4, j)
                    T.reads()
                    T.writes(B[vi, vj])
                    B[vi, vj] = A[vi, vj]
)");
  ExpectSameMeaning(func, complete);
  EXPECT_EQ(Must(CompleteScript(complete)).body, complete.body);
}

TEST(ScriptCompleteTest, AddsARootOnlyWhereNeeded) {
  const auto has_root = [](std::string_view body) {
    return absl::StrContains(
        BodyOf(Must(CompleteScript(Func(absl::StrCat("def f(A: T.Buffer(4)):\n ", body))))),
        "root");
  };
  EXPECT_FALSE(has_root("for i in range(4): A[i] = 0"));
  EXPECT_FALSE(has_root("B = T.decl_buffer((4,))"));
  EXPECT_FALSE(has_root("with T.block('mine'): A[0] = 0"));
  EXPECT_TRUE(has_root("B = T.alloc_buffer((4,))"));
  EXPECT_TRUE(has_root("with T.block('mine'): v = T.axis.spatial(1, 0); A[v] = 0"));
}

TEST(ScriptCompleteTest, OpaqueAccessNeedsBothAnnotations) {
  const auto complete = [](std::string_view header) {
    return MessageOf(CompleteScript(Func(absl::StrCat(
        "def f(A: T.Buffer(4)):\n with T.block():\n  ", header, "\n  A.data[0] = 1"))));
  };
  EXPECT_THAT(complete("T.reads()"),
              testing::AllOf(HasSubstr("test.tir:5:3: error"), HasSubstr("T.reads and T.writes")));
  EXPECT_EQ(complete("T.reads(); T.writes(A[0])"), "ok");
}

TEST(ScriptCompleteTest, AxisValuesMustBeIntegers) {
  EXPECT_THAT(MessageOf(CompleteScript(
                  Func("def f(x: T.float32):\n with T.block(): v = T.axis.spatial(4, x)"))),
              HasSubstr("must be an integer"));
}

}  // namespace
}  // namespace tenon
