#include "tenon/tests/oracle.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iostream>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/bounds.h"
#include "tenon/analysis/races.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// Z3 checks the compiler's answers to random questions. An answer of "unknown" is never wrong, so
// each test also demands that most questions get a real one.

// A store in two loops and a branch, over a size n and a buffer A.
class RandomNests {
 public:
  explicit RandomNests(uint64_t seed) : random_(seed) {}

  PrimFunc Make(std::string_view outer_kind) {
    return WideFunc(absl::Substitute(
        R"(
def f(a: T.handle, n: T.int64):
    A = T.match_buffer(a, ($0,))
    for i in $1($2):
        for j in range($3):
            if $4:
                A[$5] = A[$6]
)",
        Pick({"n", "n * 4", "n + 3", "40", "17"}), outer_kind,
        Pick({"n", "4", "7", "(n + 3) // 4"}), Pick({"4", "3", "1", "i + 1"}),
        Below(3) == 0 ? absl::StrCat(Index(), Pick({" < n", " >= 2", " == 3", " < 9"})) : "j >= 0",
        Index(), Index()));
  }

 private:
  int Below(int limit) { return random_() % limit; }
  std::string Pick(std::initializer_list<const char*> choices) {
    return choices.begin()[Below(choices.size())];
  }

  std::string Index() {
    const std::string sum = absl::StrCat("(i * ", Pick({"4", "4", "1", "2", "8"}), " + j * ",
                                         Pick({"1", "1", "0", "2", "-1"}), " + ",
                                         Pick({"0", "0", "0", "1", "-1", "3"}), ")");
    return Below(2) == 0
               ? sum
               : absl::Substitute(Pick({"$0 // 3", "$0 % 8", "T.min($0, n - 1)", "T.max($0, 0)",
                                        "n - 1 - $0", "T.truncdiv($0, 2)"}),
                                  sum);
  }

  std::mt19937_64 random_;
};

// The parts of such a function, read straight from its nodes.
struct Nest {
  explicit Nest(const PrimFunc& func)
      : n(func.params[1].var),
        extent(func.params[0].buffer->shape[0]),
        outer(LoopNamed(func, "i")) {
    ForEach<For>(outer, [&](const For& loop) {
      runs = And(runs, And(Le(Index(0), loop.var), Lt(loop.var, loop.extent)));
    });
    ForEach<If>(outer, [&](const If& branch) { runs = And(runs, branch.condition); });
    ForEach<BufferStore>(outer, [&](const BufferStore& store) { written = store.indices[0]; });
    ForEach<BufferLoad>(outer, [&](const BufferLoad& load) { read = load.indices[0]; });
  }

  Expr Fits(const Expr& index) const { return And(Le(Index(0), index), Lt(index, extent)); }
  Expr Escapes() const { return And(runs, Negated(And(Fits(written), Fits(read)))); }
  // What a call's entry demands.
  Expr IsCalled() const { return And(Le(Index(0), extent), Le(extent, Index(kMaxSize))); }

  Var n;
  Expr extent;
  Stmt outer;
  Expr runs;
  Expr written;
  Expr read;
};

bool CanHold(const Expr& condition) {
  Oracle oracle(Oracle::Integers::kUnbounded);
  return oracle.Solve({oracle.ValueOf(condition)}).has_value();
}

