

#include "tenon/analysis/dependence.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// Beyond this many pairs of accesses, a conflict is assumed.
constexpr size_t kMaxPairs = 4096;

void RewriteAccess(Access& access, absl::FunctionRef<Expr(const Expr&)> rewrite) {
  for (Expr& index : access.indices) index = rewrite(index);
  for (Expr& condition : access.conditions) condition = rewrite(condition);
  for (auto& [var, range] : access.loops) {
    if (range.min) range = {rewrite(range.min), rewrite(range.extent)};
  }
}

// A loop over a * b that is used as `v // b` and `v % b` is two loops. Division
// by a symbolic b is beyond affine reasoning, so this takes the fusion apart.
// Returns the variables that together stand for `var`.
std::vector<Var> Unfuse(const Var& var, const Range& range, std::vector<Access>& accesses) {
  const Binary* product = AsBinary(range.extent, BinaryOp::kMul);
  if (product == nullptr || !IsInt(range.min, 0)) return {var};
  const Var outer("outer", var.type());
  const Var inner("inner", var.type());
  std::vector<Access> rewritten = accesses;
  bool only_in_parts = true;
  const auto replace = [&](const Binary& e, const Expr& expr) -> Expr {
    if (e.a != var || !StructurallyEqual(e.b, product->b)) return expr;
    return e.op == BinaryOp::kFloorDiv ? outer : e.op == BinaryOp::kFloorMod ? inner : expr;
  };
  for (Access& access : rewritten) {
    RewriteAccess(access, [&](const Expr& expr) { return RewriteEach<Binary>(expr, replace); });
    for (const Expr& index : access.indices) only_in_parts = only_in_parts && !Mentions(index, var);
    const auto loop = absl::c_find_if(access.loops, [&](const Varying& v) { return v.var == var; });
    // Both factors of a nonempty loop may be negative, and then the ranges are not known.
    if (loop != access.loops.end()) access.loops.insert(loop, {{outer, {}}, {inner, {}}});
  }
  if (!only_in_parts) return {var};
  accesses = std::move(rewritten);
  std::vector<Var> parts = Unfuse(outer, {range.min, product->a}, accesses);
  parts.push_back(inner);
  return parts;
}

// What must be equal for two accesses of one buffer to meet.
std::vector<Expr> Coordinates(const Access& access) {
  const std::vector<Expr>& strides = access.buffer->strides;
  const bool may_overlap = !strides.empty() && absl::c_all_of(strides, [](const Expr& e) {
    return AsInt(e).has_value();
  });
  return may_overlap ? std::vector{OffsetOf(access.buffer, access.indices)} : access.indices;
}

void AssumeHappens(const Access& access, Analyzer& analyzer) {
  for (const auto& [var, range] : access.loops) {
    if (range.min) analyzer.AssumeLoop(var, range);
  }
  for (const Expr& condition : access.conditions) analyzer.Assume(condition);
}

bool MayMeet(const Access& first, Access second, const std::vector<Var>& carriers,
             Analyzer& analyzer) {
  if (!first.buffer || first.buffer != second.buffer) return true;
  VarMap twins;
  for (Varying& loop : second.loops) {
    const Var twin(loop.var.name(), loop.var.type());
    twins[std::exchange(loop.var, twin)] = twin;
  }
  RewriteAccess(second, [&](const Expr& expr) { return Substitute(expr, twins); });

  const Analyzer::Scope scope(analyzer);
  AssumeHappens(first, analyzer);
  AssumeHappens(second, analyzer);
  const auto form_of = [&](const Expr& index) {
    // Arithmetic on indices alone does not overflow; on data it may.
    return IsPure(index) && index.type() == kInt64 ? analyzer.WrappingFormOf(index)
                                                   : analyzer.FormOf(index);
  };
  std::vector<AffineForm> same_element;
  const std::vector<Expr> here = Coordinates(first);
  const std::vector<Expr> there = Coordinates(second);
  for (size_t d = 0; d < here.size(); ++d) {
    same_element.push_back(form_of(here[d]) - form_of(there[d]));
    same_element.push_back(same_element.back() * -1);
  }
  for (const Var& carrier : carriers) {
    if (!twins.contains(carrier)) return true;
    const AffineForm distance = AffineForm(twins.at(carrier)) - AffineForm(carrier);
    for (const int direction : {1, -1}) {
      std::vector<AffineForm> system = same_element;
      system.push_back(distance * direction + -1);
      if (!analyzer.RulesOut(std::move(system))) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Conflict> FindConflict(const Stmt& loop, const Var& carrier, Analyzer& analyzer,
                                     const Var& only_data) {
  std::vector<Access> accesses = FindAccesses(loop);
  absl::flat_hash_set<Var> written;
  for (const Access& access : accesses) {
    if (access.is_write && (!only_data || access.data == only_data)) written.insert(access.data);
  }
  std::erase_if(accesses, [&](const Access& access) { return !written.contains(access.data); });
  std::vector<Var> carriers;
  ForEach<For>(loop, [&](const For& inner) {
    if (inner.var == carrier) carriers = Unfuse(carrier, {inner.min, inner.extent}, accesses);
  });
  ABSL_CHECK(!carriers.empty());

  size_t pairs = 0;
  for (const Access& write : accesses) {
    for (const Access& other : accesses) {
      if (!write.is_write || write.data != other.data || (other.is_write && &other < &write))
        continue;
      if (++pairs > kMaxPairs || MayMeet(write, other, carriers, analyzer))
        return Conflict{write, other};
    }
  }
  return std::nullopt;
}

std::string DescribeConflict(const Conflict& conflict) {
  const auto name = [](const Access& access) {
    if (!access.buffer) return access.data.name();
    return ToScript(Expr(BufferLoad{access.buffer, access.indices}));
  };
  return absl::StrCat("the write of ", name(conflict.write), " may meet another iteration's ",
                      conflict.other.is_write ? "write" : "read", " of ", name(conflict.other));
}

}  // namespace tenon
