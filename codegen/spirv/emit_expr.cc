#include "tenon/codegen/spirv/emit_expr.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/functional/overload.h"
#include "absl/strings/str_cat.h"
#include "spirv/unified1/spirv.hpp11"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/codegen/spirv/arithmetic.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/maths/maths.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon::spirv_backend {
namespace {

using enum spv::Op;

// Both sides of a choice run if they have no more loads than this. More would waste bandwidth.
constexpr int kMaxUnbranchedLoads = 8;

// A power of two, of at most 4, that divides an integer.
int64_t AlignmentOf(const Expr& index) {
  const AffineForm form = Analyzer().WrappingFormOf(index);
  return form.valid() ? std::gcd(std::gcd(form.Gcd(), form.constant()), 4) : 1;
}

}  // namespace

Lanes ExprEmitter::Unsupported(const Expr& expr, std::string_view message) {
  state_.Fail(message);
  return Lanes(expr.type().lanes, a_.Word(0));
}

Lanes ExprEmitter::Emit(const Expr& expr) {
  const DataType element = expr.type().element();
  // A variable's span is where it is defined.
  const Span outer =
      std::exchange(state_.span, expr.span() && !expr.As<Variable>() ? expr.span() : state_.span);
  Lanes result = expr.Match(absl::Overload{
      [&](const Variable& e) {
        if (const auto rest = unfinished_.find(Var::From(expr)); rest != unfinished_.end())
          return Emit(rest->second);
        const auto found = values_.find(Var::From(expr));
        return found != values_.end()
                   ? found->second
                   : Unsupported(expr, absl::StrCat("'", e.name, "' has no value in a shader"));
      },
      [&](const Constant& e) { return Lanes{s_.Constant(e.value)}; },
      [&](const StringConstant&) { return Unsupported(expr, "a shader has no strings"); },
      [&](const Cast& e) {
        Lanes lanes = Emit(e.value);
        for (Id& lane : lanes) lane = s_.Cast(e.value.type().element(), element, lane);
        return lanes;
      },
      [&](const Not& e) {
        Lanes lanes = Emit(e.value);
        for (Id& lane : lanes) lane = s_.Op(OpLogicalNot, kBool, lane);
        return lanes;
      },
      [&](const Binary& e) {
        const std::optional<DotProduct> dot = DotProduct::Match(expr);
        return dot && dot->a.type().bits == 8 && state_.gpu.Has(GpuFeature::kDotProduct)
                   ? Emit(*dot)
                   : Emit(e);
      },
      [&](const Select& e) {
        const Lanes condition = Emit(e.condition);
        const Lanes if_true = Emit(e.if_true);
        Lanes lanes = Emit(e.if_false);
        for (size_t i = 0; i < lanes.size(); ++i)
          lanes[i] = s_.Select(element, condition[i % condition.size()], if_true[i], lanes[i]);
        return lanes;
      },
      [&](const Let& e) {
        Lanes value = Emit(e.value);
        Lanes shadowed = std::exchange(values_[e.var], std::move(value));
        Lanes body = Emit(e.body);
        Bind(e.var, std::move(shadowed));
        return body;
      },
      [&](const Call& e) { return Emit(e, expr); },
      [&](const Ramp& e) {
        Lanes lanes = Emit(e.base);
        const Id stride = EmitScalar(e.stride);
        while (lanes.size() < e.lanes)
          lanes.push_back(EmitBinary(s_, BinaryOp::kAdd, element, lanes.back(), stride));
        return lanes;
      },
      [&](const Broadcast& e) { return Lanes(e.lanes, EmitScalar(e.value)); },
      [&](const Shuffle& e) {
        Lanes all;
        for (const Expr& vector : e.vectors) absl::c_copy(Emit(vector), std::back_inserter(all));
        return Map(e.lanes, [&](int lane) { return all[lane]; });
      },
      [&](const BufferLoad& e) { return memory_.Load(Locate(e.buffer, e.indices, e.mask)); },
      [&](const FlatLoad& e) { return memory_.Load(Locate(e.data, e.element, e.index, Expr())); },
      [&](const ProducerLoad& e) {
        return Unsupported(expr,
                           absl::StrCat("the tensor '", e.producer->name(), "' has no buffer"));
      },
  });
  state_.span = outer;
  return result;
}

