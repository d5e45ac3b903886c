#include "tenon/transforms/autoschedule/cpu/blocked_rule.h"

#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/partial_sums.h"
#include "tenon/transforms/autoschedule/common/testing.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {
namespace {

// tests/block_products_test.cc checks the instructions, and runs them.

using testing::Contains;

PrimFunc BlockedProduct(int rows, int columns, std::string_view type) {
  return WideFunc(absl::Substitute(R"(
def f(A: T.Buffer(($0, 3, 8), "$2"), B: T.Buffer(($1, 3, 8), "$2"), S: T.Buffer(($1, 3), "int32"),
      Y: T.Buffer(($0, $1), "int32")):
    P = T.alloc_buffer(($0, 3, $1), "int32")
    C = T.alloc_buffer(($0, $1), "int32")
    for i, b, j in T.grid($0, 3, $1):
        P[i, b, j] = 0
        for k in range(8): P[i, b, j] += T.int32(A[i, b, k]) * T.int32(B[j, b, k])
    for i, j in T.grid($0, $1):
        C[i, j] = 0
        for b in range(3): C[i, j] += P[i, b, j] * S[j, b]
    for i, j in T.grid($0, $1): Y[i, j] = T.max(C[i, j], 0)
)",
                                   rows, columns, type));
}

absl::Status Apply(Schedule& schedule) {
  const Nest nest = NestsOf(schedule)[1];
  return ScheduleBlockedProduct(schedule, nest, Must(PartialSums::Of(schedule, nest)),
                                TinyMachine());
}

TEST(BlockedRuleTest, TilesBothSumsWhateverTheSizes) {
  for (const PrimFunc& func : {BlockedProduct(1, 16, "int8"), BlockedProduct(7, 21, "uint8"),
                               BlockedProduct(9, 5, "int32")}) {
    Schedule schedule(func);
    ASSERT_EQ(MessageOf(Apply(schedule)), "ok");
    for (const std::string_view block : {"P", "C"})
      EXPECT_THAT(KindsAround(schedule, block), Contains(LoopKind::kVectorized));
    ExpectSameMeaning(func, schedule.func());
  }
}

TEST(BlockedRuleTest, RefusesSidesThatAreTooShortForAVector) {
  Schedule schedule(BlockedProduct(2, 3, "int8"));
  EXPECT_THAT(MessageOf(Apply(schedule)), testing::HasSubstr("no long loop"));
}

}  // namespace
}  // namespace tenon::autoschedule
