#include "tenon/transforms/schedule/distribute.h"

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/rows.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/try.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/schedule/loop_tree.h"
#include "tenon/transforms/schedule/simple_block.h"

namespace tenon {
namespace {

// Whether `stmt` writes every element of `buffer` before it reads any.
bool Overwrites(const PrimFunc& func, Stmt stmt, const Buffer& buffer) {
  std::vector<const For*> loops;
  for (; stmt.As<For>(); stmt = stmt.As<For>()->body) loops.push_back(stmt.As<For>());
  if (!stmt.As<Block>()) return false;
  const absl::StatusOr<SimpleBlock> block = SimpleBlock::Find(func, stmt.As<Block>()->name);
  if (!block.ok() || block->store.buffer != buffer || block->block().predicate) return false;
  for (const Access& access : FindAccesses(Stmt(block->store))) {
    const bool accumulates = block->init && StructurallyEqual(access.indices, block->store.indices);
    if (access.data == buffer->data && !access.is_write && !accumulates) return false;
  }
  if (EffectsOf(block->init).reads.contains(buffer->data)) return false;
  for (const Var& reducing : block->reduction_loops) {
    if (std::erase_if(loops, [&](const For* loop) { return loop->var == reducing; }) == 0)
      return false;
  }
  for (size_t d = 0; d < buffer->shape.size(); ++d) {
    const Expr& index = block->store.indices[d];
    const auto covers = [&](const For* loop) {
      return loop->var == index && IsInt(loop->min, 0) &&
             StructurallyEqual(loop->extent, buffer->shape[d]);
    };
    if (std::erase_if(loops, covers) == 0 && !(IsInt(index, 0) && IsInt(buffer->shape[d], 1)))
      return false;
  }
  return loops.empty();
}

}  // namespace

absl::StatusOr<WithLoops> DistributeLoop(const PrimFunc& func, const Var& var) {
  const Path path = TENON_TRY(PathToLoop(func, var));
  const For& loop = *path.back().As<For>();
  const auto refuse = [&](std::string_view reason) {
    return ErrorAt(var.span(), absl::StrCat("cannot distribute '", var.name(), "': ", reason));
  };
  if (!IsPure(loop.min + loop.extent)) return refuse("its bounds read memory");
  Analyzer analyzer(func);
  AssumeOutside(path, analyzer);
  if (const std::optional<Conflict> conflict = FindConflict(path.back(), var, analyzer))
    return refuse(DescribeConflict(*conflict));

  std::vector<Stmt> result;
  std::vector<Stmt> parts = StatementsOf(loop.body);
  while (!parts.empty() && parts.front().As<Allocate>()) {
    const Buffer buffer = parts.front().As<Allocate>()->buffer;
    const Stmt rest = Seq({parts.begin() + 1, parts.end()});
    const auto is_indirect = [&](const Access& access) {
      return access.data == buffer->data && access.buffer != buffer;
    };
    const auto varies = [&](const Expr& extent) {
      return Mentions(extent, var) || !IsPure(extent);
    };
    if (absl::c_any_of(FindAccesses(rest), is_indirect) || absl::c_any_of(buffer->shape, varies)) {
      return refuse(absl::StrCat("'", buffer->name, "' cannot be given a row for each iteration"));
    }
    const Buffer rows = RowsOf(buffer, {loop.extent}, buffer->scope);
    result.emplace_back(Allocate{rows}, buffer->span);
    parts = StatementsOf(TENON_TRY(IndexRows(rest, buffer, rows, {var - loop.min})));
  }
  WithLoops step;
  for (const Stmt& part : parts) {
    if (!part.As<For>() && !part.As<Block>())
      return refuse("its body is not just loops and blocks");
    const Var& copy = step.loops.emplace_back(var.name(), var.type(), var.span());
    result.push_back(Edit<For>(path.back(), [&](For& own) {
      own.var = copy;
      own.body = Substitute(part, {{var, copy}});
    }));
  }
  step.func = ReplaceAt(func, path, Seq(result));
  return step;
}

absl::StatusOr<PrimFunc> PrivatizeBuffer(const PrimFunc& func, const Buffer& buffer,
                                         const Var& loop) {
  const auto refuse = [&](std::string_view reason) {
    return ErrorAt(buffer->span, absl::StrCat("cannot privatize '", buffer->name, "': ", reason));
  };
  const PrimFunc rest = WithoutAllocation(func, buffer);
  if (rest.body == func.body || !IsPure(LengthOf(buffer)))
    return refuse("it is not a temporary of a fixed size");
  const Path path = TENON_TRY(PathToLoop(rest, loop));
  const Stmt& body = path.back().As<For>()->body;
  if (AccessesOf(buffer, body).size() != AccessesOf(buffer, rest.body).size())
    return refuse("it is used outside the loop");
  const std::vector<Stmt> stmts = StatementsOf(body);
  const auto first =
      absl::c_find_if(stmts, [&](const Stmt& stmt) { return !AccessesOf(buffer, stmt).empty(); });
  if (first == stmts.end() || !Overwrites(rest, *first, buffer))
    return refuse("an iteration may read what another wrote");
  return ReplaceAt(rest, path, Edit<For>(path.back(), [&](For& copy) {
                     copy.body = Seq({Stmt(Allocate{buffer}, buffer->span), body});
                   }));
}

}  // namespace tenon
