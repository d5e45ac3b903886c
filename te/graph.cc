#include "tenon/te/graph.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"

namespace tenon::te {
namespace {

// Sorts the stages topologically. It does not recurse, as a graph may be thousands of stages deep.
std::vector<Node> InOrder(Plan& plan, const std::vector<Tensor>& outputs) {
  struct Visit {
    const StagePlan* stage;
    std::vector<Tensor> inputs;
    size_t next = 0;
  };
  std::vector<Node> nodes;
  absl::flat_hash_set<OperationRef> seen;
  for (std::vector<Visit> stack = {{nullptr, outputs}}; !stack.empty();) {
    Visit& top = stack.back();
    if (top.next == top.inputs.size()) {
      if (top.stage != nullptr) nodes.push_back({top.stage});
      stack.pop_back();
      continue;
    }
    const OperationRef operation = top.inputs[top.next++].operation();
    if (!std::holds_alternative<Input>(operation->kind) && seen.insert(operation).second)
      stack.push_back({&plan.Of(operation), plan.Of(operation).Inputs()});
  }
  return nodes;
}

// The tensors that say where rows are written.
std::vector<Tensor> StartsIn(const std::vector<Node>& nodes) {
  std::vector<Expr> starts;
  for (const Node& node : nodes) {
    if (const auto* rows = std::get_if<Overwriting>(&node.stage->operation->kind))
      starts.push_back(rows->start);
  }
  return TensorsIn(starts);
}

bool IsAmong(const Tensor& tensor, const Tensors& tensors) {
  return absl::c_any_of(tensors, [&](const Tensor& other) { return other.Is(tensor); });
}

using Cell = absl::flat_hash_set<OperationRef>;

// A step may read the cell's other stages at its own time, and the states at any earlier one.
absl::Status CheckStep(const StagePlan& stage, const Recurrence& scan, const Cell& cell) {
  const int d = scan.dimension;
  if (!stage.formula) return Refusal("only stages from Compute may be in a scan's cell");
  if (stage.formula->axes.size() <= d ||
      !AreEqual(stage.formula->axes[d].range().extent, scan.states[0].producer()->shape()[d]))
    return Refusal("it is in a scan's cell, so its dimension ", d, " must be the scan's time");
  const Axis& time = stage.formula->axes[d];
  Analyzer analyzer;
  for (const Axis& axis : stage.formula->AllAxes()) analyzer.AssumeLoop(axis.var(), axis.range());
  for (const Expr& expr : stage.formula->Expressions()) {
    for (const Var& size : VarsOf(expr)) {
      if (size.type() == kInt64)
        analyzer.Assume(And(Le(Index(-kMaxSize), size), Le(size, Index(kMaxSize))));
    }
  }
  absl::Status status;
  for (const Expr& expr : stage.formula->Expressions()) {
    ForEach<ProducerLoad>(expr, [&](const ProducerLoad& load) {
      const std::optional<Tensor> read = Tensor::From(load.producer);
      if (!read) return;
      if (IsAmong(*read, scan.states) && !analyzer.Proves(Lt(load.indices[d], time.var())))
        status.Update(AxisError(
            time, absl::StrCat("it must read the state '", read->name(), "' at an earlier step")));
      if (cell.contains(read->operation()) && !AreEqual(load.indices[d], time.var()))
        status.Update(
            AxisError(time, absl::StrCat("it must read '", read->name(),
                                         "', which is in the scan's cell, at the same step")));
    });
  }
  return status;
}

// How many steps of time before the current one the reads of `copy` are, if they all agree.
std::optional<int64_t> DelayOf(const Tensor& copy, const std::vector<Node>& nodes, int d) {
  absl::flat_hash_set<std::optional<int64_t>> delays;
  Analyzer analyzer;
  for (const Node& node : nodes) {
    const std::optional<Formula>& reader = node.stage->formula;
    if (!IsAmong(copy, node.stage->Inputs())) continue;
    if (!reader || reader->axes.size() <= d) return std::nullopt;
    for (const Expr& expr : reader->Expressions()) {
      ForEach<ProducerLoad>(expr, [&](const ProducerLoad& load) {
        if (load.producer == copy.producer())
          delays.insert(AsInt(Simplify(reader->axes[d].var() - load.indices[d], analyzer)));
      });
    }
  }
  return delays.size() == 1 ? *delays.begin() : std::nullopt;
}

// A state is not yet computed at the current step, so its cache is shifted to hold the earlier step
// that its readers want.
void DelayCaches(Plan& plan, const std::vector<Node>& nodes, const Recurrence& scan) {
  const auto shift = [&](StagePlan& stage, const Tensor& tensor, int64_t steps) {
    if (!stage.formula) return;
    stage.formula = stage.formula->Mapped([&](const Expr& root) {
      return RewriteEach<ProducerLoad>(root, [&](ProducerLoad load, const Expr& same) {
        if (load.producer != tensor.producer()) return same;
        load.indices[scan.dimension] = load.indices[scan.dimension] + steps;
        return Expr(std::move(load));
      });
    });
  };
  Tensors copies = scan.states;
  for (const Node& node : nodes) {
    if (node.stage->is_read_cache && IsAmong(node.stage->Inputs()[0], copies))
      copies.emplace_back(node.stage->operation, 0);
  }
  for (; copies.size() > scan.states.size(); copies.pop_back()) {
    const std::optional<int64_t> delay = DelayOf(copies.back(), nodes, scan.dimension);
    if (!delay) continue;
    for (const Node& node : nodes) shift(plan.Of(node.stage->operation), copies.back(), *delay);
    StagePlan& cache = plan.Of(copies.back().operation());
    shift(cache, cache.Inputs()[0], -*delay);
  }
}

// Marks the cell of the scan `owner`: its updates, and the stages that depend on its states.
absl::Status FindCell(std::vector<Node>& nodes, const Node& owner,
                      const std::vector<Tensor>& outputs) {
  const Recurrence& scan = std::get<Recurrence>(owner.stage->operation->kind);
  Cell cell;
  const auto is_inside = [&](const Tensor& tensor) {
    return IsAmong(tensor, scan.states) || cell.contains(tensor.operation());
  };
  const auto refuse = [&](const Tensor& tensor, std::string_view problem) {
    return StageError(owner.stage->operation->name,
                      absl::StrCat("'", tensor.name(), "' is part of its cell, and ", problem));
  };
  for (Node& node : nodes) {
    const OperationRef& operation = node.stage->operation;
    const auto is_its = [&](const Tensor& update) { return update.operation() == operation; };
    if (&node == &owner ||
        (absl::c_none_of(node.stage->Inputs(), is_inside) && absl::c_none_of(scan.updates, is_its)))
      continue;
    if (&node > &owner || node.scan != nullptr)
      return StageError(operation->name,
                        absl::StrCat("it uses the cell of the scan '", owner.stage->operation->name,
                                     "' from outside; read the scan's result"));
    if (const absl::Status status = CheckStep(*node.stage, scan, cell); !status.ok())
      return StageError(operation->name, status);
    cell.insert(operation);
    node.scan = &scan;
  }
  for (const Tensor& init : scan.inits) {
    if (is_inside(init)) return refuse(init, "cannot be its init");
  }
  for (const Tensor& output : outputs) {
    if (is_inside(output)) return refuse(output, "cannot be an argument");
  }
  // Any other stage that reads the cell must lead to an update.
  for (const Node& node : nodes) {
    const auto reads_it = [&](const Node& reader) {
      return (reader.scan == &scan || &reader == &owner) &&
             absl::c_any_of(reader.stage->Inputs(), [&](const Tensor& input) {
               return input.operation() == node.stage->operation;
             });
    };
    if (node.scan == &scan && absl::c_none_of(nodes, reads_it))
      return refuse(Tensor(node.stage->operation, 0), "cannot be read from outside");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Node>> OrderStages(Plan& plan, const std::vector<Tensor>& outputs) {
  std::vector<Node> nodes = InOrder(plan, outputs);
  // With the starts first, all of them can be checked before any cache is written.
  if (const std::vector<Tensor> starts = StartsIn(nodes); !starts.empty())
    nodes = InOrder(plan, Joined(starts, outputs));
  for (const Node& node : nodes) {
    const auto* scan = std::get_if<Recurrence>(&node.stage->operation->kind);
    if (scan == nullptr) continue;
    DelayCaches(plan, nodes, *scan);
    TENON_TRY(FindCell(nodes, node, outputs));
  }
  return nodes;
}

}  // namespace tenon::te
