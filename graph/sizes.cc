#include "tenon/graph/sizes.h"

#include <cstddef>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tenon/analysis/arith/polynomial.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/operation.h"
#include "tenon/te/value.h"

namespace tenon::graph {

te::Value Sizes::Named(const std::string& name) {
  const auto [size, is_new] = named_.try_emplace(name, te::Size(name));
  if (is_new)
    analyzer_.Assume(
        And(Le(Index(0), size->second.expr()), Le(size->second.expr(), Index(kMaxSize))));
  return size->second;
}

te::Value Sizes::Simplified(const te::Value& value) {
  return value.status().ok() ? te::Value(Simplified(value.As(kInt64))) : value;
}

bool Sizes::AreSame(const te::Value& a, const te::Value& b) {
  const Expr x = a.As(kInt64);
  const Expr y = b.As(kInt64);
  if (AsInt(x) && AsInt(y)) return AsInt(x) == AsInt(y);
  return x == y || AreSamePolynomial(x, y) || analyzer_.Proves(Eq(x, y));
}

absl::StatusOr<te::Value> Sizes::RequireSame(const te::Value& a, const te::Value& b,
                                             std::string_view who) {
  TENON_TRY(te::StatusOf({a, b}));
  const Expr x = a.As(kInt64);
  const Expr y = b.As(kInt64);
  te::Value simpler(AsInt(y) || (!AsInt(x) && CountNodes(y) < CountNodes(x)) ? y : x);
  if (AreSame(a, b)) return simpler;
  const Expr same = Eq(x, y);
  if (analyzer_.Decide(same) == Verdict::kRefuted)
    return Refusal("extents of ", ToScript(x), " and ", ToScript(y), " must agree");
  AddCheck(same, who, "extents of {} and {} must agree", {x, y});
  if (const Var size = Var::From(AsInt(y) ? x : y); size && AsInt(simpler.expr()))
    fixed_[size.name()] = *AsInt(simpler.expr());
  return simpler;
}

absl::Status Sizes::RequireAtMost(const te::Value& a, const te::Value& b, std::string_view who,
                                  std::string_view problem) {
  TENON_TRY(te::StatusOf({a, b}));
  const Expr x = a.As(kInt64);
  const Expr y = b.As(kInt64);
  const Verdict verdict = analyzer_.Decide(Le(x, y));
  if (verdict == Verdict::kRefuted) {
    const std::vector<std::string> parts = absl::StrSplit(problem, "{}");
    return Refusal(parts[0], te::Describe(x), parts[1], te::Describe(y), parts[2]);
  }
  if (verdict == Verdict::kUnknown) AddCheck(Le(x, y), who, problem, {x, y});
  return absl::OkStatus();
}

void Sizes::AddCheck(const Expr& condition, std::string_view who, std::string_view problem,
                     const std::vector<Expr>& values) {
  if (absl::c_any_of(checks_, [&](const Stmt& check) {
        return StructurallyEqual(check.As<Assert>()->condition, condition);
      }))
    return;
  checks_.emplace_back(Assert{
      condition, absl::StrCat(absl::StrReplaceAll(who, {{"{}", "{ }"}}), ": ", problem), values});
  analyzer_.Assume(condition);
}

absl::StatusOr<te::Shape> Sizes::Broadcast(const std::vector<te::Shape>& shapes,
                                           std::string_view who) {
  te::Shape result;
  for (const te::Shape& shape : shapes) {
    if (shape.size() > result.size())
      result.insert(result.begin(), shape.size() - result.size(), te::Value(Index(1)));
    for (size_t back = 1; back <= shape.size(); ++back) {
      te::Value& extent = result[result.size() - back];
      const te::Value& other = shape[shape.size() - back];
      if (!IsInt(other.expr(), 1))
        extent = IsInt(extent.expr(), 1) ? other : TENON_TRY(RequireSame(extent, other, who));
    }
  }
  return result;
}

}  // namespace tenon::graph
