

#include "tenon/ir/script/builtins.h"

#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/operators.h"
#include "tenon/ir/script/syntax.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/target.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/try.h"
#include "tenon/ir/visit.h"

namespace tenon::script {
namespace {

using Result = absl::StatusOr<Value>;

constexpr std::pair<std::string_view, BinaryOp> kBinaryNames[] = {
    {"Add", BinaryOp::kAdd},
    {"Sub", BinaryOp::kSub},
    {"Mul", BinaryOp::kMul},
    {"Div", BinaryOp::kDiv},
    {"div", BinaryOp::kDiv},
    {"truncdiv", BinaryOp::kDiv},
    {"Mod", BinaryOp::kMod},
    {"truncmod", BinaryOp::kMod},
    {"fmod", BinaryOp::kMod},
    {"FloorDiv", BinaryOp::kFloorDiv},
    {"floordiv", BinaryOp::kFloorDiv},
    {"FloorMod", BinaryOp::kFloorMod},
    {"floormod", BinaryOp::kFloorMod},
    {"Min", BinaryOp::kMin},
    {"min", BinaryOp::kMin},
    {"Max", BinaryOp::kMax},
    {"max", BinaryOp::kMax},
    {"EQ", BinaryOp::kEq},
    {"NE", BinaryOp::kNe},
    {"LT", BinaryOp::kLt},
    {"LE", BinaryOp::kLe},
    {"GT", BinaryOp::kGt},
    {"GE", BinaryOp::kGe},
    {"And", BinaryOp::kAnd},
    {"Or", BinaryOp::kOr},
};

constexpr std::pair<std::string_view, std::string_view> kOtherSpellings[] = {
    {"fabs", "abs"},  {"nearbyint", "round"},     {"power", "pow"},
    {"ramp", "Ramp"}, {"broadcast", "Broadcast"},
};

Value Made(Expr expr) {
  Span span = expr.span();
  return {std::move(expr), std::move(span)};
}

// Maths takes a `dtype=`, which says nothing that its operands do not.
absl::StatusOr<Tuple> Operands(Arguments call, const std::vector<std::string_view>& names) {
  std::erase_if(call.keywords, [](const auto& keyword) { return keyword.first == "dtype"; });
  return call.Bind(names, names.size());
}

absl::StatusOr<Scalar> ParseFloat(const Value& value) {
  double number = 0;
  if (!absl::SimpleAtod(*value.As<std::string>(), &number)) return Mismatch(value, "a number");
  return Scalar::FromDouble(kFloat64, number);
}

// T.int32() declares a variable; T.int32(x) is a constant or a cast.
Result CallType(DataType type, const Arguments& call) {
  if (type == kHandle || call.positional.empty()) return Value{VarDeclaration{type}, call.span};
  Value value = TENON_TRY(call.Bind({"value"}, 1))[0];
  if (type.is_float() && value.As<std::string>()) value.held = Literal{TENON_TRY(ParseFloat(value))};
  if (const auto* literal = value.As<Literal>(); literal != nullptr && type.is_integer()) {
    const Scalar& number = literal->number;
    if (!number.type().is_float() &&
        number.CastTo(type.element()).ToDouble() != number.ToDouble()) {
      return ErrorAt(value.span, absl::StrCat(number.ToString(), " does not fit in ", type.name()));
    }
  }
  return Value{TENON_TRY(ToExprOf(type, value)), call.span};
}

// Dialects disagree on which comes first.
absl::StatusOr<std::pair<DataType, Value>> TypeAndValue(const Arguments& call) {
  const auto is_type = [](const Value& v) { return v.As<std::string>() || v.As<Imported>(); };
  const bool value_first = !call.positional.empty() && !is_type(call.positional[0]);
  const Tuple args = TENON_TRY(value_first ? call.Bind({"value", "dtype"}, 2) : call.Bind({"dtype", "value"}, 2));
  const DataType type = TENON_TRY(ToDataType(args[value_first ? 1 : 0]));
  if (!type.is_number()) return Mismatch(args[value_first ? 1 : 0], "a number type");
  return std::pair(type, args[value_first ? 0 : 1]);
}

Result CallCast(const Arguments& call) {
  const auto [type, value] = TENON_TRY(TypeAndValue(call));
  const Expr operand = TENON_TRY(ToNumber(value));
  // T.Cast is the node itself, unless a bare float would be rounded twice on the way.
  const bool as_written = call.callee == "T.Cast" && operand.type().lanes == type.lanes &&
                          !(value.As<Literal>() && operand.type().is_float());
  if (as_written) return Made(Expr(Cast{type, operand}, call.span));
  return Value{TENON_TRY(ToExprOf(type, value)), call.span};
}

Result CallReinterpret(const Arguments& call) {
  const auto [type, value] = TENON_TRY(TypeAndValue(call));
  const Expr operand = TENON_TRY(ToNumber(value));
  if (operand.type().bytes() != type.bytes() || type.is_bool() || operand.type().is_bool()) {
    return ErrorAt(call.span,
                   absl::StrCat("cannot reinterpret ", operand.type().name(), " as ", type.name()),
                   "both types need the same size, and neither can be bool");
  }
  return Made(Expr(Call{type, Intrinsic::kReinterpret, {operand}}, call.span));
}

Result CallChoice(const Arguments& call) {
  const Tuple args = TENON_TRY(Operands(call, {"condition", "true_value", "false_value"}));
  return Made(
      TENON_TRY(MakeChoice(call.callee != "T.Select", args[0], args[1], args[2], call.span)));
}

Result CallHint(const Arguments& call) {
  const Expr condition = TENON_TRY(ToCondition(TENON_TRY(Operands(call, {"condition"}))[0]));
  const Intrinsic hint = call.callee == "T.likely" ? Intrinsic::kLikely : Intrinsic::kAssume;
  return Made(Expr(Call{condition.type(), hint, {condition}}, call.span));
}

Result CallNot(const Arguments& call) {
  return Made(Expr(Not{TENON_TRY(ToCondition(TENON_TRY(call.Bind({"a"}, 1))[0]))}, call.span));
}

Result CallCeilDiv(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"a", "b"}, 2));
  if (CountNodes(TENON_TRY(ToNumber(args[1]))) > kMaxRepeatedParts)
    return ErrorAt(args[1].span, "this divisor is too long; name it");
  const Value one{Literal{Scalar::FromInt(kInt64, 1)}, call.span};
  const Value most = TENON_TRY(ApplyBinary("-", args[1], one, call.span));
  return ApplyBinary("//",
                     TENON_TRY(ApplyBinary("+", args[0], most, call.span)), args[1], call.span);
}

