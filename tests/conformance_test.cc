#include <utility>

#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/ir/function.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/conformance_cases.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(ConformanceTest, EveryCaseHoldsEverywhere) {
  Backends backends;
  for (const ConformanceCase& each : ConformanceCases()) {
    SCOPED_TRACE(each.name);
    const bool is_strict = !each.operations.empty();
    if (!is_strict) EXPECT_EQ(Interpreted(each.func), each.expected);
    for (auto [name, options] : backends.all()) {
      if (is_strict && !std::exchange(options.auto_schedule, false)) continue;
      options.strict_fp = is_strict;
      CallData call = each.Inputs();
      EXPECT_EQ(MessageOf(backends.Run(each.func, options, call)), "ok") << name;
      EXPECT_EQ(each.Fault(call, options.gpu.has_value()), "") << name;
    }
  }
}

TEST(ConformanceTest, EachCaseNoticesAWrongResult) {
  for (const ConformanceCase& each : ConformanceCases())
    EXPECT_NE(each.Fault(each.Inputs(), /*is_from_vulkan=*/true).empty(),
              OutputText(each.func, each.Inputs()) != each.expected)
        << each.name;
}

TEST(ConformanceTest, AHugeTemporaryIsNotOnTheStack) {
  const PrimFunc func = Func(R"(
def f(S: T.Buffer(8192)):
    Big = T.alloc_buffer((8192, 8192))
    for i, j in T.grid(8192, 8192):
        Big[i, j] = i - j
    for i in range(8192):
        S[i] = Big[i, 8191 - i]
)");
  CallData call = Must(CallData::Prepare(func, {}, 1));
  ASSERT_EQ(MessageOf(Must(Compile(func, Must(HostOptions()))).Run(call.Arguments())), "ok");
  EXPECT_EQ(call.tensor(0).Get(8191).ToDouble(), 8191);
}

}  // namespace
}  // namespace tenon
