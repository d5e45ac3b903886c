#include "tenon/analysis/dependence/algebra.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// A nest of one store, with its first access and its write.
struct Nest {
  Nest(std::string_view loops, std::string_view body)
      : func(WideFunc(absl::StrCat("def f(a: T.handle, B: T.Buffer((256,), 'int32')):\n"
                                   " n, m = T.int64(), T.int64()\n"
                                   " A = T.match_buffer(a, (n, m))\n for ",
                                   loops, ": ", body))),
        analyzer(func),
        first(FindAccesses(func.body).front()),
        write(FindAccesses(func.body).back()) {}

  Var Loop(std::string_view name) const { return VarNamed(func, name); }

  PrimFunc func;
  Analyzer analyzer;
  Access first;
  Access write;
};

// Between the write and the first access, in runs that differ in `i`.
bool MayOverlap(std::string_view loops, std::string_view body) {
  Nest nest(loops, body);
  return MayOverlapByAlgebra(nest.write, nest.first, {.one_differs = {nest.Loop("i")}},
                             nest.analyzer);
}

TEST(AlgebraTest, DecidesAffineIndices) {
  EXPECT_FALSE(MayOverlap("i in range(32)", "B[i] = B[i]"));
  EXPECT_TRUE(MayOverlap("i in range(32)", "B[i + 1] = B[i]"));
  EXPECT_FALSE(MayOverlap("i in range(32)", "B[i * 2] = B[i * 2 + 1]"));
  EXPECT_FALSE(MayOverlap("i in range(32)", "B[i] = B[i + 32]"));
  EXPECT_TRUE(MayOverlap("i in range(33)", "B[i] = B[i + 32]"));
  EXPECT_FALSE(MayOverlap("i, j in T.grid(8, 8)", "B[i * 8 + j] = 0"));
  EXPECT_TRUE(MayOverlap("i, j in T.grid(8, 9)", "B[i * 8 + j] = 0"));
}

TEST(AlgebraTest, NeedsEveryDigitOfAFusedLoop) {
  EXPECT_FALSE(MayOverlap("i in range(36)", "A[i // 12, i % 12 // 4 * 5 + i % 4] = 0"));
  EXPECT_TRUE(MayOverlap("i in range(36)", "A[i // 12, i % 4] = 0"));
  EXPECT_FALSE(MayOverlap("i in range(n * m)", "A[i // m, i % m] = 0"));
  EXPECT_TRUE(MayOverlap("i in range(n * m)", "A[i // m, 0] = 0"));
}

TEST(AlgebraTest, RowsOfASymbolicWidthAreDisjoint) {
  EXPECT_FALSE(MayOverlap("i, j in T.grid(n, m)", "B[i * m + j] = 0"));
  EXPECT_TRUE(MayOverlap("i, j in T.grid(n, m + 1)", "B[i * m + j] = 0"));
}

TEST(AlgebraTest, HoldsTheLoopsInSameFixed) {
  Nest nest("k, i in T.grid(8, 8)", "B[i + k] = 0");
  RunPair runs{.one_differs = {nest.Loop("i")}};
  EXPECT_TRUE(MayOverlapByAlgebra(nest.write, nest.write, runs, nest.analyzer));
  runs.same = {nest.Loop("k")};
  EXPECT_FALSE(MayOverlapByAlgebra(nest.write, nest.write, runs, nest.analyzer));
}

TEST(AlgebraTest, LaterOrdersTheRuns) {
  Nest nest("i in range(32)", "B[i + 1] = B[i]");
  const RunPair runs{.one_differs = {nest.Loop("i")}, .later = nest.Loop("i")};
  // Each element is written first, and read in the next iteration.
  EXPECT_TRUE(MayOverlapByAlgebra(nest.write, nest.first, runs, nest.analyzer));
  EXPECT_FALSE(MayOverlapByAlgebra(nest.first, nest.write, runs, nest.analyzer));
}

TEST(AlgebraTest, TriesEachIterationOfAShortLoop) {
  // Whether a step of a tree reduction may read what another thread writes on the same level.
  const auto may_overlap = [](auto query, std::string_view levels, std::string_view active) {
    Nest nest(absl::StrCat("level, t in T.grid(", levels, ", 128)"),
              absl::StrCat("\n  if t < ", active, ": B[t] = B[t + (64 >> level)]"));
    const RunPair runs{.same = {nest.Loop("level")}, .one_differs = {nest.Loop("t")}};
    return query(nest.write, nest.first, runs, nest.analyzer);
  };
  EXPECT_FALSE(may_overlap(MayOverlapInSomeIteration, "7", "(64 >> level)"));
  EXPECT_TRUE(may_overlap(MayOverlapInSomeIteration, "7", "(128 >> level)"));
  // Algebra alone cannot relate two different shifts, and a long loop is not tried.
  EXPECT_FALSE(may_overlap(MayOverlapInSomeIteration, "6", "(32 >> level)"));
  EXPECT_TRUE(may_overlap(MayOverlapByAlgebra, "6", "(32 >> level)"));
  EXPECT_TRUE(may_overlap(MayOverlapInSomeIteration, "17", "(32 >> level)"));
}

}  // namespace
}  // namespace tenon
