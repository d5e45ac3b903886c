#include "tenon/transforms/autoschedule/gpu/gpu_schedule.h"

#include <string>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/threads.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/gpu/gpu_setting.h"
#include "tenon/transforms/schedule/parts.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Scheduled {
  std::string steps;
  int dispatches = 0;
};

Scheduled For(std::string_view profile, const PrimFunc& func, bool is_software = false) {
  GpuSetting setting{BuiltInGpu(profile).value_or(GpuDescription())};
  setting.gpu.is_software = is_software;
  Schedule schedule(func);
  ScheduleForGpu(schedule, setting);
  ExpectSameMeaning(func, schedule.func());
  const Outline outline(schedule.func());
  return {schedule.trace(), static_cast<int>(absl::c_count_if(outline.statements, ContainsKernel))};
}

PrimFunc Product(std::string_view operand, std::string_view sum, int depth) {
  return WideFunc(absl::Substitute(R"(
def f(A: T.Buffer((9, $2), "$0"), B: T.Buffer(($2, 18), "$0"), D: T.Buffer((9, 18), "$1")):
  C = T.alloc_buffer((9, 18), "$1")
  for i, j, k in T.grid(9, 18, $2):
    with T.block("C"):
      vi, vj, vk = T.axis.remap("SSR", [i, j, k])
      with T.init(): C[vi, vj] = 0
      C[vi, vj] += T.Cast("$1", A[vi, vk]) * T.Cast("$1", B[vk, vj])
  for i, j in T.grid(9, 18): D[i, j] = T.max(C[i, j], 0)
)",
                                   operand, sum, depth));
}

TEST(GpuScheduleTest, AProductGoesThroughTwoSharedTilesAndTakesItsEpilogue) {
  const Scheduled product = For("portable", Product("float32", "float32", 37));
  EXPECT_THAT(product.steps, HasSubstr("storage_align"));
  EXPECT_THAT(product.steps, HasSubstr("double_buffer"));
  EXPECT_EQ(product.dispatches, 1);
}

TEST(GpuScheduleTest, ASoftwareDeviceKeepsToRegisters) {
  EXPECT_THAT(For("nvidia", Product("float16", "float32", 37), /*is_software=*/true).steps,
              Not(HasSubstr("shared")));
}

TEST(GpuScheduleTest, NarrowProductsArePaddedForMatricesWhereTheDeviceHasThem) {
  EXPECT_THAT(For("nvidia", Product("float16", "float32", 37)).steps, HasSubstr("pad_einsum"));
  EXPECT_THAT(For("portable", Product("float16", "float32", 37)).steps,
              Not(HasSubstr("pad_einsum")));
}

TEST(GpuScheduleTest, ASkinnyProductIsSplitAlongItsSum) {
  EXPECT_THAT(For("nvidia", Product("int32", "int32", 512)).steps, HasSubstr("rfactor"));
}

TEST(GpuScheduleTest, AChainAlongRowsIsOneDispatch) {
  const PrimFunc norm = WideFunc(R"(
def f(X: T.Buffer((3, 100)), Y: T.Buffer((3, 100))):
  Sum = T.alloc_buffer(3)
  for i, k in T.grid(3, 100):
    with T.block("Sum"):
      vi, vk = T.axis.remap("SR", [i, k])
      with T.init(): Sum[vi] = 1
      Sum[vi] += T.abs(X[vi, vk])
  for i, j in T.grid(3, 100): Y[i, j] = X[i, j] / Sum[i]
)");
  EXPECT_EQ(For("nvidia", norm).dispatches, 1);
  EXPECT_EQ(For("nvidia", norm, /*is_software=*/true).dispatches, 2);
}

TEST(GpuScheduleTest, ATranspositionGoesThroughSharedMemory) {
  const PrimFunc func = WideFunc(R"(
def f(X: T.Buffer((33, 40)), Y: T.Buffer((40, 33))):
  for i, j in T.grid(40, 33): Y[i, j] = X[j, i]
)");
  EXPECT_THAT(For("portable", func).steps, HasSubstr("shared"));
}

}  // namespace
}  // namespace tenon::autoschedule
