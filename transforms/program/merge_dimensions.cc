#include "tenon/transforms/program/merge_dimensions.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// A dimension of a buffer, and the one after it.
using Seam = std::pair<Buffer, size_t>;

// Loops and dimensions that must all be merged, or none.
struct Merge {
  absl::flat_hash_map<Var, Expr> extents;  // The new one of each loop.
  absl::flat_hash_set<Seam> seams;
};

bool IsPlainLoop(const For* loop) {
  return loop != nullptr && loop->kind == LoopKind::kSerial && IsInt(loop->min, 0) &&
         AsInt(loop->extent) > 1 && AsInt(loop->extent) <= kMaxSize;
}

// `body` with each block axis that only renames a loop replaced by that loop.
Stmt InTermsOfLoops(const Stmt& body) {
  return RewriteEach<Block>(body, [](const Block& block, const Stmt& stmt) {
    VarMap loops;
    for (const BlockAxis& axis : block.axes) {
      if (Var::From(axis.value) && IsInt(axis.domain.min, 0)) loops[axis.var] = axis.value;
    }
    return Substitute(Edit<Block>(stmt,
                                  [&](Block& copy) {
                                    std::erase_if(copy.axes, [&](const BlockAxis& axis) {
                                      return loops.contains(axis.var);
                                    });
                                    copy.reads = copy.writes = std::nullopt;
                                  }),
                      loops);
  });
}

// `body` without the terms that add a loop of one iteration, as a window of size 1 does.
Stmt WithoutZeroOffsets(const Stmt& body) {
  absl::flat_hash_set<Var> zeros;
  ForEach<For>(body, [&](const For& loop) {
    if (IsInt(loop.min, 0) && IsInt(loop.extent, 1)) zeros.insert(loop.var);
  });
  return RewriteEach<Binary>(body, [&](const Binary& sum, const Expr& expr) {
    return sum.op == BinaryOp::kAdd && zeros.contains(Var::From(sum.b)) ? sum.a : expr;
  });
}

class MergeFinder {
 public:
  explicit MergeFinder(const Stmt& body) {
    const Stmt plain = WithoutZeroOffsets(InTermsOfLoops(body));
    ForEach<For>(plain, [&](const For& loop) {
      if (IsPlainLoop(&loop) && IsPlainLoop(loop.body.As<For>()))
        pairs_[order_.emplace_back(loop.var)].outer = loop;
    });
    ForEachExpr(plain, [&](const Expr& expr) {
      if (const Var var = Var::From(expr)) ++uses_[var];
      if (const auto* load = expr.As<BufferLoad>()) Note(load->buffer, load->indices);
    });
    ForEach<BufferStore>(plain,
                         [&](const BufferStore& store) { Note(store.buffer, store.indices); });
  }

  // The outermost, so that a third dimension can then join the two.
  std::optional<Merge> Find() {
    for (const Var& loop : order_) {
      if (Merge merge; Gather(loop, merge) && !merge.seams.empty()) return merge;
    }
    return std::nullopt;
  }

 private:
  struct Pair {
    const For& inner() const { return *outer.body.As<For>(); }

    For outer;
    std::vector<Seam> seams;  // One for each access that has the two loops side by side.
  };

  void Note(const Buffer& buffer, const std::vector<Expr>& indices) {
    for (size_t d = 0; d + 1 < indices.size(); ++d) {
      const auto found = pairs_.find(Var::From(indices[d]));
      const bool is_paired = found != pairs_.end() && indices[d + 1] == found->second.inner().var &&
                             AsInt(buffer->shape[d]) == AsInt(found->second.outer.extent) &&
                             AsInt(buffer->shape[d + 1]) == AsInt(found->second.inner().extent);
      if (is_paired) found->second.seams.emplace_back(buffer, d);
      crossings_[{buffer, d}].push_back(is_paired ? found->first : Var());
    }
  }

  // Adds a pair of loops and all that is tied to it, unless something there tells the two apart.
  bool Gather(const Var& loop, Merge& merge) {
    if (!loop) return false;
    if (merge.extents.contains(loop)) return true;
    const Pair& pair = pairs_.at(loop);
    if (uses_[loop] != pair.seams.size() || uses_[pair.inner().var] != pair.seams.size())
      return false;
    merge.extents[loop] = Index(1);
    merge.extents[pair.inner().var] = pair.outer.extent * pair.inner().extent;
    return absl::c_all_of(pair.seams, [&](const Seam& seam) {
      return !merge.seams.insert(seam).second ||
             (seam.first->strides.empty() && !uses_.contains(seam.first->data) &&
              absl::c_all_of(crossings_.at(seam),
                             [&](const Var& other) { return Gather(other, merge); }));
    });
  }

  std::vector<Var> order_;
  absl::flat_hash_map<Var, Pair> pairs_;  // By the outer loop.
  // For each access, the pair of loops that it has at a seam, or else null.
  absl::flat_hash_map<Seam, std::vector<Var>> crossings_;
  absl::flat_hash_map<Var, size_t> uses_;
};

class Merger : public Rewriter {
 public:
  explicit Merger(Merge merge) : merge_(std::move(merge)) {}

  using Rewriter::Rewrite;
  Stmt Rewrite(const Stmt& stmt) override {
    if (const auto* loop = stmt.As<For>(); loop != nullptr && merge_.extents.contains(loop->var))
      return RewriteChildren(
          Edit<For>(stmt, [&](For& copy) { copy.extent = merge_.extents[copy.var]; }));
    if (!stmt.As<Block>()) return RewriteChildren(stmt);
    return RewriteChildren(Edit<Block>(stmt, [&](Block& copy) {
      for (BlockAxis& axis : copy.axes) {
        const auto found = merge_.extents.find(Var::From(axis.value));
        if (found != merge_.extents.end())
          axis.domain.extent = merge_.extents[axis.var] = Expr(found->second);
      }
      // A region that spans inner loops would now have the wrong extents.
      if (Contains<For>(copy.body)) copy.reads = copy.writes = std::nullopt;
    }));
  }

 private:
  using Rewriter::Define;
  Buffer Define(const Buffer& buffer) override {
    std::vector<Expr> shape = buffer->shape;
    for (size_t d = 0; d + 1 < shape.size(); ++d) {
      if (merge_.seams.contains({buffer, d}))
        shape[d + 1] = std::exchange(shape[d], Index(1)) * shape[d + 1];
    }
    return shape == buffer->shape ? buffer
                                  : Edit(buffer, [&](BufferNode& copy) { copy.shape = shape; });
  }

  Merge merge_;
};

}  // namespace

PrimFunc MergeDimensions(PrimFunc kernel) {
  if (Contains<DeclareView>(kernel.body)) return kernel;
  while (std::optional<Merge> merge = MergeFinder(kernel.body).Find())
    kernel = Merger(*std::move(merge)).RewriteFunction(kernel);
  return kernel;
}

}  // namespace tenon
