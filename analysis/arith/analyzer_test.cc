#include "tenon/analysis/arith/analyzer.h"

#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// Evaluates `expr` inside `context`, a chain of loops and branches separated by semicolons.
struct Probe {
  Probe(std::string_view context, std::string_view text) {
    std::string script =
        "def f(a: T.handle, x: T.int32):\n n = T.int64()\n A = T.match_buffer(a, (n,), 'int64')\n";
    std::string indent = " ";
    for (const std::string_view line : absl::StrSplit(context, "; ", absl::SkipEmpty())) {
      absl::StrAppend(&script, std::exchange(indent, indent + " "), line, ":\n");
    }
    const PrimFunc func = Func(absl::StrCat(script, indent, "T.evaluate(", text, ")"));
    analyzer = Analyzer(func);
    Stmt stmt = func.body;
    for (; !stmt.As<Evaluate>(); stmt = ChildrenOf(stmt)[0])
      analyzer.Enter(stmt, ChildrenOf(stmt)[0]);
    expr = stmt.As<Evaluate>()->value;
  }

  Verdict Decide() const { return analyzer.Decide(expr); }

  Analyzer analyzer;
  Expr expr;
};

TEST(AnalyzerTest, ProvesWithSymbolicSizes) {
  EXPECT_EQ(Probe("for i in range(n // 4); for j in range(4)", "i * 4 + j < n").Decide(),
            Verdict::kProved);
  EXPECT_EQ(Probe("for i in range((n + 3) // 4); for j in range(4)", "i * 4 + j < n").Decide(),
            Verdict::kUnknown);
  EXPECT_EQ(Probe("for i in range(n); for j in range(T.min(4, n - i))", "i + j >= n").Decide(),
            Verdict::kRefuted);
  EXPECT_EQ(Probe("for i in range(n)", "T.max(i, 0) < n").Decide(), Verdict::kProved);
}

TEST(AnalyzerTest, AssumesNothingAboutOverflow) {
  EXPECT_EQ(Probe("", "x + 1 > x").Decide(), Verdict::kUnknown);
  EXPECT_EQ(Probe("if x < 100", "x + 1 > x").Decide(), Verdict::kProved);
}

TEST(AnalyzerTest, RemembersNothingAboutMemory) {
  EXPECT_EQ(Probe("if A[0] < 3", "A[0] < 4").Decide(), Verdict::kUnknown);
}

TEST(AnalyzerTest, ANegativeTermCanSatisfyABound) {
  EXPECT_EQ(Probe("for y in range(-3, 4); if x == 3", "4 * x + y < 12").Decide(),
            Verdict::kUnknown);
}

TEST(AnalyzerTest, UsesCongruences) {
  const Probe probe("", "(n * 12 + 7) % 8");
  EXPECT_EQ(probe.analyzer.BoundsOf(probe.expr), (Interval{3, 7}));
}

TEST(AnalyzerTest, AScopeForgets) {
  Probe probe("", "x < 3");
  {
    const Analyzer::Scope scope(probe.analyzer);
    probe.analyzer.Assume(probe.expr);
    EXPECT_EQ(probe.Decide(), Verdict::kProved);
  }
  EXPECT_EQ(probe.Decide(), Verdict::kUnknown);
}

}  // namespace
}  // namespace tenon
