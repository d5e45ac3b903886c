#include "tenon/transforms/gpu/load_early.h"

#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/threads/kernels.h"

namespace tenon {
namespace {

// The lanes that one loop body may hold early. Each takes a register, and so costs occupancy.
constexpr int kMaxLanes = 48;
// Fewer for the stores of a tile, since all its sums are in registers too.
constexpr int kMaxLanesOfStores = 32;

Expr ZeroOf(DataType type) { return BroadcastTo(type.lanes, IntConstant(type.element(), 0)); }

// Takes the loads out of one run of statements that has no definition or assertion at its top
// level.
class EarlyLoads {
 public:
  EarlyLoads(const Stmt& run, const absl::flat_hash_set<Var>& written) : written_(written) {
    const std::vector<Var> own = VarsDefinedBy(run);
    inner_.insert(own.begin(), own.end());
    rest_ = Extract(run, Expr());
  }

  Stmt Result() const { return Seq({Seq(loads_), rest_}); }

 private:
  bool IsKnownAtTop(const Expr& expr) const {
    const Effects effects = EffectsOf(expr);
    return effects.writes.empty() &&
           absl::c_none_of(effects.reads,
                           [&](const Var& data) { return written_.contains(data); }) &&
           absl::c_none_of(VarsOf(expr), [&](const Var& var) { return inner_.contains(var); });
  }

  // `condition` is that under which `stmt` runs, or null.
  Stmt Extract(const Stmt& stmt, const Expr& condition) {
    if (stmt.As<Sequence>())
      return MapChildren(stmt, [&](const Stmt& child) { return Extract(child, condition); });
    if (const auto* branch = stmt.As<If>();
        branch != nullptr && IsPure(branch->condition) && IsKnownAtTop(branch->condition)) {
      return Edit<If>(stmt, [&](If& copy) {
        copy.then_body = Extract(copy.then_body, And(condition, copy.condition));
        if (copy.else_body)
          copy.else_body = Extract(copy.else_body, And(condition, Negated(copy.condition)));
      });
    }
    const auto* store = stmt.As<BufferStore>();
    if (store == nullptr || !IsShared(store->buffer) || IsPure(store->value) ||
        !IsKnownAtTop(store->value) || lanes_ + store->value.type().lanes > kMaxLanes)
      return stmt;
    const DataType type = store->value.type();

    const Var early("early", type);
    loads_.emplace_back(LetStmt{early, condition ? IfThenElse(condition, store->value, ZeroOf(type))
                                                 : store->value},
                        stmt.span());
    lanes_ += type.lanes;
    return Edit<BufferStore>(stmt, [&](BufferStore& copy) { copy.value = early; });
  }

  const absl::flat_hash_set<Var>& written_;
  absl::flat_hash_set<Var> inner_;
  std::vector<Stmt> loads_;
  int lanes_ = 0;
  Stmt rest_;
};

// Takes the loads out of neighbouring branches that each hold just stores.
Stmt WithLoadsBeforeBranches(const Sequence& sequence, const absl::flat_hash_set<Var>& written) {
  std::vector<Stmt> done;
  std::vector<Stmt> branches;
  int lanes = 0;
  const auto finish_run = [&] {
    absl::c_move(std::exchange(branches, {}), std::back_inserter(done));
    lanes = 0;
  };
  for (const Stmt& stmt : sequence.stmts) {
    const auto* branch = stmt.As<If>();
    const auto is_plain = [](const Stmt& each) {
      const auto* store = each.As<BufferStore>();
      // A load under a choice may be out of bounds where it is not chosen.
      const auto is_choice = [](const Call& call) { return call.callee == Intrinsic::kIfThenElse; };
      const auto is_lazy = [](const Binary& binary) { return IsLogical(binary.op); };
      return store != nullptr && !IsShared(store->buffer) && !Contains<Call>(each, is_choice) &&
             !Contains<Binary>(each, is_lazy) && !Contains<Let>(each);
    };
    if (branch == nullptr || branch->else_body || !IsPure(branch->condition) ||
        !absl::c_all_of(StatementsOf(branch->then_body), is_plain)) {
      finish_run();
      done.push_back(stmt);
      continue;
    }
    if (lanes >= kMaxLanesOfStores) finish_run();
    branches.push_back(RewriteEach<BufferLoad>(stmt, [&](const BufferLoad& load, const Expr& expr) {
      if (written.contains(load.buffer->data) || !ArePure(load.indices) || load.mask ||
          lanes >= kMaxLanes)
        return expr;
      const Var early("early", expr.type());
      done.emplace_back(LetStmt{early, IfThenElse(branch->condition, expr, ZeroOf(expr.type()))},
                        stmt.span());
      lanes += expr.type().lanes;
      return Expr(early);
    }));
  }
  finish_run();
  return Seq(done);
}

// A load may use what a let defines, and may be valid only once an assertion has held.
Stmt WithEarlyLoads(const Stmt& body, const absl::flat_hash_set<Var>& written) {
  std::vector<Stmt> done;
  std::vector<Stmt> run;
  const auto finish_run = [&] {
    done.push_back(EarlyLoads(Seq(std::exchange(run, {})), written).Result());
  };
  for (const Stmt& stmt : StatementsOf(body)) {
    const bool ends_run = IsDefinition(stmt) || Contains<Assert>(stmt);
    if (ends_run) finish_run();
    (ends_run ? done : run).push_back(stmt);
  }
  finish_run();
  return Seq(done);
}

}  // namespace

absl::StatusOr<PrimFunc> LoadEarly(const PrimFunc& func) {
  return MapKernels(func, [](const Stmt& kernel, Analyzer& /*analyzer*/) {
    if (!Contains<Allocate>(kernel, [](const Allocate& each) { return IsShared(each.buffer); }))
      return kernel;
    const absl::flat_hash_set<Var> written = EffectsOf(kernel).writes;
    const Stmt unbranched =
        RewriteEach<Sequence>(kernel, [&](const Sequence& sequence, const Stmt& /*stmt*/) {
          return WithLoadsBeforeBranches(sequence, written);
        });
    return RewriteEach<For>(unbranched, [&](const For& /*loop*/, const Stmt& stmt) {
      return Edit<For>(stmt, [&](For& copy) { copy.body = WithEarlyLoads(copy.body, written); });
    });
  });
}

}  // namespace tenon
