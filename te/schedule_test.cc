#include "tenon/te/schedule.h"

#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/lower.h"
#include "tenon/te/reduction.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/to_prim_func.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/script_complete.h"
#include "tenon/transforms/schedule/primitives/intrinsic.h"

namespace tenon::te {
namespace {

using testing::HasSubstr;
using testing::Not;

// No size divides by a factor that the tests use, and `n` is symbolic.
class ScheduleTest : public TeTest {
 protected:
  // Checks that the loops have each of these in them, and give the right result.
  void Expect(const std::vector<Arg>& args, const std::vector<std::string>& effects,
              const Sizes& sizes = {0, 1, 13, 37}) {
    const std::string loops = LoopsOf(s, args);
    for (const std::string& effect : effects) EXPECT_THAT(loops, HasSubstr(effect));
    ExpectSameAsUnscheduled(s, args, sizes);
  }

  Schedule s;
  const Value n = Size("n");
  const Tensor A = Placeholder({n, 23}, "A");
  const Tensor W = Placeholder({23, 19}, "W");
  const Axis k = ReduceAxis(23);
  // A producer and a stencil, a product, and a row sum.
  const Tensor P = Compute({n, 23}, [&](auto i, auto j) { return A(i, j) * 2; }, "P");
  const Tensor B = Compute({n, 21}, [&](auto i, auto j) { return P(i, j) + P(i, j + 2); }, "B");
  const Tensor C = Compute({n, 19}, [&](auto i, auto j) { return Sum(A(i, k) * W(k, j), k); }, "C");
  const Tensor R = Compute({n}, [&](auto i) { return Sum(A(i, k), k); }, "R");
};

TEST_F(ScheduleTest, SplitFuseAndReorder) {
  const auto [i, j] = s[P].axes<2>();
  const auto [io, ii] = s[P].Split(i, 4);
  const auto [jo, ji] = s[P].SplitInto(j, 3);
  s[P].Reorder({jo, io, ii}).Fuse({ii, ji});
  Expect({A, P}, {"for i1_0 in T.serial(3):", "i0_1_i1_1_fused in T.grid((n + 3) // 4, 32)"});
}

TEST_F(ScheduleTest, TileParallelUnrollAndVectorize) {
  const auto [i, j] = s[C].axes<2>();
  const auto [io, jo, ii, ji] = s[C].Tile(i, j, 2, 8);
  s[C].Reorder({k, ii, ji}).Parallel(s[C].Fuse({io, jo})).Unroll(ii).Vectorize(ji);
  Expect({A, W, C}, {"T.parallel(", "T.unroll(2)", "T.vectorized(8)"});
}

TEST_F(ScheduleTest, ComputeAtTakesJustWhatIsRead) {
  const auto [outer, inner] = s[B].Split(s[B].axes()[1], 4);
  s[P].ComputeAt(s[B], outer).Vectorize(s[P].Split(s[P].axes()[1], 2)[1]);
  Expect({A, B}, {"P = T.decl_buffer((1, 6)", "T.vectorized(2)"});
}

TEST_F(ScheduleTest, ComputeInlineLeavesNoTemporary) {
  s[P].ComputeInline();
  Expect({A, B}, {});
  EXPECT_THAT(LoopsOf(s, {A, B}), Not(HasSubstr("P")));
}

TEST_F(ScheduleTest, ComputeRootUndoesEitherAndSetScopeShows) {
  s[P].ComputeInline().ComputeAt(s[B], s[B].axes()[0]).ComputeRoot().SetScope("local");
  Expect({A, B}, {", 23), \"float32\", scope=\"local\")"});
}

TEST_F(ScheduleTest, AStorePredicateLeavesOtherElementsAlone) {
  const auto [outer, inner] = s[R].Split(s[R].axes()[0], 3);
  s[R].SetStorePredicate(inner != 1 && A(s[R].axes()[0], 0) > 0);
  ExpectAgreement(Func(R"(
def f(a: T.handle, r: T.handle):
    n = T.int64()
    A = T.match_buffer(a, (n, 23))
    R = T.match_buffer(r, (n,))
    for i in range(n):
        if i % 3 != 1 and A[i, 0] > 0:
            R[i] = 0
            for k in range(23): R[i] += A[i, k]
)"),
                  Must(Lower(s, {A, R})), {0, 1, 13});
}

TEST_F(ScheduleTest, CachesForAProductOnACpu) {
  const Tensor tile = s.CacheWrite(C, "local");
  const Tensor panel = s.CacheRead(W, "local", tile);
  const auto [i, j] = s[C].axes<2>();
  const auto [io, jo, ii, ji] = s[C].Tile(i, j, 4, 8);
  s[C].Reorder({jo, io}).Parallel(jo);
  const auto [y, x] = s[tile].axes<2>();
  s[tile].ComputeAt(s[C], io).Reorder({k, y, x}).Unroll(y).Vectorize(x);
  s[panel].ComputeAt(s[C], jo);
  Expect({A, W, C}, {"C_local = T.decl_buffer((4, 8)", "W_local = T.decl_buffer((23, 8)"});
}

TEST_F(ScheduleTest, AnOrderOutlastsTheReductionLoopsThatSetIt) {
  const auto [i, j] = s[C].axes<2>();
  s[C].Reorder({k, i});
  s.CacheWrite(C, "local");
  s[C].Fuse({j, i});
  Expect({A, W, C}, {"i1_i0_fused"});
}

TEST_F(ScheduleTest, SharedMemoryThatIsAlignedAndDoubled) {
  const Tensor tile = s.CacheWrite(C, "local");
  const auto [i, j] = s[C].axes<2>();
  const auto [by, bx, y, x] = s[C].Tile(i, j, 16, 8);
  const auto [virtual_y, rows] = s[C].SplitInto(y, 2);
  const auto [ty, yi] = s[C].SplitInto(rows, 4);
  const auto [tx, xi] = s[C].SplitInto(x, 4);
  s[C].Reorder({ty, tx, yi, xi}).Bind(by, "blockIdx.y").Bind(bx, "blockIdx.x");
  s[C].Bind(virtual_y, "vthread.y").Bind(ty, "threadIdx.y").Bind(tx, "threadIdx.x");
  const auto [ko, ki] = s[tile].ComputeAt(s[C], tx).Split(k, 8);
  s[tile].Reorder({ko, ki, s[tile].axes()[0], s[tile].axes()[1]});
  for (const Tensor& input : {A, W}) {
    Stage shared = s[s.CacheRead(input, "shared", tile)];
    const auto [row, column] = shared.axes<2>();
    shared.ComputeAt(s[tile], ko).StorageAlign(row, 8, 1).DoubleBuffer();
    shared.Bind(shared.Split(row, 4)[1], "threadIdx.y")
        .Bind(shared.Split(column, 4)[1], "threadIdx.x");
  }
  Expect({A, W, C}, {"thread=\"vthread.y\"", "scope=\"shared\""});
  LowerOptions options = backends_.OnVulkan();
  CompileLog log;
  std::string aligned;
  options.after_pass = [&](std::string_view pass, const PrimFunc& result) {
    if (pass == "align_storage") aligned = BodyOf(result);
  };
  ASSERT_EQ(MessageOf(tenon::Lower(Must(Lower(s, {A, W, C})), options, log)), "ok");
  EXPECT_THAT(aligned, HasSubstr("A_shared = T.decl_buffer((2, 16, 8), \"float32\", strides=(144, "
                                 "9, 1), scope=\"shared\")"));
}

TEST_F(ScheduleTest, RFactorFreesALoopToBeVectorized) {
  const auto [outer, inner] = s[R].Split(k, 4);
  const Tensor partial = s.RFactor(R, inner, -1);
  const auto [row, lane] = s[partial].axes<2>();
  s[partial].ComputeAt(s[R], s[R].axes()[0]).Reorder({outer, lane}).Vectorize(lane);
  Expect({A, R}, {"R_rf = T.decl_buffer((1, 4)", "T.vectorized(4)"});
  EXPECT_THAT(MessageOf(Compile(Must(Lower(s, {A, R})), {.strict_fp = true})),
              HasSubstr("does not let the reduction 'R' be reordered"));
}

TEST_F(ScheduleTest, RFactorOfASymbolicAxisKeepsTheInitialValueOnce) {
  const Axis row = ReduceAxis(1, n, "row");
  const Tensor total =
      Compute({}, [&] { return Sum(A(row, k), {row, k}).Init(5).Where(k != 3); }, "total");
  const Tensor partial = s.RFactor(total, s[total].SplitInto(s[total].Fuse({row, k}), 3)[0]);
  s[partial].Parallel(s[partial].axes()[0]);
  Expect({A, total}, {"total_rf = T.decl_buffer((3,)", "T.parallel(3"});
}

TEST_F(ScheduleTest, ThreadsReduceTheirPartialResults) {
  const auto [outer, threads] = s[R].Split(k, 8);
  const Tensor partial = s.RFactor(R, threads);
  s[R].Bind(s[R].axes()[0], "blockIdx.x")
      .Bind(threads, "threadIdx.x")
      .SetStorePredicate(threads == 0);
  s[partial].ComputeAt(s[R], threads);
  Expect({A, R}, {"thread=\"threadIdx.x\""});
}

TEST_F(ScheduleTest, AnArgMaxWithRFactor) {
  // Few values, so that there are ties.
  const auto best = Compute<2>({n}, [&](auto i) { return ArgMax(Round(A(i, k) * 2), k); }, "best");
  const auto [outer, threads] = s[best[0]].Split(k, 5);
  const Tensor partial = s.RFactor(best[0], threads);
  Expect({A, best[0], best[1]}, {"best_rf_v0 = T.decl_buffer((5, n)"});
  s[best[0]].Bind(s[best[0]].axes()[0], "blockIdx.x").Bind(threads, "threadIdx.x");
  s[partial].ComputeAt(s[best[0]], threads);
  Expect({A, best[0], best[1]}, {"thread=\"threadIdx.x\""});
}

TEST_F(ScheduleTest, WelfordsVarianceWithRFactor) {
  const Reducer welford({0, 0, 0}, [](const Values& a, const Values& b) {
    const Value count = a[0] + b[0];
    const Value share = b[0] / Max(count, 1);
    const Value delta = b[1] - a[1];
    return Values{count, a[1] + delta * share, a[2] + b[2] + delta * delta * a[0] * share};
  });
  const auto moments =
      Compute<3>({n}, [&](auto i) { return welford({1.0, A(i, k), 0.0}, k); }, "moments");
  s.RFactor(moments[2], s[moments[2]].Split(k, 4)[1]);
  ExpectAgreement(Func(R"(
def f(a: T.handle, v: T.handle):
    n = T.int64()
    A = T.match_buffer(a, (n, 23))
    V = T.match_buffer(v, (n,))
    M = T.alloc_buffer((n,))
    for i in range(n):
        M[i] = 0
        V[i] = 0
        for k in range(23): M[i] += A[i, k] / 23
        for k in range(23): V[i] += (A[i, k] - M[i]) * (A[i, k] - M[i])
)"),
                  Must(Lower(s, {A, moments[2]})), {1, 13});
}

TEST_F(ScheduleTest, TensorizeReplacesTheInnerLoops) {
  const TensorIntrinsic axpy = {Must(CompleteScript(Func(R"(
def description(X: T.Buffer(1), Y: T.Buffer(19), Z: T.Buffer(19)):
    for j in range(19): Z[j] += X[0] * Y[j]
)"))),
                                Must(CompleteScript(Func(R"(
def implementation(X: T.Buffer(1), Y: T.Buffer(19), Z: T.Buffer(19)):
    Z[0:16] += T.Broadcast(X[0], 16) * Y[0:16]
    for j in range(16, 19): Z[j] += X[0] * Y[j]
)")))};
  const Axis j = s[C].axes()[1];
  s[C].Reorder({k, j}).Tensorize(j, axpy);
  Expect({A, W, C}, {"T.Ramp(0, 1, 16)"});
}

TEST_F(ScheduleTest, PrefetchAndPragmas) {
  const auto [i, j] = s[P].axes<2>();
  const auto [rest, low] = s[P].Split(j, 2);
  const auto [high, middle] = s[P].Split(rest, 3);
  s[P].Prefetch(A, i, 2).Pragma(i, "auto_unroll_max_step", 7).Pragma(high, "note", 5);
  Expect({A, P}, {"T.prefetch(A", "T.serial(4, annotations={\"pragma_note\": 5})", "T.unroll(3)",
                  "T.unroll(2)"});
}

TEST_F(ScheduleTest, ARollingBufferKeepsAWindow) {
  s[P].ComputeAt(s[B], s[B].axes()[1]).RollingBuffer();
  Expect({A, B}, {"P = T.decl_buffer((1, 3)", "% 3]"});
}

TEST_F(ScheduleTest, WhatIsLeftUnsaidIsScheduledAutomatically) {
  s[P].Split(s[P].axes()[1], 5);
  CompileLog log;
  ASSERT_EQ(MessageOf(Compile(Must(Lower(s, {A, B})), Must(HostOptions()), &log)), "ok");
  EXPECT_THAT(log.schedule, HasSubstr("factors=[None, 5]"));
  EXPECT_THAT(log.schedule.substr(log.schedule.find("get_block(\"B\")")),
              HasSubstr("sch.vectorize"));
  EXPECT_THAT(log.schedule.substr(0, log.schedule.find("get_block(\"B\")")),
              Not(HasSubstr("sch.vectorize")));
}

TEST_F(ScheduleTest, AMistakeNamesTheStageAndTheAxis) {
  const auto [i, j] = s[C].axes<2>();
  const auto error = [&](const auto& steps) {
    s = Schedule();
    steps();
    return MessageOf(Lower(s, {A, W, C, B}));
  };
  const auto expect = [&](const auto& steps, const std::string& start) {
    EXPECT_THAT(error(steps), testing::StartsWith("error: stage " + start));
  };
  expect([&] { s[C].Split(i, 0); }, "'C', axis 'i0': cannot split by 0");
  expect([&] { s[C].Split(i, 2), s[C].Unroll(i); }, "'C', axis 'i0': it has been split");
  expect([&] { s[C].Fuse({i, j}), s[C].Unroll(j); },
         "'C', axis 'i1': it has been fused into 'i0.i1.fused'");
  expect([&] { s[C].Unroll(j).Split(j, 2); },
         "'C', axis 'i1': cannot split it: it is scheduled already");
  expect([&] { s[B].Unroll(k); }, "'B', axis 'k': it is not a loop of this stage");
  expect([&] { s[C].Fuse({j, i}); },
         "'C', axis 'i0': cannot fuse it: it is not directly inside 'i1'");
  expect([&] { s[C].Fuse({j, k}); },
         "'C', axis 'k': cannot fuse a reduction axis with a spatial one");
  expect([&] { s[C].Reorder({j, j}); }, "'C', axis 'i1': it is given twice");
  expect([&] { s[C].Parallel(k); }, "'C', axis 'k': cannot parallelize");
  expect([&] { s[C].Bind(i, "warp"); }, "'C', axis 'i0': cannot bind it to 'warp'");
  expect([&] { s[C].Bind(i, "threadIdx.x"); }, "'C', axis 'i0': cannot bind");
  expect([&] { s[C].axes<3>(); }, "'C': it has 2 spatial axes, not 3");
  expect([&] { s[A].ComputeInline(); }, "'A': a placeholder is not computed");
  expect([&] { s[C].ComputeInline(); }, "'C': cannot inline");
  expect([&] { s[P].ComputeAt(s[C], j); }, "'P': cannot compute it at the axis 'i1' of 'C'");
  expect([&] { s[P].ComputeAt(s[B], j); }, "'B', axis 'i1': it is not a loop of this stage");
  expect([&] { s[P].DoubleBuffer(); }, "'P': cannot double");
  expect([&] { s[P].StorageAlign(s[P].axes()[0], 0, 0); }, "'P', axis 'i0': cannot align");
  expect([&] { s[C].SetStorePredicate(k == 0); },
         "'C', axis 'k': a store predicate cannot depend on a reduction axis");
  expect(
      [&] {
        Stage partial = s[s.RFactor(C, j)];
        partial.Parallel(partial.axes()[1]);
      },
      "'C', axis 'i1': cannot rfactor it");
  expect([&] { s[C].Split(k, 2), s.CacheWrite(C, "local"); },
         "'C', axis 'k': it is scheduled already");
  expect([&] { s.CacheRead(W, "local", B); }, "'B': it has no formula that reads 'W'");
  expect([&] { s[R].Unroll(k); }, "'R': it is scheduled, but is not an argument");
}

}  // namespace
}  // namespace tenon::te
