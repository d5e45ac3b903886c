#include "tenon/driver/tune.h"

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/device.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/software_device.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon {
namespace {

constexpr std::string_view kScript = R"(
def f(A: T.Buffer((40, 70)), B: T.Buffer((70, 50)), C: T.Buffer((40, 50))):
    for i, j, k in T.grid(40, 50, 70):
        C[i, j] += A[i, k] * B[k, j]
)";

class TuneTest : public testing::Test {
 protected:
  std::string DefaultSchedule() {
    CompileLog log;
    Must(Lower(func_, options_, log));
    return log.schedule;
  }

  PrimFunc func_ = Func(kScript);
  LowerOptions options_ = Must(HostOptions());
  CallData inputs_ = Must(CallData::Prepare(func_, {}, /*seed=*/1));
};

TEST_F(TuneTest, StoppedAtOnceItGivesTheDefault) {
  const TuneState state = Must(Tune(func_, options_, inputs_, std::chrono::hours(1),
                                    [](const TuneState&) { return false; }));
  EXPECT_EQ(state.tried, 0);
  EXPECT_EQ(state.schedule, DefaultSchedule());
}

TEST_F(TuneTest, ASpentBudgetEndsTheSearch) {
  const TuneState state = Must(Tune(func_, options_, inputs_, std::chrono::nanoseconds(1),
                                    [](const TuneState&) { return true; }));
  EXPECT_EQ(state.tried, 0);
  EXPECT_EQ(state.fraction_done, 1);
}

TEST_F(TuneTest, OnlyAFasterScheduleReplacesTheDefaultAndItReplays) {
  const TuneState state = Must(Tune(func_, options_, inputs_, std::chrono::hours(1),
                                    [](const TuneState& now) { return now.tried < 3; }));
  EXPECT_EQ(state.tried, 3);
  EXPECT_EQ(state.wrong, 0);
  EXPECT_EQ(state.speedup > 1, state.schedule != DefaultSchedule());
  options_.schedule = [&](Schedule& schedule) {
    return ApplyScheduleText(state.schedule, "tuned", schedule);
  };
  const Reference reference = Must(Reference::Run(func_, inputs_));
  ASSERT_EQ(MessageOf(Must(Compile(func_, options_)).Run(inputs_.Arguments())), "ok");
  EXPECT_EQ(MessageOf(reference.Compare(inputs_)), "ok");
}

TEST_F(TuneTest, ACandidateWithAnotherResultIsDropped) {
  // The C function gives another number at each call.
  func_ = Func(absl::StrCat(
      kScript, "    C[0, 0] = T.Cast(\"float32\", T.call_extern(\"int32\", \"rand\"))\n"));
  const TuneState state = Must(Tune(func_, options_, inputs_, std::chrono::hours(1),
                                    [](const TuneState& now) { return now.tried < 2; }));
  EXPECT_EQ(state.wrong, 2);
  EXPECT_EQ(state.schedule, DefaultSchedule());
}

TEST_F(TuneTest, OnVulkanEveryCandidateIsRight) {
  const std::unique_ptr<VulkanRunner> vulkan = Must(VulkanRunner::Open(WithSoftwareDevice()));
  options_.gpu = vulkan->gpu();
  const TuneState state = Must(Tune(
      func_, options_, inputs_, std::chrono::hours(1),
      [](const TuneState& now) { return now.tried < 6; }, vulkan.get()));
  EXPECT_EQ(state.tried, 6);
  EXPECT_EQ(state.wrong, 0);
  EXPECT_THAT(state.schedule, testing::HasSubstr("blockIdx.x"));
}

}  // namespace
}  // namespace tenon
