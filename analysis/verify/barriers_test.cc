#include "tenon/analysis/verify/barriers.h"

#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

absl::Status Checked(std::string_view around) {
  return CheckBarriers(GpuFunc(
      absl::StrCat("def f(A: T.Buffer(8)):\n for b in blocks(2):\n  for t in threads(8):\n   ",
                   around, ": T.tvm_storage_sync('shared')")));
}

TEST(BarriersTest, EveryThreadMustReachABarrierAsOften) {
  for (const char* around : {"if b == 0", "for k in range(b + 1)"})
    EXPECT_EQ(MessageOf(Checked(around)), "ok") << around;
  for (const char* around : {"if t < 4", "for k in range(t)", "while A[t] > 0"})
    EXPECT_TRUE(absl::IsInternal(Checked(around))) << around;
}

}  // namespace
}  // namespace tenon