Lanes ExprEmitter::Emit(const Binary& binary) {
  if (IsLogical(binary.op) && binary.a.type() == kBool && !IsPure(binary.b)) {
    return binary.op == BinaryOp::kAnd ? EmitChoice(binary.a, binary.b, BoolConstant(false))
                                       : EmitChoice(binary.a, BoolConstant(true), binary.b);
  }
  const DataType type = binary.a.type();
  if (type.is_float() && binary.op == BinaryOp::kFloorDiv)
    return Emit(
        Expr(Call{type, Intrinsic::kFloor, {Expr(Binary{BinaryOp::kDiv, binary.a, binary.b})}}));
  // A GPU multiplies by a reciprocal, which makes 41 / 41 less than 1. A software device does
  // divide.
  if (type.is_float() && binary.op == BinaryOp::kDiv && !state_.gpu.is_software &&
      !allows_rough_quotients_)
    return EmitFormula({binary.a, binary.b}, /*allows_rough_quotients=*/true,
                       [](const std::vector<Expr>& x) { return CorrectedQuotient(x[0], x[1]); });
  Lanes lanes = Emit(binary.a);
  const Lanes right = Emit(binary.b);
  for (size_t i = 0; i < lanes.size(); ++i)
    lanes[i] = EmitBinary(s_, binary.op, type.element(), lanes[i], right[i]);
  return lanes;
}

Lanes ExprEmitter::EmitWords(const Expr& value) {
  const DataType element = value.type().element();
  if (const Call* same = AsCall(value, Intrinsic::kReinterpret)) return EmitWords(same->args[0]);
  if (const auto* same = value.As<Broadcast>(); same != nullptr && element.bits == 32)
    return Lanes(same->lanes, EmitWords(same->value)[0]);
  if (const auto* load = value.As<BufferLoad>(); load != nullptr && element.bits == 8) {
    if (Lanes words = memory_.LoadWords(Locate(load->buffer, load->indices, load->mask));
        !words.empty())
      return words;
  }
  // The same field is taken out of all four bytes of a word at once.
  const Call* mask = AsCall(value, Intrinsic::kBitwiseAnd);
  const Call* field = mask != nullptr ? mask : AsCall(value, Intrinsic::kShiftRight);
  const auto* operand = field != nullptr ? field->args[1].As<Broadcast>() : nullptr;
  const std::optional<int64_t> number = operand != nullptr ? AsInt(operand->value) : std::nullopt;
  if (element != kUInt8 || !number || (mask == nullptr && *number >= 8))
    return Reinterpret(Emit(value), element, kUInt32);
  Lanes words = EmitWords(field->args[0]);
  const uint32_t kept = mask != nullptr ? *number : 0xFF >> *number;
  for (Id& word : words) {
    if (mask == nullptr) word = s_.Op(OpShiftRightLogical, kUInt32, word, a_.Word(*number));
    word = s_.Op(OpBitwiseAnd, kUInt32, word, a_.Word(kept * 0x01010101));
  }
  return words;
}

Lanes ExprEmitter::Emit(const DotProduct& dot) {
  state_.Require(GpuFeature::kDotProduct, "a dot product");

  Lanes sums = Emit(dot.sum);
  Lanes a = EmitWords(dot.a);
  Lanes b = EmitWords(dot.b);
  const int signs = dot.a.type().is_signed() + dot.b.type().is_signed();
  if (!dot.a.type().is_signed()) std::swap(a, b);
  const spv::Op op = signs == 0 ? OpUDot : signs == 1 ? OpSUDot : OpSDot;
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] =
        s_.Op(OpIAdd, kInt32, sums[i],
              s_.Op(op, kInt32, a[i], b[i], spv::PackedVectorFormat::PackedVectorFormat4x8Bit));
  return sums;
}

// Whether the sides do little but load, and are safe to run when they are not taken.
bool ExprEmitter::IsBetterWithoutBranch(const Expr& if_true, const Expr& if_false) const {
  int loads = 0;
  for (const Expr& side : {if_true, if_false}) {
    const auto is_costly = [](const Call& call) {
      return !IsPure(call.callee) || IsApproximated(call.callee);
    };
    const auto is_safe = [&](const Var& data) { return memory_.IsReadOnlyArgument(data); };
    if (Contains<Call>(side, is_costly) || !absl::c_all_of(EffectsOf(side).reads, is_safe))
      return false;
    ForEach<BufferLoad>(side, [&](const BufferLoad& /*load*/) { ++loads; });
  }
  return loads > 0 && loads <= kMaxUnbranchedLoads;
}

void ExprEmitter::Guarded(Id is_taken, absl::FunctionRef<void()> emit) {
  const Id outer = guard_;
  guard_ = outer == 0 ? is_taken : s_.Op(OpLogicalAnd, kBool, outer, is_taken);
  emit();
  guard_ = outer;
}