Result CallLimit(const Arguments& call) {
  const Value name = TENON_TRY(call.Bind({"dtype"}, 1))[0];
  const DataType type = TENON_TRY(ToDataType(name));
  const bool infinite = call.callee == "T.infinity";
  if (!type.is_number() || (infinite && !type.is_float()))
    return Mismatch(name, "a type with that value");
  const Scalar limit = infinite                       ? Scalar::FromDouble(type.element(), INFINITY)
                       : call.callee == "T.min_value" ? Scalar::Lowest(type.element())
                                                      : Scalar::Highest(type.element());
  return Made(BroadcastTo(type.lanes, Expr(Constant{limit}, call.span)));
}

Result CallRamp(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"base", "stride", "lanes"}, 3));
  const auto [base, stride] = TENON_TRY(Unify(args[0], args[1], call.span));
  TENON_TRY(ToScalarInteger({base, call.span}));
  return Made(Expr(Ramp{base, stride, TENON_TRY(ToLanes(args[2]))}, call.span));
}

Result CallBroadcast(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"value", "lanes"}, 2));
  const Expr value = TENON_TRY(ToNumber(args[0]));
  if (value.type().is_vector()) return Mismatch({value, args[0].span}, "a scalar");
  return Made(Expr(Broadcast{value, TENON_TRY(ToLanes(args[1]))}, call.span));
}

Result CallShuffle(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"vectors", "indices"}, 2));
  Shuffle shuffle;
  int64_t available = 0;
  for (const Value& item : ToItems(args[0])) {
    shuffle.vectors.push_back(TENON_TRY(ToNumber(item)));
    const DataType type = shuffle.vectors.back().type();
    if (type.element() != shuffle.vectors.front().type().element()) {
      return ErrorAt(item.span, "the vectors of a shuffle need one element type");
    }
    available += type.lanes;
  }
  for (const Value& item : ToItems(args[1])) {
    const int64_t lane = TENON_TRY(ToConstantInt(item));
    if (lane < 0 || lane >= available)
      return Mismatch(item, absl::StrCat("a lane below ", available));
    shuffle.lanes.push_back(lane);
  }
  if (shuffle.lanes.empty() || shuffle.lanes.size() > DataType::kMaxLanes) {
    return ErrorAt(args[1].span,
                   absl::StrCat("a shuffle picks 1 to ", DataType::kMaxLanes, " lanes"));
  }
  return Made(Expr(std::move(shuffle), call.span));
}

