#include "tenon/transforms/schedule/parts.h"

#include <set>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"

namespace tenon {
namespace {

bool IsRoot(const Stmt& stmt) {
  const auto* block = stmt.As<Block>();
  return block != nullptr && block->name == "root" && block->axes.empty() && !block->init &&
         IsTrue(block->predicate) && block->matches.empty();
}

// A schedule's text finds a loop with no block by its position among all the loops of its name, and
// that position would differ between a part and the whole function.
bool HasLoopWithoutBlock(const Stmt& body) {
  return Contains<For>(body, [&](const For& loop) { return !Contains<Block>(loop.body); });
}

}  // namespace

Outline::Outline(const PrimFunc& func) {
  std::vector<Stmt> all = StatementsOf(func.body);
  const auto is_check = [](const Stmt& stmt) { return stmt.As<Assert>() != nullptr; };
  checks.assign(all.begin(), absl::c_find_if_not(all, is_check));
  all.erase(all.begin(), all.begin() + checks.size());
  if (all.size() == 1 && IsRoot(all[0])) {
    root = all[0];
    temporaries = root.As<Block>()->allocations;
    all = StatementsOf(root.As<Block>()->body);
  }
  bool may_hoist = true;
  for (const Stmt& stmt : all) {
    const auto* allocation = stmt.As<Allocate>();
    if (may_hoist && allocation != nullptr && IsPure(LengthOf(allocation->buffer))) {
      temporaries.push_back(allocation->buffer);
    } else {
      statements.push_back(stmt);
      may_hoist &= !IsDefinition(stmt) && !is_check(stmt);
    }
  }
}

Stmt Outline::ToBody() const {
  std::vector<Stmt> body = checks;
  if (root) {
    body.push_back(Edit<Block>(root, [&](Block& copy) {
      copy.allocations = temporaries;
      copy.body = Seq(statements);
    }));
  } else {
    for (const Buffer& buffer : temporaries) body.emplace_back(Allocate{buffer}, buffer->span);
    body.push_back(Seq(statements));
  }
  return Seq(body);
}

std::vector<PrimFunc> CutIntoParts(const PrimFunc& func, const std::vector<size_t>& starts) {
  const Outline whole(func);
  if (absl::c_any_of(whole.statements, IsDefinition) || HasLoopWithoutBlock(func.body)) return {};
  std::vector<std::vector<Stmt>> runs(starts.size() + 1);
  for (size_t n = 0; n < whole.statements.size(); ++n)
    runs[absl::c_upper_bound(starts, n) - starts.begin()].push_back(whole.statements[n]);
  absl::flat_hash_map<Var, std::set<size_t>> users;
  for (size_t n = 0; n < runs.size(); ++n) {
    for (const Var& var : VarsUsedBy(Seq({Seq(whole.checks), Seq(runs[n])}))) users[var].insert(n);
  }
  // Each parameter slows every step, so a part has only those that it uses, the scalars, and
  // buffers with a formula in their shape, from which the analyzer learns more about the sizes.
  PrimFunc bare = func;
  bare.params.clear();
  std::vector<PrimFunc> parts(runs.size(), bare);
  for (const Param& param : func.params) {
    const auto is_formula = [](const Expr& extent) { return Contains<Binary>(extent); };
    const bool is_for_all = !param.buffer || absl::c_any_of(param.buffer->shape, is_formula);
    for (size_t n = 0; n < parts.size(); ++n) {
      if (is_for_all || users[param.buffer->data].contains(n) || users[param.var].contains(n))
        parts[n].params.push_back(param);
    }
  }
  std::vector<std::vector<Buffer>> own(runs.size());
  for (const Buffer& buffer : whole.temporaries) {
    const std::set<size_t>& using_it = users[buffer->data];
    for (const size_t n : using_it) {
      if (using_it.size() == 1) {
        own[n].push_back(buffer);
      } else {
        parts[n].params.push_back({Var(buffer->name, kHandle), buffer});
      }
    }
  }
  Outline part = whole;
  for (size_t n = 0; n < runs.size(); ++n) {
    part.temporaries = own[n];
    part.statements = runs[n];
    parts[n].body = part.ToBody();
  }
  return parts;
}

PrimFunc JoinParts(const PrimFunc& func, const std::vector<PrimFunc>& parts) {
  Outline whole(func);
  whole.temporaries.clear();
  whole.statements.clear();
  // The parameters that a part has beyond the function's are temporaries that it shares with other
  // parts.
  absl::flat_hash_set<Buffer> allocated = {Buffer()};
  for (const Param& param : func.params) allocated.insert(param.buffer);
  const auto allocate = [&](const Buffer& buffer) {
    if (allocated.insert(buffer).second) whole.temporaries.push_back(buffer);
  };
  for (const PrimFunc& part : parts) {
    const Outline outline(part);
    for (const Param& param : part.params) allocate(param.buffer);
    absl::c_for_each(outline.temporaries, allocate);
    whole.statements.insert(whole.statements.end(), outline.checks.begin() + whole.checks.size(),
                            outline.checks.end());
    whole.statements.insert(whole.statements.end(), outline.statements.begin(),
                            outline.statements.end());
  }
  absl::flat_hash_map<std::string, int> namesakes;
  const auto name_apart = [&](const Block& block, const Stmt& stmt) {
    std::string name = block.name;
    while (!namesakes.try_emplace(name).second)
      name = absl::StrCat(block.name, "_", ++namesakes[block.name]);
    return name == block.name ? stmt : Edit<Block>(stmt, [&](Block& copy) { copy.name = name; });
  };
  return WithDistinctBufferNames(func.WithBody(RewriteEach<Block>(whole.ToBody(), name_apart)));
}

}  // namespace tenon
