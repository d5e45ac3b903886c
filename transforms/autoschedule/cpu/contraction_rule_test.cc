#include "tenon/transforms/autoschedule/cpu/contraction_rule.h"

#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/testing.h"
#include "tenon/transforms/autoschedule/cpu/blocking.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kProduct =
    "for i, j, k in T.grid(N, N, N): C[i, j] += A[i, k] * B[k, j]";
// Too large for the interpreter.
constexpr int kLarge = 4000;

CpuConfig TwoCores() { return {{.threads = 2}}; }

absl::Status ApplyToFirstNest(Schedule& schedule, const CpuConfig& config = TwoCores()) {
  return ScheduleContraction(schedule, NestsOf(schedule)[0], config);
}

Schedule Scheduled(std::string_view body, int size = 21, const CpuConfig& config = TwoCores(),
                   bool strict_fp = false) {
  const PrimFunc func = MatrixFunc(body, size);
  Schedule schedule(func, strict_fp);
  EXPECT_EQ(MessageOf(ApplyToFirstNest(schedule, config)), "ok");
  if (size != kLarge) ExpectSameMeaning(func, schedule.func());
  return schedule;
}

// The block C must update a tile of vectors that fits the registers, with no guard.
void ExpectRegisterTile(const Schedule& schedule, const CpuDescription& cpu) {
  const Path path = Must(PathToBlock(schedule.func(), "C"));
  const Block& block = *path.back().As<Block>();
  EXPECT_TRUE(IsTrue(block.predicate));
  EXPECT_EQ(block.body.As<BufferStore>()->buffer->scope, "local");
  const std::vector<const For*> loops = LoopsOn(path);
  ASSERT_GE(loops.size(), 3);
  const For& rows = *loops.end()[-3];
  const For& vectors = *loops.end()[-2];
  EXPECT_EQ(rows.kind, LoopKind::kUnrolled);
  EXPECT_EQ(vectors.kind, LoopKind::kUnrolled);
  EXPECT_EQ(loops.back()->kind, LoopKind::kVectorized);
  EXPECT_LT(GuessSize(rows.extent) * GuessSize(vectors.extent), cpu.vector_registers);
}

// Whether the block C reads the argument itself, and not a packed copy.
bool ReadsInPlace(const Schedule& schedule, std::string_view argument) {
  bool reads = false;
  ForEach<BufferLoad>(BlockNamed(schedule.func(), "C"),
                      [&](const BufferLoad& load) { reads |= load.buffer->name == argument; });
  return reads;
}

TEST(ContractionRuleTest, AnyLayoutAndArithmeticGetsARegisterTile) {
  for (const char* body : {
           "for i, j, k in T.grid(N, N, N): C[i, j] += A[i, k] * B[k, j]",
           "for k, j, i in T.grid(N, N, N): C[i, j] += A[k, i] * B[j, k]",
           "for i, j, k in T.grid(N, N, N): C[j, i] = T.min(C[j, i], A[i, k] + B[k, j])",
           "for i, j, k in T.grid(N, N, N): C[i, j] += A[i, k] * A[j, k]",
           "for o, x, c, r in T.grid(N, 9, 7, 3): C[o, x] += A[c, x * 2 + r] * B[o, c * 3 + r]",
       }) {
    SCOPED_TRACE(body);
    for (const bool strict_fp : {false, true})
      ExpectRegisterTile(Scheduled(body, 21, TinyMachine(), strict_fp), TinyMachine().cpu);
    const Schedule large = Scheduled(body, kLarge);
    ExpectRegisterTile(large, TwoCores().cpu);
    EXPECT_THAT(KindsAround(large, "C"), Contains(LoopKind::kParallel));
  }
}

TEST(ContractionRuleTest, ASmallProductStaysOnOneThread) {
  EXPECT_THAT(KindsAround(Scheduled(kProduct), "C"), Not(Contains(LoopKind::kParallel)));
}

TEST(ContractionRuleTest, AnOperandIsPackedOnlyWhereThatPays) {
  EXPECT_TRUE(ReadsInPlace(Scheduled(kProduct), "B"));
  EXPECT_FALSE(ReadsInPlace(Scheduled(kProduct, kLarge), "B"));
  // Vectors cannot be loaded from a transposed operand.
  EXPECT_FALSE(
      ReadsInPlace(Scheduled("for i, j, k in T.grid(N, N, N): C[i, j] += A[i, k] * B[j, k]"), "B"));
}

