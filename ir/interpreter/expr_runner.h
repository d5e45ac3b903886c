#ifndef TENON_IR_INTERPRETER_EXPR_RUNNER_H_
#define TENON_IR_INTERPRETER_EXPR_RUNNER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/interpreter/memory.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/ir/interpreter/running_sum.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"

namespace tenon::interpreter {

using Lanes = absl::InlinedVector<Lane, 1>;

// Evaluates expressions against the variables and memory of one thread. A copy
// has variables of its own, and shares the memory. The first error sticks in
// `status`, and evaluation then goes on harmlessly with zeros.
class ExprRunner {
 public:
  ExprRunner(FloatRules rules, bool tracks_rounding, absl::Status& status)
      : rules_(rules), tracks_rounding_(tracks_rounding), status_(status) {}

  FloatRules rules() const { return rules_; }

  void Fail(const Span& span, std::string_view message);
  void Fail(const Span& span, const Assert& failed);

  Lanes Run(const Expr& expr);
  int64_t RunInt(const Expr& expr) { return Run(expr)[0].value.ToInt(); }
  // A null condition holds.
  bool Holds(const Expr& condition) { return !condition || RunInt(condition) != 0; }

  void Bind(const Var& var, Lanes value) { values_[var] = std::move(value); }

  // Requires: the variables of its layout are bound, and for an argument its data variable too.
  void DefineArgument(const Buffer& buffer);
  void DefineTemporary(const Buffer& buffer);
  // Takes the memory that `owner` gave the buffer.
  void DefineShared(const Buffer& buffer, const ExprRunner& owner);
  void DefineView(const Buffer& buffer);
  void DefineMatch(const MatchBuffer& match);
  const Memory& MemoryOf(const Buffer& buffer) const { return *views_.at(buffer).memory; }

  void Store(const BufferStore& store, const Span& span);
  void Store(const FlatStore& store, const Span& span);
  // Like Store, but goes on with the running sum of each element.
  void AddToSum(const BufferStore& store, const SumStore& sum, const Span& span);

 private:
  // Where a buffer's elements are. The origin and strides count bytes.
  struct View {
    std::string name;
    DataType dtype;
    std::shared_ptr<Memory> memory;
    int64_t origin = 0;
    std::vector<int64_t> shape;
    std::vector<int64_t> strides;
  };
  // The byte offset of each lane of an access, or -1 for one that is masked off.
  using Offsets = absl::InlinedVector<int64_t, 1>;

  Lanes Run(const Binary& binary);
  Lanes Run(const Call& call, const Span& span);
  Lanes Run(const Atomic& atomic, const Span& span);
  Lanes CallC(const Call& call, const Span& span);
  Scalar AddressFor(const Expr& pointer);
  Lanes Combine(BinaryOp op, Lanes a, const Lanes& b) const;
  Lanes Reinterpret(const Lanes& value, DataType type);
  int64_t ReadTensorField(const Call& call);

  View LayOut(const Buffer& buffer);
  View FlatView(const Var& data, DataType element, const Span& span);
  Offsets Locate(const View& view, std::span<const Expr> indices, const Expr& mask,
                 const Span& span);
  Lanes Read(const View& view, const Offsets& offsets, const Span& span);
  static void Write(const View& view, const Offsets& offsets, const Lanes& value);

  FloatRules rules_;
  bool tracks_rounding_;
  absl::Status& status_;
  std::string type_name_;  // What TensorField::kTypeName last gave.
  absl::flat_hash_map<Expr, Lanes> values_;
  absl::flat_hash_map<Buffer, View> views_;
  absl::flat_hash_map<Var, View> pointers_;  // Only the name, memory and origin count.
};

}  // namespace tenon::interpreter

#endif  // TENON_IR_INTERPRETER_EXPR_RUNNER_H_
