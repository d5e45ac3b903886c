#include "tenon/analysis/reductions/reduction.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

Stmt Loop(std::string_view body) {
  return WideFunc(absl::StrCat("def f(A: T.Buffer((8,)), S: T.Buffer((8,))):\n for i in range(8): ",
                               body))
      .body;
}

TEST(ReductionTest, FindsTheOperand) {
  EXPECT_EQ(
      ToScript(MatchReduction(*Loop("S[0] = S[0] + A[i] + A[0]").As<For>()->body.As<BufferStore>())
                   ->operand),
      "A[i] + A[T.int64(0)]");
}

TEST(ReductionTest, OnlyAssociativeUpdatesReorder) {
  EXPECT_TRUE(ReducesToOneElement(Loop("S[0] = T.max(A[i], S[0])"), false));
  EXPECT_FALSE(ReducesToOneElement(Loop("S[0] += A[i]"), /*strict_fp=*/true));
  EXPECT_TRUE(IsReorderableReduction(Loop("S[i // 2] += A[i]"), false));
  for (const char* body : {"S[i // 2] += A[i]", "S[0] = A[i]", "S[0] = S[0] * 2 + A[i]",
                           "S[0] += S[i]", "x = S[0]; S[0] += x"}) {
    EXPECT_FALSE(ReducesToOneElement(Loop(body), false)) << body;
  }
}

TEST(ReductionTest, IdentitiesChangeNothing) {
  EXPECT_EQ(ToScript(IdentityOf(BinaryOp::kAdd, kFloat32)), "T.float32(-0.0)");
  EXPECT_EQ(ToScript(IdentityOf(BinaryOp::kMax, kInt8)), "T.int8(-128)");
  EXPECT_EQ(ToScript(IdentityOf(BinaryOp::kMin, kFloat16)), "T.float16(\"inf\")");
}

}  // namespace
}  // namespace tenon
