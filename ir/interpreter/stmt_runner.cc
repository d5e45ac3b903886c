#include "tenon/ir/interpreter/stmt_runner.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/ir/interpreter/running_sum.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"

namespace tenon::interpreter {
namespace {

// Which iteration of a loop a thread is running, out of how many.
struct Position {
  int64_t index = 0;
  int64_t count = 0;
};

struct Thread {
  ExprRunner* exprs;
  // For each axis of the threads, in the innermost loop on it. The count is 0 outside them all.
  std::array<Position, 3> positions;
  // The loops that forked this thread, each with the thread's iteration.
  std::vector<std::pair<const For*, int64_t>> origins;
};

// The threads that are at a statement. Outside kernels that is one.
using Group = absl::InlinedVector<Thread*, 1>;

// The state of one block's initializer.
struct Initializer {
  const Block* block;
  // Visits the spatial points that the reduction did not, as when it is empty.
  Stmt remaining_points;
  std::vector<const For*> loops;  // From the outermost reduction loop down to the block.
  absl::flat_hash_set<std::vector<int64_t>> done;
};

class StmtRunner {
 public:
  StmtRunner(const Stmt& body, FloatRules rules, const absl::Status& status) : status_(status) {
    if (!rules.strict_fp) sums_ = FindSumStores(body);
    for (const ReductionNest& nest : ReductionNest::FindAll(body)) {
      const Block* block = nest.block().As<Block>();
      const Stmt marker(Evaluate{Index(0)});
      Initializer& init =
          initializers_.emplace_back(Initializer{block, nest.ForEachSpatialPoint(marker)});
      for (const Stmt& stmt : nest.path()) {
        if (stmt.As<For>()) init.loops.push_back(stmt.As<For>());
      }
      of_block_[block] = of_marker_[marker.As<Evaluate>()] = &init;
      if (const auto* loop = nest.outermost().As<For>()) of_loop_[loop].push_back(&init);
    }
  }

  void Run(const Stmt& stmt, const Group& group) {
    if (stmt && !group.empty() && status_.ok())
      stmt.Match([&](const auto& node) { Run(node, stmt.span(), group); });
  }

 private:
  // Within one simple statement, the threads take turns.
  template <class Node>
  void Run(const Node& node, const Span& span, const Group& group) {
    for (Thread* thread : group) {
      if (status_.ok()) Step(node, span, *thread->exprs);
    }
  }

  void Step(const BufferStore& s, const Span& span, ExprRunner& exprs) const {
    const auto sum = sums_.find(&s);
    sum != sums_.end() ? exprs.AddToSum(s, sum->second, span) : exprs.Store(s, span);
  }
  static void Step(const FlatStore& s, const Span& span, ExprRunner& exprs) {
    exprs.Store(s, span);
  }
  static void Step(const LetStmt& s, const Span& /*span*/, ExprRunner& exprs) {
    exprs.Bind(s.var, exprs.Run(s.value));
  }
  static void Step(const DeclareView& s, const Span& /*span*/, ExprRunner& exprs) {
    exprs.DefineView(s.buffer);
  }
  static void Step(const ProducerStore& s, const Span& span, ExprRunner& exprs) {
    FailOn(s.producer, span, exprs);
  }
  static void Step(const ProducerRealize& s, const Span& span, ExprRunner& exprs) {
    FailOn(s.producer, span, exprs);
  }
  static void Step(const MatrixProduct& /*product*/, const Span& span, ExprRunner& exprs) {
    exprs.Fail(span, "a matrix product runs as its loops, and has not been expanded");
  }
  static void FailOn(const ProducerRef& producer, const Span& span, ExprRunner& exprs) {
    exprs.Fail(span, absl::StrCat("the tensor '", producer->name(), "' has no buffer"));
  }

  static void Step(const Assert& s, const Span& span, ExprRunner& exprs) {
    if (!exprs.Holds(s.condition)) exprs.Fail(span, s);
  }

  static Group Where(const Expr& condition, const Group& group, Group* others = nullptr) {
    Group chosen;
    for (Thread* thread : group) {
      if (thread->exprs->Holds(condition)) {
        chosen.push_back(thread);
      } else if (others != nullptr) {
        others->push_back(thread);
      }
    }
    return chosen;
  }

  static void DefineTemporary(const Buffer& buffer, const Group& group) {
    for (Thread* thread : group) {
      IsShared(buffer) && thread != group.front()
          ? thread->exprs->DefineShared(buffer, *group.front()->exprs)
          : thread->exprs->DefineTemporary(buffer);
    }
  }

  void Run(const Allocate& s, const Span& /*span*/, const Group& group) {
    DefineTemporary(s.buffer, group);
  }
  void Run(const Attribute& s, const Span& /*span*/, const Group& group) { Run(s.body, group); }

  void Run(const BufferRealize& s, const Span& /*span*/, const Group& group) {
    DefineTemporary(s.buffer, group);
    Run(s.body, group);
  }

  void Run(const Sequence& s, const Span& /*span*/, const Group& group) {
    for (const Stmt& stmt : s.stmts) Run(stmt, group);
  }

  void Run(const If& s, const Span& /*span*/, const Group& group) {
    Group others;
    Run(s.then_body, Where(s.condition, group, &others));
    Run(s.else_body, others);
  }

  void Run(const While& s, const Span& /*span*/, const Group& group) {
    for (Group going = Where(s.condition, group); !going.empty() && status_.ok();
         going = Where(s.condition, going))
      Run(s.body, going);
  }

  void Run(const Evaluate& s, const Span& /*span*/, const Group& group) {
    if (const auto found = of_marker_.find(&s); found != of_marker_.end())
      return InitializeOnce(*found->second, group);
    if (Var::From(s.value)) return;
    for (Thread* thread : group) thread->exprs->Run(s.value);
  }

