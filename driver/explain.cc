#include "tenon/driver/explain.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// What ties a lowered store to a block: its place in the script, or with none its memory's name.
std::string KeyOf(const Stmt& store, const Buffer& buffer) {
  return store.span() ? absl::StrCat(store.span().begin) : buffer->data.name();
}

struct LoweredStore {
  std::string buffer;
  int lanes;
  bool is_threaded;
  bool uses_matrix_unit;
  double elements;  // Roughly how many it works on in a call.
};

class StoreFinder {
 public:
  // `runs` is roughly how often the statement does.
  void Find(const Stmt& stmt, bool is_threaded, double runs) {
    const auto add = [&](const Buffer& buffer, int lanes, bool is_product) {
      stores[KeyOf(stmt, buffer)].push_back({buffer->data.name(), lanes, is_threaded, is_product,
                                             is_product ? INFINITY : runs * lanes});
    };
    if (const auto* product = stmt.As<MatrixProduct>()) add(product->sum.buffer, 1, true);
    if (const auto* store = stmt.As<BufferStore>())
      add(store->buffer, LanesIn(store->value), false);
    if (const auto* let = stmt.As<LetStmt>()) lanes_[let->var] = LanesIn(let->value);
    if (const auto* call = stmt.As<Evaluate>()) {
      if (const std::optional<Atomic> atomic = MatchAtomic(call->value))
        add(atomic->place->buffer, LanesIn(call->value), false);
    }
    if (const auto* loop = stmt.As<For>(); loop != nullptr && !IsInt(loop->extent, 1)) {
      is_threaded |= loop->kind == LoopKind::kParallel || loop->kind == LoopKind::kThreadBound;
      runs *=
          EstimateWork(Edit<For>(stmt, [](For& copy) { copy.body = Stmt(Evaluate{Index(0)}); }));
    }
    for (const Stmt& child : ChildrenOf(stmt)) Find(child, is_threaded, runs);
  }

  absl::flat_hash_map<std::string, std::vector<LoweredStore>> stores;

 private:
  // The widest vector that goes into a value, since a reduction stores only a scalar.
  int LanesIn(const Expr& value) {
    int lanes = 1;
    ForEachExpr(value, [&](const Expr& part) {
      const auto let = lanes_.find(part);
      lanes = std::max<int>(lanes, let != lanes_.end() ? let->second : part.type().lanes);
    });
    return lanes;
  }

  absl::flat_hash_map<Expr, int> lanes_;  // For each let's variable.
};

// The blocks that hold no others.
std::vector<Stmt> StagesOf(const PrimFunc& func) {
  std::vector<Stmt> stages;
  ForEach<Block>(func.body, [&](const Block& block, const Stmt& stmt) {
    if (!Contains<Block>(block.body)) stages.push_back(stmt);
  });
  return stages;
}

// A stage may have become many stores, for its start, its edges and its copies. This reports the
// busiest.
void AddOutcome(const Stmt& stage, StoreFinder& lowered, StageReport& report) {
  double most = -1;
  ForEach<BufferStore>(stage.As<Block>()->body, [&](const BufferStore& store, const Stmt& stmt) {
    // Lowering may give a sum an accumulator of its own, which is named after the buffer.
    for (const LoweredStore& each : lowered.stores[KeyOf(stmt, store.buffer)]) {
      if (!each.buffer.starts_with(store.buffer->data.name()) || each.elements <= most) continue;
      most = each.elements;
      report.lanes = each.lanes;
      report.is_threaded = each.is_threaded;
      report.uses_matrix_unit = each.uses_matrix_unit;
    }
  });
}

std::string OutcomeOf(const StageReport& stage) {
  if (stage.lanes == 0) return "no code of its own";
  return absl::StrCat(stage.uses_matrix_unit ? "on the matrix unit"
                      : stage.lanes > 1      ? absl::StrCat("vectorized, ", stage.lanes, " lanes")
                                             : "not vectorized",
                      stage.is_threaded ? "; threaded" : "; on one thread");
}

}  // namespace

std::vector<StageReport> ExplainStages(const PrimFunc& start, const Schedule& schedule,
                                       const PrimFunc& lowered) {
  StoreFinder finder;
  finder.Find(lowered.body, /*is_threaded=*/false, /*runs=*/1);
  std::vector<StageReport> reports;
  absl::flat_hash_map<std::string, size_t> positions;
  const auto report_for = [&](const Stmt& stage, bool is_added) -> StageReport& {
    const auto [position, is_new] = positions.try_emplace(stage.As<Block>()->name, reports.size());
    if (is_new) reports.push_back({position->first, LocationOf(stage.span()), {}, is_added});
    return reports[position->second];
  };
  for (const Stmt& stage : StagesOf(start)) report_for(stage, /*is_added=*/false);
  for (const Decision& decision : schedule.decisions()) {
    for (const std::string& block : decision.blocks) {
      if (positions.contains(block)) reports[positions.at(block)].decisions.push_back(decision);
    }
  }
  for (const Stmt& stage : StagesOf(schedule.func()))
    AddOutcome(stage, finder, report_for(stage, /*is_added=*/true));
  return reports;
}

absl::Status CheckMatrixUnitIsUsed(const Schedule& schedule, const PrimFunc& lowered) {
  const auto is_for_matrices = [](const Decision& each) {
    return each.rule == kMatrixUnitRule && each.refusal.ok();
  };
  if (absl::c_none_of(schedule.decisions(), is_for_matrices)) return absl::OkStatus();
  for (const StageReport& stage : ExplainStages(schedule.func(), schedule, lowered)) {
    if (stage.lanes == 0 || stage.uses_matrix_unit ||
        absl::c_none_of(stage.decisions, is_for_matrices))
      continue;
    const std::string message = absl::StrCat(
        "'", stage.name, "' was scheduled for the matrix unit, but is not lowered to it");
    return Diagnostic{Diagnostic::kInternal, message, "", stage.place}.ToStatus();
  }
  return absl::OkStatus();
}

std::string FormatExplanation(const std::vector<StageReport>& stages) {
  std::string text;
  for (const StageReport& stage : stages) {
    if (stage.place.line > 0) absl::StrAppend(&text, stage.place.file, ":", stage.place.line, ": ");
    absl::StrAppend(&text, stage.name, stage.is_added ? " (added by the schedule)\n" : "\n");
    // A rule may be tried again on each tile, or on shorter chains of stages.
    absl::flat_hash_set<std::string> said;
    for (const auto& [rule, blocks, refusal] : stage.decisions) {
      std::vector<std::string> others = blocks;
      std::erase(others, stage.name);
      const std::string line = absl::StrCat(
          "  ", rule, ": ", refusal.ok() ? "yes" : "no, " + ReasonOf(refusal),
          refusal.ok() && !others.empty() ? ", with " + absl::StrJoin(others, ", ") : "", "\n");
      if (!said.contains(rule) && said.insert(line).second) text += line;
      if (refusal.ok()) said.insert(rule);
    }
    absl::StrAppend(&text, "  result: ", OutcomeOf(stage), "\n");
  }
  return text;
}

}  // namespace tenon
