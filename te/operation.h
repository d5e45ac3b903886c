#ifndef TENON_TE_OPERATION_H_
#define TENON_TE_OPERATION_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/te/axis.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te {

// What lies behind a Tensor.

struct Input {
  Table table;  // Set for a Constant.
};

// A Reduction whose lambda has been run.
struct ReduceClause {
  std::vector<Var> so_far;
  std::vector<Var> next;
  std::vector<Expr> combined;  // In terms of `so_far` and `next`.
  std::vector<Expr> identity;
  std::vector<Expr> init;
  Axes axes;
  Expr where;
};

// An element of each output at each point of `axes`: `values`, or with `reduce` their reduction.
struct Formula {
  // A copy with `change` applied to each expression, except the ranges of the axes.
  Formula Mapped(absl::FunctionRef<Expr(const Expr&)> change) const;
  std::vector<Expr> Expressions() const;
  // The spatial axes, then those of the reduction.
  Axes AllAxes() const;

  Axes axes;
  std::vector<Expr> values;
  std::optional<ReduceClause> reduce;
};

// Each output starts as a copy of its `init`, and goes on as its `update`, which reads the output's
// earlier elements as its `state`.
struct Recurrence {
  Axis time;
  int dimension;
  Tensors inits;
  Tensors updates;
  Tensors states;
};

// Loops that were written as a script. `buffers` stand for the inputs and then the outputs.
struct ExternBody {
  Tensors inputs;
  std::vector<Buffer> buffers;
  Stmt body;
};

// `base`, with the element of `rows` at each point of `axes` put `start` further along `dimension`.
struct Overwriting {
  std::vector<Tensor> Inputs() const;

  Tensor base;
  Tensor rows;
  int dimension;
  Axes axes;
  Expr start;  // In terms of the axes before that dimension.
};

struct ArrayType {
  DataType dtype;
  std::vector<Expr> shape;
};

struct Output : Producer {
  std::string name() const override;
  DataType dtype() const override { return type.dtype; }
  std::vector<Expr> shape() const override { return type.shape; }

  const Operation* operation;
  ArrayType type;
};

using OperationRef = std::shared_ptr<const Operation>;

// The operations that one reads. It lets go of them in a loop, since destructors that called each
// other down a model's thousands of stages would overflow the stack.
struct Sources {
  Sources() = default;
  Sources(Sources&&) = default;
  ~Sources();

  std::vector<OperationRef> operations;
};

struct Operation {
  using Kind = std::variant<Input, Formula, Recurrence, ExternBody, Overwriting>;

  static OperationRef Make(std::string name, const std::vector<ArrayType>& types, Kind kind,
                           absl::Status status = absl::OkStatus());

  std::string name;
  std::vector<Output> outputs;
  Sources sources;  // Before `kind`, which has the other references, so as to outlive it.
  Kind kind;
  absl::Status status;
};

std::vector<Tensor> OutputsOf(const OperationRef& operation);
// The tensors that are read, each once, in order of appearance.
std::vector<Tensor> TensorsIn(const std::vector<Expr>& exprs);
// A fresh spatial axis for each extent, named i0, i1 and so on.
Axes AxesOver(const std::vector<Expr>& shape);
// A shape's extents as simplified int64 expressions, or why they are not valid extents.
absl::StatusOr<std::vector<Expr>> ExtentsOf(const Shape& shape);
// Whether two extents are equal whatever the sizes.
bool AreEqual(const Expr& a, const Expr& b);
// Such as "n", and "float32[n, 3]".
std::string Describe(const Expr& extent);
std::string Describe(const Producer& tensor);

// A mistake in a stage or one of its axes. A problem that already names a stage is left as it is.
absl::Status StageError(std::string_view stage, const absl::Status& problem);
absl::Status StageError(std::string_view stage, std::string_view problem);
absl::Status StageError(std::string_view stage, const Axis& axis, std::string_view problem);
Tensor MistakeIn(std::string_view stage, const absl::Status& problem);

}  // namespace tenon::te

#endif  // TENON_TE_OPERATION_H_