TEST(ContractionRuleTest, ASymbolicBatchIsNotTiledAndItsSharedOperandIsPacked) {
  Schedule schedule(Func(R"(
def f(a: T.handle, B: T.Buffer((512, 384)), c: T.handle):
    batch = T.int64(); n = T.int64()
    A = T.match_buffer(a, (batch, n, 512)); C = T.match_buffer(c, (batch, n, 384))
    assert n <= 100, "too long"
    for b, i, j, k in T.grid(batch, n, 384, 512): C[b, i, j] += A[b, i, k] * B[k, j])"));
  const Nest nest = NestsOf(schedule)[0];
  EXPECT_EQ(Must(ChooseRoles(nest, TwoCores())).i.var.name(), "i");
  ASSERT_EQ(MessageOf(ApplyToFirstNest(schedule)), "ok");
  EXPECT_FALSE(ReadsInPlace(schedule, "B"));
}

TEST(ContractionRuleTest, OnlyAnElementwiseReaderBecomesTheEpilogue) {
  constexpr std::string_view kIntoTemporary = R"(S = T.alloc_buffer((N, N))
 for i, j in T.grid(N, N):
  S[i, j] = 0
  for k in range(N): S[i, j] += A[i, k] * B[k, j]
 for i, j in T.grid(N, N): )";
  const Schedule relu = Scheduled(absl::StrCat(kIntoTemporary, "C[i, j] = T.max(S[i, j], 0)"));
  EXPECT_EQ(VerdictOf(relu, "epilogue"), "yes");
  EXPECT_EQ(OutermostLoops(relu).size(), 1);
  const Schedule sum = Scheduled(absl::StrCat(kIntoTemporary, "C[0, i] += S[i, j]"));
  EXPECT_THAT(VerdictOf(sum, "epilogue"), HasSubstr("not elementwise"));
  EXPECT_EQ(OutermostLoops(sum).size(), 2);
}

TEST(ContractionRuleTest, ABatchOfOneWithAnEpilogueAndUnevenTasksGetsThreads) {
  Schedule schedule(WideFunc(R"(
def f(A: T.Buffer((1, 784, 512)), B: T.Buffer((512, 32)), D: T.Buffer(32), Y: T.Buffer((1, 784, 32))):
 C = T.alloc_buffer((1, 784, 32))
 for n, i, j in T.grid(1, 784, 32):
  C[n, i, j] = 0
  for k in range(512): C[n, i, j] += A[n, i, k] * B[k, j]
 for n, i, j in T.grid(1, 784, 32): Y[n, i, j] = T.max(C[0, i, j] + D[j], 0))"));
  ASSERT_EQ(MessageOf(ApplyToFirstNest(schedule, {{.vector_bytes = 32, .threads = 2}})), "ok");
  EXPECT_THAT(KindsAround(schedule, "Y"), Contains(LoopKind::kParallel));
}

TEST(ContractionRuleTest, OneRowReadsItsWeightsInStreamsUnlessTheOrderOfTheSumMatters) {
  PrimFunc func = WideFunc(R"(
def f(A: T.Buffer((1, 512)), B: T.Buffer((512, 48)), C: T.Buffer((1, 48))):
 for i, j, k in T.grid(1, 48, 512): C[i, j] += A[i, k] * B[k, j])");
  func.directives.constants = {func.params[1].buffer->data};
  for (const bool strict_fp : {false, true}) {
    Schedule schedule(func, strict_fp);
    ASSERT_EQ(MessageOf(ScheduleForAnyRows(schedule, NestsOf(schedule)[0], TwoCores())), "ok");
    EXPECT_EQ(VerdictOf(schedule, "streams") == "yes", !strict_fp);
    ExpectSameMeaning(func, schedule.func());
  }
}

TEST(ContractionRuleTest, SaysWhyANestIsNoContraction) {
  for (const auto& [body, reason] : {
           std::pair("for i, j in T.grid(N, N): C[i, j] = A[i, j]", "reduces over no loop"),
           {"for i, k in T.grid(N, N): C[0, i] += A[i, k] * B[0, k]", "one operand unchanged"},
           {"for i, j in T.grid(N, N):\n  B[i, j] = C[j, i]\n  C[i, j] = B[j, i]", "simple store"},
       }) {
    Schedule schedule(MatrixFunc(body));
    EXPECT_THAT(MessageOf(ApplyToFirstNest(schedule)), HasSubstr(reason)) << body;
  }
}

TEST(ContractionRuleTest, LeavesAFewRowsToDotProductsUnlessTheOrderOfTheSumMatters) {
  constexpr std::string_view kTwoRows =
      "for i, j, k in T.grid(2, N, N): C[i, j] += A[i, k] * B[j, k]";
  Schedule schedule(MatrixFunc(kTwoRows, 32));
  EXPECT_THAT(MessageOf(ApplyToFirstNest(schedule)), HasSubstr("dot products are faster"));
  ExpectRegisterTile(Scheduled(kTwoRows, 32, TwoCores(), /*strict_fp=*/true), TwoCores().cpu);
}

}  // namespace
}  // namespace tenon::autoschedule
