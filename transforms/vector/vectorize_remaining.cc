#include "tenon/transforms/vector/vectorize_remaining.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/analysis/reductions/sum_loops.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/transforms/autoschedule/common/vector_cost.h"

namespace tenon {
namespace {

// An inner loop of up to this many iterations in all, such as one over x, y and z, is unrolled.
constexpr int64_t kMaxUnrolled = 9;
// A longer body is slow to compile as vectors, with a masked copy for its tail.
constexpr int64_t kMaxNodes = 1500;
// This many independent vectors hide the latency of an addition.
constexpr int kChains = 4;
// A search tests this many vectors at once. More would repeat more work after each find.
constexpr int kSearchedVectors = 4;

// An element that a loop only reduces into.
struct Accumulator {
  Access write;
  BinaryOp op;
  DataType type;
  std::vector<Stmt> updates;
};

int64_t SizeOf(const Stmt& stmt) {
  int64_t nodes = 0;
  ForEachExpr(stmt, [&](const Expr& /*expr*/) { ++nodes; });
  return nodes;
}

// `body` with its short loops unrolled. Null if it then holds anything but lets, branches, stores
// and assertions.
Stmt Straight(const Stmt& body, int64_t most_copies) {
  if (const auto* loop = body.As<For>()) {
    const int64_t count = AsInt(loop->extent).value_or(0);
    const Stmt each =
        loop->kind == LoopKind::kSerial && count > 0 && count <= most_copies && AsInt(loop->min)
            ? Straight(loop->body, most_copies / count)
            : Stmt();
    std::vector<Stmt> copies;
    for (int64_t n = 0; each && n < count; ++n)
      copies.push_back(Clone(each, {{loop->var, loop->min + n}}));
    return each ? Seq(copies) : each;
  }
  if (body.As<BufferStore>() || body.As<LetStmt>() || body.As<Assert>()) return body;
  bool is_straight = body.As<Sequence>() || body.As<If>();
  const Stmt result = !is_straight ? body : MapChildren(body, [&](const Stmt& child) {
    const Stmt straight = Straight(child, most_copies);
    is_straight &= static_cast<bool>(straight);
    return straight ? straight : child;
  });
  return is_straight ? result : Stmt();
}

bool HasOnlyScalarArithmetic(const Stmt& stmt) {
  bool is_plain = true;
  ForEachExpr(stmt, [&](const Expr& expr) {
    const auto* call = expr.As<Call>();
    is_plain &= !expr.type().is_vector() && expr.type() != kHandle &&
                (call == nullptr || IsPure(call->callee));
  });
  return is_plain;
}

// Unlike MatchReduction, this lets a sum's terms read other elements of its buffer.
std::optional<Reduction> UpdateIn(const BufferStore& store) {
  const std::optional<SumUpdate> sum = SumUpdate::Match(store);
  if (!sum) return MatchReduction(store);
  return Reduction{BinaryOp::kAdd,
                   std::accumulate(sum->terms.begin() + 1, sum->terms.end(), sum->terms[0])};
}

Buffer LocalBuffer(const std::string& name, DataType type, int64_t length) {
  return Buffer({.name = name, .dtype = type, .shape = {Index(length)}, .scope = "local"});
}

Stmt OverLanes(int64_t width, absl::FunctionRef<Stmt(const Var& lane)> body) {
  const Var lane("lane", kInt64);
  return Stmt(For{lane, Index(0), Index(width), body(lane), LoopKind::kVectorized});
}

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

// The iteration whose write may be of an element that every iteration reads. Null if there is none.
Expr IterationThatMeetsARead(const Stmt& loop) {
  const Var& var = loop.As<For>()->var;
  const std::vector<Access> accesses = FindAccesses(loop);
  for (const Access& write : accesses) {
    for (const Access& read : accesses) {
      if (!write.is_write || !write.buffer || read.buffer != write.buffer ||
          !StaysInPlace(read, loop))
        continue;
      const size_t d = absl::c_find(write.indices, var) - write.indices.begin();
      if (d < read.indices.size() && IsPure(read.indices[d]) &&
          !read.indices[d].type().is_vector() &&
          !MentionsAny(read.indices[d], VarsDefinedBy(loop)) &&
          absl::c_all_of(read.loops, HasPureRange))
        return read.indices[d];
    }
  }
  return Expr();
}

class LoopVectorizer {
 public:
  LoopVectorizer(const CpuDescription& cpu, bool strict_fp, Analyzer& analyzer)
      : cpu_(cpu), strict_fp_(strict_fp), analyzer_(analyzer) {}

