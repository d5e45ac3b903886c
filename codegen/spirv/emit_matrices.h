#ifndef TENON_CODEGEN_SPIRV_EMIT_MATRICES_H_
#define TENON_CODEGEN_SPIRV_EMIT_MATRICES_H_

#include <utility>
#include <vector>

#include "tenon/analysis/reductions/matrix_units.h"
#include "tenon/codegen/spirv/assembler.h"
#include "tenon/codegen/spirv/emit_expr.h"
#include "tenon/ir/stmt.h"

namespace tenon::spirv_backend {

// Emits one MatrixProduct. Each subgroup holds its part of the sum from construction until Store,
// and the workgroup must be converged throughout.
class MatrixEmitter {
 public:
  MatrixEmitter(const MatrixProduct& product, const SubgroupPlan& plan, Id subgroup,
                ShaderState& state, ShaderMemory& memory, ExprEmitter& exprs);

  const MatrixProduct& product() const { return product_; }
  void MultiplyAndAdd();
  void Store();

 private:
  Id TypeOf(spv::CooperativeMatrixUse use);
  // What a load or a store takes for the fragment that starts at an element of a tile.
  std::pair<Id, std::vector<Id>> Locate(const MatrixTile& tile, const Expr& row,
                                        const Expr& column);
  Id Load(spv::CooperativeMatrixUse use, const MatrixTile& tile, const Expr& row,
          const Expr& column);
  Expr RowOf(int64_t fragment) const;
  Expr ColumnOf(int64_t fragment) const;

  const MatrixProduct& product_;
  SubgroupPlan plan_;
  Assembler& a_;
  ShaderMemory& memory_;
  ExprEmitter& exprs_;
  Var subgroup_{"subgroup", kInt32};
  std::vector<Id> sums_;  // Variables, row by row.
};

}  // namespace tenon::spirv_backend

#endif  // TENON_CODEGEN_SPIRV_EMIT_MATRICES_H_
