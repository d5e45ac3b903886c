#include "tenon/ir/semantics/scoped_memory.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// The loops around something, from its kernel inward.
using Place = std::vector<const For*>;

struct Usage {
  Buffer buffer;
  Place allocated_at;
  std::vector<std::pair<Stmt, size_t>> definitions;  // Each with the depth of its place.
  bool is_used_by_host = false;
  std::vector<Place> uses;  // For each kernel, the loops around all its uses.
};

class UsageFinder : public Visitor {
 public:
  std::vector<Usage> usages;

  void Visit(const Expr& expr) override {
    if (const auto* flat = expr.As<FlatLoad>()) Note(flat->data);
    VisitChildren(expr);
  }

  void Visit(const Stmt& stmt) override {
    if (const auto* flat = stmt.As<FlatStore>()) Note(flat->data);
    if (const auto* block = stmt.As<Block>()) return VisitBlock(*block);
    if (const auto* attribute = stmt.As<Attribute>()) {
      Describe(Edit<Attribute>(stmt, [](Attribute& copy) { copy.body = Seq({}); }));
      return Visit(attribute->body);
    }
    if (stmt.As<DeclareView>()) Describe(stmt);
    const bool enters = stmt.As<For>() && (!place_.empty() || AxisOf(stmt));
    if (enters) place_.push_back(stmt.As<For>());
    VisitChildren(stmt);
    if (enters) place_.pop_back();
  }

 private:
  // Skips the block's declared regions, which are only a claim.
  void VisitBlock(const Block& block) {
    if (block.predicate) Visit(block.predicate);
    for (const BlockAxis& axis : block.axes) Visit(axis.value);
    for (const Buffer& buffer : block.allocations) Define(buffer);
    for (const MatchBuffer& match : block.matches) Use(match.source.buffer);
    Visit(Seq({block.init, block.body}));
  }

  using Visitor::Define;
  void Define(const Buffer& buffer) override {
    const bool is_chosen = buffer->scope == kWorkgroupScope || buffer->scope == kThreadScope;
    if (buffer->is_view || is_chosen || !(IsShared(buffer) || IsLocal(buffer))) return;
    positions_[buffer->data] = usages.size();
    usages.push_back({buffer, place_, {{Stmt(Allocate{buffer}, buffer->span), place_.size()}}});
  }

  void Use(const Buffer& buffer) override { Note(buffer->data); }

  Usage* UsageOf(const Var& data) {
    const auto found = positions_.find(data);
    return found == positions_.end() ? nullptr : &usages[found->second];
  }

  void Describe(const Stmt& stmt) {
    if (Usage* usage = UsageOf(MemoryDescribedBy(stmt)))
      usage->definitions.emplace_back(stmt, place_.size());
  }

  void Note(const Var& data) {
    Usage* usage = UsageOf(data);
    if (usage == nullptr) return;
    if (place_.empty()) {
      usage->is_used_by_host = true;
    } else if (usage->uses.empty() || usage->uses.back().front() != place_.front()) {
      usage->uses.push_back(place_);
    } else {
      Place& common = usage->uses.back();
      common.erase(absl::c_mismatch(common, place_).first, common.end());
    }
  }

  Place place_;
  absl::flat_hash_map<Var, size_t> positions_;
};

// How many of the loops around its uses a temporary lives inside. It never moves into a serial
// loop, which may carry its values from one iteration to the next.
size_t DepthOfHome(const Usage& usage, const Place& uses) {
  size_t depth = usage.allocated_at.size();
  for (size_t i = depth; IsLocal(usage.buffer) && i < uses.size() && AxisOf(*uses[i]); ++i) {
    if (IsBoundTo(ThreadLevel::kVirtual, *uses[i])) depth = i + 1;
  }
  return depth;
}

}  // namespace

ScopedMemory ScopedMemory::Find(const Stmt& body) {
  UsageFinder finder;
  finder.Visit(body);
  ScopedMemory memory;
  for (const Usage& usage : finder.usages) {
    const auto only_reads = [&](const Place& uses) {
      return !EffectsOf(uses.front()->body).writes.contains(usage.buffer->data);
    };
    if (usage.is_used_by_host ||
        (usage.uses.size() > 1 && absl::c_any_of(usage.uses, only_reads))) {
      memory.ordinary.push_back(usage.buffer);
      continue;
    }
    for (const Place& uses : usage.uses) {
      const size_t depth = DepthOfHome(usage, uses);
      if (depth > 0 && depth == usage.allocated_at.size()) continue;
      memory.moved.insert(usage.buffer->data);
      std::vector<Stmt>& home = depth == 0 ? memory.kernel_definitions[uses.front()]
                                           : memory.virtual_definitions[uses[depth - 1]];
      for (const auto& [definition, its_depth] : usage.definitions) {
        if (its_depth < std::max<size_t>(depth, 1)) home.push_back(definition);
      }
    }
  }
  return memory;
}

Var MemoryDescribedBy(const Stmt& stmt) {
  if (const auto* allocate = stmt.As<Allocate>()) return allocate->buffer->data;
  if (const auto* view = stmt.As<DeclareView>()) return view->buffer->data;
  return stmt.As<Attribute>() ? VolatileMemoryOf(*stmt.As<Attribute>()) : Var();
}

}  // namespace tenon