  Stmt Visit(const Stmt& stmt) {
    const auto* loop = stmt.As<For>();
    if (loop != nullptr && loop->kind == LoopKind::kVectorized) return stmt;
    const auto is_scheduled = [](const For& inner) { return inner.kind != LoopKind::kSerial; };
    if (loop != nullptr && loop->var.type() == kInt64 && IsPure(loop->min + loop->extent) &&
        !loop->directives.is_by_hand && !Contains<For>(stmt, is_scheduled)) {
      if (Stmt vector = AsVectors(stmt)) return vector;
      if (Stmt parts = AroundOneIteration(stmt)) return parts;
      if (Stmt search = AsSearch(*loop)) return search;
    }
    return MapChildren(stmt, analyzer_, [&](const Stmt& child) { return Visit(child); });
  }

 private:
  // How many lanes a register has for the loop, or 0 if its accesses would cost more than vectors
  // save.
  int LanesFor(const For& loop, const std::vector<Access>& accesses) const {
    int bytes = 4;
    for (const Access& access : accesses) {
      if (!access.buffer || access.atomic) return 0;
      bytes = std::max(bytes, access.buffer->dtype.bytes());
    }
    const int lanes = cpu_.vector_bytes / bytes;
    const double operations = autoschedule::ArithmeticIn(loop.body);
    const bool pays = autoschedule::AccessCost(accesses, loop.var, lanes) + operations <
                      autoschedule::kLeastVectorGain * lanes * (accesses.size() + operations);
    return pays && lanes > 1 && analyzer_.BoundsOf(loop.extent).high >= lanes ? lanes : 0;
  }

  std::vector<Accumulator> AccumulatorsOf(const Stmt& loop,
                                          const std::vector<Access>& accesses) const {
    std::vector<Accumulator> accumulators;
    for (const Access& write : accesses) {
      const auto* store = write.statement.As<BufferStore>();
      const std::optional<Reduction> update =
          write.is_write && store != nullptr && StaysInPlace(write, loop) && ArePure(write.indices)
              ? UpdateIn(*store)
              : std::nullopt;
      if (!update || update->operand.type().is_bool() ||
          (strict_fp_ && store->value.type().is_float()))
        continue;
      const auto is_same = [&](const Accumulator& other) {
        return other.write.buffer == write.buffer && other.op == update->op &&
               other.type == update->operand.type() &&
               StructurallyEqual(other.write.indices, write.indices);
      };
      auto found = absl::c_find_if(accumulators, is_same);
      if (found == accumulators.end())
        found = accumulators.insert(found, {write, update->op, update->operand.type()});
      found->updates.push_back(write.statement);
    }
    return accumulators;
  }

  // The loop with each update of an accumulator replaced.
  static Stmt WithUpdates(
      const Stmt& stmt, const std::vector<Accumulator>& accumulators,
      absl::FunctionRef<Stmt(size_t n, const Expr& operand, const Span&)> replace) {
    return RewriteEach<BufferStore>(stmt, [&](const BufferStore& store, const Stmt& update) {
      for (size_t n = 0; n < accumulators.size(); ++n) {
        if (absl::c_linear_search(accumulators[n].updates, update))
          return replace(n, UpdateIn(store)->operand, update.span());
      }
      return update;
    });
  }

  // Whether the iterations have nothing in common but the accumulators, which nothing else touches.
  bool IsIndependentBut(const std::vector<Accumulator>& accumulators, const Stmt& loop) {
    const Stmt rest = WithUpdates(loop, accumulators,
                                  [](size_t /*n*/, const Expr& operand, const Span& /*span*/) {
                                    return Stmt(Evaluate{operand});
                                  });
    std::vector<Access> others = FindAccesses(rest);
    for (const Accumulator& accumulator : accumulators) {
      const auto touches_it = [&](const Access& other) {
        return other.data == accumulator.write.data &&
               FindDependence(accumulator.write, other, analyzer_);
      };
      if (absl::c_any_of(others, touches_it)) return false;
      others.push_back(accumulator.write);
    }
    return !FindDependence(rest, loop.As<For>()->var, analyzer_);
  }

  // Runs `body`, with the loop's variable at one lane of a strip, unless that is past the end.
  static Stmt AtLane(const For& loop, const Var& strip, int64_t width, const Var& lane,
                     const Stmt& body) {
    const Expr position = strip * width + lane;
    const bool has_tail = AsInt(loop.extent).value_or(1) % width != 0;
    return Guarded(has_tail ? Lt(position, loop.extent) : Expr(),
                   Clone(body, {{loop.var, loop.min + position}}));
  }

  // Adds the lanes' results to the accumulator. If no iteration has updated it, it is not touched.
  static Stmt Combination(const Accumulator& accumulator, const Buffer& partial) {
    const auto& [write, op, type, updates] = accumulator;
    const Buffer total = LocalBuffer(write.buffer->name + "_total", type, 1);
    const Expr sum = LoadFrom(total, {Index(0)});
    const auto bits = [&](const Expr& value) {
      return Expr(
          Call{DataType{TypeKind::kUInt, value.type().bits}, Intrinsic::kReinterpret, {value}});
    };
    const Stmt combine = OverLanes(*AsInt(partial->shape[0]), [&](const Var& lane) {
      return StoreTo(total, {Index(0)}, Fold(accumulator.op, sum, LoadFrom(partial, {lane})));
    });
    const Stmt update =
        StoreTo(write.buffer, write.indices,
                Accumulated(op, LoadFrom(write.buffer, write.indices), sum), updates[0].span());
    return Seq({Stmt(Allocate{total}), StoreTo(total, {Index(0)}, IdentityOf(op, type)), combine,
                Guarded(Negated(Eq(bits(sum), bits(IdentityOf(op, type)))), update)});
  }

