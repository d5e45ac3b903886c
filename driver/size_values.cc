#include "tenon/driver/size_values.h"

#include <cstddef>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"

namespace tenon {

void SizeValues::Solve(const std::vector<Given>& tensors) {
  for (bool has_solved = true; has_solved;) {
    has_solved = false;
    for (const auto& [buffer, shape] : tensors) {
      for (size_t d = 0; shape.size() == buffer->shape.size() && d < shape.size(); ++d)
        has_solved |= SolveFrom(buffer->shape[d], shape[d]);
    }
  }
}

bool SizeValues::SolveFrom(const Expr& extent, int64_t actual) {
  // A model's hundreds of extents are nearly all of these kinds, and each call comes here.
  if (AsInt(extent) || Has(Var::From(extent))) return false;
  for (const Var& size : VarsOf(extent)) {
    const Expr solution = Has(size) ? Expr() : SolveFor(size, extent, Index(actual));
    const std::optional<int64_t> value = solution ? ValueOf(solution) : std::nullopt;
    if (!value) continue;
    Set(size, Scalar::FromBits(size.type(), *value));
    return true;
  }
  return false;
}

std::optional<int64_t> SizeValues::ValueOf(const Expr& expr) const {
  if (const auto found = values_.find(Var::From(expr)); found != values_.end())
    return AsInt(found->second);
  const Expr known = AsInt(expr) ? expr : Substitute(expr, values_);
  if (const std::optional<int64_t> value = AsInt(known)) return value;
  Analyzer analyzer;
  return AsInt(Simplify(known, analyzer));
}

absl::Status CheckTypicalSizes(const TypicalSizes& sizes, const std::vector<PrimFunc>& functions) {
  std::set<std::string> names;
  for (const PrimFunc& func : functions) {
    for (const Var& size : func.sizes) names.insert(size.name());
    for (const Param& param : func.params) {
      if (param.var.type().is_integer()) names.insert(param.name());
    }
  }
  for (const auto& [name, size] : sizes.by_name) {
    if (!names.contains(name))
      return ErrorAt(
          Diagnostic::kBadUsage, {},
          absl::StrCat("--typical: there is no symbolic size '", name, "'"),
          names.empty() ? "" : absl::StrCat("choose from: ", absl::StrJoin(names, ", ")));
  }
  return absl::OkStatus();
}

}  // namespace tenon
