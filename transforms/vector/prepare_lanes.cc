#include "tenon/transforms/vector/prepare_lanes.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/lower/unroll_loops.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/vector/lanes.h"
#include "tenon/transforms/vector/strips.h"

namespace tenon {
namespace {

// A longer loop is vectorized in strips, and its temporaries would be too large for registers.
constexpr int64_t kMaxLanes = 256;

bool IsRolled(const Stmt& stmt) {
  return stmt.As<While>() || (stmt.As<For>() && stmt.As<For>()->kind == LoopKind::kSerial);
}

bool CanHaveLanes(const Buffer& buffer, const Stmt& body) {
  return HasFixedLayout(buffer) && buffer->strides.empty() && !buffer->table &&
         !buffer->needs_clearing && absl::c_all_of(UsesOf(buffer, body), [&](const Access& use) {
           return use.buffer == buffer;
         });
}

bool AreApart(const Access& a, const Access& b) {
  for (size_t d = 0; a.buffer == b.buffer && d < a.indices.size(); ++d) {
    if (Distance(a.indices[d], b.indices[d]).value_or(0) != 0) return true;
  }
  return false;
}

class Preparer {
 public:
  Preparer(const PrimFunc& func, const For& lanes, bool is_proved, Analyzer& analyzer)
      : func_(func), lanes_(lanes), is_proved_(is_proved), analyzer_(analyzer) {}

  Stmt Visit(const Stmt& stmt) { return IsRolled(stmt) ? WithOwnCopies(stmt) : Inside(stmt); }

  // `stmt` is an inner loop, or the whole body.
  Stmt WithOwnCopies(const Stmt& stmt) {
    std::vector<Stmt> allocations;
    std::vector<Stmt> loads;
    std::vector<Stmt> stores;
    Stmt loop = stmt;
    for (const Access& element : ElementsInPlace(stmt)) {
      const Buffer own = LocalBuffer(element.buffer->name + "_own", element.buffer->dtype, 1);
      allocations.emplace_back(Allocate{own});
      if (!IsFirstSet(stmt, element))
        loads.push_back(StoreTo(own, {Index(0)}, LoadFrom(element.buffer, element.indices)));
      if (element.is_write)
        stores.push_back(StoreTo(element.buffer, element.indices, LoadFrom(own, {Index(0)})));
      loop = Redirected(loop, element, own);
    }
    // A loop that does not run must not touch its elements.
    const Expr runs =
        loop.As<For>() ? Simplify(Lt(Index(0), loop.As<For>()->extent), analyzer_) : Expr();
    loop = WithCommonRange(Inside(loop));
    return allocations.empty()
               ? loop
               : Guarded(runs, Seq({Seq(allocations), Seq(loads), loop, Seq(stores)}));
  }

 private:
  Stmt Inside(const Stmt& stmt) {
    return MapChildren(stmt, analyzer_, [&](const Stmt& child) { return Visit(child); });
  }

  // One access for each lane's element that the loop reaches by one fixed index alone. It is a
  // write if any of them is.
  std::vector<Access> ElementsInPlace(const Stmt& loop) {
    const auto* counted = loop.As<For>();
    if (counted != nullptr && !IsPure(counted->extent)) return {};
    const std::vector<Access> accesses = FindAccesses(loop);
    const std::vector<Var> inner = VarsDefinedBy(loop);
    std::vector<Access> elements;
    for (const Access& access : accesses) {
      const auto is_same = [&](const Access& other) {
        return other.buffer == access.buffer && StructurallyEqual(other.indices, access.indices);
      };
      if (!access.buffer || !Mentions(access.indices, lanes_.var) ||
          access.loops.size() != access.depth || !ArePure(access.indices) ||
          MentionsAny(access.indices, inner) || absl::c_any_of(elements, is_same))
        continue;
      Access element = access;
      // A temporary's element may have no value yet, unless the code is sure to use it.
      bool is_alone =
          IsInRange(access) && (IsArgument(func_, access.buffer) || IsSureToRun(access, loop));
      int writes = 0;
      for (const Access& other : accesses) {
        if (other.data != access.data) continue;
        element.is_write |= other.is_write && is_same(other);
        writes += other.is_write && is_same(other);
        is_alone &= is_same(other)
                        ? !other.is_write || OwnsElement(other, loop)
                        : !EffectsOf(loop).writes.contains(access.data) || AreApart(access, other);
      }
      // Outside a loop, a copy saves something only if it stands for several stores.
      if (is_alone && (IsRolled(loop) || writes > 1) && IsSpelledAlike(loop, element))
        elements.push_back(element);
    }
    return elements;
  }