  Stmt AsVectors(const Stmt& written) {
    const Stmt body = Straight(written.As<For>()->body, kMaxUnrolled);
    if (!body || SizeOf(body) > kMaxNodes || !HasOnlyScalarArithmetic(body)) return Stmt();
    const Stmt stmt = Edit<For>(written, [&](For& copy) { copy.body = body; });
    const For& loop = *stmt.As<For>();
    const std::vector<Access> accesses = FindAccesses(stmt);
    const int lanes = LanesFor(loop, accesses);
    const std::vector<Accumulator> accumulators = AccumulatorsOf(stmt, accesses);
    if (lanes == 0 || !IsIndependentBut(accumulators, stmt)) return Stmt();

    int64_t width = lanes;
    // Other work in the body hides the latency as well as further accumulators do.
    const double chains =
        accumulators.empty()
            ? 1
            : kChains /
                  std::max<double>(accumulators.size(), autoschedule::ArithmeticIn(body) / kChains);
    while (2 * width <= chains * lanes && 16 * width <= analyzer_.BoundsOf(loop.extent).high)
      width *= 2;
    const std::vector<Buffer> partials = Map(accumulators, [&](const Accumulator& each) {
      return LocalBuffer(each.write.buffer->name + "_partial", each.type, width);
    });
    std::vector<Stmt> stmts;
    for (size_t n = 0; n < partials.size(); ++n) {
      stmts.emplace_back(Allocate{partials[n]});
      stmts.push_back(OverLanes(width, [&](const Var& lane) {
        return StoreTo(partials[n], {lane}, IdentityOf(accumulators[n].op, accumulators[n].type));
      }));
    }
    const Var strip(loop.var.name(), kInt64, loop.var.span());
    const Stmt vector = OverLanes(width, [&](const Var& lane) {
      return AtLane(
          loop, strip, width, lane,
          WithUpdates(body, accumulators, [&](size_t n, const Expr& operand, const Span& span) {
            return StoreTo(partials[n], {lane},
                           Expr(Binary{accumulators[n].op, LoadFrom(partials[n], {lane}), operand}),
                           span);
          }));
    });
    stmts.emplace_back(For{strip, Index(0), CeilDiv(loop.extent, width), vector}, stmt.span());
    for (size_t n = 0; n < partials.size(); ++n)
      stmts.push_back(Combination(accumulators[n], partials[n]));
    return Seq(stmts);
  }

  // Where the loop reads one element throughout, and one iteration may write it, the iterations
  // before that one and those after it can still be vectors.
  Stmt AroundOneIteration(const Stmt& stmt) {
    const For& loop = *stmt.As<For>();
    const Expr special = Contains<For>(loop.body) ? Expr() : IterationThatMeetsARead(stmt);
    if (!special) return Stmt();
    if (!analyzer_.BoundsOf(special).FitsIn(kInt32)) return Stmt();
    const Expr end = loop.min + loop.extent;
    const auto part = [&](const Expr& from, const Expr& to) {
      return AsVectors(Clone(Edit<For>(stmt, [&](For& copy) {
        copy.min = Simplify(from, analyzer_);
        copy.extent = Simplify(to - from, analyzer_);
      })));
    };
    const Stmt before = part(loop.min, Min(special, end));
    const Stmt after = before ? part(Max(special + 1, loop.min), end) : before;
    if (!after) return after;
    return Seq({before,
                Guarded(And(Le(loop.min, special), Lt(special, end)),
                        Clone(loop.body, {{loop.var, special}})),
                after});
  }

  Stmt AsSearch(const For& loop) {
    VarMap lets;
    const Expr finds = Simplify(MayHaveEffect(loop.body, lets), analyzer_);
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
    const int64_t width =
        absl::c_all_of(reads, is_safe) ? kSearchedVectors * LanesFor(*test.As<For>(), reads) : 0;
    if (width == 0 || analyzer_.BoundsOf(loop.extent).high < 8 * width) return Stmt();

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

  const CpuDescription& cpu_;
  bool strict_fp_;
  Analyzer& analyzer_;
};

}  // namespace

PrimFunc VectorizeRemainingLoops(const PrimFunc& func, const CpuDescription& cpu, bool strict_fp) {
  Analyzer analyzer(func);
  return func.WithBody(LoopVectorizer(cpu, strict_fp, analyzer).Visit(func.body));
}

}  // namespace tenon
