#include "tenon/transforms/schedule/common/loop_tree.h"

#include <algorithm>
#include <iterator>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

bool FindPath(Path& path, absl::FunctionRef<bool(const Stmt&)> is_goal) {
  if (is_goal(path.back())) return true;
  for (const Stmt& child : ChildrenOf(path.back())) {
    path.push_back(child);
    if (FindPath(path, is_goal)) return true;
    path.pop_back();
  }
  return false;
}

absl::Status Refuse(const Span& span, std::string_view verb, std::string_view name,
                    std::string_view reason) {
  return ErrorAt(span, absl::StrCat("cannot ", verb, " '", name, "': ", reason));
}

}  // namespace

absl::StatusOr<Path> PathToLoop(const PrimFunc& func, const Var& loop) {
  Path path = {func.body};
  if (FindPath(path, [&](const Stmt& s) { return s.As<For>() && s.As<For>()->var == loop; }))
    return path;
  return ErrorAt(Diagnostic::kBadUsage, loop.span(),
                 absl::StrCat("there is no loop over '", loop.name(), "' any more"));
}

absl::StatusOr<Path> PathToBlock(const PrimFunc& func, std::string_view name) {
  Path path = {func.body};
  if (FindPath(path, [&](const Stmt& s) { return s.As<Block>() && s.As<Block>()->name == name; }))
    return path;
  return ErrorAt(Diagnostic::kBadUsage, func.span,
                 absl::StrCat("there is no block named '", name, "'"));
}

int DepthOf(const Stmt& stmt, bool (*counts)(const Stmt&)) {
  int depth = 0;
  for (const Stmt& child : ChildrenOf(stmt)) depth = std::max(depth, DepthOf(child, counts));
  return depth + (counts == nullptr || counts(stmt));
}

std::vector<const For*> LoopsOn(std::span<const Stmt> path) {
  std::vector<const For*> loops;
  for (const Stmt& stmt : path) {
    if (const auto* loop = stmt.As<For>()) loops.push_back(loop);
  }
  return loops;
}

PrimFunc ReplaceAt(const PrimFunc& func, std::span<const Stmt> path, const Stmt& replacement) {
  Stmt rebuilt = replacement;
  for (size_t i = path.size() - 1; i > 0; --i) {
    rebuilt = MapChildren(path[i - 1],
                          [&](const Stmt& child) { return child == path[i] ? rebuilt : child; });
  }
  return func.WithBody(rebuilt);
}

void AssumeOutside(std::span<const Stmt> path, Analyzer& analyzer) {
  for (size_t i = 0; i + 1 < path.size(); ++i) {
    analyzer.Enter(path[i], path[i + 1]);
    const auto* sequence = path[i].As<Sequence>();
    for (size_t s = 0; sequence != nullptr && sequence->stmts[s] != path[i + 1]; ++s)
      analyzer.Pass(sequence->stmts[s]);
  }
}

Analyzer AnalyzerAt(const PrimFunc& func, std::span<const Stmt> path) {
  Analyzer analyzer(func);
  AssumeOutside(path, analyzer);
  return analyzer;
}

PrimFunc WithoutAllocation(const PrimFunc& func, const Buffer& buffer) {
  return func.WithBody(RewriteStmts(func.body, [&](const Stmt& stmt) {
    if (stmt.As<Allocate>() && stmt.As<Allocate>()->buffer == buffer) return Seq({});
    if (!stmt.As<Block>() || !absl::c_linear_search(stmt.As<Block>()->allocations, buffer))
      return stmt;
    return Edit<Block>(stmt, [&](Block& copy) { std::erase(copy.allocations, buffer); });
  }));
}

PrimFunc WithAllocationInLoop(const PrimFunc& func, const Path& path, const Buffer& buffer) {
  const Stmt loop = Edit<For>(path.back(), [&](For& copy) {
    copy.body = Seq({Stmt(Allocate{buffer}, buffer->span), copy.body});
  });
  return ReplaceAt(func, path, loop);
}