Result CallLet(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"body", "where"}, 2));
  const auto* where = args[1].As<Dict>();
  if (where == nullptr) return Mismatch(args[1], "{variable: value}");
  Expr body = TENON_TRY(ToNumber(args[0]));
  for (size_t i = where->keys.size(); i-- > 0;) {
    const Var var = Var::From(TENON_TRY(ToNumber(where->keys[i])));
    if (!var) return Mismatch(where->keys[i], "a variable declared like x = T.int32()");
    body = Expr(Let{var, TENON_TRY(ToExprOf(var.type(), where->values[i])), body}, call.span);
  }
  return Value{body, call.span};
}

Result CallLoad(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"dtype", "data", "index"}, 3));
  const DataType type = TENON_TRY(ToDataType(args[0]));
  const Var data = TENON_TRY(ToPointer(args[1]));
  const Expr index = TENON_TRY(ToPoint(args[2])).range.min;
  if (!type.is_number() || (index.type().is_vector() && index.type().lanes != type.lanes)) {
    return Mismatch(args[0], "a number type with the lanes of the index");
  }
  return Made(
      Expr(FlatLoad{index.type().is_vector() ? type.element() : type, data, index}, call.span));
}

Result CallExternal(const Arguments& call) {
  Call node{kInt32,
            call.callee == "T.call_extern" ? Intrinsic::kCallExtern : Intrinsic::kCallPacked};
  Tuple args = call.positional;
  if (!call.keywords.empty()) {
    Arguments keywords = call;
    keywords.positional.clear();
    node.type = TENON_TRY(ToDataType(TENON_TRY(keywords.Bind({"dtype"}, 1))[0]));
  } else if (node.callee == Intrinsic::kCallExtern && !args.empty()) {
    node.type = TENON_TRY(ToDataType(args.front()));
    args.erase(args.begin());
  }
  for (const Value& arg : args) node.args.push_back(TENON_TRY(ToExpr(arg)));
  return Made(Expr(std::move(node), call.span));
}

Result CallAddressOf(const Arguments& call) {
  const Value place = TENON_TRY(call.Bind({"element", "dtype"}, 1))[0];
  if (!place.As<Selection>()) return Mismatch(place, "an element of a buffer");
  return Made(Expr(Call{kHandle, Intrinsic::kAddressOf, {TENON_TRY(ToExpr(place))}}, call.span));
}

Result CallStructGet(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"arr", "index", "field", "dtype"}, 4));
  const Expr source = TENON_TRY(ToExpr(args[0]));
  if (source.type() != kHandle) return Mismatch(args[0], "a handle");
  return Made(Expr(Call{TENON_TRY(ToDataType(args[3])),
                        Intrinsic::kStructGet,
                        {source, TENON_TRY(ToScalarInteger(args[1])),
                         TENON_TRY(ToScalarInteger(args[2]))}},
                   call.span));
}

Result CallStorageSync(const Arguments& call) {
  const std::string scope = TENON_TRY(ToText(TENON_TRY(Operands(call, {"storage_scope"}))[0]));
  return Made(
      Expr(Call{kInt32, Intrinsic::kStorageSync, {Expr(StringConstant{scope})}}, call.span));
}

Result CallPrefetch(const Arguments& call) {
  const Tuple args = TENON_TRY(Operands(call, {"data", "byte_offset"}));
  const Expr offset = CastTo(kInt64, TENON_TRY(ToScalarInteger(args[1])));
  return Made(
      Expr(Call{kInt32, Intrinsic::kPrefetch, {TENON_TRY(ToPointer(args[0])), offset}}, call.span));
}

// The element may be given as it is, or by its T.address_of.
Result CallAtomic(const Arguments& call) {
  const Tuple args = TENON_TRY(Operands(call, {"element", "value"}));
  Expr place = TENON_TRY(ToExpr(args[0]));
  if (const Call* address = AsCall(place, Intrinsic::kAddressOf)) place = Expr(address->args[0]);
  const DataType type = place.type();
  if (!place.As<BufferLoad>() || place.As<BufferLoad>()->mask || !HasAtomics(type)) {
    return Mismatch(args[0], "one element of a buffer of 32- or 64-bit numbers");
  }
  const Intrinsic callee = *FindIntrinsic(absl::StripPrefix(call.callee, "T."));
  return Made(Expr(Call{type, callee, {place, TENON_TRY(ToExprOf(type, args[1]))}}, call.span));
}

Result CallBuffer(const Arguments& call) {
  return Value{BufferDeclaration{TENON_TRY(ReadBufferArguments(call))}, call.span};
}

Result CallVar(const Arguments& call) {
  return Value{VarDeclaration{TENON_TRY(ToDataType(TENON_TRY(call.Bind({"dtype"}, 1))[0]))}, call.span};
}

