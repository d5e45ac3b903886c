#include "tenon/codegen/spirv/emit_matrices.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tenon/codegen/spirv/memory.h"
#include "tenon/codegen/spirv/shader_state.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"

namespace tenon::spirv_backend {

using enum spv::Op;
using Use = spv::CooperativeMatrixUse;

MatrixEmitter::MatrixEmitter(const MatrixProduct& product, const SubgroupPlan& plan, Id subgroup,
                             ShaderState& state, ShaderMemory& memory, ExprEmitter& exprs)
    : product_(product), plan_(plan), a_(state.assembler), memory_(memory), exprs_(exprs) {
  state.named_features.insert(plan.shape.name());
  a_.DeclareExtension("SPV_KHR_cooperative_matrix");
  a_.Declare(spv::Capability::CooperativeMatrixKHR);
  if (plan.shape.operand.is_float()) a_.Declare(spv::Capability::Float16);
  exprs_.Bind(subgroup_, {subgroup});
  for (int64_t row = 0; row < plan.rows; ++row) {
    for (int64_t column = 0; column < plan.columns; ++column) {
      sums_.push_back(a_.Variable(spv::StorageClass::Function, TypeOf(Use::MatrixAccumulatorKHR)));
      a_.Do(OpStore, sums_.back(),
            Load(Use::MatrixAccumulatorKHR, product.sum, RowOf(row), ColumnOf(column)));
    }
  }
}

Id MatrixEmitter::TypeOf(Use use) {
  const auto& [operand, m, n, k] = plan_.shape;
  const int bits = use == Use::MatrixAccumulatorKHR ? 32 : operand.bits;
  const Id element = operand.is_float() ? a_.Type(OpTypeFloat, bits) : a_.Int(bits);
  return a_.Type(OpTypeCooperativeMatrixKHR, element, a_.ScopeId(spv::Scope::Subgroup),
                 a_.Word(use == Use::MatrixBKHR ? k : m), a_.Word(use == Use::MatrixAKHR ? k : n),
                 a_.Word(static_cast<uint32_t>(use)));
}

Expr MatrixEmitter::RowOf(int64_t fragment) const {
  return (FloorDiv(subgroup_, IntConstant(kInt32, plan_.subgroups_across)) * plan_.rows +
          fragment) *
         plan_.shape.m;
}

Expr MatrixEmitter::ColumnOf(int64_t fragment) const {
  return (FloorMod(subgroup_, IntConstant(kInt32, plan_.subgroups_across)) * plan_.columns +
          fragment) *
         plan_.shape.n;
}

std::pair<Id, std::vector<Id>> MatrixEmitter::Locate(const MatrixTile& tile, const Expr& row,
                                                     const Expr& column) {
  const Expr offset = CastTo(kInt32, tile.start) + row * tile.row_step + column * tile.column_step;
  const auto [pointer, stride, access] = memory_.MatrixAt(
      exprs_.Locate(tile.buffer, {offset}, Expr()), std::max(tile.row_step, tile.column_step));
  const auto layout = tile.column_step == 1 ? spv::CooperativeMatrixLayout::RowMajorKHR
                                            : spv::CooperativeMatrixLayout::ColumnMajorKHR;
  return {pointer, {a_.Word(static_cast<uint32_t>(layout)), stride, static_cast<Id>(access)}};
}

Id MatrixEmitter::Load(Use use, const MatrixTile& tile, const Expr& row, const Expr& column) {
  const auto [pointer, rest] = Locate(tile, row, column);
  return a_.Op(OpCooperativeMatrixLoadKHR, TypeOf(use), pointer, rest);
}

void MatrixEmitter::MultiplyAndAdd() {
  using Mask = spv::CooperativeMatrixOperandsMask;
  const Mask signs = plan_.shape.operand.is_signed()
                         ? Mask::MatrixASignedComponentsKHR | Mask::MatrixBSignedComponentsKHR |
                               Mask::MatrixCSignedComponentsKHR |
                               Mask::MatrixResultSignedComponentsKHR
                         : Mask::MaskNone;
  const Id type = TypeOf(Use::MatrixAccumulatorKHR);
  for (int64_t step = 0; step < plan_.steps; ++step) {
    const Expr k = IntConstant(kInt32, step * plan_.shape.k);
    std::vector<Id> of_b(plan_.columns);
    for (int64_t column = 0; column < plan_.columns; ++column)
      of_b[column] = Load(Use::MatrixBKHR, product_.b, k, ColumnOf(column));
    for (int64_t row = 0; row < plan_.rows; ++row) {
      const Id of_a = Load(Use::MatrixAKHR, product_.a, RowOf(row), k);
      for (int64_t column = 0; column < plan_.columns; ++column) {
        const Id sum = sums_[row * plan_.columns + column];
        a_.Do(OpStore, sum,
              a_.Op(OpCooperativeMatrixMulAddKHR, type, of_a, of_b[column],
                    a_.Op(OpLoad, type, sum), signs));
      }
    }
  }
}

void MatrixEmitter::Store() {
  for (size_t n = 0; n < sums_.size(); ++n) {
    const auto [pointer, rest] =
        Locate(product_.sum, RowOf(n / plan_.columns), ColumnOf(n % plan_.columns));
    a_.Do(OpCooperativeMatrixStoreKHR, pointer,
          a_.Op(OpLoad, TypeOf(Use::MatrixAccumulatorKHR), sums_[n]), rest);
  }
}

}  // namespace tenon::spirv_backend
