#include "tenon/transforms/gpu/spill_memory.h"

#include <cstdint>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/private_copies.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/threads/kernels.h"

namespace tenon {
namespace {

// A larger local temporary goes to global memory, which is slower but has room for every thread.
constexpr int64_t kMaxLocalBytes = 4096;

bool FitsInKernel(const Buffer& buffer, const GpuDescription& gpu) {
  const Expr length = LengthOf(buffer, kFloat64);
  if (!length.As<Constant>()) return false;
  const double bytes = length.As<Constant>()->value.ToDouble() * buffer->dtype.bytes();
  // Memory that the script itself made shared stays, and the code generator reports any excess.
  return IsShared(buffer) ? buffer->scope != kWorkgroupScope || bytes <= gpu.max_shared_bytes / 4.0
                          : bytes <= kMaxLocalBytes;
}

absl::StatusOr<Stmt> Spill(const Stmt& kernel, const GpuDescription& gpu) {
  const Launch launch = Launch::Of(kernel);
  std::vector<Buffer> spilled;
  std::vector<Stmt> shared;
  Stmt body = RewriteEach<Allocate>(launch.body, [&](const Allocate& allocate, const Stmt& stmt) {
    if (!FitsInKernel(allocate.buffer, gpu)) {
      spilled.push_back(allocate.buffer);
    } else if (IsShared(allocate.buffer)) {
      shared.push_back(stmt);
    } else {
      return stmt;
    }
    return Seq({});
  });
  body = Seq({Seq(shared), body});
  std::vector<Stmt> stmts;
  for (const Buffer& buffer : spilled) {
    if (!IsPure(LengthOf(buffer)) || MentionsAny(LengthOf(buffer), VarsDefinedBy(kernel))) {
      return ErrorAt(
          buffer->span,
          absl::StrCat("the size of '", buffer->name, "' is not known before its kernel starts"),
          "allocate the most that it can need");
    }
    const std::vector<const For*> owners = IsShared(buffer) ? launch.workgroups : launch.loops();
    const std::vector<Expr> row =
        Map(owners, [](const For* loop) { return loop->var - loop->min; });
    const Buffer rows = RowsOf(buffer, Map(owners, &For::extent), "global");
    stmts.emplace_back(Allocate{rows}, buffer->span);
    body = TENON_TRY(IndexRows(body, buffer, rows, row));
  }
  stmts.push_back(InsideLoops(launch.loops(), body));
  return Seq(stmts);
}

}  // namespace

absl::StatusOr<PrimFunc> SpillKernelMemory(const PrimFunc& func, const GpuDescription& gpu) {
  return MapKernels(func,
                    [&](const Stmt& kernel, Analyzer& /*analyzer*/) { return Spill(kernel, gpu); });
}

}  // namespace tenon