Result CallEnvThread(const Arguments& call) {
  return Value{ThreadName{TENON_TRY(ToText(TENON_TRY(call.Bind({"thread", "dtype"}, 1))[0]))}, call.span};
}

// From "llvm -mcpu=x" or {"kind": "llvm", "mcpu": "x"}.
Result CallTarget(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"target", "host"}, 1));
  Target target;
  if (const auto* text = args[0].As<std::string>()) {
    for (std::string_view word : absl::StrSplit(*text, ' ', absl::SkipEmpty())) {
      const std::pair<std::string, std::string> option =
          absl::StrSplit(absl::StripPrefix(word, "-"), absl::MaxSplits('=', 1));
      if (target.kind.empty()) {
        target.kind = word;
      } else {
        target.options.push_back({option.first, {option.second}});
      }
    }
  } else {
    for (Annotation& entry : TENON_TRY(ToAnnotations(args[0]))) {
      const auto* kind = std::get_if<std::string>(&entry.value.value);
      if (entry.key == "kind" && kind != nullptr) {
        target.kind = *kind;
      } else {
        target.options.push_back(std::move(entry));
      }
    }
  }
  if (target.kind.empty()) return ErrorAt(args[0].span, "this target names no kind");
  if (!args[1].is_none()) target.options.push_back({"host", TENON_TRY(ToAttrValue(args[1]))});
  return Value{target, call.span};
}

// Python's own functions, and its math module.
Result CallPython(const Arguments& call) {
  const std::string_view name = call.callee;
  if (name == "min" || name == "max") {
    const Tuple items = call.positional.size() == 1 ? ToItems(call.positional[0]) : call.positional;
    if (items.empty()) return ErrorAt(call.span, absl::StrCat(name, " needs a value"));
    Value best = items.front();
    for (const Value& item : items | std::views::drop(1)) {
      const Value wins = TENON_TRY(ApplyBinary(name == "min" ? "<" : ">", item, best, call.span));
      if (!wins.As<Literal>())
        return ErrorAt(call.span, "this needs constants", absl::StrCat("use T.", name));
      if (wins.As<Literal>()->number.bits() != 0) best = item;
    }
    return best;
  }
  const std::string_view function = absl::StripPrefix(name, "math.");
  const std::optional<Intrinsic> maths =
      function == name && name != "abs" ? std::nullopt : FindIntrinsic(function);
  const bool is_maths = maths && InfoOf(*maths).arity == 1 &&
                        (InfoOf(*maths).signature == Signature::kFloat || name == "abs");
  if (!is_maths && name != "len" && name != "int" && name != "float") {
    return ErrorAt(call.span,
                   absl::StrCat("'", name, "' is not a function that gives a value in a script"));
  }
  const Value x = TENON_TRY(call.Bind({"x"}, 1))[0];
  const auto literal = [&](const Scalar& number) { return Value{Literal{number}, call.span}; };
  if (name == "len" && x.As<Tuple>())
    return literal(Scalar::FromInt(kInt64, x.As<Tuple>()->size()));
  if (name == "float" && x.As<std::string>()) return literal(TENON_TRY(ParseFloat(x)));
  if (name == "len" || !x.As<Literal>())
    return Mismatch(x, name == "len" ? "a tuple" : "a constant");
  const Scalar number = x.As<Literal>()->number.CastTo(kFloat64);
  if (!is_maths) return literal(x.As<Literal>()->number.CastTo(name == "int" ? kInt64 : kFloat64));
  if (name == "abs") return literal(Compute(*maths, x.As<Literal>()->number, number));
  const bool rounds = *maths >= Intrinsic::kFloor && *maths <= Intrinsic::kRound;
  return literal(Compute(*maths, number, number).CastTo(rounds ? kInt64 : kFloat64));
}

constexpr std::pair<std::string_view, Result (*)(const Arguments&)> kFunctions[] = {
    {"Cast", CallCast},
    {"cast", CallCast},
    {"reinterpret", CallReinterpret},
    {"Select", CallChoice},
    {"if_then_else", CallChoice},
    {"likely", CallHint},
    {"assume", CallHint},
    {"Not", CallNot},
    {"ceildiv", CallCeilDiv},
    {"min_value", CallLimit},
    {"max_value", CallLimit},
    {"infinity", CallLimit},
    {"Ramp", CallRamp},
    {"Broadcast", CallBroadcast},
    {"Shuffle", CallShuffle},
    {"Let", CallLet},
    {"load", CallLoad},
    {"call_extern", CallExternal},
    {"call_packed", CallExternal},
    {"address_of", CallAddressOf},
    {"tvm_struct_get", CallStructGet},
    {"tvm_storage_sync", CallStorageSync},
    {"prefetch", CallPrefetch},
    {"atomic_add", CallAtomic},
    {"atomic_min", CallAtomic},
    {"atomic_max", CallAtomic},
    {"Buffer", CallBuffer},
    {"var", CallVar},
    {"env_thread", CallEnvThread},
    {"target", CallTarget},
};

}  // namespace

