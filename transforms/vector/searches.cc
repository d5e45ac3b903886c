#include "tenon/transforms/vector/searches.h"

#include <cstdint>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/vector/strips.h"

namespace tenon {
namespace {

// A longer test is slow to compile as vectors, with a masked copy for its tail.
constexpr int64_t kMaxNodes = 1500;
// A search tests this many vectors at once. More would repeat more work after each find.
constexpr int kSearchedVectors = 4;

// The condition under which `value` is not what the store's element holds already.
Expr Changes(const BufferStore& store, const Expr& value) {
  const auto either = [&](const Expr& test, const Expr& a, const Expr& b) {
    return Or(And(test, Changes(store, a)), And(Negated(test), Changes(store, b)));
  };
  if (const auto* select = value.As<Select>())
    return either(select->condition, select->if_true, select->if_false);
  if (const Call* choice = AsCall(value, Intrinsic::kIfThenElse))
    return either(choice->args[0], choice->args[1], choice->args[2]);
  const auto* load = value.As<BufferLoad>();
  return BoolConstant(load == nullptr || load->buffer != store.buffer ||
                      !StructurallyEqual(load->indices, store.indices));
}

// A condition without which `stmt` would do nothing at all. It is constant where that is not known.
Expr MayHaveEffect(const Stmt& stmt, VarMap& lets) {
  if (const auto* let = stmt.As<LetStmt>()) {
    lets[let->var] = Substitute(let->value, lets);
    if (CountNodes(lets[let->var]) <= kMaxNodes) return BoolConstant(false);
    lets.erase(let->var);
    return BoolConstant(true);
  }
  if (const auto* branch = stmt.As<If>()) {
    const Expr test = Substitute(branch->condition, lets);
    const Expr taken = And(test, MayHaveEffect(branch->then_body, lets));
    return branch->else_body ? Or(taken, And(Negated(test), MayHaveEffect(branch->else_body, lets)))
                             : taken;
  }
  if (stmt.As<BufferStore>()) {
    const Stmt store = Substitute(stmt, lets);
    return Changes(*store.As<BufferStore>(), store.As<BufferStore>()->value);
  }
  if (!stmt.As<Sequence>()) return BoolConstant(true);
  Expr any = BoolConstant(false);
  for (const Stmt& part : StatementsOf(stmt)) {
    const Expr own = MayHaveEffect(part, lets);
    // What follows may use names that no longer stand for anything here.
    if (IsTrue(own)) return Or(any, own);
    if (!StructurallyEqual(any, own)) any = Or(any, own);
  }
  return any;
}

}  // namespace

Stmt SearchInStrips(const For& loop, int lanes, Analyzer& analyzer) {
  VarMap lets;
  const Expr finds = Simplify(MayHaveEffect(loop.body, lets), analyzer);
  const Stmt test = Stmt(For{loop.var, loop.min, loop.extent, Stmt(Evaluate{finds})});
  if (CountNodes(finds) > kMaxNodes || !HasOnlyScalarArithmetic(test) ||
      !Overlap(EffectsOf(finds).reads, EffectsOf(loop.body).writes) ||
      MentionsAny(finds, VarsDefinedBy(loop.body)))
    return Stmt();
  // The test runs ahead of the stores that come before it, so it must not take an index from
  // memory. What the loop changes must stay in place, or each iteration would be a find.
  const std::vector<Access> reads = FindAccesses(test);
  const Effects effects = EffectsOf(loop.body);
  const auto is_safe = [&](const Access& read) {
    return read.buffer && ArePure(read.indices) && read.loops.size() == read.depth &&
           (!effects.writes.contains(read.data) || !Mentions(read.indices, loop.var));
  };
  const int64_t width = int64_t{kSearchedVectors} * lanes;
  if (!absl::c_all_of(reads, is_safe) || analyzer.BoundsOf(loop.extent).high < 8 * width)
    return Stmt();

  const Var strip(loop.var.name(), kInt64, loop.var.span());
  const Buffer found = LocalBuffer("found", kInt32, 1);
  const Expr any = LoadFrom(found, {Index(0)});
  const Stmt look = OverLanes(width, [&](const Var& lane) {
    return AtLane(loop, strip, width, lane,
                  StoreTo(found, {Index(0)}, Max(any, CastTo(kInt32, finds))));
  });
  For serial = loop;
  serial.min = loop.min + strip * width;
  serial.extent = Min(loop.extent - strip * width, Index(width));
  const Expr none = IntConstant(kInt32, 0);
  return Stmt(For{strip, Index(0), CeilDiv(loop.extent, width),
                  Seq({Stmt(Allocate{found}), StoreTo(found, {Index(0)}, none), look,
                       Guarded(Lt(none, any), Stmt(serial))})});
}

}  // namespace tenon
