#include "tenon/transforms/normalize/lower_match_buffers.h"

#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/match_buffer.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

class MatchLowerer : public Rewriter {
 public:
  Expr Rewrite(const Expr& original) override {
    Expr expr = RewriteChildren(original);
    const auto* load = expr.As<BufferLoad>();
    if (load == nullptr || !matches_.contains(load->buffer)) return expr;
    return Expr(InSource(*load), expr.span());
  }

  Stmt Rewrite(const Stmt& original) override {
    if (original.As<Block>() && (inside_match_ || !original.As<Block>()->matches.empty()))
      return Lower(original);
    Stmt stmt = RewriteChildren(original);
    if (stmt.As<Attribute>() && inside_match_) {
      return Edit<Attribute>(stmt, [&](Attribute& copy) {
        NameSources(copy.subject);
        NameSources(copy.value);
      });
    }
    const auto* store = stmt.As<BufferStore>();
    if (store == nullptr || !matches_.contains(store->buffer)) return stmt;
    return Stmt(InSource(*store), stmt.span());
  }

 private:
  void NameSources(AttrValue& attr) const {
    if (auto* list = std::get_if<std::vector<AttrValue>>(&attr.value)) {
      for (AttrValue& item : *list) NameSources(item);
    }
    auto* buffer = std::get_if<Buffer>(&attr.value);
    while (buffer != nullptr && matches_.contains(*buffer))
      *buffer = matches_.at(*buffer).source.buffer;
  }

  template <class AccessNode>
  AccessNode InSource(AccessNode access) const {
    for (auto match = matches_.end(); (match = matches_.find(access.buffer)) != matches_.end();) {
      access.indices = SourceIndices(match->second, access.indices);
      access.buffer = match->second.source.buffer;
    }
    return access;
  }

  Stmt Lower(const Stmt& stmt) {
    // A bound that reads memory is loaded once, before the block can change that memory.
    std::vector<Stmt> lets;
    const auto fixed = [&](const Expr& original) -> Expr {
      Expr value = Rewrite(original);
      if (IsPure(value)) return value;
      return lets.emplace_back(LetStmt{Var("start", value.type()), value}, stmt.span())
          .As<LetStmt>()
          ->var;
    };
    for (MatchBuffer match : stmt.As<Block>()->matches) {
      for (Range& range : match.source.ranges) range = {fixed(range.min), fixed(range.extent)};
      for (const auto& [size, value] : MatchedSizes(match)) Replace(size, Rewrite(value));
      Replace(match.buffer->data, Rewrite(match.source.buffer->data));
      match.source.buffer = Replacement(match.source.buffer);
      matches_[match.buffer] = match;
    }
    const bool outer = std::exchange(inside_match_, true);
    const Stmt lowered = RewriteChildren(Edit<Block>(stmt, [&](Block& copy) {
      copy.matches.clear();
      if (outer) copy.reads = copy.writes = std::nullopt;
      const auto is_matched = [&](const BufferRegion& region) {
        return matches_.contains(region.buffer);
      };
      for (auto* regions : {&copy.reads, &copy.writes}) {
        if (*regions && absl::c_any_of(**regions, is_matched)) regions->reset();
      }
    }));
    inside_match_ = outer;
    return Edit<Block>(lowered, [&](Block& copy) {
      if (copy.init && !lets.empty()) copy.init = Clone(Seq({Seq(lets), copy.init}));
      copy.body = Seq({Seq(lets), copy.body});
    });
  }

  absl::flat_hash_map<Buffer, MatchBuffer> matches_;
  bool inside_match_ = false;
};

}  // namespace

PrimFunc LowerMatchBuffers(const PrimFunc& func) {
  return func.WithBody(MatchLowerer().Rewrite(func.body));
}

}  // namespace tenon
