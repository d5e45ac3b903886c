#include "tenon/transforms/normalize/argument_layouts.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/transforms/normalize/lower_match_buffers.h"

namespace tenon {
namespace {

// Finds the memory that is reached through an address, a view or a vector of indices.
class LayoutUseFinder : public Visitor {
 public:
  absl::flat_hash_set<Var> found;

  void Visit(const Expr& expr) override {
    if (const Var var = Var::From(expr)) found.insert(var);
    if (const auto* load = expr.As<BufferLoad>()) Note(load->buffer, load->indices);
    if (const auto* load = expr.As<FlatLoad>()) found.insert(load->data);
    if (expr.type() == kHandle)
      ForEach<BufferLoad>(expr, [&](const BufferLoad& load) { found.insert(load.buffer->data); });
    VisitChildren(expr);
  }

  void Visit(const Stmt& stmt) override {
    if (const auto* store = stmt.As<BufferStore>()) Note(store->buffer, store->indices);
    if (const auto* store = stmt.As<FlatStore>()) found.insert(store->data);
    if (const auto* view = stmt.As<DeclareView>()) found.insert(view->buffer->data);
    if (const auto* product = stmt.As<MatrixProduct>())
      found.insert({product->sum.buffer->data, product->a.buffer->data, product->b.buffer->data});
    VisitChildren(stmt);
  }

 private:
  void Note(const Buffer& buffer, const std::vector<Expr>& indices) {
    if (!indices.empty() && indices.back().type().is_vector()) found.insert(buffer->data);
  }
};

class AccessRewriter : public Rewriter {
 public:
  // Returns the buffer that takes the place of `argument`, and adds its strides to `sizes`.
  Buffer Add(const Buffer& argument, const ArgumentLayout& layout, std::vector<Var>& sizes) {
    const Buffer stored = Edit(argument, [&](BufferNode& copy) {
      copy.shape = Map(layout.axes, [&](const auto& axis) { return copy.shape[axis.dimension]; });
      if (layout.gaps == ArgumentLayout::Gaps::kNone) return;
      for (size_t d = 0; d < copy.shape.size(); ++d) {
        const bool is_one =
            d + 1 == copy.shape.size() && layout.gaps == ArgumentLayout::Gaps::kBetweenRows;
        copy.strides.push_back(
            is_one ? Index(1) : sizes.emplace_back(absl::StrCat(copy.name, "_stride", d), kInt64));
      }
    });
    changes_[argument] = {stored, layout};
    return stored;
  }

  Expr Rewrite(const Expr& original) override {
    Expr expr = RewriteChildren(original);
    const auto* load = expr.As<BufferLoad>();
    if (load == nullptr) return expr;
    BufferLoad copy = *load;
    Move(copy.buffer, copy.indices);
    return Expr(std::move(copy), expr.span());
  }

  Stmt Rewrite(const Stmt& original) override {
    Stmt stmt = RewriteChildren(original);
    if (stmt.As<BufferStore>() != nullptr)
      return Edit<BufferStore>(stmt, [&](BufferStore& copy) { Move(copy.buffer, copy.indices); });
    if (stmt.As<Block>() == nullptr) return stmt;
    return Edit<Block>(stmt, [&](Block& copy) {
      for (auto* regions : {&copy.reads, &copy.writes}) {
        if (!*regions) continue;
        for (BufferRegion& region : **regions) Move(region.buffer, region.ranges);
      }
    });
  }

 private:
  static Expr Reversed(const Expr& index, const Expr& extent) {
    return (CastTo(kInt64, extent) - 1 - CastTo(kInt64, index)).OrAt(index.span());
  }

  static Range Reversed(const Range& range, const Expr& extent) {
    const Expr length = CastTo(kInt64, range.extent);
    return {CastTo(kInt64, extent) - CastTo(kInt64, range.min) - length, length};
  }

  // `places` are indices or ranges.
  template <class Place>
  void Move(Buffer& buffer, std::vector<Place>& places) const {
    const auto found = changes_.find(buffer);
    if (found == changes_.end()) return;
    const auto& [stored, layout] = found->second;
    places = Map(layout.axes, [&](const ArgumentLayout::Axis& axis) {
      const Place& place = places[axis.dimension];
      return axis.is_reversed ? Reversed(place, buffer->shape[axis.dimension]) : place;
    });
    buffer = stored;
  }

  absl::flat_hash_map<Buffer, std::pair<Buffer, ArgumentLayout>> changes_;
};

}  // namespace

std::vector<bool> ArgumentsFreeInLayout(const PrimFunc& func) {
  LayoutUseFinder uses;
  uses.Visit(LowerMatchBuffers(func).body);
  return Map(func.params, [&](const Param& param) {
    return param.buffer && param.buffer->strides.empty() && !param.buffer->elem_offset &&
           !uses.found.contains(param.buffer->data);
  });
}

PrimFunc WithArgumentLayouts(const PrimFunc& func, const ArgumentLayouts& layouts) {
  // Widening comes first, since it goes by how the indices were written.
  PrimFunc result = LowerMatchBuffers(WidenIndexArithmetic(func));
  AccessRewriter rewriter;
  for (const auto& [position, layout] : layouts) {
    Buffer& buffer = result.params[position].buffer;
    buffer = rewriter.Add(buffer, layout, result.sizes);
  }
  return result.WithBody(rewriter.Rewrite(result.body));
}

}  // namespace tenon