  void Run(const For& loop, const Span& span, const Group& group) {
    const std::optional<ThreadAxis> axis = AxisOf(loop);
    if (!axis || axis->level == ThreadLevel::kWorkgroup) {
      Iterate(loop, nullptr, group);
    } else if (axis->level == ThreadLevel::kThread &&
               group.front()->positions[axis->dimension].count > 0) {
      Iterate(loop, &*axis, group);
    } else {
      Fork(loop, span, group);
    }
    const auto found = of_loop_.find(&loop);
    if (found == of_loop_.end()) return;
    for (Initializer* init : found->second) {
      Run(init->remaining_points, group);
      init->done.clear();
    }
  }

  // Each thread runs all the iterations, or those of `shared_on` that fall to it.
  void Iterate(const For& loop, const ThreadAxis* shared_on, const Group& group) {
    struct Share {
      uint64_t min;
      int64_t extent;
      Position outer{0, 1};
    };
    absl::InlinedVector<Share, 1> shares;
    for (Thread* thread : group) {
      shares.push_back({static_cast<uint64_t>(thread->exprs->RunInt(loop.min)),
                        thread->exprs->RunInt(loop.extent)});
      if (shared_on != nullptr) shares.back().outer = thread->positions[shared_on->dimension];
    }
    for (int64_t round = 0; status_.ok(); ++round) {
      Group going;
      for (size_t t = 0; t < group.size(); ++t) {
        const int64_t index = round * shares[t].outer.count + shares[t].outer.index;
        if (index >= shares[t].extent) continue;
        group[t]->exprs->Bind(loop.var,
                              {{Scalar::FromBits(loop.var.type(), shares[t].min + index)}});
        if (shared_on != nullptr)
          group[t]->positions[shared_on->dimension] = {index, shares[t].extent};
        going.push_back(group[t]);
      }
      if (going.empty()) break;
      Run(loop.body, going);
    }
    for (size_t t = 0; shared_on != nullptr && t < group.size(); ++t)
      group[t]->positions[shared_on->dimension] = shares[t].outer;
  }

  // Makes a thread of each iteration.
  void Fork(const For& loop, const Span& span, const Group& group) {
    std::deque<ExprRunner> variables;
    std::deque<Thread> threads;
    Group forked;
    for (const Thread* parent : group) {
      const int64_t min = parent->exprs->RunInt(loop.min);
      const int64_t extent = parent->exprs->RunInt(loop.extent);
      if (extent > kMaxThreads - static_cast<int64_t>(forked.size())) {
        return parent->exprs->Fail(span, absl::StrCat("the interpreter runs workgroups of up to ",
                                                      kMaxThreads, " threads"));
      }
      for (int64_t i = 0; i < extent; ++i) {
        Thread& thread = threads.emplace_back(*parent);
        thread.exprs = &variables.emplace_back(*parent->exprs);
        thread.exprs->Bind(loop.var, {{Scalar::FromInt(loop.var.type(), min + i)}});
        thread.origins.emplace_back(&loop, i);
        if (IsBoundTo(ThreadLevel::kThread, loop))
          thread.positions[AxisOf(loop)->dimension] = {i, extent};
        forked.push_back(&thread);
      }
    }
    Run(loop.body, forked);
  }

  void Run(const Block& block, const Span& /*span*/, const Group& all) {
    const Group group = Where(block.predicate, all);
    for (Thread* thread : group) {
      for (const BlockAxis& axis : block.axes)
        thread->exprs->Bind(axis.var, thread->exprs->Run(axis.value));
    }
    for (const Buffer& buffer : block.allocations) DefineTemporary(buffer, group);
    for (Thread* thread : group) {
      for (const MatchBuffer& match : block.matches) thread->exprs->DefineMatch(match);
    }
    if (block.init) {
      Initializer& init = *of_block_.at(&block);
      InitializeOnce(init, group);
      if (init.loops.empty()) init.done.clear();
    }
    Run(block.body, group);
  }

  void InitializeOnce(Initializer& init, const Group& group) {
    Group first;
    for (Thread* thread : group) {
      std::vector<int64_t> point;
      for (const BlockAxis& axis : init.block->axes) {
        if (axis.kind != AxisKind::kReduce) point.push_back(thread->exprs->RunInt(axis.var));
      }
      // Threads that the reduction's own loops do not span each run a reduction of their own.
      for (const auto& [origin, iteration] : thread->origins) {
        const auto spans = [&](const For* loop) {
          return IsBoundTo(ThreadLevel::kThread, *loop) ? loop->thread == origin->thread
                                                        : loop->var == origin->var;
        };
        if (absl::c_none_of(init.loops, spans)) point.push_back(iteration);
      }
      if (init.done.insert(std::move(point)).second) first.push_back(thread);
    }
    Run(init.block->init, first);
  }

  static constexpr int64_t kMaxThreads = 1 << 17;

  const absl::Status& status_;
  absl::flat_hash_map<const BufferStore*, SumStore> sums_;
  std::deque<Initializer> initializers_;
  absl::flat_hash_map<const Block*, Initializer*> of_block_;
  absl::flat_hash_map<const Evaluate*, Initializer*> of_marker_;
  absl::flat_hash_map<const For*, std::vector<Initializer*>> of_loop_;
};

}  // namespace

void RunStatement(const Stmt& stmt, ExprRunner& exprs, const absl::Status& status) {
  Thread host{&exprs};
  StmtRunner(stmt, exprs.rules(), status).Run(stmt, {&host});
}

}  // namespace tenon::interpreter
