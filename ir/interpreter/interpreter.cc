#include "tenon/ir/interpreter/interpreter.h"

#include <bit>
#include <cstddef>
#include <variant>

#include "dlpack/dlpack.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/interpreter/expr_runner.h"
#include "tenon/ir/interpreter/stmt_runner.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/semantics/matrix_product.h"
#include "tenon/ir/semantics/tables.h"
#include "tenon/ir/semantics/workgroups.h"
#include "tenon/support/try.h"

namespace tenon {

absl::Status Interpret(const PrimFunc& func, std::span<const Argument> arguments, FloatRules rules,
                       Tolerances* tolerances) {
  TENON_TRY(CheckArguments(func.params, arguments));
  const PrimFunc wide =
      TENON_TRY(FormWorkgroups(WidenIndexArithmetic(HoistTables(ExpandMatrixProducts(func)))));
  absl::Status status;
  interpreter::ExprRunner exprs(rules, tolerances != nullptr, status);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto* tensor = std::get_if<DLTensor*>(&arguments[i]);
    exprs.Bind(wide.params[i].var,
               {{tensor != nullptr ? Scalar::FromBits(kHandle, std::bit_cast<uint64_t>(*tensor))
                                   : std::get<Scalar>(arguments[i])}});
  }
  interpreter::RunStatement(TENON_TRY(EntryChecks(wide)), exprs, status);
  TENON_TRY(status);
  for (const Param& param : wide.params) {
    if (param.buffer) exprs.DefineArgument(param.buffer);
  }
  interpreter::RunStatement(wide.body, exprs, status);
  if (tolerances != nullptr) {
    tolerances->assign(arguments.size(), {});
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!wide.params[i].buffer) continue;
      for (const auto& [offset, lane] : exprs.MemoryOf(wide.params[i].buffer).inexact()) {
        (*tolerances)[i][offset] = lane.tolerance;
      }
    }
  }
  return status;
}

}  // namespace tenon
