#include "tenon/ir/interpreter/interpreter.h"

#include <bit>
#include <cstddef>
#include <deque>
#include <string>
#include <utility>
#include <variant>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "dlpack/dlpack.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/entry_checks.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/index_arithmetic.h"
#include "tenon/ir/interpreter/expr_runner.h"
#include "tenon/ir/reduction_nest.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/try.h"

namespace tenon {
namespace {

using interpreter::ExprRunner;

// The state of one block's initializer.
struct Initializer {
  const Block* block;

  // Visits the spatial points that the reduction did not, as when it is empty.
  Stmt remaining_points;
  absl::flat_hash_set<std::vector<int64_t>> done;
};

class StmtRunner {
 public:
  StmtRunner(const Stmt& body, ExprRunner& exprs) : exprs_(exprs) {
    for (const ReductionNest& nest : ReductionNest::FindAll(body)) {
      const Block* block = nest.block().As<Block>();
      const Stmt marker(Evaluate{Index(0)});
      Initializer& init =
          initializers_.emplace_back(Initializer{block, nest.ForEachSpatialPoint(marker)});
      of_block_[block] = of_marker_[marker.As<Evaluate>()] = &init;
      if (const auto* loop = nest.outermost().As<For>()) of_loop_[loop].push_back(&init);
      if (nest.outermost() == nest.block()) outside_loops_.insert(block);
    }
  }

  void Run(const Stmt& stmt) {
    if (stmt && exprs_.status().ok()) stmt.Match([&](const auto& node) { Run(node, stmt.span()); });
  }

 private:
  void Run(const BufferStore& s, const Span& span) { exprs_.Store(s, span); }
  void Run(const FlatStore& s, const Span& span) { exprs_.Store(s, span); }
  void Run(const LetStmt& s, const Span& /*span*/) { exprs_.Bind(s.var, exprs_.Run(s.value)); }
  void Run(const Allocate& s, const Span& /*span*/) { exprs_.DefineTemporary(s.buffer); }
  void Run(const DeclareView& s, const Span& /*span*/) { exprs_.DefineView(s.buffer); }
  void Run(const Attribute& s, const Span& /*span*/) { Run(s.body); }
  void Run(const If& s, const Span& /*span*/) {
    Run(exprs_.Holds(s.condition) ? s.then_body : s.else_body);
  }

  void Run(const ProducerStore& s, const Span& span) { FailOn(s.producer, span); }
  void Run(const ProducerRealize& s, const Span& span) { FailOn(s.producer, span); }
  void FailOn(const ProducerRef& producer, const Span& span) {
    exprs_.Fail(span, absl::StrCat("the tensor '", producer->name(), "' has no buffer"));
  }

  void Run(const BufferRealize& s, const Span& /*span*/) {
    exprs_.DefineTemporary(s.buffer);
    Run(s.body);
  }

  void Run(const Sequence& s, const Span& /*span*/) {
    for (const Stmt& stmt : s.stmts) Run(stmt);
  }

  void Run(const While& s, const Span& /*span*/) {
    while (exprs_.Holds(s.condition) && exprs_.status().ok()) Run(s.body);
  }

  void Run(const Assert& s, const Span& span) {
    if (exprs_.Holds(s.condition)) return;
    std::string message = s.message;
    for (const Expr& value : s.values) {
      message.replace(message.find("{}"), 2, absl::StrCat(exprs_.RunInt(value)));
    }
    exprs_.Fail(span, message);
  }

  void Run(const Evaluate& s, const Span& /*span*/) {
    if (const auto found = of_marker_.find(&s); found != of_marker_.end())
      return InitializeOnce(*found->second);
    if (!Var::From(s.value)) exprs_.Run(s.value);
  }

  void Run(const For& loop, const Span& /*span*/) {
    const uint64_t min = exprs_.RunInt(loop.min);
    const int64_t extent = exprs_.RunInt(loop.extent);
    for (int64_t i = 0; i < extent && exprs_.status().ok(); ++i) {
      exprs_.Bind(loop.var, {{Scalar::FromBits(loop.var.type(), min + i)}});
      Run(loop.body);
    }
    const auto found = of_loop_.find(&loop);
    if (found == of_loop_.end()) return;
    for (Initializer* init : found->second) {
      Run(init->remaining_points);
      init->done.clear();
    }
  }

  void Run(const Block& block, const Span& /*span*/) {
    Initializer* const init = block.init ? of_block_.at(&block) : nullptr;
    if (!exprs_.Holds(block.predicate)) return;
    for (const BlockAxis& axis : block.axes) exprs_.Bind(axis.var, exprs_.Run(axis.value));
    for (const Buffer& buffer : block.allocations) exprs_.DefineTemporary(buffer);
    for (const MatchBuffer& match : block.matches) exprs_.DefineMatch(match);
    if (init != nullptr) InitializeOnce(*init);
    if (outside_loops_.contains(&block)) init->done.clear();
    Run(block.body);
  }

  void InitializeOnce(Initializer& init) {
    std::vector<int64_t> point;
    for (const BlockAxis& axis : init.block->axes) {
      if (axis.kind != AxisKind::kReduce) point.push_back(exprs_.RunInt(axis.var));
    }
    if (init.done.insert(std::move(point)).second) Run(init.block->init);
  }

  ExprRunner& exprs_;
  std::deque<Initializer> initializers_;
  absl::flat_hash_map<const Block*, Initializer*> of_block_;
  absl::flat_hash_map<const Evaluate*, Initializer*> of_marker_;
  absl::flat_hash_map<const For*, std::vector<Initializer*>> of_loop_;
  absl::flat_hash_set<const Block*> outside_loops_;
};

}  // namespace

absl::Status Interpret(const PrimFunc& func, std::span<const Argument> arguments,
                       Tolerances* tolerances) {
  TENON_TRY(CheckArguments(func.params, arguments));
  const PrimFunc wide = WidenIndexArithmetic(func);
  ExprRunner exprs(tolerances != nullptr);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto* tensor = std::get_if<DLTensor*>(&arguments[i]);
    exprs.Bind(wide.params[i].var,
               {{tensor != nullptr ? Scalar::FromBits(kHandle, std::bit_cast<uint64_t>(*tensor))
                                   : std::get<Scalar>(arguments[i])}});
  }
  StmtRunner stmts(wide.body, exprs);
  stmts.Run(TENON_TRY(EntryChecks(wide)));
  TENON_TRY(exprs.status());
  for (const Param& param : wide.params) {
    if (param.buffer) exprs.DefineArgument(param.buffer);
  }
  stmts.Run(wide.body);
  if (tolerances != nullptr) {
    tolerances->assign(arguments.size(), {});
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!wide.params[i].buffer) continue;
      for (const auto& [offset, lane] : exprs.MemoryOf(wide.params[i].buffer).inexact()) {
        (*tolerances)[i][offset] = lane.Tolerance();
      }
    }
  }
  return exprs.status();
}

}  // namespace tenon
