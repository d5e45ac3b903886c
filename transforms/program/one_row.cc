#include "tenon/transforms/program/one_row.h"

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/constants.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

// Adds the extents of the loops along which a product uses its matrix of weights again.
void FindRows(const PrimFunc& kernel, std::vector<Expr>& rows) {
  const std::vector<Access> accesses = FindAllAccesses(kernel.body);
  for (const Access& read : accesses) {
    if (!read.buffer || !IsConstantArgument(kernel, read.buffer)) continue;
    const auto write = absl::c_find_if(accesses, [&](const Access& each) {
      return each.is_write && each.statement == read.statement;
    });
    const auto varies_along = [&](bool results) {
      return absl::c_any_of(read.loops, [&](const Varying& loop) {
        return Mentions(read.indices, loop.var) && Mentions(write->indices, loop.var) == results;
      });
    };
    if (write == accesses.end() || !varies_along(true) || !varies_along(false)) continue;
    for (const Varying& loop : read.loops) {
      if (loop.range.min && Mentions(write->indices, loop.var) &&
          !Mentions(read.indices, loop.var) && !IsInt(loop.range.extent, 1))
        rows.push_back(loop.range.extent);
    }
  }
}

// Empty if the program gains nothing from a version in which they are 1.
std::vector<Var> SizesOfRows(const Program& program) {
  std::vector<Expr> rows;
  for (const Program::Kernel& kernel : program.kernels) FindRows(kernel.func, rows);
  std::vector<Var> sizes;
  for (const Expr& extent : rows) {
    const std::vector<Var> own = VarsOf(extent);
    const auto* widened = extent.As<Cast>();
    if (!Var::From(widened != nullptr ? widened->value : extent) ||
        !absl::c_linear_search(program.entry.sizes, own[0]))
      return {};
    if (!absl::c_linear_search(sizes, own[0])) sizes.push_back(own[0]);
  }
  // A size that is twice in one shape marks an encoder's scores.
  for (const Program::Kernel& kernel : program.kernels) {
    for (const Buffer& buffer : BuffersOf(kernel.func)) {
      if (absl::c_any_of(sizes,
                         [&](const Var& size) { return absl::c_count(buffer->shape, size) > 1; }))
        return {};
    }
  }
  return sizes;
}

class Specializer : public Rewriter {
 public:
  using Rewriter::Rewriter;

  // A range that has depended on a loop which now runs once no longer does.
  Stmt Rewrite(const Stmt& original) override {
    const auto* loop = original.As<For>();
    if (loop != nullptr && IsInt(loop->min, 0) && IsInt(Rewrite(loop->extent), 1))
      single_[loop->var] = Index(0);
    Stmt stmt = RewriteChildren(original);
    if (stmt.As<For>())
      return Edit<For>(stmt, [&](For& copy) { copy.extent = Fixed(copy.extent); });
    if (!stmt.As<Block>()) return stmt;
    return Edit<Block>(stmt, [&](Block& copy) {
      for (BlockAxis& axis : copy.axes) axis.domain.extent = Fixed(axis.domain.extent);
    });
  }

  Expr Rewrite(const Expr& original) override {
    Expr expr = RewriteChildren(original);
    if (expr == original || expr.type() != kInt64) return expr;
    if (const auto* cast = expr.As<Cast>())
      return AsInt(cast->value) ? CastTo(kInt64, cast->value) : expr;
    const auto* binary = expr.As<Binary>();
    return binary != nullptr && IsPure(expr) ? Fold(binary->op, binary->a, binary->b) : expr;
  }

 private:
  Expr Fixed(const Expr& extent) { return Specializer(single_).Rewrite(extent); }

  VarMap single_;
};

}  // namespace

bool AddVersionsForOneRow(Program& program) {
  VarMap ones;
  Expr is_one_row;
  for (const Var& size : SizesOfRows(program))
    is_one_row = And(is_one_row, Eq(size, ones[size] = IntConstant(size.type(), 1)));
  if (ones.empty()) return false;

  absl::flat_hash_map<size_t, size_t> versions;
  for (size_t n = 0, count = program.kernels.size(); n < count; ++n) {
    if (program.kernels[n].is_constant) continue;
    PrimFunc func = program.kernels[n].func;
    // Every kernel takes all the sizes, whether it uses them or not.
    const std::vector<Var> sizes = std::exchange(func.sizes, {});
    func = Specializer(ones).RewriteFunction(func);
    func.sizes = sizes;
    func.name = absl::StrCat(func.name, "_one_row");
    versions[n] = program.kernels.size();
    program.kernels.push_back({.func = std::move(func), .general = n});
  }
  for (Program::Call& call : std::exchange(program.calls, {})) {
    if (const auto version = versions.find(call.kernel); version != versions.end()) {
      program.calls.push_back({version->second, call.tensors, call.stages, is_one_row});
      call.condition = Negated(is_one_row);
    }
    program.calls.push_back(std::move(call));
  }
  return true;
}

}  // namespace tenon
