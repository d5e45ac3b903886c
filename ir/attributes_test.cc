#include "tenon/ir/attributes.h"

#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/function.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// As commit 80edf08 prints a scheduled function.
constexpr std::string_view kScheduled = R"(
def f(A: T.Buffer(8), B: T.Buffer(8)):
    T.func_attr({"global_symbol": "g", "tenon.schedule": "steps", "tenon.reassociated": "B",
                 "tenon.offload_rest": True, "tenon.bounds_proved": True,
                 "tenon.storage_align": [["S", 0, 32, 1]], "tenon.double_buffer": [["S"]]})
    S = T.alloc_buffer(8)
    for i in T.serial(8, annotations={"tenon.independent": True, "tenon.prefetch": [["A", 2]], "mine": 1}):
        S[i] = A[i]
        B[i] = S[i]
)";

void ExpectDirectives(const PrimFunc& func) {
  const FunctionDirectives& directives = func.directives;
  EXPECT_EQ(directives.schedule, "steps");
  EXPECT_EQ(directives.reordered_reduction, "B");
  EXPECT_TRUE(directives.offloads_rest);
  EXPECT_EQ(directives.bounds, BoundsProof::kComplete);
  EXPECT_EQ(BufferNamed(func, "S")->alignments.at(0).factor, 32);
  EXPECT_TRUE(BufferNamed(func, "S")->is_double_buffered);
  EXPECT_EQ(func.attrs.size(), 1);
  EXPECT_EQ(*GlobalSymbolOf(func), "g");
  const For loop = *LoopNamed(func, "i").As<For>();
  EXPECT_TRUE(loop.directives.is_independent);
  EXPECT_FALSE(loop.directives.is_by_hand);
  EXPECT_EQ(loop.directives.prefetches.at(0).data, BufferNamed(func, "A")->data);
  EXPECT_EQ(loop.directives.prefetches.at(0).distance, 2);
  EXPECT_EQ(loop.annotations.size(), 1);
}

TEST(AttributesTest, DirectivesAreReadIntoFieldsAndPrintedBack) {
  ExpectDirectives(Func(kScheduled));
  ExpectDirectives(Func(ToScript(Func(kScheduled))));
}

TEST(AttributesTest, AHintThatMakesNoSenseIsDropped) {
  const PrimFunc func = Func(R"(
def f(A: T.Buffer(8)):
    T.func_attr({"tenon.storage_align": [["missing", 0, 8, 0], ["S", 0, -8, 0], [], 3]})
    S = T.alloc_buffer(8)
    S[0] = 0
)");
  EXPECT_TRUE(BufferNamed(func, "S")->alignments.empty());
}

TEST(AttributesTest, AScriptCannotSwitchOffTheChecksOfItsArguments) {
  const PrimFunc func =
      Func("def f(A: T.Buffer(8)):\n T.func_attr({'tenon.trusted_arguments': 1})\n A[0] = 0");
  EXPECT_EQ(func.directives.trusted_arguments, 0);
}

TEST(AttributesTest, AnAnnotationOfALoopMayBeADirective) {
  For loop = *LoopNamed(Func(kScheduled), "i").As<For>();
  SetAnnotation(loop, kByHandKey, {BoolConstant(true)});
  SetAnnotation(loop, kIndependentKey, {});
  SetAnnotation(loop, "mine", {});
  EXPECT_TRUE(loop.directives.is_by_hand);
  EXPECT_FALSE(loop.directives.is_independent);
  EXPECT_TRUE(loop.annotations.empty());
}

TEST(AttributesTest, HintsFollowTheirBufferIntoACopy) {
  const PrimFunc func = Func(R"(
def f(B: T.Buffer(8)):
    T.func_attr({"tenon.double_buffer": [["S"]]})
    S = T.decl_buffer(8)
    for i in T.serial(8, annotations={"tenon.prefetch": [["S", 2]]}): B[i] = S[i]
)");
  const std::string copy = ToScript(func.WithBody(Clone(func.body)));
  EXPECT_THAT(copy, HasSubstr("tenon.prefetch"));
  EXPECT_THAT(copy, HasSubstr("tenon.double_buffer"));
}

}  // namespace
}  // namespace tenon
