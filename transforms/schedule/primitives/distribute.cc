#include "tenon/transforms/schedule/primitives/distribute.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/coverage.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/private_copies.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/lower/lower_init.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

// Whether two accesses differ in a constant index, like the real and imaginary parts of an array.
bool DifferInConstantIndex(const Access& a, const Access& b) {
  for (size_t d = 0; a.buffer && a.buffer == b.buffer && d < a.indices.size(); ++d) {
    if (AsInt(a.indices[d]) && AsInt(b.indices[d]) && AsInt(a.indices[d]) != AsInt(b.indices[d]))
      return true;
  }
  return false;
}

// The memory through which one of the statements may affect another.
std::vector<Var> MemoryBetween(const std::vector<Stmt>& parts) {
  std::vector<Var> memories;
  std::vector<Access> earlier;
  for (const Stmt& part : parts) {
    const std::vector<Access> own = FindAccesses(part);
    for (const Access& a : own) {
      const auto meets = [&](const Access& b) {
        return a.data == b.data && (a.is_write || b.is_write) && !DifferInConstantIndex(a, b);
      };
      if (!absl::c_linear_search(memories, a.data) && absl::c_any_of(earlier, meets))
        memories.push_back(a.data);
    }
    earlier.insert(earlier.end(), own.begin(), own.end());
  }
  return memories;
}

// Whether a statement of the loop may touch, in an earlier iteration, what one before it touches in
// a later one. Distribution would reverse those two. A T.init runs at a time of its own, so with
// one the answer is yes.
bool MayFlowBackwards(const PrimFunc& func, const Stmt& loop, const Var& data, Analyzer& analyzer) {
  const Var& var = loop.As<For>()->var;
  if (absl::c_any_of(ReductionNest::FindAll(func.body), [&](const ReductionNest& nest) {
        return absl::c_linear_search(nest.path(), loop);
      }))
    return true;
  std::vector<Access> earlier;
  for (const Stmt& part : StatementsOf(loop.As<For>()->body)) {
    if (IsDefinition(part) && !part.As<Allocate>()) return true;
    std::vector<Access> own = FindAccesses(Edit<For>(loop, [&](For& copy) { copy.body = part; }));
    std::erase_if(own, [&](const Access& access) { return access.data != data; });
    for (const Access& late : own) {
      for (const Access& early : earlier) {
        if ((late.is_write || early.is_write) &&
            FindDependence(late, early, {.one_differs = {var}, .later = var}, analyzer))
          return true;
      }
    }
    earlier.insert(earlier.end(), own.begin(), own.end());
  }
  return false;
}

// Whether `part` of the loop's body stands under a test such as `k == 0`.
bool RunsOnlyAtFirst(const For& loop, const Stmt& part, Analyzer& analyzer) {
  const Stmt inner = InnermostBody(part);
  const auto* branch = inner.As<If>();
  if (branch == nullptr || branch->else_body ||
      Contains<Block>(part, [](const Block& block) { return static_cast<bool>(block.init); }))
    return false;
  const Analyzer::Scope scope(analyzer);
  analyzer.AssumeLoop(loop.var, {loop.min + 1, loop.extent - 1});
  return IsFalse(Simplify(branch->condition, analyzer));
}

// Whether code that runs after the loop at the end of `path` may read what that leaves in `buffer`.
bool MayBeReadAfter(const PrimFunc& func, const Path& path, const Buffer& buffer) {
  bool repeats = false;
  for (size_t n = 0; n + 1 < path.size(); ++n) {
    repeats |= path[n].As<For>() || path[n].As<While>();
    const std::vector<Stmt> parts = ChildrenOf(path[n]);
    const auto own = absl::c_find(parts, path[n + 1]);
    Analyzer analyzer = AnalyzerAt(func, std::span(path).first(n + 1));
    const auto overwrites = [&](const Stmt& code) {
      return ReadsOnlyWhatItWrote(code, buffer, analyzer);
    };
    if (!path[n].As<Sequence>()) {
      // Apart from the way to the loop, this must not touch the buffer at all.
      const Stmt rest =
          MapChildren(path[n], [&](const Stmt& part) { return part == *own ? Seq({}) : part; });
      if (EffectsOf(rest).reads.contains(buffer->data)) return true;
    } else if (!overwrites(Seq({own + 1, parts.end()})) ||
               (repeats && !overwrites(Seq({parts.begin(), own})))) {
      return true;
    }
  }
  const For& loop = *path.back().As<For>();
  return EffectsOf(loop.min + loop.extent).reads.contains(buffer->data);
}

}  // namespace

