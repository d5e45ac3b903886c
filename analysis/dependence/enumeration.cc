#include "tenon/analysis/dependence/enumeration.h"

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// Every iteration is evaluated, so a larger nest is left undecided to save compile time.
constexpr int64_t kMaxPoints = 1 << 14;

using Values = absl::flat_hash_map<Var, int64_t>;
using Tuple = std::vector<int64_t>;

std::optional<Scalar> ValueOf(const Expr& expr, const Values& values) {
  if (const auto* constant = expr.As<Constant>()) return constant->value;
  if (const auto known = values.find(Var::From(expr)); known != values.end())
    return Scalar::FromInt(expr.type(), known->second);
  const auto* binary = expr.As<Binary>();
  if (binary == nullptr) return std::nullopt;
  const std::optional<Scalar> a = ValueOf(binary->a, values);
  const std::optional<Scalar> b = ValueOf(binary->b, values);
  return a && b ? std::optional(Compute(binary->op, *a, *b)) : std::nullopt;
}

// Calls `visit` for each iteration: `element` has the values of `same` and of the indices, and
// `run` those of `apart`. Returns false if `visit` does, or if a value cannot be worked out.
bool ForEachTouch(const Access& access, const std::vector<Var>& same, const std::vector<Var>& apart,
                  absl::FunctionRef<bool(const Tuple& element, const Tuple& run)> visit) {
  std::vector<const Varying*> loops;
  int64_t points = 1;
  for (const Varying& loop : access.loops) {
    if (!absl::c_linear_search(apart, loop.var) && !absl::c_linear_search(same, loop.var) &&
        !Mentions(access.indices, loop.var))
      continue;
    const int64_t extent = AsInt(loop.range.extent).value_or(0);
    if (!AsInt(loop.range.min) || extent <= 0 || extent > kMaxPoints / points) return false;
    points *= extent;
    loops.push_back(&loop);
  }
  Values values;
  const auto append = [&](const auto& exprs, Tuple& tuple) {
    return absl::c_all_of(exprs, [&](const Expr& expr) {
      const std::optional<Scalar> value = ValueOf(expr, values);
      if (value) tuple.push_back(value->ToInt());
      return value.has_value();
    });
  };
  const auto fails = [&](const Expr& condition) {
    const std::optional<Scalar> value = ValueOf(condition, values);
    return value && value->bits() == 0;
  };
  for (int64_t point = 0; point < points; ++point) {
    int64_t rest = point;
    for (const Varying* loop : loops) {
      const int64_t extent = *AsInt(loop->range.extent);
      values[loop->var] = *AsInt(loop->range.min) + rest % extent;
      rest /= extent;
    }
    if (absl::c_any_of(access.conditions, fails)) continue;
    Tuple element;
    Tuple run;
    if (!append(same, element) || !append(access.indices, element) || !append(apart, run) ||
        !visit(element, run))
      return false;
  }
  return true;
}

}  // namespace

bool MayOverlapByEnumeration(const Access& first, const Access& second, const RunPair& runs) {
  if (!first.buffer || first.buffer != second.buffer || !first.buffer->strides.empty()) return true;
  std::vector<Var> same = runs.same;
  std::erase_if(same, [&](const Var& loop) {
    return !Mentions(first.indices, loop) && !Mentions(second.indices, loop);
  });
  // The run that touches each element, or none if several do.
  absl::flat_hash_map<Tuple, std::optional<Tuple>> runs_at;
  const auto record = [&](const Tuple& element, const Tuple& run) {
    std::optional<Tuple>& known = runs_at.try_emplace(element, run).first->second;
    if (known != run) known.reset();
    return true;
  };
  const auto is_alone = [&](const Tuple& element, const Tuple& run) {
    const auto known = runs_at.find(element);
    return known == runs_at.end() || known->second == run;
  };
  return !ForEachTouch(first, same, runs.one_differs, record) ||
         !ForEachTouch(second, same, runs.one_differs, is_alone);
}

}  // namespace tenon