Expr ExprEmitter::WithLoadsStarted(const Expr& value) {
  if (IsPure(value)) return value;
  if (const auto* cast = value.As<Cast>())
    return Expr(Cast{cast->type, WithLoadsStarted(cast->value)});
  if (const auto* both = value.As<Select>(); both != nullptr && IsPure(both->condition)) {
    const Expr first = WithLoadsStarted(both->if_true);
    return Expr(Select{both->condition, first, WithLoadsStarted(both->if_false)});
  }
  if (const Call* choice = AsCall(value, Intrinsic::kIfThenElse)) {
    const Var is_first("is_first", kBool);
    const Id test = EmitScalar(choice->args[0]);
    Bind(is_first, {test});
    Select selection{is_first};
    Guarded(test, [&] { selection.if_true = WithLoadsStarted(choice->args[1]); });
    Guarded(s_.Op(OpLogicalNot, kBool, test),
            [&] { selection.if_false = WithLoadsStarted(choice->args[2]); });
    return Expr(selection);
  }
  Var loaded("loaded", value.type());
  const auto* load = value.As<BufferLoad>();
  if (load == nullptr || !load->mask) {
    Bind(loaded, Emit(value));
    return loaded;
  }
  Place place = Locate(load->buffer, load->indices, load->mask);
  place.zeroes_masked_lanes = false;
  const Var is_on("is_on", load->mask.type());
  Bind(is_on, place.mask);
  Bind(loaded, memory_.Load(place));
  return Expr(Select{is_on, loaded, BroadcastTo(place.lanes, IntConstant(place.element, 0))});
}

void ExprEmitter::BindEarly(const Var& var, const Expr& value) {
  unfinished_.erase(var);
  if (!IsBetterWithoutBranch(value, BoolConstant(false))) return Bind(var, Emit(value));
  Expr rest = WithLoadsStarted(value);
  unfinished_[var] = std::move(rest);
}

Lanes ExprEmitter::EmitChoice(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  const Id test = EmitScalar(condition);
  if (guard_ != 0 || IsBetterWithoutBranch(if_true, if_false)) {
    Lanes first;
    Lanes lanes;
    Guarded(test, [&] { first = Emit(if_true); });
    Guarded(s_.Op(OpLogicalNot, kBool, test), [&] { lanes = Emit(if_false); });
    for (size_t i = 0; i < lanes.size(); ++i)
      lanes[i] = s_.Select(if_true.type().element(), test, first[i], lanes[i]);
    return lanes;
  }
  return a_.Choose(
      test, s_.TypeOf(if_true.type().element()), [&] { return Emit(if_true); },
      [&] { return Emit(if_false); }, AsCall(condition, Intrinsic::kLikely));
}

Lanes ExprEmitter::Emit(const Call& call, const Expr& expr) {
  if (const std::optional<Atomic> atomic = MatchAtomic(expr)) {
    const Id operand = EmitScalar(atomic->operand);
    return {memory_.Update(Locate(atomic->place->buffer, atomic->place->indices, Expr()),
                           atomic->op, operand)};
  }
  switch (call.callee) {
    case Intrinsic::kIfThenElse:
      return EmitChoice(call.args[0], call.args[1], call.args[2]);
    case Intrinsic::kLikely:
    case Intrinsic::kAssume:
      return Emit(call.args[0]);
    case Intrinsic::kReinterpret:
      return Reinterpret(Emit(call.args[0]), call.args[0].type().element(), call.type.element());
    case Intrinsic::kPrefetch:
      return Emit(IntConstant(call.type, 0));
    case Intrinsic::kStorageSync:
      memory_.Barrier();
      return {a_.Word(0)};
    default:
      return IsPure(call.callee) ? EmitMaths(call)
                                 : Unsupported(expr, absl::StrCat("a shader cannot call T.",
                                                                  InfoOf(call.callee).name));
  }
}

// Vulkan's own exp, log, sin and the like are far less accurate than the language asks, and take no
// float64.
Lanes ExprEmitter::EmitMaths(const Call& call) {
  // A device may round the product in an Fma, so the formula must not count on a true one. A
  // tangent is the quotient of two rounded series, which leaves no room for a rough division.
  if (IsApproximated(call.callee))
    return EmitFormula(call.args, call.callee != Intrinsic::kTan, [&](const std::vector<Expr>& x) {
      return WithFusedProducts(ExpandMaths(call.callee, x, /*has_fma=*/false));
    });
  const DataType type = call.args[0].type().element();
  const std::vector<Lanes> args = Map(call.args, [&](const Expr& arg) { return Emit(arg); });
  Lanes lanes = args.front();
  for (size_t i = 0; i < lanes.size(); ++i) {
    lanes[i] = IsMultiplyAdd(call.callee)
                   ? s_.Fma(type, lanes[i], args[1][i], args[2][i])
                   : EmitIntrinsic(s_, call.callee, type, lanes[i], args.back()[i]);
  }
  return lanes;
}