absl::StatusOr<WithLoops> DistributeLoop(const PrimFunc& func, const Var& var) {
  const Path path = TENON_TRY(PathToLoop(func, var));
  const For& loop = *path.back().As<For>();
  const auto refuse = [&](std::string_view reason) {
    return RefuseLoop("distribute", loop, reason);
  };
  if (!IsPure(loop.min + loop.extent)) return refuse("its bounds read memory");

  Analyzer analyzer = AnalyzerAt(func, path);
  // Each statement keeps the order of its own iterations, so only memory that they share matters.
  for (const Var& data : MemoryBetween(StatementsOf(loop.body))) {
    const std::optional<Dependence> dependence = FindDependence(path.back(), var, analyzer, {data});
    if (dependence && MayFlowBackwards(func, path.back(), data, analyzer))
      return refuse(dependence->Describe());
  }

  std::vector<Stmt> result;
  std::vector<Stmt> parts = StatementsOf(loop.body);
  if (absl::c_none_of(parts,
                      [](const Stmt& part) { return IsDefinition(part) && !part.As<Allocate>(); }))
    absl::c_stable_partition(parts,
                             [](const Stmt& part) { return part.As<Allocate>() != nullptr; });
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
    if (!part.As<For>() && !part.As<Block>() &&
        !(part.As<If>() && IsPure(part.As<If>()->condition)))
      return refuse("its body is not just loops and blocks");
    const Var& copy = step.loops.emplace_back(var.name(), var.type(), var.span());
    result.push_back(Edit<For>(path.back(), [&](For& own) {
      own.var = copy;
      if (RunsOnlyAtFirst(loop, part, analyzer)) own.extent = Min(own.extent, Index(1));
      own.body = Substitute(part, {{var, copy}});
    }));
  }
  step.func = ReplaceAt(func, path, Seq(result));
  return step;
}

absl::StatusOr<PrimFunc> PrivatizeBuffer(const PrimFunc& func, const Buffer& buffer,
                                         const Var& loop) {
  const auto refuse = [&](std::string_view reason) {
    return RefuseBuffer("privatize", buffer, reason);
  };
  const PrimFunc rest = WithoutAllocation(func, buffer);
  if (rest.body == func.body || !IsPure(LengthOf(buffer)))
    return refuse("it is not a temporary of a fixed size");
  const Path path = TENON_TRY(PathToLoop(rest, loop));
  const PrimFunc plain = TENON_TRY(LowerInit(rest));
  const Path plain_path = TENON_TRY(PathToLoop(plain, loop));
  const Stmt& iteration = plain_path.back().As<For>()->body;
  const bool is_shared =
      AccessesOf(buffer, iteration).size() != AccessesOf(buffer, plain.body).size();
  if (is_shared && (!IsPlainTemporary(func, buffer) || InitEscapes(func, path.back(), buffer) ||
                    MayBeReadAfter(plain, plain_path, buffer)))
    return refuse("it is used outside the loop");
  Analyzer analyzer = AnalyzerAt(plain, plain_path);
  const For& node = *plain_path.back().As<For>();
  AssumeAll({{loop, {node.min, node.extent}}}, {}, analyzer);
  if (!ReadsOnlyWhatItWrote(iteration, buffer, analyzer))
    return refuse("an iteration may read what another wrote");
  if (is_shared) {
    const Buffer own = Edit(buffer, [](BufferNode& copy) { copy.data = Var(); });
    const Path kept = TENON_TRY(PathToLoop(func, loop));
    return ReplaceAt(
        func, kept, Edit<For>(kept.back(), [&](For& copy) {
          copy.body = Seq({Stmt(Allocate{own}, own->span),
                           Reindexed(copy.body, buffer, own,
                                     [](const std::vector<Expr>& indices) { return indices; })});
        }));
  }
  const PrimFunc moved = WithAllocationInLoop(rest, path, buffer);
  // The blocks round the loop no longer see the buffer.
  return moved.WithBody(
      RewriteEach<Block>(moved.body, [&](const Block& /*block*/, const Stmt& stmt) {
        if (!absl::c_linear_search(VarsDefinedBy(stmt), loop)) return stmt;
        return Edit<Block>(stmt, [&](Block& copy) {
          for (auto* regions : {&copy.reads, &copy.writes}) {
            if (*regions)
              std::erase_if(**regions, [&](const BufferRegion& r) { return r.buffer == buffer; });
          }
        });
      }));
}

}  // namespace tenon
