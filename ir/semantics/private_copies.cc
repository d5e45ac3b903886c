#include "tenon/ir/semantics/private_copies.h"

#include <optional>
#include <ranges>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

class RowIndexer : public Rewriter {
 public:
  RowIndexer(Buffer buffer, Buffer rows, std::vector<Expr> row)
      : buffer_(std::move(buffer)), rows_(std::move(rows)), row_(std::move(row)) {
    Replace(buffer_, rows_);
  }

  const absl::Status& status() const { return status_; }

  Expr Rewrite(const Expr& original) override {
    if (const auto* load = original.As<BufferLoad>(); load != nullptr && load->buffer == buffer_)
      return Expr(InRow(*load), original.span());
    Expr expr = RewriteChildren(original);
    const auto* flat = expr.As<FlatLoad>();
    return flat != nullptr && flat->data == buffer_->data ? Expr(Shifted(*flat), expr.span())
                                                          : expr;
  }

  Stmt Rewrite(const Stmt& original) override {
    if (const auto* store = original.As<BufferStore>();
        store != nullptr && store->buffer == buffer_) {
      BufferStore moved = InRow(*store);
      moved.value = Rewrite(moved.value);
      return Stmt(std::move(moved), original.span());
    }
    Stmt stmt = RewriteChildren(original);
    if (stmt.As<Block>()) return Edit<Block>(stmt, [&](Block& copy) { UpdateHeader(copy); });
    const auto* flat = stmt.As<FlatStore>();
    return flat != nullptr && flat->data == buffer_->data ? Stmt(Shifted(*flat), stmt.span())
                                                          : stmt;
  }

 private:
  using Rewriter::Define;
  Buffer Define(const Buffer& original) override {
    if (original == buffer_) return rows_;
    Buffer buffer = Rewriter::Define(original);
    if (buffer->data != buffer_->data) return buffer;
    return Edit(buffer, [&](BufferNode& copy) {
      copy.elem_offset = OffsetOf(buffer, {}) + RowOffset(copy.dtype);
    });
  }

  void UpdateHeader(Block& block) const {
    block.reads = block.writes = std::nullopt;
    for (MatchBuffer& match : block.matches) {
      if (match.source.buffer != rows_) continue;
      for (const Expr& index : std::views::reverse(row_))
        match.source.ranges.insert(match.source.ranges.begin(), {index, Index(1)});
    }
  }

  template <class AccessNode>
  AccessNode InRow(AccessNode access) {
    access.buffer = rows_;
    access.indices = RewriteAll(access.indices);
    access.indices.insert(access.indices.begin(), row_.begin(), row_.end());
    if (access.mask) access.mask = Rewrite(access.mask);
    return access;
  }

  template <class FlatNode>
  FlatNode Shifted(FlatNode access) {
    access.index = access.index + CastTo(access.index.type(), RowOffset(access.element));
    return access;
  }

  Expr RowOffset(DataType unit) {
    const int bytes = buffer_->dtype.bytes();
    if (AsInt(LengthOf(buffer_)).value_or(1) * bytes % unit.bytes() != 0) {
      status_ =
          ErrorAt(buffer_->span, absl::StrCat("'", buffer_->name, "' is read as ", unit.name(),
                                              ", but does not hold a whole number of those"));
    }
    const Expr offset = OffsetOf(rows_, row_) - OffsetOf(rows_, {});
    return bytes % unit.bytes() == 0 ? offset * (bytes / unit.bytes())
                                     : FloorDiv(offset * bytes, Index(unit.bytes()));
  }

  Buffer buffer_;
  Buffer rows_;
  std::vector<Expr> row_;
  absl::Status status_;
};

}  // namespace

Buffer RowsOf(const Buffer& buffer, std::vector<Expr> extents, std::string_view scope) {
  BufferNode node = *buffer;
  node.scope = scope;
  Expr stride = LengthOf(buffer);
  for (const Expr& extent : std::views::reverse(extents)) {
    node.shape.insert(node.shape.begin(), extent);
    if (!buffer->strides.empty()) node.strides.insert(node.strides.begin(), stride);
    stride = stride * extent;
  }
  return Buffer(std::move(node));
}

absl::StatusOr<Stmt> IndexRows(const Stmt& body, const Buffer& buffer, const Buffer& rows,
                               const std::vector<Expr>& row) {
  RowIndexer indexer(buffer, rows, row);
  Stmt indexed = indexer.Rewrite(body);
  TENON_TRY(indexer.status());
  return indexed;
}

}  // namespace tenon
