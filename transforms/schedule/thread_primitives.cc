

#include "tenon/transforms/schedule/thread_primitives.h"

#include <optional>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence.h"
#include "tenon/analysis/reduction.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/rows.h"
#include "tenon/ir/scoped_memory.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/try.h"
#include "tenon/transforms/schedule/loop_tree.h"

namespace tenon {

absl::StatusOr<PrimFunc> BindLoop(const PrimFunc& func, const Var& var, ThreadAxis axis,
                                  bool strict_fp) {
  const Path path = TENON_TRY(PathToLoop(func, var));
  const Stmt& stmt = path.back();
  const auto refuse = [&](std::string_view reason) {
    return ErrorAt(var.span(), absl::StrCat("cannot bind '", var.name(), "': ", reason));
  };
  if (stmt.As<For>()->kind != LoopKind::kSerial) return refuse("it is not a serial loop");
  if (ContainsKernel(stmt)) return refuse("a loop inside it is bound already");
  for (const For* outer : LoopsOn(path)) {
    if (AxisOf(*outer) == axis)
      return refuse(absl::StrCat("a loop outside it is bound to ", axis.name()));
  }
  // Binding would change who has a copy of such memory.
  const std::vector<Var> inner = VarsDefinedBy(stmt);
  for (const Access& access : FindAllAccesses(stmt)) {
    if (access.buffer && (IsShared(access.buffer) ||
                          (IsLocal(access.buffer) && !absl::c_linear_search(inner, access.data)))) {
      return refuse(absl::StrCat("it uses '", access.buffer->name, "', whose scope is ",
                                 access.buffer->scope));
    }
  }
  Analyzer analyzer(func);
  AssumeOutside(path, analyzer);
  const std::optional<Conflict> conflict = FindConflict(stmt, var, analyzer);
  if (conflict && (axis.level != ThreadLevel::kThread || !ReducesToOneElement(stmt, strict_fp)))
    return refuse(DescribeConflict(*conflict));
  return ReplaceAt(func, path, Edit<For>(stmt, [&](For& copy) {
                     copy.kind = LoopKind::kThreadBound;
                     copy.thread = axis.name();
                     if (!conflict) Mark(copy, kIndependentKey);
                   }));
}

absl::StatusOr<PrimFunc> MakeBufferGlobal(const PrimFunc& func, const Buffer& buffer) {
  if (!absl::c_linear_search(ScopedMemory::Find(func.body).ordinary, buffer)) {
    return ErrorAt(
        buffer->span,
        absl::StrCat("cannot make '", buffer->name,
                     "' global: it is not a scoped temporary that is used outside kernels"));
  }
  return func.WithBody(TENON_TRY(IndexRows(func.body, buffer, RowsOf(buffer, {}, "global"), {})));
}

}  // namespace tenon
