#include "tenon/analysis/arith/simplifier.h"

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

std::string Simplified(std::string_view text) {
  const PrimFunc func = Func(absl::StrCat(
      "def f(x: T.int32, v: T.float32):\n for i, j in T.grid(100, 8): T.evaluate(", text, ")"));
  Analyzer analyzer;
  Stmt stmt = func.body;
  for (; stmt.As<For>(); stmt = stmt.As<For>()->body) analyzer.Enter(stmt, stmt.As<For>()->body);
  return ToScript(Simplify(stmt.As<Evaluate>()->value, analyzer));
}

TEST(SimplifierTest, Rewrites) {
  const std::pair<const char*, const char*> kCases[] = {
      {"j + (i + 1) * 8 - x + x", "i * 8 + j + 8"},
      {"(i * 8 + j) // 8", "i"},
      {"(i * 8 + j) % 8", "j"},
      {"(i * 8 + j) // 32", "i // 4"},
      {"i // 7 * 7 + i % 7", "i"},
      {"T.truncdiv(i, 3)", "i // 3"},
      {"T.min(j, 8)", "j"},
      {"j < 8 and i < 5", "i < 5"},
      {"T.sqrt(T.float32(4))", "T.float32(2.0)"},
      {"T.if_then_else(i < 4, i % 4, 0)", "T.if_then_else(i < 4, i, 0)"},
      {"T.Ramp(i, 1, 4) * 2 + j", "T.Ramp(i * 2 + j, 2, 4)"},
  };
  for (const auto& [before, after] : kCases) EXPECT_EQ(Simplified(before), after);
}

TEST(SimplifierTest, LeavesWhatCouldChangeAValue) {
  for (const char* text : {"x * 4 // 4", "T.truncdiv(x * 6 + 3, 6)", "x < x + 1", "v - v",
                           "v * T.float32(0.0)", "v != v", "T.Select(i < 4, i % 4, 0)"}) {
    EXPECT_EQ(Simplified(text), text);
  }
}

class RandomExprs {
 public:
  RandomExprs(std::vector<Var> vars, uint64_t seed) : vars_(std::move(vars)), random_(seed) {}

  Expr Make(DataType type, int depth) {
    if (depth == 0 || Below(8) == 0) {
      constexpr int64_t kConstants[] = {0, 1, 2, 3, 4, 6, 8, 16, -1, -3, 100, INT32_MAX, INT64_MIN};
      return Below(2) == 0 ? IntConstant(type, kConstants[Below(std::size(kConstants))])
                           : CastTo(type, vars_[Below(vars_.size())]);
    }
    constexpr DataType kTypes[] = {kInt8, kUInt8, kInt32, kUInt32, kInt64, kUInt64};
    const DataType other = kTypes[Below(std::size(kTypes))];
    if (Below(8) == 0) return CastTo(type, Make(other, depth - 1));
    const Expr a = Make(type, depth - 1);
    const Expr b = Make(type, Below(depth));
    const auto op =
        static_cast<BinaryOp>(Below(2) == 0 ? Below(3) : Below(static_cast<int>(BinaryOp::kAnd)));
    const Expr result(Binary{op, a, b});
    return IsComparison(op) ? IfThenElse(result, Make(type, depth - 1), a) : result;
  }

 private:
  int Below(size_t limit) { return random_() % limit; }

  std::vector<Var> vars_;
  std::mt19937_64 random_;
};

// With no arithmetic but Compute's.
Scalar Evaluated(const Expr& expr, const VarMap& values) {
  if (const auto* e = expr.As<Binary>())
    return Compute(e->op, Evaluated(e->a, values), Evaluated(e->b, values));
  if (const auto* e = expr.As<Cast>()) return Evaluated(e->value, values).CastTo(e->type);
  if (const auto* e = expr.As<Call>())
    return Evaluated(e->args[Evaluated(e->args[0], values).bits() != 0 ? 1 : 2], values);
  return (Var::From(expr) ? values.at(Var::From(expr)) : expr).As<Constant>()->value;
}

TEST(SimplifierTest, KeepsTheValueAndTheBoundsOfRandomExpressions) {
  const Var i("i", kInt64);
  const Var j("j", kInt32);
  const Var x("x", kInt32);
  Analyzer analyzer;
  analyzer.AssumeLoop(i, {Index(-3), Index(12)});
  analyzer.AssumeLoop(j, {IntConstant(kInt32, 0), IntConstant(kInt32, 4)});
  RandomExprs random({i, j, x}, 1);
  for (int n = 0; n < 4000; ++n) {
    const Expr expr = random.Make(n % 3 == 0 ? kInt64 : n % 3 == 1 ? kInt32 : kUInt8, 4);
    const Expr simple = Simplify(expr, analyzer);
    const Interval bounds = analyzer.BoundsOf(expr);
    for (int point = 0; point < 12; ++point) {
      constexpr int64_t kWild[] = {INT32_MIN, -2, 0, 7, INT32_MAX};
      const VarMap values = {{i, Index(point - 3)},
                             {j, IntConstant(kInt32, (point + n) % 4)},
                             {x, IntConstant(kInt32, kWild[(point + n) % 5])}};
      const Scalar value = Evaluated(expr, values);
      ASSERT_TRUE(Evaluated(simple, values) == value)
          << ToScript(expr) << "\n"
          << ToScript(simple) << "\nat " << point << ", " << n;
      ASSERT_TRUE(bounds.low <= value.ToInt() && value.ToInt() <= bounds.high)
          << ToScript(expr) << "\nat " << point << ", " << n;
    }
  }
}

}  // namespace
}  // namespace tenon