Lanes ExprEmitter::EmitFormula(const std::vector<Expr>& operands, bool allows_rough_quotients,
                               absl::FunctionRef<Expr(const std::vector<Expr>&)> formula_of) {
  const DataType type = operands[0].type().element();
  std::vector<Lanes> args;
  std::vector<Expr> vars;
  for (const Expr& operand : operands) {
    args.push_back(Emit(operand));
    vars.push_back(Var("x", Scalars::ArithmeticType(type)));
  }
  const Expr formula = formula_of(vars);
  Lanes lanes(args[0].size());
  const bool outer = std::exchange(allows_rough_quotients_, allows_rough_quotients);
  for (size_t i = 0; i < lanes.size(); ++i) {
    for (size_t n = 0; n < args.size(); ++n)
      Bind(Var::From(vars[n]), {s_.Unpack(type, args[n][i])});
    lanes[i] = s_.Pack(type, EmitScalar(formula));
  }
  allows_rough_quotients_ = outer;
  return lanes;
}

Lanes ExprEmitter::Reinterpret(const Lanes& value, DataType from, DataType to) {
  const DataType from_bits = Scalars::BitsType(from);
  const DataType to_bits = Scalars::BitsType(to);
  const int step = std::min(from.bits, to.bits);
  Lanes lanes(value.size() * from.bits / to.bits);
  for (size_t bit = 0; bit < value.size() * from.bits; bit += step) {
    Id piece = s_.ToBits(from, value[bit / from.bits]);
    if (bit % from.bits != 0)
      piece = s_.Op(OpShiftRightLogical, from_bits, piece, a_.Word(bit % from.bits));
    piece = s_.Cast(from_bits, to_bits, piece);
    Id& lane = lanes[bit / to.bits];
    lane = bit % to.bits == 0
               ? piece
               : s_.Op(OpBitwiseOr, to_bits, lane,
                       s_.Op(OpShiftLeftLogical, to_bits, piece, a_.Word(bit % to.bits)));
  }
  for (Id& lane : lanes) lane = s_.FromBits(to, lane);
  return lanes;
}

Lanes ExprEmitter::EmitOffsets(const Expr& index) {
  const DataType type = index.type();
  // Each lane of a strided access is then a constant away from the same base.
  if (const auto* ramp = index.As<Ramp>();
      ramp != nullptr && AsInt(ramp->stride) && IsPure(index)) {
    Lanes offsets(ramp->lanes);
    for (int lane = 0; lane < ramp->lanes; ++lane)
      offsets[lane] = EmitOffsets(ramp->base + ramp->stride * lane)[0];
    return offsets;
  }
  const AffineForm form = type == kInt32 ? Analyzer().WrappingFormOf(index) : AffineForm(0);
  if (form.valid() && !form.terms().empty() && form.Gcd() % 4 == 0)
    return {
        memory_.OffsetFrom(EmitScalar((form + -form.constant()).ToExpr(type)), form.constant())};
  return Map(Emit(index), [&](Id lane) { return s_.Cast(type.element(), kUInt32, lane); });
}

Place ExprEmitter::Locate(const Buffer& buffer, const std::vector<Expr>& indices,
                          const Expr& mask) {
  const bool is_flat = indices.size() <= 1 && buffer->strides.empty() && !buffer->elem_offset;
  const Expr index = !is_flat          ? OffsetOf(buffer, indices)
                     : indices.empty() ? IntConstant(kInt32, 0)
                                       : indices[0];
  return Locate(buffer->data, buffer->dtype, index, mask);
}

Place ExprEmitter::Locate(const Var& data, DataType element, const Expr& index, const Expr& mask) {
  const auto* ramp = index.As<Ramp>();
  const bool is_dense = ramp != nullptr && IsInt(ramp->stride, 1);
  const Expr& start = is_dense ? ramp->base : index;
  Place place{data, element.element(), EmitOffsets(start), element.lanes * index.type().lanes};
  for (Id& offset : place.offsets) {
    if (element.is_vector()) offset = s_.Op(OpIMul, kUInt32, offset, a_.Word(element.lanes));
  }
  if (place.lanes > 1 && !start.type().is_vector())
    place.alignment = AlignmentOf(start) * element.lanes;
  if (mask) place.mask = Emit(mask);
  place.guard = guard_;
  return place;
}

}  // namespace tenon::spirv_backend
