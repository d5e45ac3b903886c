#include "tenon/transforms/autoschedule/gpu/gpu_schedule.h"

#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"
#include "tenon/transforms/autoschedule/gpu/gpu_config.h"
#include "tenon/transforms/program/outline.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/decision.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {
namespace {

Schedule ScheduledFor(std::string_view profile, const PrimFunc& func, bool is_software = false) {
  GpuConfig config{BuiltInGpu(profile).value_or(GpuDescription())};
  config.gpu.is_software = is_software;
  Schedule schedule(func);
  ScheduleForGpu(schedule, config);
  ExpectSameMeaning(func, schedule.func());
  return schedule;
}

int Dispatches(const Schedule& schedule) {
  const Outline outline(schedule.func());
  return absl::c_count_if(outline.statements, ContainsKernel);
}

// How many blocks fill a buffer in shared memory.
int SharedTiles(const Schedule& schedule) {
  int count = 0;
  ForEach<Block>(schedule.func().body, [&](const Block& block) {
    const auto* store = block.body.As<BufferStore>();
    count += store != nullptr && store->buffer->scope == "shared";
  });
  return count;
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
  const Schedule product = ScheduledFor("portable", Product("float32", "float32", 37));
  EXPECT_EQ(VerdictOf(product, "contraction"), "yes");
  EXPECT_EQ(SharedTiles(product), 2);
  const auto is_pipelined = [](const Buffer& tile) {
    return tile->is_double_buffered && !tile->alignments.empty();
  };
  EXPECT_EQ(absl::c_count_if(BuffersOf(product.func()), is_pipelined), 2);
  EXPECT_EQ(Dispatches(product), 1);
}

TEST(GpuScheduleTest, WeightsArePackedByAKernelOfTheirOwn) {
  PrimFunc func = Product("float32", "float32", 37);
  func.directives.constants = {func.params[1].buffer->data};
  const Schedule product = ScheduledFor("portable", func);
  EXPECT_THAT(product.trace(), testing::HasSubstr("\"B_packed\", at="));
  EXPECT_EQ(Dispatches(product), 2);
}

TEST(GpuScheduleTest, ALongRaggedSumIsPaddedToWholeStages) {
  EXPECT_EQ(
      VerdictOf(ScheduledFor("portable", Product("float32", "float32", 131)), "padded contraction"),
      "yes");
}

TEST(GpuScheduleTest, ASoftwareDeviceKeepsToRegisters) {
  const Schedule product =
      ScheduledFor("nvidia", Product("float16", "float32", 37), /*is_software=*/true);
  EXPECT_EQ(VerdictOf(product, "contraction"), "yes");
  EXPECT_EQ(SharedTiles(product), 0);
}

TEST(GpuScheduleTest, NarrowProductsArePaddedForMatricesWhereTheDeviceHasThem) {
  const PrimFunc func = Product("float16", "float32", 37);
  EXPECT_EQ(VerdictOf(ScheduledFor("nvidia", func), kMatrixUnitRule), "yes");
  EXPECT_EQ(VerdictOf(ScheduledFor("portable", func), kMatrixUnitRule), "not tried");
}

TEST(GpuScheduleTest, ASkinnyProductIsSplitAlongItsSum) {
  EXPECT_EQ(VerdictOf(ScheduledFor("nvidia", Product("int32", "int32", 512)), "reduction in parts"),
            "yes");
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
  EXPECT_EQ(Dispatches(ScheduledFor("nvidia", norm)), 1);
  EXPECT_EQ(Dispatches(ScheduledFor("nvidia", norm, /*is_software=*/true)), 2);
}

TEST(GpuScheduleTest, OneThreadTakesAShortRowThroughStagesWithSeveralResults) {
  const Schedule schedule = ScheduledFor("nvidia", WideFunc(R"(
def f(X: T.Buffer((9, 8), "int32"), Y: T.Buffer((9, 8), "int32"), Total: T.Buffer(9, "int32")):
  Most = T.alloc_buffer(9, "int32")
  for i in range(9):
    Most[i] = 0
    for k in range(8): Most[i] = T.max(Most[i], X[i, k])
  for i, j in T.grid(9, 8): Y[i, j] = X[i, j] - Most[i]
  for i in range(9):
    Total[i] = 0
    for k in range(8): Total[i] += Y[i, k]
)"));
  EXPECT_EQ(Dispatches(schedule), 1);
}

TEST(GpuScheduleTest, AChainWithNoReductionIsNotFused) {
  const Schedule stencil = ScheduledFor("nvidia", WideFunc(R"(
def f(X: T.Buffer((3, 100)), Y: T.Buffer((3, 99))):
  S = T.alloc_buffer((3, 100))
  for i, j in T.grid(3, 100): S[i, j] = T.exp(X[i, j])
  for i, j in T.grid(3, 99): Y[i, j] = S[i, j] + S[i, j + 1]
)"));
  EXPECT_THAT(VerdictOf(stencil, "fusion"),
              testing::HasSubstr("no stage of the chain is a reduction"));
  EXPECT_EQ(Dispatches(stencil), 2);
}

TEST(GpuScheduleTest, ATranspositionGoesThroughSharedMemory) {
  const PrimFunc func = WideFunc(R"(
def f(X: T.Buffer((33, 40)), Y: T.Buffer((40, 33))):
  for i, j in T.grid(40, 33): Y[i, j] = X[j, i]
)");
  const Schedule schedule = ScheduledFor("portable", func);
  EXPECT_EQ(VerdictOf(schedule, "transposition"), "yes");
  EXPECT_EQ(SharedTiles(schedule), 1);
}

}  // namespace
}  // namespace tenon::autoschedule