TEST(OracleTest, BoundsAnswersAreRight) {
  RandomNests random(1);
  int proved = 0;
  int refuted = 0;
  int at_entry = 0;
  for (int query = 0; query < 400; ++query) {
    const PrimFunc func = random.Make("range");
    SCOPED_TRACE(ToScript(func));
    const Nest nest(func);
    const absl::StatusOr<BoundsChecks> checks = CheckBounds(func);
    if (!checks.ok()) {
      ++refuted;
      EXPECT_TRUE(CanHold(And(nest.IsCalled(), nest.Escapes()))) << checks.status();
      continue;
    }
    Expr passes = nest.IsCalled();
    for (const Stmt& check : checks->at_entry) passes = And(passes, check.As<Assert>()->condition);
    if (checks->in_place.empty()) {
      ++(checks->at_entry.empty() ? proved : at_entry);
      EXPECT_FALSE(CanHold(And(passes, nest.Escapes())));
    }
    // A check at the entry refuses no call that would have stayed inside.
    for (const int n : {0, 1, 5, 12}) {
      const auto at_size = [&](const Expr& condition) {
        return CanHold(And(Eq(nest.n, Index(n)), condition));
      };
      if (!checks->at_entry.empty() && !at_size(passes)) EXPECT_TRUE(at_size(nest.Escapes())) << n;
    }
  }
  std::cout << proved << " proved, " << refuted << " refuted, " << at_entry
            << " checked at the entry\n";
  EXPECT_GT(std::min({proved, refuted, at_entry}), 20);
  EXPECT_GT(proved + refuted + at_entry, 180);
}

TEST(OracleTest, RaceAnswersAreRight) {
  RandomNests random(2);
  int proved = 0;
  int refuted = 0;
  for (int query = 0; query < 400; ++query) {
    const PrimFunc func = random.Make("T.parallel");
    SCOPED_TRACE(ToScript(func));
    const Nest nest(func);
    const Var i = VarNamed(func, "i");
    const VarMap other = {{i, Var("i2", kInt64)}, {VarNamed(func, "j"), Var("j2", kInt64)}};
    const auto there = [&](const Expr& expr) { return Substitute(expr, other); };
    const Expr both_run =
        And(And(nest.IsCalled(), Negated(Eq(i, there(i)))), And(nest.runs, there(nest.runs)));
    const Expr meet = And(
        both_run, Or(Eq(nest.written, there(nest.written)), Eq(nest.written, there(nest.read))));
    Analyzer analyzer(func);
    const std::optional<Race> race = FindRace(nest.outer, i, analyzer);
    if (race && race->example.empty()) continue;
    ++(race ? refuted : proved);
    EXPECT_EQ(CanHold(meet), race.has_value()) << (race ? race->Describe() : "");
  }
  std::cout << proved << " proved, " << refuted << " refuted\n";
  EXPECT_GT(std::min(proved, refuted), 20);
  EXPECT_GT(proved + refuted, 360);
}

// The canonical forms and the rules together, for all 8-bit values in each variable's range.
TEST(OracleTest, SimplifiedExpressionsAreEqual) {
  std::mt19937_64 random(3);
  int changed = 0;
  for (int query = 0; query < 600; ++query) {
    const DataType type = query % 2 == 0 ? kInt8 : kUInt8;
    const auto number = [&](int limit) { return IntConstant(type, random() % limit); };
    const Var vars[] = {Var("i", type), Var("j", type), Var("x", type)};
    const Expr known = And(And(Le(number(1), vars[0]), Lt(vars[0], number(40) + 1)),
                           And(Le(number(1), vars[1]), Lt(vars[1], number(8) + 1)));
    const std::function<Expr(int)> make = [&](int depth) -> Expr {
      if (depth == 0) return vars[random() % 5 / 2] * number(9);
      const auto op = static_cast<BinaryOp>(
          random() % 2 == 0 ? random() % 2 : random() % static_cast<int>(BinaryOp::kEq));
      const Expr a = make(depth - 1);
      return Expr(Binary{
          op, a,
          op >= BinaryOp::kMul && op <= BinaryOp::kFloorMod ? number(17) : make(random() % depth)});
    };
    const Expr expr = make(3);
    Analyzer analyzer;
    analyzer.Assume(known);
    const Expr simple = Simplify(expr, analyzer);
    changed += !StructurallyEqual(simple, expr);
    Oracle oracle(Oracle::Integers::kWrapping);
    EXPECT_EQ(oracle.Solve({oracle.ValueOf(known), !oracle.AreEqual(expr, simple)}), std::nullopt)
        << ToScript(expr) << "\n"
        << ToScript(simple) << "\nwhere " << ToScript(known);
  }
  EXPECT_GT(changed, 400);
}

}  // namespace
}  // namespace tenon
