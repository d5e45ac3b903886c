#include "tenon/transforms/lower/lower_init.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/lower/lower_blocks.h"
#include "tenon/transforms/normalize/simplify.h"

namespace tenon {
namespace {

PrimFunc Sum(std::string_view loops, std::string_view header, std::string_view before = "pass") {
  return WideFunc(absl::StrCat(R"(
def f(a: T.handle, C: T.Buffer((4,)), Seen: T.Buffer((4,))):
    n = T.int64()
    A = T.match_buffer(a, (4, n))
    )",
                               loops, "\n        ", before,
                               "\n        with T.block('C'):\n            ", header, R"(
            with T.init():
                C[vi] = C[vi] * 2
            C[vi] += A[vi, vk]
)"));
}

constexpr std::string_view kAxes = "vi = T.axis.spatial(4, i); vk = T.axis.reduce(n, k)";

TEST(LowerInitTest, HoistsPastSpatialLoops) {
  const PrimFunc func = Sum("for k, i in T.grid(n, 4):", kAxes);
  const PrimFunc lowered = Must(LowerInit(func));
  EXPECT_EQ(BodyOf(SimplifyFunction(LowerBlocks(lowered))), R"(
for i in range(4):
    C[i] = C[i] * T.float32(2.0)
for k, i in T.grid(n, 4):
    C[i] = C[i] + A[i, k]
)");
  ExpectSameMeaning(func, lowered);
}

TEST(LowerInitTest, KeepsTheMeaningOfAwkwardNests) {
  for (const PrimFunc& func : {
           Sum("for i, k in T.grid(4, n):", absl::StrCat(kAxes, "; T.where(i < 3 and k > i)")),
           Sum("for k, i in T.grid(n, 4):",
               "vi = T.axis.spatial(4, i); vk = T.axis.reduce(n, n - 1 - k)"),
           Sum("for f in range(4 * n):",
               "vi = T.axis.spatial(4, f % 4); vk = T.axis.reduce(n, f // 4)"),
           Sum("for k, repeat, i in T.grid(n, 2, 4):", kAxes),
           Sum("for k, i in T.grid(n, 4):", kAxes, "Seen[i] += C[i]"),
           Sum("for k, i in T.grid(n, 4):", absl::StrCat(kAxes, "; T.where(k >= 3)"),
               "Seen[i] += C[i]"),
           Sum("for k, i in T.grid(n, 4):",
               "vi = T.axis.spatial(4, i // 2); vk = T.axis.reduce(n, k)"),
           Sum("for k, i in T.grid(T.min(n, 3), 2):",
               "vi = T.axis.spatial(4, i + k); vk = T.axis.reduce(n, k)"),
           Sum("for k in range(n):\n      for i in range(T.min(k + 1, 4)):", kAxes),
       }) {
    const PrimFunc lowered = Must(LowerInit(func));
    EXPECT_TRUE(ReductionNest::FindAll(lowered.body).empty());
    ExpectSameMeaning(func, lowered);
  }
}

}  // namespace
}  // namespace tenon
