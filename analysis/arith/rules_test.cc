#include "tenon/analysis/arith/rules.h"

#include <cstddef>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/match.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/oracle.h"
#include "z3++.h"

namespace tenon {
namespace {

std::string NameOf(const Rule& rule) {
  return absl::StrCat(ToScript(rule.before), " -> ", ToScript(rule.after), " in ",
                      rule.before.type().name());
}

bool Needs(const Rule& rule, Condition::Kind kind) {
  return absl::c_any_of(rule.conditions, [&](const Condition& c) { return c.kind == kind; });
}

std::vector<Var> WildcardsOf(const Expr& pattern) {
  std::vector<Var> wildcards;
  RewriteExprs(pattern, [&](const Expr& e) {
    if (const Var var = Var::From(e); var && !absl::c_linear_search(wildcards, var))
      wildcards.push_back(var);
    return e;
  });
  return wildcards;
}

// Values at which the rule's conditions hold and its sides differ.
std::optional<std::string> Counterexample(const Rule& rule) {
  Oracle oracle(Oracle::Integers::kWrapping);
  std::vector<z3::expr> facts = {!oracle.AreEqual(rule.before, rule.after)};
  for (const auto& [kind, expr] : rule.conditions) {
    if (kind == Condition::Kind::kProved || kind == Condition::Kind::kBounded)
      facts.push_back(oracle.ValueOf(expr));
    if (kind == Condition::Kind::kExact) facts.push_back(oracle.IsExact(expr));
    if (kind != Condition::Kind::kKnown) continue;
    for (const Var& wildcard : WildcardsOf(rule.after)) {
      if (wildcard.name() == "k") facts.push_back(oracle.AreEqual(wildcard, expr));
    }
  }
  return oracle.Solve(facts);
}

// Z3 turns bit-vectors into circuits, and one that multiplies or divides two unknowns is too large
// to search beyond 8 bits. So such rules are proved for int8 and uint8, and the rest for every
// width.
bool IsNonlinear(const Rule& rule) {
  bool found = false;
  ForEach<Binary>(rule.before, [&](const Binary& e) {
    found |= e.op >= BinaryOp::kMul && e.op <= BinaryOp::kFloorMod && !e.b.As<Constant>() &&
             !(e.a.As<Broadcast>() && e.b.As<Broadcast>());
  });
  return found;
}

TEST(RulesTest, Z3ProvesEachRule) {
  for (const DataType type : {kInt8, kUInt8, kInt16, kUInt16, kInt32, kUInt32, kInt64, kUInt64}) {
    for (const Rule& rule : SimplifierRules(type, kInt8)) {
      if (type.bits == 8 || !IsNonlinear(rule))
        EXPECT_EQ(Counterexample(rule), std::nullopt) << NameOf(rule);
    }
  }
}

TEST(RulesTest, Z3ProvesTheCastRulesBetweenAnyTwoWidths) {
  for (const DataType from : {kInt8, kUInt16, kInt32, kUInt64}) {
    for (const DataType to : {kUInt8, kInt16, kUInt32, kInt64}) {
      for (const Rule& rule : SimplifierRules(from, to)) {
        if (!rule.before.As<Cast>()) continue;
        const bool is_excluded = Needs(rule, Condition::Kind::kNarrows) && to.bits > from.bits;
        EXPECT_EQ(Counterexample(rule).has_value(), is_excluded) << NameOf(rule);
      }
    }
  }
}

TEST(RulesTest, Z3RefutesEachRuleThatIsAllowedToWrap) {
  int refuted = 0;
  for (Rule rule : SimplifierRules(kInt8, kInt8)) {
    if (std::erase_if(rule.conditions,
                      [](const Condition& c) { return c.kind == Condition::Kind::kExact; }) == 0)
      continue;
    EXPECT_NE(Counterexample(rule), std::nullopt) << NameOf(rule);
    ++refuted;
  }
  EXPECT_EQ(refuted, 8);
}

// Looks for an expression of a rule's shape that no earlier rule takes, and Simplify changes as it
// says.
bool Fires(const std::vector<Rule>& rules, size_t index) {
  const Rule& rule = rules[index];
  std::mt19937_64 random(index);
  for (int attempt = 0; attempt < 4000; ++attempt) {
    Analyzer analyzer;
    VarMap values;
    for (const Var& wildcard : WildcardsOf(rule.before)) {
      const Var var(wildcard.name(), wildcard.type());
      const auto number = [&](int limit) { return IntConstant(kInt32, random() % limit); };
      values[wildcard] = wildcard.name() == "c" || wildcard.name() == "d" ? number(9) : Expr(var);
      if (var.type() == kInt32) analyzer.AssumeLoop(var, {number(2) * 8, number(12) + 1});
    }
    const Expr expr = Substitute(rule.before, values);
    Match match;
    if (&*absl::c_find_if(
            rules, [&](const Rule& r) { return &r == &rule || match.Finds(r, expr, analyzer); }) !=
            &rule ||
        !match.Finds(rule, expr, analyzer))
      continue;
    const Expr simple = Simplify(expr, analyzer);
    const Expr promised = match.Fill(rule.after, [](const Expr& e) { return e; });
    if (!StructurallyEqual(simple, expr) && StructurallyEqual(simple, Simplify(promised, analyzer)))
      return true;
  }
  return false;
}

TEST(RulesTest, EachRuleFires) {
  const std::vector<Rule> rules = SimplifierRules(kInt32, kInt16);
  for (size_t index = 0; index < rules.size(); ++index)
    EXPECT_TRUE(Fires(rules, index)) << NameOf(rules[index]);
}

// The canonical form of a sum rests on these laws, and Fold drops the identities among them.
TEST(RulesTest, TheLawsOfSumsHoldAndAreUsed) {
  using enum BinaryOp;
  const auto op = [](BinaryOp kind, const Expr& a, const Expr& b) {
    return Expr(Binary{kind, a, b});
  };
  for (const DataType type : {kInt8, kUInt8, kInt32, kUInt64}) {
    const Var x("x", type);
    const Var y("y", type);
    const Var z("z", type);
    const auto n = [&](int value) { return IntConstant(type, value); };
    const auto narrow = [](const Expr& e) { return CastTo(kInt8, e); };
    const Rule laws[] = {
        {op(kAdd, x, n(0)), x},    {op(kAdd, n(0), x), x},
        {op(kSub, x, n(0)), x},    {op(kMul, x, n(1)), x},
        {op(kMul, n(1), x), x},    {op(kMul, x, n(0)), n(0)},
        {op(kMul, n(0), x), n(0)}, {op(kSub, x, x), n(0)},
        {y + x * 2, x * 2 + y},    {n(3) * x, x * 3},
        {x + (y + z), x + y + z},  {x - (y - z), x + z - y},
        {x * 3 + x * 4, x * 7},    {(x + y) * 5, x * 5 + y * 5},
        {x * 3 * 5, x * 15},       {narrow(x * 3 + y), narrow(x) * 3 + narrow(y)},
    };
    for (const Rule& law : laws) {
      Analyzer analyzer;
      EXPECT_EQ(Counterexample(law), std::nullopt) << NameOf(law);
      EXPECT_TRUE(StructurallyEqual(Simplify(law.before, analyzer), law.after)) << NameOf(law);
    }
  }
}

}  // namespace
}  // namespace tenon
