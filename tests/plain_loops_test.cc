// Random plain loops must give the interpreter's results under the automatic schedule.

#include "tenon/tests/fuzz/plain_loops.h"

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"
#include "tenon/runtime/context.h"
#include "tenon/tests/fuzz/choices.h"
#include "tenon/tests/fuzz/guarded_call.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

constexpr int kCases = 200;

// This machine, and those with shorter vectors whose code it can run.
std::vector<LowerOptions> Machines() {
  std::vector<LowerOptions> machines = {Must(HostOptions()), {Must(DescribeCpu("x86-64"))}};
  if (machines[0].cpu.vector_bytes > 32) machines.push_back({Must(DescribeCpu("x86-64-v3"))});
  return machines;
}

std::string Outcome(const PrimFunc& func, const LowerOptions& options, TenonContext* context) {
  const absl::StatusOr<Kernel> kernel = Compile(func, options);
  if (!kernel.ok()) return MessageOf(kernel);
  CallData call = Must(CallData::Prepare(func, {}, /*seed=*/1));
  const absl::Status status = fuzz::RunBetweenGuardBands(*kernel, call, context, nullptr);
  return status.ok() ? OutputText(func, call) : MessageOf(status);
}

// --gtest_random_seed=N runs other cases.
TEST(PlainLoopsTest, TheAutomaticScheduleKeepsTheResults) {
  const ContextPtr context(TenonContextCreate(2));
  const std::vector<LowerOptions> machines = Machines();
  const int first = kCases * GTEST_FLAG_GET(random_seed);
  for (int seed = first; seed < first + kCases; ++seed) {
    fuzz::Choices choices(fuzz::Choices::FromSeed(seed));
    const std::string script = fuzz::RandomPlainLoops(choices);
    const LowerOptions& options = machines[seed % machines.size()];
    SCOPED_TRACE(absl::StrCat("seed ", seed, " for ", options.cpu.name, "\n", script));
    const PrimFunc func = Func(script);
    const std::string actual = Outcome(func, options, context.get());
    const std::string expected = Interpreted(func);
    ASSERT_EQ(expected.find("error"), std::string::npos) << expected;
    EXPECT_TRUE(actual == expected) << actual.substr(0, 400);
  }
}

}  // namespace
}  // namespace tenon
