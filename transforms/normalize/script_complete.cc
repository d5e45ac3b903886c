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

// Requires: the blocks inside are complete, since their regions stand for their accesses.
absl::StatusOr<Stmt> CompleteBlock(const Block& block, const Stmt& stmt, Analyzer& analyzer) {
  for (const BlockAxis& axis : block.axes) {
    const DataType type = axis.value.type();
    if (!type.is_integer() || type.is_vector())
      return ErrorAt(axis.var.span() ? axis.var.span() : stmt.span(),
                     absl::StrCat("the value of the axis '", axis.var.name(),
                                  "' must be an integer, not ", type.name()));
  }
  if (block.reads && block.writes) return stmt;

  BlockAccessRegion inferred = FindBlockAccessRegion(block, analyzer);
  if (!inferred.opaque.empty()) {
    const Access& access = inferred.opaque.front();
    return ErrorAt(access.span,
                   absl::StrCat("cannot infer which part of '", access.data.name(),
                                "' this opaque access touches"),
                   "annotate the block with T.reads and T.writes");
  }
  return Edit<Block>(stmt, [&](Block& copy) {
    if (!copy.reads) copy.reads = std::move(inferred.reads);
    if (!copy.writes) copy.writes = std::move(inferred.writes);
  });
}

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
  Analyzer analyzer(func);
  absl::Status status;
  const Stmt body = RewriteEach<Block>(func.body, [&](const Block& block, const Stmt& stmt) {
    if (!status.ok()) return stmt;
    const absl::StatusOr<Stmt> completed = CompleteBlock(block, stmt, analyzer);
    status = completed.status();
    return completed.value_or(stmt);
  });
  TENON_TRY(status);
  return func.WithBody(WithRoot(body));
}

}  // namespace tenon