  bool IsInRange(const Access& access) const {
    for (size_t d = 0; d < access.indices.size(); ++d) {
      if (!analyzer_.Proves(
              And(Le(Index(0), access.indices[d]), Lt(access.indices[d], access.buffer->shape[d]))))
        return false;
    }
    return true;
  }

  // Whether the proof that no other iteration touches the element holds even if the write does not
  // run. Proofs make no use of a test on data, but may of any other.
  bool OwnsElement(const Access& write, const Stmt& region) const {
    return (is_proved_ || IsSureToRun(write, region)) &&
           absl::c_none_of(write.conditions, [](const Expr& test) { return IsPure(test); }) &&
           HasNoEmptyLoop(write, region);
  }

  // Apart from the region itself, which is tested before its copies are made.
  static bool HasNoEmptyLoop(const Access& access, const Stmt& region) {
    return absl::c_all_of(access.loops, [&](const Varying& loop) {
      return !loop.range.min || AsInt(loop.range.extent) > 0 ||
             (region.As<For>() && region.As<For>()->var == loop.var);
    });
  }

  static bool IsSureToRun(const Access& access, const Stmt& region) {
    return IsUnconditional(access) && HasNoEmptyLoop(access, region) && !Contains<While>(region);
  }

  // Whether the first that the region does with the element is to overwrite it.
  static bool IsFirstSet(const Stmt& region, const Access& element) {
    const std::vector<Access> uses = AccessesOf(element.buffer, region);
    const Access& first = *absl::c_find_if(
        uses, [&](const Access& use) { return StructurallyEqual(use.indices, element.indices); });
    return first.is_write && IsSureToRun(first, region);
  }

  // An access that goes through a let would be missed by Redirected.
  static bool IsSpelledAlike(const Stmt& loop, const Access& element) {
    const Stmt rest = Redirected(loop, element, LocalBuffer("own", element.buffer->dtype, 1));
    return absl::c_none_of(AccessesOf(element.buffer, rest), [&](const Access& other) {
      return StructurallyEqual(other.indices, element.indices);
    });
  }

  static Stmt Redirected(const Stmt& loop, const Access& element, const Buffer& own) {
    const auto is_element = [&](const auto& node) {
      return node.buffer == element.buffer && StructurallyEqual(node.indices, element.indices);
    };
    const Stmt read = RewriteEach<BufferLoad>(loop, [&](const BufferLoad& load, const Expr& expr) {
      return is_element(load) ? LoadFrom(own, {Index(0)}, expr.span()) : expr;
    });
    return RewriteEach<BufferStore>(read, [&](const BufferStore& store, const Stmt& stmt) {
      return is_element(store) ? StoreTo(own, {Index(0)}, store.value, stmt.span()) : stmt;
    });
  }

  // A loop whose range differs between lanes goes through all of their ranges.
  Stmt WithCommonRange(const Stmt& stmt) {
    const auto* loop = stmt.As<For>();
    const Expr end = loop != nullptr ? loop->min + loop->extent : Expr();
    if (!end || !IsPure(end) || !Mentions(end, lanes_.var)) return stmt;
    const std::vector<Varying> lanes = {{lanes_.var, {lanes_.min, lanes_.extent}}};
    const Expr low = Relax(loop->min, lanes, {}, analyzer_).low;
    const Expr high = Relax(Simplify(end, analyzer_), lanes, {}, analyzer_).high;
    if (!low || !high) return stmt;
    return Edit<For>(stmt, [&](For& copy) {
      copy.body = Guarded(And(Le(loop->min, loop->var), Lt(loop->var, end)), loop->body);
      copy.min = low;
      copy.extent = high - low;
    });
  }