std::string UnusedBlockName(const PrimFunc& func, const std::string& wanted) {
  std::string name = wanted;
  for (int suffix = 1; PathToBlock(func, name).ok(); ++suffix)
    name = absl::StrCat(wanted, "_", suffix);
  return name;
}

size_t NestStart(std::span<const Stmt> path) {
  size_t start = path.size() - 1;
  while (start > 0 && path[start - 1].As<For>()) --start;
  return start;
}

Stmt InnermostBody(Stmt nest) {
  while (nest.As<For>()) nest = nest.As<For>()->body;
  return nest;
}

std::span<const Stmt> WithinBlock(std::span<const Stmt> path) {
  size_t start = path.size() - 1;
  while (start > 0 && !path[start - 1].As<Block>()) --start;
  return path.subspan(start);
}

std::optional<ReductionNest> ReductionOf(const PrimFunc& func, const Stmt& block) {
  for (const ReductionNest& nest :
       ReductionNest::FindAll(block.As<Block>()->init ? func.body : block)) {
    if (nest.block() == block) return nest;
  }
  return std::nullopt;
}

Stmt WithoutInit(const Stmt& block) {
  return Edit<Block>(block, [](Block& copy) {
    copy.init = Stmt();
    copy.reads.reset();
  });
}

VarMap AxisValues(const Block& block) {
  VarMap values;
  for (const BlockAxis& axis : block.axes) values[axis.var] = axis.value;
  return values;
}

std::vector<std::string> BlocksIn(const Stmt& stmt) {
  if (const auto* block = stmt.As<Block>()) return {block->name};
  std::vector<std::string> names;
  for (const Stmt& child : ChildrenOf(stmt))
    absl::c_copy(BlocksIn(child), std::back_inserter(names));
  return names;
}

std::vector<Var> LoopsNamed(const PrimFunc& func, std::string_view name) {
  std::vector<Var> loops;
  ForEach<For>(func.body, [&](const For& loop) {
    if (loop.var.name() == name) loops.push_back(loop.var);
  });
  return loops;
}

std::vector<std::string> ProducersOrConsumers(const Path& path, Direction direction) {
  const PrimFunc scope{.body = WithinBlock(path).front()};
  std::vector<std::string> names = BlocksIn(scope.body);
  const auto own = absl::c_find(names, path.back().As<Block>()->name);
  direction == Direction::kRead ? names.erase(own, names.end())
                                : names.erase(names.begin(), own + 1);
  const Effects effects = EffectsOf(path.back());
  std::erase_if(names, [&](const std::string& name) {
    const Effects other = EffectsOf(PathToBlock(scope, name)->back());
    return direction == Direction::kRead ? !Overlap(effects.reads, other.writes)
                                         : !Overlap(effects.writes, other.reads);
  });
  return names;
}

Stmt WithGuard(const Stmt& stmt, const Expr& guard) {
  if (stmt.As<Block>())
    return Edit<Block>(stmt, [&](Block& copy) { copy.predicate = And(guard, copy.predicate); });
  const auto* loop = stmt.As<For>();
  const auto is_nest = [](const Stmt& s) { return s.As<For>() || s.As<Block>(); };
  if (loop != nullptr ? IsPure(loop->min + loop->extent)
                      : absl::c_all_of(StatementsOf(stmt), is_nest)) {
    return MapChildren(stmt, [&](const Stmt& child) { return WithGuard(child, guard); });
  }
  return Guarded(guard, stmt);
}

Stmt InsideNewLoops(const std::vector<For>& loops, const Stmt& body) {
  return InsideLoops(Map(loops, [](const For& loop) { return &loop; }), body);
}

absl::Status RefuseBlock(std::string_view verb, const Stmt& block, std::string_view reason) {
  return Refuse(block.span(), verb, block.As<Block>()->name, reason);
}

absl::Status RefuseLoop(std::string_view verb, const For& loop, std::string_view reason) {
  return Refuse(loop.var.span(), verb, loop.var.name(), reason);
}

absl::Status RefuseBuffer(std::string_view verb, const Buffer& buffer, std::string_view reason) {
  return Refuse(buffer->span, verb, buffer->name, reason);
}

}  // namespace tenon
