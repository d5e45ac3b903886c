#include "tenon/te/emit.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/formula_nest.h"
#include "tenon/te/in_place.h"
#include "tenon/te/operation.h"
#include "tenon/te/overwrite_nest.h"
#include "tenon/te/plan.h"
#include "tenon/te/state.h"
#include "tenon/te/value.h"

namespace tenon::te {
namespace {

// Has reads and writes of some tensors go to others.
Stmt Retargeted(const Stmt& root, const absl::flat_hash_map<ProducerRef, ProducerRef>& targets) {
  const auto target_of = [&](const ProducerRef& tensor) {
    return targets.contains(tensor) ? targets.at(tensor) : tensor;
  };
  const Stmt reads =
      RewriteEach<ProducerLoad>(root, [&](const ProducerLoad& load, const Expr& /*same*/) {
        return Expr(ProducerLoad{target_of(load.producer), load.indices});
      });
  return RewriteEach<ProducerStore>(reads, [&](const ProducerStore& store, const Stmt& /*same*/) {
    return Stmt(ProducerStore{target_of(store.producer), store.indices, store.value});
  });
}

std::vector<ProducerRef> TargetsOf(const Node& node) {
  return Map(OutputsOf(node.stage->operation), &Tensor::producer);
}

Stmt Realized(const std::vector<ProducerRef>& tensors, Stmt body) {
  for (const ProducerRef& tensor : std::views::reverse(tensors)) {
    ProducerRealize realize{.producer = tensor, .body = body};
    for (const Expr& extent : tensor->shape()) realize.ranges.push_back({Index(0), extent});
    body = Stmt(std::move(realize));
  }
  return body;
}

// In terms of the formula's spatial axes. May be null.
absl::StatusOr<Expr> StorePredicateOf(const StagePlan& stage) {
  const VarMap made = stage.nest.LoopsFromRoots();
  Expr predicate;
  for (const Expr& part : Conjuncts(stage.store_predicate)) {
    // Threads that reduce together store their result only once, so a test for thread 0 is dropped.
    const auto picks_a_thread = [&](const LoopPlan& loop) {
      const Binary* test = AsBinary(part, BinaryOp::kEq);
      return loop.kind == LoopKind::kThreadBound && loop.axis.is_reduction() && test != nullptr &&
             test->a == loop.axis.var() && IsInt(test->b, 0);
    };
    if (absl::c_any_of(stage.loops, picks_a_thread)) continue;
    const Expr in_roots = Substitute(part, made);
    for (const Axis& root : stage.nest.roots()) {
      if (root.is_reduction() && Mentions(in_roots, root.var()))
        return AxisError(root, "a store predicate cannot depend on a reduction axis; use Where");
    }
    for (const Axis& loop : stage.nest.loops()) {
      if (stage.placement == Placement::kAtLoop && made.contains(loop.var()) &&
          Mentions(part, loop.var()))
        return AxisError(loop,
                         "the store predicate of a stage that is computed at another must use its "
                         "formula's own axes");
    }
    predicate = And(predicate, in_roots);
  }
  return predicate;
}

Formula CopyOf(const Tensor& tensor) {
  Formula copy{AxesOver(tensor.producer()->shape())};
  copy.values = {tensor(Indices(copy.axes.begin(), copy.axes.end())).expr()};
  return copy;
}

class Emitter {
 public:
  Emitter(std::vector<Node>& nodes, const std::vector<Arg>& args, const std::vector<State>& states)
      : nodes_(nodes), states_(states), homes_(FindHomes(states, nodes, args)) {
    for (const auto& [tensor, home] : homes_) has_memory_.insert(tensor);
    for (const Arg& arg : args) {
      if (const auto* tensor = std::get_if<Tensor>(&arg)) has_memory_.insert(tensor->producer());
    }
  }

  absl::StatusOr<Emitted> Run() {
    // The stages are named first, so that a clash with any other block renames that block.
    for (Node& node : nodes_) {
      if (node.stage->formula) node.block = NewName(node.stage->operation->name);
    }
    absl::flat_hash_map<const Node*, std::vector<Stmt>> checks = ChecksAfterEachNode();
    std::vector<Stmt> stmts = checks[nullptr];
    std::vector<ProducerRef> temporaries;
    for (Node& node : nodes_) {
      for (const Tensor& read : node.stage->Inputs()) {
        const auto* input = std::get_if<Input>(&read.operation()->kind);
        if (input != nullptr && input->table && has_memory_.insert(read.producer()).second)
          temporaries.push_back(read.producer());
      }
      if (node.scan != nullptr) continue;
      stmts.push_back(TENON_TRY(LoopsOf(node)));
      absl::c_copy(checks[&node], std::back_inserter(stmts));
      AddTemporaries(node, temporaries);
    }
    for (const auto& [before, after] : states_) {
      if (HomeOf(after.producer()) != before.producer())
        stmts.push_back(NestOf(CopyOf(after), {before.producer()}, NewName(before.name())));
    }
    return Emitted{homes_.empty() ? Seq(stmts) : Retargeted(Seq(stmts), homes_),
                   Map(temporaries, [](const ProducerRef& each) { return *Tensor::From(each); })};
  }

 private:
  std::string NewName(const std::string& wanted) {
    std::string name = wanted.empty() ? "block" : wanted;
    while (!names_.insert(name).second) name = absl::StrCat(wanted, "_", ++suffixes_[wanted]);
    return name;
  }

