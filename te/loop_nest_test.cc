#include "tenon/te/loop_nest.h"

#include <cstdint>
#include <numeric>
#include <vector>

#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/te/axis.h"
#include "tenon/tests/support.h"

namespace tenon::te {
namespace {

int64_t ValueAt(const Expr& expr, const VarMap& values) {
  Analyzer analyzer;
  return AsInt(Simplify(Substitute(expr, values), analyzer)).value();
}

TEST(LoopNestTest, TheLoopsReachEachPointOnceAndLeadBackToIt) {
  const Axis a = ReduceAxis(2, 9, "a");
  const Axis b = ReduceAxis(3, "b");
  LoopNest nest({a, b});
  const auto [outer, inner] = Must(nest.Split(a, 3, /*is_outer_fixed=*/false));
  const auto [first, second] =
      Must(nest.Split(Must(nest.Fuse({inner, b})), 2, /*is_outer_fixed=*/true));
  const LoopNest::Point point = nest.ReductionFromLoops();
  const VarMap inverse = nest.LoopsFromRoots();
  std::vector<int64_t> reached;
  for (int i = 0; i < 3 * 2 * 5; ++i) {
    const VarMap loops = {{outer.var(), Index(i / 10)},
                          {first.var(), Index(i / 5 % 2)},
                          {second.var(), Index(i % 5)}};
    if (ValueAt(point.guard, loops) == 0) continue;
    const int64_t x = ValueAt(point.values.at(a.var()), loops);
    const int64_t y = ValueAt(point.values.at(b.var()), loops);
    reached.push_back(x * 3 + y);
    for (const auto& [loop, value] : loops)
      EXPECT_EQ(ValueAt(inverse.at(loop), {{a.var(), Index(x)}, {b.var(), Index(y)}}),
                AsInt(value));
  }
  std::vector<int64_t> all(21);
  std::iota(all.begin(), all.end(), 6);
  EXPECT_EQ(reached, all);
}

}  // namespace
}  // namespace tenon::te
