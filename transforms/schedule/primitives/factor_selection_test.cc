#include "tenon/transforms/schedule/primitives/factor_selection.h"

#include <string>
#include <string_view>

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/schedule_fixture.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using FactorSelectionTest = ScheduleFixture;

// The rows have ties, zeros of both signs, NaNs, and nothing above the start.
std::string Argmax(std::string_view keeps) {
  return absl::Substitute(R"(
def f(A: T.Buffer((6, 24)), I: T.Buffer(6, "int32"), V: T.Buffer(6)):
    for x in range(24):
        A[0, x] = T.float32(x * 7 % 5)
        A[1, x] = 0.0 if x % 3 == 0 else -0.0
        A[2, x] = T.float32("nan") if x == 9 else T.float32(x % 7)
        A[3, x] = T.float32("nan") if x == 23 else 1.0
        A[4, x] = T.float32("-inf")
    for i, k in T.grid(6, 24):
        with T.block("arg"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                I[vi] = -1
                V[vi] = T.min_value("float32")
            a: T.int32 = T.Select($0, I[vi], vk)
            b: T.float32 = T.Select($0, V[vi], A[vi, vk])
            I[vi] = a
            V[vi] = b
)",
                          keeps);
}

constexpr std::string_view kSteps =
    "_, k = sch.split(sch.get_loop('k'), [None, 5])\nsch.rfactor(k, factor_axis=1)";

TEST_F(FactorSelectionTest, PicksWhatTheOriginalOrderWould) {
  for (const char* keeps : {"V[vi] >= A[vi, vk]", "V[vi] > A[vi, vk]",
                            "V[vi] > A[vi, vk] or (V[vi] == A[vi, vk] and I[vi] < vk)"}) {
    Use(Argmax(keeps));
    ASSERT_EQ(Try(kSteps), "ok") << keeps;
    EXPECT_EQ(Interpreted(schedule_.func()), Interpreted(original_)) << keeps;
  }
}

TEST_F(FactorSelectionTest, RefusesAChoiceThatIsNoOrdering) {
  Use(Argmax("V[vi] + 1 > A[vi, vk]"));
  EXPECT_THAT(Try(kSteps), testing::HasSubstr("error: "));
}

}  // namespace
}  // namespace tenon
