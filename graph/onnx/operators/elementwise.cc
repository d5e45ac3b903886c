#include "tenon/te/ops/elementwise.h"

#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/graph/types.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

using te::Value;
using te::Values;

template <Intrinsic kFunction>
Outputs Maths(const Operator& op) {
  return TENON_TRY(op.Map(op.AllInputs(), [](const Values& v) { return te::Maths(kFunction, v); }));
}

// Combines any number of inputs, from left to right.
template <Value (*kCombine)(const Value&, const Value&)>
Outputs Combined(const Operator& op) {
  te::Tensor result = op[0];
  for (size_t n = 1; n < op.inputs.size(); ++n)
    result =
        TENON_TRY(op.Map({result, op[n]}, [](const Values& v) { return kCombine(v[0], v[1]); }));
  return result;
}

// A formula of several steps, which is worked out in floats of at least 32 bits and rounded once.
Outputs Precisely(const Operator& op, absl::FunctionRef<Value(const Value&)> formula) {
  const DataType type = op[0].dtype();
  return te::ops::Apply(
      op[0],
      [&](const Value& x) {
        return te::Cast(type, formula(type.is_float() ? te::ops::Wide(x) : te::Cast(kFloat64, x)));
      },
      op.name);
}

// ONNX divides integers as C does, and not as a formula's `/` and `%` do.
template <BinaryOp kOp>
Value TowardZero(const Value& a, const Value& b) {
  return Value(Expr(Binary{kOp, a.expr(), b.expr()}));
}

Value Softplus(const Value& x) {
  return te::Max(x, 0) + te::Maths(Intrinsic::kLog1p, {te::Exp(-te::Abs(x))});
}

Value Ramp(const Value& x, double slope, double offset) {
  return te::Max(0, te::Min(1, x * slope + offset));
}

Value Converted(DataType type, const Value& x) {
  return type.is_bool() && !x.dtype().is_bool() ? x != 0 : te::Cast(type, x);
}

Outputs CastTo(const Operator& op, DataType type) {
  return ElementTypeOf(type) == op.notes.TypeOf(op[0])
             ? op[0]
             : te::ops::Apply(op[0], [&](const Value& x) { return Converted(type, x); }, op.name);
}

Outputs Power(const Operator& op) {
  const DataType type = op[0].dtype();
  const std::optional<Value> exponent =
      op[1].rank() <= op[0].rank() ? op.KnownElementOf(op[1]) : std::nullopt;
  const auto* constant = exponent ? exponent->expr().As<Constant>() : nullptr;
  const double count = constant != nullptr ? constant->value.ToDouble() : 0;
  if (count == 2 || count == 3)
    return te::ops::Apply(
        op[0],
        [&](const Value& x) {
          return te::Cast(type, count == 2 ? x * x : te::ops::Wide(x) * x * x);
        },
        op.name);
  return TENON_TRY(op.Map({op[0], op[1]}, [&](const Values& v) {
    const DataType wide =
        type.is_float() && op[1].dtype() != kFloat64 ? te::ops::Wide(v[0]).dtype() : kFloat64;
    const Value power = te::Pow(te::Cast(wide, v[0]), te::Cast(wide, v[1]));
    // A whole power of an integer is whole, though the formula may miss it in the last place.
    const Value is_whole = te::Abs(power - te::Round(power)) <= te::Abs(power) * 0x1p-48;
    return te::Cast(type, type.is_float() ? power : te::Select(is_whole, te::Round(power), power));
  }));
}

Outputs Clip(const Operator& op) {
  const auto bound = [&](size_t input, std::string_view attribute) -> std::optional<Value> {
    if (op.Has(input)) return op.Only(input);
    return op.node.Find<float>(attribute) != nullptr ? std::optional<Value>(op.Float(attribute))
                                                     : std::nullopt;
  };
  const std::optional<Value> low = bound(1, "min");
  const std::optional<Value> high = bound(2, "max");
  return te::ops::Apply(
      op[0],
      [&](const Value& x) {
        const Value raised = low ? te::Max(*low, x) : x;
        return high ? te::Min(*high, raised) : raised;
      },
      op.name);
}

Outputs Cast(const Operator& op, ElementType type) {
  if (NarrowBitsOf(type) > 0) return Refusal("Tenon makes ", NameOf(type), " only by quantizing");
  return CastTo(op, TENON_TRY(DataTypeOf(type)));
}

