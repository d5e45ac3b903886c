#include "tenon/transforms/normalize/argument_layouts.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(ArgumentLayouts, PermutesAndReversesAccessesAndRegions) {
  const PrimFunc func = Func(R"(
def f(A: T.Buffer((4, 6)), B: T.Buffer((4, 6))):
    for i, j in T.grid(4, 6):
        with T.block("copy"):
            vi, vj = T.axis.remap("SS", [i, j])
            T.reads(A[vi, vj])
            B[vi, vj] = A[vi, vj]
)");
  const PrimFunc changed = WithArgumentLayouts(
      func, {{0, {{{1, true}, {0}}}}, {1, {{{0}, {1}}, ArgumentLayout::Gaps::kBetweenRows}}});
  const std::string script = ToScript(changed);
  EXPECT_THAT(BodyOf(changed), HasSubstr("B[vi, vj] = A[5 - vj, vi]"));
  EXPECT_THAT(BodyOf(changed), HasSubstr("T.reads(A[6 - vj - 1, vi])"));
  EXPECT_THAT(script, HasSubstr("strides=(B_stride0, T.int64(1))"));
  EXPECT_EQ(AsInt(changed.params[0].buffer->shape[0]), 6);
}

TEST(ArgumentLayouts, OnlyWhatIsUsedByTheElementIsFree) {
  const PrimFunc func = Func(R"(
def f(A: T.Buffer((4, 4)), B: T.Buffer((4, 4)), C: T.Buffer((4, 4)), D: T.Buffer((4, 4)),
      E: T.Buffer((4, 4), strides=(8, 1)), n: T.int32):
    flat = T.decl_buffer((16,), "float32", data=B.data)
    C[0, 0:4] = T.Broadcast(A[n, 0] + flat[5] + E[0, 0], 4)
    T.evaluate(T.call_extern("int32", "fill", T.address_of(D[0, 0])))
)");
  EXPECT_THAT(ArgumentsFreeInLayout(func), ElementsAre(true, false, false, false, false, false));
}

}  // namespace
}  // namespace tenon
