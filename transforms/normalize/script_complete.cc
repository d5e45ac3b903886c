#include "tenon/transforms/normalize/script_complete.h"

#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/block_access_region.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

class Completer {
 public:
  explicit Completer(const PrimFunc& func) : analyzer_(func) {}

  const absl::Status& status() const { return status_; }

  // Children first, since a block counts on the regions that they declare.
  Stmt Complete(const Stmt& original) {
    Stmt stmt = MapChildren(original, [&](const Stmt& child) { return Complete(child); });
    const auto* block = stmt.As<Block>();
    if (block != nullptr) CheckAxes(*block, stmt.span());
    if (block == nullptr || !status_.ok() || (block->reads && block->writes)) return stmt;

    BlockAccessRegion inferred = FindBlockAccessRegion(*block, analyzer_);
    if (!inferred.opaque.empty()) {
      const Access& access = inferred.opaque.front();
      status_ = ErrorAt(access.span,
                        absl::StrCat("cannot infer which part of '", access.data.name(),
                                     "' this opaque access touches"),
                        "annotate the block with T.reads and T.writes");
    }
    return Edit<Block>(stmt, [&](Block& copy) {
      if (!copy.reads) copy.reads = std::move(inferred.reads);
      if (!copy.writes) copy.writes = std::move(inferred.writes);
    });
  }

 private:
  void CheckAxes(const Block& block, const Span& span) {
    for (const BlockAxis& axis : block.axes) {
      const DataType type = axis.value.type();
      if (type.is_integer() && !type.is_vector()) continue;
      status_.Update(ErrorAt(axis.var.span() ? axis.var.span() : span,
                             absl::StrCat("the value of the axis '", axis.var.name(),
                                          "' must be an integer, not ", type.name())));
    }
  }

  Analyzer analyzer_;
  absl::Status status_;
};

Stmt WithRoot(const Stmt& body) {
  Block root{
      .name = "root", .reads = std::vector<BufferRegion>(), .writes = std::vector<BufferRegion>()};
  std::vector<Stmt> rest;
  for (const Stmt& stmt : StatementsOf(body)) {
    const auto* allocate = stmt.As<Allocate>();
    if (allocate != nullptr && allocate->for_root) {
      root.allocations.push_back(allocate->buffer);
    } else {
      rest.push_back(stmt);
    }
  }
  const bool is_root = body.As<Block>() && body.As<Block>()->axes.empty();
  if (root.allocations.empty() && (is_root || !Contains<Block>(body))) return body;
  root.body = Seq(rest);
  return Stmt(std::move(root), body.span());
}

}  // namespace

absl::StatusOr<PrimFunc> CompleteScript(const PrimFunc& func) {
  Completer completer(func);
  const Stmt body = completer.Complete(func.body);
  TENON_TRY(completer.status());
  return func.WithBody(WithRoot(body));
}

}  // namespace tenon