absl::StatusOr<Value> CallBuiltin(const Arguments& call) {
  std::string_view name = call.callee;
  if (!absl::ConsumePrefix(&name, "T.")) return CallPython(call);
  for (const auto& [other, usual] : kOtherSpellings) {
    if (name == other) name = usual;
  }
  for (const auto& [spelling, function] : kFunctions) {
    if (name == spelling) return function(call);
  }
  for (const auto& [spelling, op] : kBinaryNames) {
    if (name != spelling) continue;
    const Tuple args = TENON_TRY(Operands(call, {"a", "b"}));
    return Made(TENON_TRY(MakeBinary(op, args[0], args[1], call.span)));
  }
  if (const auto type = DataType::FromName(name); type && *type != kVoid)
    return CallType(*type, call);
  if (const auto found = FindIntrinsic(name);
      found && InfoOf(*found).signature != Signature::kOther) {
    const Tuple args = TENON_TRY(InfoOf(*found).arity == 1 ? Operands(call, {"x"}) : Operands(call, {"x", "y"}));
    return Value{TENON_TRY(MakeIntrinsic(*found, args, call.span)), call.span};
  }
  return ErrorAt(call.span, absl::StrCat("'", call.callee, "' is unknown, or cannot be used here"));
}

absl::StatusOr<BufferNode> ReadBufferArguments(const Arguments& call) {
  const Tuple args =
      TENON_TRY(call.Bind({"shape", "dtype", "data", "strides", "elem_offset", "scope", "align",
                           "offset_factor", "buffer_type", "axis_separators"},
                          1));
  BufferNode node{.dtype = kFloat32, .span = call.span};
  node.shape = TENON_TRY(ToScalarIntegers(args[0]));
  for (const Expr& extent : node.shape) {
    if (AsInt(extent).value_or(0) < 0)
      return ErrorAt(args[0].span, "a dimension cannot be negative");
  }
  if (!args[1].is_none()) node.dtype = TENON_TRY(ToDataType(args[1]));
  if (!node.dtype.is_number()) return Mismatch(args[1], "a number type");
  node.is_view = !args[2].is_none();
  if (node.is_view) node.data = TENON_TRY(ToPointer(args[2]));
  node.strides = TENON_TRY(ToScalarIntegers(args[3]));
  if (!node.strides.empty() && node.strides.size() != node.shape.size()) {
    return ErrorAt(args[3].span, "a buffer needs one stride for each dimension");
  }
  if (!args[4].is_none()) {
    node.elem_offset = TENON_TRY(ToScalarInteger(args[4]));
  } else if (call.callee == "T.match_buffer" && !args[7].is_none() &&
             TENON_TRY(ToConstantInt(args[7])) != 0) {
    node.elem_offset = Var("elem_offset", kInt64, args[7].span);
  }
  if (!args[5].is_none()) node.scope = TENON_TRY(ToText(args[5]));
  if (node.scope.empty()) node.scope = "global";
  return node;
}

absl::Status CheckRank(const Buffer& buffer, size_t count, const Span& span) {
  if (count == buffer->shape.size()) return absl::OkStatus();
  return ErrorAt(
      span,
      absl::StrCat("'", buffer->name, "' has ", buffer->shape.size(),
                   " dimension(s), but is given ", count, count == 1 ? " index" : " indices"),
      buffer->shape.empty() ? absl::StrCat("write ", buffer->name, "[()]") : "");
}

absl::StatusOr<Subscript> ToPoint(const Value& index) {
  const Expr point = TENON_TRY(ToNumber(index));
  if (!point.type().is_integer()) return Mismatch({point, index.span}, "an integer index");
  return Subscript{{point, IntConstant(point.type(), 1)}};
}

absl::StatusOr<Selection> SelectElements(const Buffer& buffer, const Tuple& indices,
                                         const Span& span) {
  TENON_TRY(CheckRank(buffer, indices.size(), span));
  Selection selection{buffer};
  for (const Value& index : indices) selection.subscripts.push_back(TENON_TRY(ToPoint(index)));
  return selection;
}

}  // namespace tenon::script
