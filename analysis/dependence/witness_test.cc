#include "tenon/analysis/dependence/witness.h"

#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// Between the last access of a nest and its first, in runs that differ in the loops whose
// one-letter names are in `distinct`, and agree in those of `same`.
Witness WitnessOf(std::string_view loops, std::string_view body, std::string_view distinct = "i",
                  std::string_view same = "") {
  const PrimFunc func = WideFunc(
      absl::StrCat("def f(A: T.Buffer((64,), 'int32'), B: T.Buffer((64,), 'int32')):\n for ", loops,
                   ": ", body));
  std::vector<Expr> distinct_loops;
  for (const char& name : distinct) distinct_loops.push_back(VarNamed(func, {&name, 1}));
  std::vector<Var> same_loops;
  for (const char& name : same) same_loops.push_back(VarNamed(func, {&name, 1}));
  const std::vector<Access> accesses = FindAccesses(func.body);
  Analyzer analyzer(func);
  return FindWitness(accesses.back(), accesses.front(), distinct_loops, same_loops, analyzer);
}

TEST(WitnessTest, NamesTheFirstRunsThatOverlap) {
  const Witness witness = WitnessOf("i in range(8)", "A[i + 1] = A[i]");
  EXPECT_EQ(witness.outcome, Example::kFound);
  EXPECT_EQ(witness.description, "i = 0 and i = 1 both touch A[1]");
  EXPECT_EQ(WitnessOf("i, j in T.grid(4, 4)", "A[i + j] = 0", "ij").description,
            "(i = 0, j = 1) and (i = 1, j = 0) both touch A[1]");
}

TEST(WitnessTest, KeepsToTheConditions) {
  EXPECT_EQ(WitnessOf("i in range(8)", "\n  if i > 2: A[i + 1] = A[i]").description,
            "i = 3 and i = 4 both touch A[4]");
}

TEST(WitnessTest, ShowsThatThereIsNone) {
  EXPECT_EQ(WitnessOf("i in range(8)", "A[i] = A[i + 8]").outcome, Example::kNone);
  EXPECT_EQ(WitnessOf("i in range(8)", "A[i * i] = 0").outcome, Example::kNone);
}

TEST(WitnessTest, HoldsTheLoopsInSameFixed) {
  EXPECT_EQ(WitnessOf("k, i in T.grid(4, 4)", "A[i + k] = 0").outcome, Example::kFound);
  EXPECT_EQ(WitnessOf("k, i in T.grid(4, 4)", "A[i + k] = 0", "i", "k").outcome, Example::kNone);
}

TEST(WitnessTest, GivesUpWhereDataDecides) {
  EXPECT_EQ(WitnessOf("i in range(8)", "A[B[i]] = A[i]").outcome, Example::kGaveUp);
  // The runs would overlap, but the store may never happen.
  EXPECT_EQ(WitnessOf("i in range(8)", "\n  if A[0] > 0: A[0] = i").outcome, Example::kGaveUp);
}

}  // namespace
}  // namespace tenon
