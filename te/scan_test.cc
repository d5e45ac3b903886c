#include "tenon/te/scan.h"

#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/lower.h"
#include "tenon/te/reduction.h"
#include "tenon/te/schedule.h"
#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/value.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

using testing::HasSubstr;

class ScanTest : public TeTest {
 protected:
  const Value m = Size("m");
  const Tensor X = Placeholder({m, 21}, "X");
  const Tensor state = Placeholder({m, 21}, "state");
  const Tensor init = Compute({1, 21}, [&](auto /*t*/, auto i) { return X(0, i); }, "init");
  const Tensor half =
      Compute({m, 21}, [&](auto t, auto i) { return state(t - 1, 20 - i) * 0.5; }, "half");
  const Tensor update =
      Compute({m, 21}, [&](auto t, auto i) { return half(t, i) + X(t, i); }, "update");
  const Tensor result = Scan(init, update, state);
};

TEST_F(ScanTest, EachStepReadsTheOnesBefore) {
  ExpectSameAs(R"(
def f(x: T.handle, y: T.handle):
    m = T.int64()
    X = T.match_buffer(x, (m, 21))
    Y = T.match_buffer(y, (m, 21))
    for t, i in T.grid(m, 21):
        Y[t, i] = T.if_then_else(t == 0, X[0, i], Y[t - 1, 20 - i] * 0.5 + X[t, i])
)",
               {X, result}, {1, 2, 13});
}

TEST_F(ScanTest, TheCellAndTheTimeCanBeScheduled) {
  Schedule s;
  const auto [outer, inner] = s[update].Split(s[update].axes()[1], 8);
  s[update].Vectorize(inner);
  s[half].ComputeAt(s[update], outer);
  s[result].Unroll(s[result].Split(s[result].axes()[0], 2)[1]);
  const Tensor row = s.CacheRead(X, "local", update);
  s[row].ComputeAt(s[result], s[result].loops()[0]);
  EXPECT_THAT(LoopsOf(s, {X, result}),
              testing::AllOf(HasSubstr("half = T.decl_buffer((1, 8)"), HasSubstr("T.unroll(2)"),
                             HasSubstr("X_local = T.decl_buffer((2, 21)")));
  ExpectSameAsUnscheduled(s, {X, result}, {1, 2, 14});
}

TEST_F(ScanTest, ACacheOfTheStateHoldsTheStepThatIsRead) {
  Schedule s;
  s.CacheRead(s.CacheRead(state, "shared", half), "local", half);
  EXPECT_THAT(LoopsOf(s, {X, result}), HasSubstr("= scan[t - 1, "));
  ExpectSameAsUnscheduled(s, {X, result}, {1, 2, 13});
}

TEST_F(ScanTest, EachStepCanBeAKernel) {
  Schedule s;
  s[half].ComputeInline();
  const auto [block, thread] = s[update].Split(s[update].axes()[1], 8);
  s[update].Bind(block, "blockIdx.x").Bind(thread, "threadIdx.x");
  ExpectSameAsUnscheduled(s, {X, result}, {1, 2, 13});
}

TEST_F(ScanTest, SeveralStatesAdvanceTogetherAndTheCellMayReduce) {
  const Tensor a = Placeholder({6}, kInt32, "a");
  const Tensor b = Placeholder({6}, kInt32, "b");
  const Tensor ones = Compute({2}, [](auto /*t*/) { return 1; });
  const Tensor next_a = Compute({6}, [&](auto t) { return a(t - 1) + a(t - 2); });
  const Axis k = ReduceAxis(2);
  const Tensor next_b = Compute({6}, [&](auto t) { return Sum(b(t - 1 - k), k).Init(next_a(t)); });
  const std::vector<Tensor> both = ScanTogether({ones, ones}, {next_a, next_b}, {a, b});
  EXPECT_EQ(ValuesOf({both[0], both[1]}), "1 1 2 3 5 8 1 1 4 8 17 33");
  ExpectSameAsUnscheduled({}, {both[0], both[1]});
}

TEST_F(ScanTest, AStepThatLooksAheadOrOutIsRefused) {
  const auto error = [&](const auto& formula) {
    return MessageOf(Lower({X, Scan(init, Compute({m, 21}, formula, "bad"), state)}));
  };
  EXPECT_EQ(error([&](auto t, auto i) { return state(t, i); }),
            "error: stage 'bad', axis 'i0': it must read the state 'state' at an earlier step");
  EXPECT_THAT(error([&](auto t, auto i) { return half(t - 1, i); }),
              HasSubstr("'half', which is in the scan's cell, at the same step"));
  EXPECT_THAT(error([&](auto t, auto /*i*/) { return t; }),
              HasSubstr("stage 'scan': 'bad' is int64[m, 21], which does not fit"));
  EXPECT_THAT(MessageOf(Lower({X, result, half})),
              HasSubstr("'half' is part of its cell, and cannot be an argument"));
  const Tensor peek = Compute({m}, [&](auto t) { return half(t, 0); }, "peek");
  EXPECT_THAT(MessageOf(Lower({X, result, peek})),
              HasSubstr("stage 'peek': it uses the cell of the scan 'scan' from outside"));
  EXPECT_THAT(MessageOf(Lower({X, peek, result})), HasSubstr("'peek' is part of its cell"));

  Schedule s;
  s[update].Split(s[update].axes()[0], 2);
  EXPECT_EQ(MessageOf(Lower(s, {X, result})),
            "error: stage 'update', axis 'i0': it is a scan's time, which the scan's own stage "
            "schedules");
  Schedule racing;
  racing[result].Parallel(racing[result].axes()[0]);
  EXPECT_THAT(MessageOf(Lower(racing, {X, result})),
              HasSubstr("stage 'scan', axis 't': cannot parallelize"));
}

}  // namespace
}  // namespace tenon::te
