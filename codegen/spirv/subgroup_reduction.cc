#include "tenon/codegen/spirv/subgroup_reduction.h"

#include <cstdint>
#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"

namespace tenon::spirv_backend {
namespace {

using enum spv::Op;

// Whether the index is the loop's variable, plus something that does not depend on it.
bool StepsByOne(const Expr& index, const Var& var) {
  const AffineForm rest = Analyzer().WrappingFormOf(index - CastTo(index.type(), var));
  return IsPure(index) && rest.valid() && !Mentions(rest.ToExpr(index.type()), var);
}

}  // namespace

std::optional<SubgroupReduction> SubgroupReduction::Match(const For& loop,
                                                          const GpuDescription& gpu,
                                                          bool strict_fp) {
  const std::vector<Stmt> body = StatementsOf(loop.body);
  if (!gpu.Has(GpuFeature::kSubgroupArithmetic) || !IsInt(loop.extent, gpu.subgroup_size) ||
      body.size() != 2)
    return std::nullopt;
  const auto* let = body[0].As<LetStmt>();
  const auto* load = let != nullptr ? let->value.As<BufferLoad>() : nullptr;
  const auto* store = body[1].As<BufferStore>();
  const auto* step = store != nullptr ? store->value.As<Binary>() : nullptr;
  if (load == nullptr || step == nullptr || load->buffer->scope != kSubgroupScope ||
      step->b != let->var || store->mask || !StepsByOne(load->indices[0], loop.var) ||
      MentionsAny(store->indices, {loop.var, let->var}) ||
      !StructurallyEqual(step->a, LoadFrom(store->buffer, store->indices)))
    return std::nullopt;
  const DataType type = let->var.type();
  const bool has_instruction = step->op == BinaryOp::kMin || step->op == BinaryOp::kMax ||
                               (step->op == BinaryOp::kAdd && !(strict_fp && type.is_float()));
  if (!has_instruction || type.bits != 32 || type.is_vector()) return std::nullopt;
  return SubgroupReduction{step->op, {store->buffer, store->indices, step->a}, load->buffer};
}

Id SubgroupReduction::Emit(Id own, ShaderState& state, Scalars& scalars) const {
  state.Require(GpuFeature::kSubgroupArithmetic, "a reduction");
  const auto reduce = [&](spv::Op instruction, DataType type, Id value) {
    return scalars.Op(instruction, type, state.assembler.ScopeId(spv::Scope::Subgroup),
                      spv::GroupOperation::Reduce, value);
  };
  const DataType type = slots->dtype;
  if (op == BinaryOp::kAdd)
    return reduce(type.is_float() ? OpGroupNonUniformFAdd : OpGroupNonUniformIAdd, type, own);
  const bool is_min = op == BinaryOp::kMin;
  const spv::Op of_signed = is_min ? OpGroupNonUniformSMin : OpGroupNonUniformSMax;
  const spv::Op of_unsigned = is_min ? OpGroupNonUniformUMin : OpGroupNonUniformUMax;
  if (!type.is_float()) return reduce(type.is_signed() ? of_signed : of_unsigned, type, own);

  // The instructions for floats skip a NaN. So this compares integers that are in the floats'
  // order, with a NaN as the extreme. Flipping a negative float's other bits gives those, and
  // undoes itself.
  const auto flipped = [&](Id bits) {
    const Id sign = scalars.Op(OpShiftRightArithmetic, kInt32, bits, scalars.Int(kInt32, 31));
    return scalars.Op(OpBitwiseXor, kInt32, bits,
                      scalars.Op(OpBitwiseAnd, kInt32, sign, scalars.Int(kInt32, INT32_MAX)));
  };
  const Id key = scalars.Select(kInt32, scalars.Op(OpIsNan, kBool, own),
                                scalars.Int(kInt32, is_min ? INT32_MIN : INT32_MAX),
                                flipped(scalars.ToBits(type, own)));
  return scalars.FromBits(type, flipped(reduce(of_signed, kInt32, key)));
}

}  // namespace tenon::spirv_backend