  // That rows fit is checked as soon as their start is known, so that a call which fails has
  // written no other cache. The checks under null need only the arguments.
  absl::flat_hash_map<const Node*, std::vector<Stmt>> ChecksAfterEachNode() const {
    absl::flat_hash_map<const Node*, std::vector<Stmt>> checks;
    absl::flat_hash_map<OperationRef, const Node*> earlier;
    for (const Node& node : nodes_) {
      earlier[node.stage->operation] = &node;
      const auto* overwriting = std::get_if<Overwriting>(&node.stage->operation->kind);
      if (overwriting == nullptr) continue;
      const Node* last = nullptr;
      for (const Tensor& read : TensorsIn({overwriting->start}))
        last = std::max(last, earlier[read.operation()], std::less());
      checks[last].push_back(CheckOf(*overwriting));
    }
    return checks;
  }

  ProducerRef HomeOf(const ProducerRef& tensor) const {
    const auto home = homes_.find(tensor);
    return home != homes_.end() ? home->second : tensor;
  }

  absl::StatusOr<Stmt> LoopsOf(Node& node) {
    const Operation::Kind& kind = node.stage->operation->kind;
    if (const auto* scan = std::get_if<Recurrence>(&kind)) return ScanLoops(node, *scan);
    if (const auto* external = std::get_if<ExternBody>(&kind)) return ExternLoops(node, *external);
    if (const auto* rows = std::get_if<Overwriting>(&kind)) return OverwriteLoops(node, *rows);
    return FormulaLoops(node, std::nullopt);
  }

  Stmt OverwriteLoops(const Node& node, const Overwriting& overwriting) {
    const ProducerRef target = TargetsOf(node)[0];
    const bool holds_base = HomeOf(target) == HomeOf(overwriting.base.producer());
    return Seq({holds_base
                    ? Stmt()
                    : NestOf(CopyOf(overwriting.base), {target}, NewName(target->name() + "_old")),
                NestOf(overwriting, target)});
  }

  void AddTemporaries(const Node& node, std::vector<ProducerRef>& temporaries) const {
    absl::c_copy_if(TargetsOf(node), std::back_inserter(temporaries),
                    [&](const ProducerRef& tensor) { return !has_memory_.contains(tensor); });
  }

  static absl::StatusOr<Stmt> FormulaLoops(const Node& node,
                                           const std::optional<TimeLoop>& time_loop) {
    const absl::StatusOr<Expr> predicate = StorePredicateOf(*node.stage);
    if (!predicate.ok()) return StageError(node.stage->operation->name, predicate.status());
    return NestOf(*node.stage->formula, TargetsOf(node), node.block, *predicate, time_loop);
  }

  absl::StatusOr<Stmt> ScanLoops(Node& owner, const Recurrence& scan) {
    const std::vector<ProducerRef> results = TargetsOf(owner);
    std::vector<Stmt> stmts;
    absl::flat_hash_map<ProducerRef, ProducerRef> targets;
    for (size_t i = 0; i < results.size(); ++i) {
      stmts.push_back(NestOf(CopyOf(scan.inits[i]), {results[i]},
                             NewName(owner.stage->operation->name + "_init")));
      for (const Tensor& part : {scan.states[i], scan.updates[i]})
        targets[part.producer()] = results[i];
      has_memory_.insert(scan.updates[i].producer());
    }
    const TimeLoop time_loop{Var(scan.time.name(), kInt64), scan.dimension};
    std::vector<Stmt> step;
    std::vector<ProducerRef> temporaries;
    for (const Node& node : nodes_) {
      if (node.scan != &scan) continue;
      step.push_back(TENON_TRY(FormulaLoops(node, time_loop)));
      AddTemporaries(node, temporaries);
      owner.block = node.block;
    }
    const Range& time = scan.time.range();
    stmts.emplace_back(For{time_loop.loop, time.min, time.extent,
                           Realized(temporaries, Retargeted(Seq(step), targets))});
    return Seq(stmts);
  }

  Stmt ExternLoops(const Node& node, const ExternBody& external) {
    Stmt body = RewriteEach<Block>(external.body, [&](const Block& /*block*/, const Stmt& stmt) {
      return Edit<Block>(stmt, [&](Block& copy) { copy.name = NewName(copy.name); });
    });
    std::vector<Tensor> tensors = external.inputs;
    absl::c_copy(OutputsOf(node.stage->operation), std::back_inserter(tensors));
    for (size_t i = tensors.size(); i-- > 0;) {
      std::vector<AttrValue> bounds;
      for (const Expr& extent : external.buffers[i]->shape)
        bounds.insert(bounds.end(), {{Index(0)}, {extent}});
      const std::vector<AttrValue> pair = {{external.buffers[i]}, {HomeOf(tensors[i].producer())}};
      body = Stmt(Attribute{{pair}, std::string(kBufferBindScope), {bounds}, body});
    }
    return body;
  }

  std::vector<Node>& nodes_;
  const std::vector<State>& states_;
  Homes homes_;
  absl::flat_hash_set<ProducerRef> has_memory_;
  absl::flat_hash_set<std::string> names_ = {"root"};
  absl::flat_hash_map<std::string, int> suffixes_;
};

}  // namespace

absl::StatusOr<Emitted> Emit(std::vector<Node>& nodes, const std::vector<Arg>& args,
                             const std::vector<State>& states) {
  return Emitter(nodes, args, states).Run();
}

}  // namespace tenon::te
