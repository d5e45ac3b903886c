#ifndef TENON_CODEGEN_SPIRV_EMIT_EXPR_H_
#define TENON_CODEGEN_SPIRV_EMIT_EXPR_H_

#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "tenon/codegen/spirv/assembler.h"
#include "tenon/codegen/spirv/memory.h"
#include "tenon/codegen/spirv/scalars.h"
#include "tenon/codegen/spirv/shader_state.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/expr.h"

namespace tenon::spirv_backend {

// Emits the expressions, loads and stores of one shader.
class ExprEmitter {
 public:
  ExprEmitter(ShaderState& state, Scalars& scalars, ShaderMemory& memory)
      : state_(state), a_(state.assembler), s_(scalars), memory_(memory) {}

  Lanes Emit(const Expr& expr);
  Id EmitScalar(const Expr& expr) { return Emit(expr)[0]; }
  // `data` is an array of `element`; `mask` may be null.
  Place Locate(const Var& data, DataType element, const Expr& index, const Expr& mask);
  Place Locate(const Buffer& buffer, const std::vector<Expr>& indices, const Expr& mask);

  void Bind(const Var& var, Lanes value) { values_[var] = std::move(value); }
  // Binds a let of a kernel with barriers. If it can, it only starts the loads here, and does the
  // work on their values where those are used, since a GPU waits for a load at its first use.
  void BindEarly(const Var& var, const Expr& value);

 private:
  Lanes Emit(const Binary& binary);
  Lanes Emit(const DotProduct& dot);
  Lanes Emit(const Call& call, const Expr& expr);
  Lanes EmitOffsets(const Expr& index);
  // The bits of a value, as 32-bit words. It takes bytes apart only if it must.
  Lanes EmitWords(const Expr& value);
  Lanes EmitMaths(const Call& call);
  // Lane by lane. `formula_of` gets a scalar variable of at least 32 bits for each operand.
  Lanes EmitFormula(const std::vector<Expr>& operands, bool allows_rough_quotients,
                    absl::FunctionRef<Expr(const std::vector<Expr>&)> formula_of);
  // `value` with its loads emitted and replaced by variables, and with selections for its choices.
  Expr WithLoadsStarted(const Expr& value);
  // Runs `emit` with the loads in it switched off unless `is_taken`.
  void Guarded(Id is_taken, absl::FunctionRef<void()> emit);
  bool IsBetterWithoutBranch(const Expr& if_true, const Expr& if_false) const;
  Lanes EmitChoice(const Expr& condition, const Expr& if_true, const Expr& if_false);
  Lanes Reinterpret(const Lanes& value, DataType from, DataType to);
  Lanes Unsupported(const Expr& expr, std::string_view message);

  ShaderState& state_;
  Assembler& a_;
  Scalars& s_;
  ShaderMemory& memory_;
  absl::flat_hash_map<Var, Lanes> values_;
  absl::flat_hash_map<Var, Expr> unfinished_;  // What BindEarly has left for each use.
  bool allows_rough_quotients_ = false;
  Id guard_ = 0;  // Inside a choice that has no branch, whether the current side is taken.
};

}  // namespace tenon::spirv_backend

#endif  // TENON_CODEGEN_SPIRV_EMIT_EXPR_H_