Outputs Dropout(const Operator& op) {
  const bool trains = op.Has(2) && !IsInt(TENON_TRY(op.Formula(2)).expr(), 0);
  if (trains && !(op.Has(1) && IsInt((TENON_TRY(op.Formula(1)) == 0).expr(), 1)))
    return Refusal("in training it is random, and Tenon has no random numbers");
  const DataType mask = op.node.opset >= 10 ? kBool : op[0].dtype();
  return te::Tensors{op[0],
                     te::Compute(
                         op[0].shape(), [&](const te::Indices& /*i*/) { return te::Cast(mask, 1); },
                         op.Name("mask"))};
}

Value GeluByTanh(const Value& x) {
  return 0.5 * x * (1 + te::Tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

Outputs Gelu(const Operator& op) {
  if (TENON_TRY(op.Choice("approximate", {"none", "tanh"})) == 0)
    return te::ops::Gelu(op[0], op.name);
  return Precisely(op, GeluByTanh);
}

Outputs FastGelu(const Operator& op) {
  return TENON_TRY(op.Map({op[0], op[op.Has(1) ? 1 : 0]}, [&](const Values& v) {
    const Value x = te::ops::Wide(v[0]);
    return te::Cast(v[0].dtype(), GeluByTanh(op.Has(1) ? x + v[1] : x));
  }));
}

Outputs QuickGelu(const Operator& op) {
  return Precisely(op,
                   [&](const Value& x) { return x * te::Sigmoid(op.Float("alpha", 1.702F) * x); });
}

Outputs BitCast(const Operator& op) {
  TENON_TRY(DataTypeOf(op.notes.TypeOf(op[0])));
  const DataType type = TENON_TRY(op.Type("to"));
  if (type.bits != op[0].dtype().bits)
    return Refusal(op[0].dtype().name(), " and ", type.name(), " are not of one size");
  if (type.is_bool() || op[0].dtype().is_bool()) return CastTo(op, type);
  return te::ops::Apply(op[0], [&](const Value& x) { return te::Reinterpret(type, x); }, op.name);
}

Outputs BitShift(const Operator& op) {
  const bool is_left = TENON_TRY(op.Choice("direction", {"LEFT", "RIGHT"})) == 0;
  return TENON_TRY(op.Map({op[0], op[1]}, [&](const Values& v) {
    return te::Select(v[1] < int{v[0].dtype().bits}, is_left ? v[0] << v[1] : v[0] >> v[1], 0);
  }));
}

Outputs Mean(const Operator& op) {
  return te::ops::Divide(TENON_TRY(Combined<te::operator+ >(op))[0], std::ssize(op.inputs),
                         op.Name("mean"));
}

Outputs Modulo(const Operator& op) {
  if (op.Int("fmod") != 0) return Combined<TowardZero<BinaryOp::kMod>>(op);
  return TENON_TRY(op.Map(op.AllInputs(), [](const Values& v) { return v[0] % v[1]; }));
}

constexpr Definition kOperators[] = {
    {"Abs", Maths<Intrinsic::kAbs>},
    {"Acos", Maths<Intrinsic::kAcos>},
    {"Acosh", Maths<Intrinsic::kAcosh>},
    {"Asin", Maths<Intrinsic::kAsin>},
    {"Asinh", Maths<Intrinsic::kAsinh>},
    {"Atan", Maths<Intrinsic::kAtan>},
    {"Atanh", Maths<Intrinsic::kAtanh>},
    {"BitwiseAnd", Maths<Intrinsic::kBitwiseAnd>},
    {"BitwiseNot", Maths<Intrinsic::kBitwiseNot>},
    {"BitwiseOr", Maths<Intrinsic::kBitwiseOr>},
    {"BitwiseXor", Maths<Intrinsic::kBitwiseXor>},
    {"Ceil", Maths<Intrinsic::kCeil>},
    {"Cos", Maths<Intrinsic::kCos>},
    {"Cosh", Maths<Intrinsic::kCosh>},
    {"Exp", Maths<Intrinsic::kExp>},
    {"Floor", Maths<Intrinsic::kFloor>},
    {"IsNaN", Maths<Intrinsic::kIsNan>},
    {"Log", Maths<Intrinsic::kLog>},
    {"Round", Maths<Intrinsic::kRound>},
    {"Sigmoid", Maths<Intrinsic::kSigmoid>},
    {"Sin", Maths<Intrinsic::kSin>},
    {"Sinh", Maths<Intrinsic::kSinh>},
    {"Sqrt", Maths<Intrinsic::kSqrt>},
    {"Tan", Maths<Intrinsic::kTan>},
    {"Tanh", Maths<Intrinsic::kTanh>},
    {"Add", Combined<te::operator+ >},
    {"And", Combined<(te::operator&&)>},
    {"Div", Combined<TowardZero<BinaryOp::kDiv>>},
    {"Equal", Combined<(te::operator==)>},
    {"Greater", Combined<(te::operator>)>},
    {"GreaterOrEqual", Combined<(te::operator>=)>},
    {"Less", Combined<(te::operator<)>},
    {"LessOrEqual", Combined<(te::operator<=)>},
    {"Max", Combined<te::Max>},
    {"Min", Combined<te::Min>},
    {"Mul", Combined<te::operator*>},
    {"Or", Combined<(te::operator||)>},
    {"Sub", Combined<te::operator- >},
    {"Sum", Combined<te::operator+ >},
    {"Xor", Combined<(te::operator!=)>},
    {"BitCast", BitCast},
    {"BitShift", BitShift},
    {"Clip", Clip},
    {"Dropout", Dropout},
    {"Gelu", Gelu},
    {"com.microsoft.FastGelu", FastGelu, OperatorSignature{"Ff", ""}},
    {"com.microsoft.Gelu", Gelu, OperatorSignature{"F", ""}},
    {"com.microsoft.QuickGelu", QuickGelu, OperatorSignature{"F", "alpha."}},
    {"Mean", Mean},
    {"Pow", Power},
    {"Cast", [](const Operator& op) { return Cast(op, op.TypeCode("to")); }},
    {"CastLike", [](const Operator& op) { return Cast(op, op.notes.TypeOf(op[1])); }},
    {"Identity", [](const Operator& op) -> Outputs { return op[0]; }},
    {"Mod", Modulo},
    {"Neg",
     [](const Operator& op) -> Outputs {
       return te::ops::Apply(op[0], std::negate<Value>(), op.name);
     }},
    {"Not",
     [](const Operator& op) -> Outputs {
       return te::ops::Apply(op[0], [](const Value& x) { return !x; }, op.name);
     }},
    {"Reciprocal",
     [](const Operator& op) -> Outputs { return te::ops::Divide(1, op[0], op.name); }},
    {"Relu", [](const Operator& op) -> Outputs { return te::ops::Relu(op[0], op.name); }},
    {"LeakyRelu",
     [](const Operator& op) -> Outputs {
       return te::ops::LeakyRelu(op[0], op.Float("alpha"), op.name);
     }},
    {"PRelu",
     [](const Operator& op) -> Outputs {
       return TENON_TRY(op.Map({op[0], op[1]}, [](const Values& v) {
         return te::Select(v[0] < 0, v[0] * v[1], v[0]);
       }));
     }},
    {"Where",
     [](const Operator& op) -> Outputs {
       return TENON_TRY(
           op.Map(op.AllInputs(), [](const Values& v) { return te::Select(v[0], v[1], v[2]); }));
     }},
    {"IsInf",
     [](const Operator& op) -> Outputs {
       return te::ops::Apply(
           op[0],
           [&](const Value& x) {
             return te::Maths(Intrinsic::kIsInf, {x}) &&
                    te::Select(x > 0, op.Int("detect_positive") != 0,
                               op.Int("detect_negative") != 0);
           },
           op.name);
     }},
    {"Sign",
     [](const Operator& op) -> Outputs {
       return te::ops::Apply(
           op[0],
           [](const Value& x) {
             return te::Select(x > 0, 1, te::Select(x < 0, te::Cast(x.dtype(), -1), x));
           },
           op.name);
     }},
    {"Erf", [](const Operator& op) { return Precisely(op, te::Erf); }},
    {"Softplus", [](const Operator& op) { return Precisely(op, Softplus); }},
    {"Softsign",
     [](const Operator& op) {
       return Precisely(op, [](const Value& x) { return x / (1 + te::Abs(x)); });
     }},
    {"Mish",
     [](const Operator& op) {
       return Precisely(op, [](const Value& x) { return x * te::Tanh(Softplus(x)); });
     }},
    {"HardSwish",
     [](const Operator& op) {
       return Precisely(op, [](const Value& x) { return x * Ramp(x, 1.0 / 6, 0.5); });
     }},
    {"HardSigmoid",
     [](const Operator& op) {
       return Precisely(
           op, [&](const Value& x) { return Ramp(x, op.Float("alpha"), op.Float("beta")); });
     }},
};

}  // namespace

std::span<const Definition> ElementwiseOperators() { return kOperators; }

}  // namespace tenon::graph