  const PrimFunc& func_;
  const For& lanes_;
  bool is_proved_;
  Analyzer& analyzer_;
};

// Moves the loop's allocations ahead of it, with a last dimension for the lanes.
Stmt WithLaneMemory(const Stmt& stmt, int64_t width, Analyzer& analyzer) {
  const For& loop = *stmt.As<For>();
  std::vector<Buffer> buffers;
  Stmt body =
      RewriteEach<Allocate>(loop.body, [&](const Allocate& allocation, const Stmt& /*stmt*/) {
        buffers.push_back(allocation.buffer);
        return Seq({});
      });
  std::vector<Stmt> stmts;
  for (const Buffer& buffer : buffers) {
    const Buffer wide = Edit(buffer, [&](BufferNode& copy) { copy.shape.push_back(Index(width)); });
    body = Reindexed(body, buffer, wide, [&](std::vector<Expr> indices) {
      indices.push_back(loop.var - loop.min);
      return indices;
    });
    stmts.emplace_back(Allocate{wide}, buffer->span);
  }
  const auto over = [&](int64_t lanes, const Stmt& each) {
    return Edit<For>(stmt, [&](For& copy) {
      copy.extent = Index(lanes);
      copy.body = each;
    });
  };
  if (AsInt(loop.extent)) return Seq({Seq(stmts), over(width, body)});
  // Where the whole has a constant length, so has its last strip.
  const Analyzer::Scope scope(analyzer);
  analyzer.Assume(Lt(loop.extent, Index(width)));
  const int64_t least = analyzer.BoundsOf(loop.extent).low;
  const bool is_known = least > 0 && analyzer.Proves(Le(loop.extent, Index(least)));
  const Stmt tail =
      over(is_known ? std::clamp<int64_t>(std::bit_ceil<uint64_t>(least), 2, width) : width,
           Guarded(Lt(loop.var - loop.min, is_known ? Index(least) : loop.extent), body));
  return Seq({Seq(stmts), Stmt(If{Le(Index(width), loop.extent), over(width, body), Clone(tail)})});
}

Stmt Visit(const Stmt& stmt, const PrimFunc& func, bool is_proved, Analyzer& analyzer) {
  const auto* loop = stmt.As<For>();
  if (loop == nullptr || loop->kind != LoopKind::kVectorized) {
    is_proved &= loop == nullptr || !loop->directives.is_independent;
    return MapChildren(stmt, analyzer,
                       [&](const Stmt& child) { return Visit(child, func, is_proved, analyzer); });
  }
  const int64_t width = analyzer.BoundsOf(loop->extent).high;
  if ((!Contains<For>(loop->body) && !Contains<While>(stmt) && !Contains<Allocate>(stmt)) ||
      width < 2 || width > kMaxLanes || !CanRunInLanes(stmt))
    return stmt;
  const Stmt unrolled = UnrollLoops(func.WithBody(stmt)).body;
  Preparer preparer(func, *loop, is_proved && !loop->directives.is_independent, analyzer);
  return WithLaneMemory(MapChildren(unrolled, analyzer,
                                    [&](const Stmt& body) {
                                      return body.As<Sequence>() ? preparer.WithOwnCopies(body)
                                                                 : preparer.Visit(body);
                                    }),
                        width, analyzer);
}

}  // namespace

bool CanRunInLanes(const Stmt& loop) {
  const For& lanes = *loop.As<For>();
  bool can = HasOnlyScalarArithmetic(loop) && IsPure(lanes.min + lanes.extent);
  // A range that comes from memory must be the same for all lanes.
  std::vector<Var> named;
  ForEachStmt(lanes.body, [&](const Stmt& stmt) {
    if (const auto* inner = stmt.As<For>()) {
      const Expr end = inner->min + inner->extent;
      can &= (inner->kind == LoopKind::kSerial || inner->kind == LoopKind::kUnrolled) &&
             !MentionsAny(end, named) &&
             (IsPure(end) || (!Mentions(end, lanes.var) &&
                              !Overlap(EffectsOf(end).reads, EffectsOf(loop).writes)));
    } else if (const auto* let = stmt.As<LetStmt>()) {
      if (!IsPure(let->value) || Mentions(let->value, lanes.var) || MentionsAny(let->value, named))
        named.push_back(let->var);
    } else if (const auto* allocation = stmt.As<Allocate>()) {
      can &= CanHaveLanes(allocation->buffer, lanes.body);
    } else if (const auto* block = stmt.As<Block>()) {
      can &= absl::c_all_of(block->allocations,
                            [&](const Buffer& buffer) { return CanHaveLanes(buffer, lanes.body); });
    } else {
      can &= stmt.As<BufferStore>() || stmt.As<Sequence>() || stmt.As<If>() || stmt.As<While>() ||
             stmt.As<Assert>();
    }
  });
  return can;
}

PrimFunc PrepareLanes(const PrimFunc& func) {
  Analyzer analyzer(func);
  return func.WithBody(Visit(func.body, func, /*is_proved=*/true, analyzer));
}

}  // namespace tenon
