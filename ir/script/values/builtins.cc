#include "tenon/ir/script/values/builtins.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/values/buffers.h"
#include "tenon/ir/script/values/derived_maths.h"
#include "tenon/ir/script/values/foreign_calls.h"
#include "tenon/ir/script/values/names.h"
#include "tenon/ir/script/values/number_and_string_literals.h"
#include "tenon/ir/script/values/operators.h"
#include "tenon/ir/script/values/python_builtins.h"
#include "tenon/ir/script/values/suggestion.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/target.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

using Result = absl::StatusOr<Value>;

// Each binding of a T.Let nests inside those before it, so the limit on depth applies.
constexpr size_t kMaxLets = kMaxExpressionDepth;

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

// The names that only a statement can use, for "cannot be used here" and for spelling hints.
constexpr std::string_view kStatementNames[] = {
    "T.prim_func",      "T.macro",         "T.block",        "T.init",
    "T.where",          "T.reads",         "T.writes",       "T.block_attr",
    "T.func_attr",      "T.match_buffer",  "T.axis.remap",   "T.axis.spatial",
    "T.axis.reduce",    "T.axis.scan",     "T.axis.opaque",  "T.grid",
    "T.serial",         "T.parallel",      "T.vectorized",   "T.unroll",
    "T.thread_binding", "T.launch_thread", "T.alloc_buffer", "T.sblock_alloc_buffer",
    "T.alloc_local",    "T.alloc_shared",  "T.allocate",     "T.allocate_const",
    "T.decl_buffer",    "T.realize",       "T.attr",         "T.LetStmt",
    "T.Assert",         "T.evaluate",      "T.store",        "T.ret",
    "T.comm_reducer",   "T.index_map",     "T.bind"};

// T.handle("float32") points to floats.
Result CallHandle(const Arguments& call) {
  const Value pointee = TENON_TRY(call.Bind({"dtype", "storage_scope", "is_size_var"}, 0))[0];
  return Value{VarDeclaration{kHandle, ToDataType(pointee).value_or(kVoid)}, call.span};
}

// T.int32() declares a variable; T.int32(x) is a constant or a cast.
Result CallType(DataType type, const Arguments& call) {
  if (call.positional.empty()) return Value{VarDeclaration{type}, call.span};
  Value value = TENON_TRY(call.Bind({"value"}, 1))[0];
  if (type.is_float() && value.As<std::string>())
    value.held = Literal{TENON_TRY(ParseFloat(value))};
  if (const auto* literal = value.As<Literal>(); literal != nullptr && type.is_integer()) {
    const Scalar& number = literal->number;
    if (!number.type().is_float() &&
        number.CastTo(type.element()).ToDouble() != number.ToDouble()) {
      return ErrorAt(value.span, absl::StrCat(number.ToString(), " does not fit in ", type.name()));
    }
  }
  return Value{TENON_TRY(ToExprOf(type, value)), call.span};
}

// The type and the value of a conversion, in either order, since the dialects disagree.
absl::StatusOr<std::pair<DataType, Value>> TypeAndValue(const Arguments& call) {
  const auto is_type = [](const Value& v) { return v.As<std::string>() || v.As<Imported>(); };
  const bool value_first = !call.positional.empty() && !is_type(call.positional[0]);
  const Tuple args =
      TENON_TRY(value_first ? call.Bind({"value", "dtype"}, 2) : call.Bind({"dtype", "value"}, 2));
  const DataType type = TENON_TRY(ToDataType(args[value_first ? 1 : 0]));
  if (!type.is_number() && call.callee != "T.reinterpret")
    return Mismatch(args[value_first ? 1 : 0], "a number type");
  return std::pair(type, args[value_first ? 0 : 1]);
}

Result CallCast(const Arguments& call) {
  // A cast between pointers does nothing, since every pointer has the same type.
  const auto is_pointer = [](const Value& v) {
    return v.As<Expr>() && v.As<Expr>()->type() == kHandle;
  };
  const auto is_handle = [](const Value& v) { return ToDataType(v).value_or(kVoid) == kHandle; };
  if (const auto pointer = absl::c_find_if(call.positional, is_pointer);
      pointer != call.positional.end() && absl::c_any_of(call.positional, is_handle))
    return *pointer;
  const auto [type, value] = TENON_TRY(TypeAndValue(call));
  const Expr operand = TENON_TRY(ToNumber(value));
  // T.Cast builds the node unfolded, unless a float literal would then be rounded twice.
  const bool as_written = call.callee == "T.Cast" && operand.type().lanes == type.lanes &&
                          !(value.As<Literal>() && operand.type().is_float());
  if (as_written) return ValueOf(Expr(Cast{type, operand}, call.span));
  return Value{TENON_TRY(ToExprOf(type, value)), call.span};
}

Result CallReinterpret(const Arguments& call) {
  const auto [type, value] = TENON_TRY(TypeAndValue(call));
  const Expr operand = TENON_TRY(ToExpr(value));
  if (operand.type().bytes() != type.bytes() || type == kVoid || type.is_bool() ||
      operand.type().is_bool()) {
    return ErrorAt(call.span,
                   absl::StrCat("cannot reinterpret ", operand.type().name(), " as ", type.name()),
                   "both types need the same size, and neither can be bool");
  }
  return ValueOf(Expr(Call{type, Intrinsic::kReinterpret, {operand}}, call.span));
}

Result CallChoice(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Operands({"condition", "true_value", "false_value"}));
  return ValueOf(
      TENON_TRY(MakeChoice(call.callee != "T.Select", args[0], args[1], args[2], call.span)));
}

Result CallHint(const Arguments& call) {
  const Expr condition = TENON_TRY(ToCondition(TENON_TRY(call.Operands({"condition"}))[0]));
  const Intrinsic hint = call.callee == "T.likely" ? Intrinsic::kLikely : Intrinsic::kAssume;
  return ValueOf(Expr(Call{condition.type(), hint, {condition}}, call.span));
}

Result CallNot(const Arguments& call) {
  return ValueOf(Expr(Not{TENON_TRY(ToCondition(TENON_TRY(call.Bind({"a"}, 1))[0]))}, call.span));
}

Result CallCeilDiv(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"a", "b"}, 2));
  if (CountNodes(TENON_TRY(ToNumber(args[1]))) > kMaxRepeatedParts)
    return ErrorAt(args[1].span, "this divisor is too long; name it");
  const Value most = TENON_TRY(ApplyBinary("-", args[1], IntValue(1, call.span), call.span));
  return ApplyBinary("//", TENON_TRY(ApplyBinary("+", args[0], most, call.span)), args[1],
                     call.span);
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
  return ValueOf(BroadcastTo(type.lanes, Expr(Constant{limit}, call.span)));
}

Result CallRamp(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"base", "stride", "lanes"}, 3));
  const auto [base, stride] = TENON_TRY(Unify(args[0], args[1], call.span));
  TENON_TRY(ToScalarInteger({base, call.span}));
  return ValueOf(Expr(Ramp{base, stride, TENON_TRY(ToLanes(args[2]))}, call.span));
}

Result CallBroadcast(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"value", "lanes"}, 2));
  const Expr value = TENON_TRY(ToNumber(args[0]));
  if (value.type().is_vector()) return Mismatch({value, args[0].span}, "a scalar");
  return ValueOf(Expr(Broadcast{value, TENON_TRY(ToLanes(args[1]))}, call.span));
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
  return ValueOf(Expr(std::move(shuffle), call.span));
}

Result CallLet(const Arguments& call) {
  if (call.callee == "T.let") {
    const Tuple parts = TENON_TRY(call.Bind({"var", "value", "body"}, 3));
    return CallLet({"T.Let", call.span, {parts[2], {Dict{{parts[0]}, {parts[1]}}, call.span}}});
  }
  const Tuple args = TENON_TRY(call.Bind({"body", "where"}, 2));
  const auto* where = args[1].As<Dict>();
  if (where == nullptr) return Mismatch(args[1], "{variable: value}");
  if (where->keys.size() > kMaxLets)
    return ErrorAt(args[1].span, absl::StrCat("T.Let binds at most ", kMaxLets, " variables"));
  Expr body = TENON_TRY(ToNumber(args[0]));
  for (size_t i = where->keys.size(); i-- > 0;) {
    const Var var = Var::From(TENON_TRY(ToNumber(where->keys[i])));
    if (!var) return Mismatch(where->keys[i], "a variable declared like x = T.int32()");
    body = Expr(Let{var, TENON_TRY(ToExprOf(var.type(), where->values[i])), body}, call.span);
  }
  return Value{body, call.span};
}

Result CallLoad(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"dtype", "data", "index", "predicate"}, 3));
  const DataType type = TENON_TRY(ToDataType(args[0]));
  const Var data = TENON_TRY(ToPointer(args[1]));
  const Expr index = TENON_TRY(ToPoint(args[2])).range.min;
  if (!type.is_number() || (index.type().is_vector() && index.type().lanes != type.lanes)) {
    return Mismatch(args[0], "a number type with the lanes of the index");
  }
  const Expr load(FlatLoad{index.type().is_vector() ? type.element() : type, data, index},
                  call.span);
  const Expr mask = TENON_TRY(ToMask(args[3], type.lanes));
  const Expr active = mask.As<Broadcast>() ? mask.As<Broadcast>()->value : mask;
  if (active && active.type().is_vector())
    return ErrorAt(args[3].span, "T.load cannot mask single lanes", "use A.vload with a predicate");
  return ValueOf(IsTrue(active) ? load
                                : IfThenElse(active, load, CastTo(type, Index(0))).OrAt(call.span));
}

Result CallElement(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"buffer", "indices"}, 2));
  if (!args[0].As<Buffer>()) return Mismatch(args[0], "a buffer");
  return Value{TENON_TRY(SelectElements(*args[0].As<Buffer>(), ToItems(args[1]), call.span)),
               call.span};
}

Result CallBuffer(const Arguments& call) {
  return Value{BufferDeclaration{Buffer(TENON_TRY(ReadBufferArguments(call)))}, call.span};
}

// T.var("int32") in a script; but te.var("n") and T.Var("n", "int32") give a name first.
Result CallVar(const Arguments& call) {
  if (call.callee == "TypeVar") return Value{VarDeclaration{kInt64}, call.span};
  const Tuple args = TENON_TRY(call.Bind({"name", "dtype"}, 0));
  const DataType type = !args[1].is_none()       ? TENON_TRY(ToDataType(args[1]))
                        : call.callee == "T.var" ? ToDataType(args[0]).value_or(kInt32)
                                                 : kInt32;
  if (type == kVoid) return ErrorAt(call.span, "a variable needs a type");
  return Value{VarDeclaration{type}, call.span};
}

// T.const(value, dtype), T.IntImm(dtype, value) and T.FloatImm(dtype, value).
Result CallConstant(const Arguments& call) {
  if (call.positional.size() == 1 && call.keywords.empty())
    return Value{TENON_TRY(ToExpr(call.positional[0])), call.span};
  const auto [type, value] = TENON_TRY(TypeAndValue(call));
  return CallType(type, {call.callee, call.span, {value}});
}

Result CallScalar(const Arguments& call) {
  const Value name = TENON_TRY(call.Bind({"dtype"}, 1))[0];
  const DataType type = TENON_TRY(ToDataType(name));
  if (!type.is_number()) return Mismatch(name, "a number type");
  return Value{VarDeclaration{.type = type, .can_change = true}, call.span};
}

// T.undef may have any value, so it is zero.
Result CallUndefined(const Arguments& call) {
  const Value type = TENON_TRY(call.Bind({"dtype"}, 0))[0];
  const Value zero = IntValue(0, call.span);
  return type.is_none() ? zero : CallCast({"T.cast", call.span, {type, zero}});
}

// For calls that only give TVM a hint or wrap a value for its parser.
Result CallIdentity(const Arguments& call) { return TENON_TRY(call.Operands({"value"}))[0]; }

// T.call_intrin(type, "tir.exp", x) is read as T.exp(x).
Result CallIntrinsic(const Arguments& call) {
  if (call.positional.size() < 2)
    return ErrorAt(call.span, "T.call_intrin takes a type, a name, and the arguments");
  const std::string name = TENON_TRY(ToText(call.positional[1]));
  Arguments named{CanonicalPath(absl::StrCat("T.", name.substr(name.find('.') + 1))), call.span,
                  Tuple(call.positional.begin() + 2, call.positional.end())};
  if (named.callee == call.callee) return UnknownCall(call);
  named.keywords.emplace_back("dtype", call.positional[0]);
  return CallBuiltin(named);
}

Result CallAll(const Arguments& call) {
  return CallPython({call.callee.substr(2), call.span, {{call.positional, call.span}}});
}

Result CallRange(const Arguments& call) { return Value{call.positional, call.span}; }

Result CallIterVar(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"var", "dom", "iter_type", "thread_tag"}, 1));
  const Var var = args[0].AsVar();
  const auto* thread = args[0].As<ThreadName>();
  return Value{ThreadName{args[3].is_none() ? "" : TENON_TRY(ToText(args[3])),
                          var                 ? var.name()
                          : thread != nullptr ? thread->variable
                                              : TENON_TRY(ToText(args[0]))},
               call.span};
}

Result CallEnvThread(const Arguments& call) {
  return Value{ThreadName{TENON_TRY(ToText(TENON_TRY(call.Bind({"thread", "dtype"}, 1))[0]))},
               call.span};
}

// From "llvm -mcpu=x" or {"kind": "llvm", "mcpu": "x"}.
Result CallTarget(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"target", "host"}, 1));
  Target target;
  if (args[0].As<Target>()) {
    target = *args[0].As<Target>();
  } else if (const auto* text = args[0].As<std::string>()) {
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

constexpr Builtin kFunctions[] = {
    {"T.Cast", CallCast},
    {"T.cast", CallCast},
    {"T.reinterpret", CallReinterpret},
    {"T.Select", CallChoice},
    {"T.if_then_else", CallChoice},
    {"T.likely", CallHint},
    {"T.assume", CallHint},
    {"T.Not", CallNot},
    {"T.all", CallAll},
    {"T.any", CallAll},
    {"T.ceildiv", CallCeilDiv},
    {"T.min_value", CallLimit},
    {"T.max_value", CallLimit},
    {"T.infinity", CallLimit},
    {"T.Ramp", CallRamp},
    {"T.Broadcast", CallBroadcast},
    {"T.Shuffle", CallShuffle},
    {"T.Let", CallLet},
    {"T.let", CallLet},
    {"T.load", CallLoad},
    {"T.BufferLoad", CallElement},
    {"T.Buffer", CallBuffer},
    {"T.handle", CallHandle},
    {"T.var", CallVar},
    {"T.Var", CallVar},
    {"T.size_var", CallVar},
    {"TypeVar", CallVar},
    {"T.const", CallConstant},
    {"T.IntImm", CallConstant},
    {"T.FloatImm", CallConstant},
    {"T.undef", CallUndefined},
    {"T.meta_var", CallIdentity},
    {"T.StringImm", CallIdentity},
    {"T.tvm_thread_invariant", CallIdentity},
    {"T.ignore_loop_partition", CallIdentity},
    {"T.call_intrin", CallIntrinsic},
    {"T.local_scalar", CallScalar},
    {"T.Range", CallRange},
    {"T.iter_var", CallIterVar},
    {"T.env_thread", CallEnvThread},
    {"T.target", CallTarget},
};

std::array<absl::Span<const Builtin>, 3> Tables() {
  return {kFunctions, ForeignCalls(), DerivedMaths()};
}

std::vector<std::string> KnownNames() {
  std::vector<std::string> names(std::begin(kStatementNames), std::end(kStatementNames));
  for (const absl::Span<const Builtin> table : Tables()) {
    for (const Builtin& builtin : table) names.emplace_back(builtin.name);
  }
  for (const auto& [name, op] : kBinaryNames) names.push_back(absl::StrCat("T.", name));
  for (int i = 0; i < static_cast<int>(Intrinsic::kReinterpret); ++i)
    names.push_back(absl::StrCat("T.", InfoOf(static_cast<Intrinsic>(i)).name));
  for (const DataType type : {kBool, kInt8, kInt16, kInt32, kInt64, kUInt8, kUInt16, kUInt32,
                              kUInt64, kFloat16, kBFloat16, kFloat32, kFloat64})
    names.push_back(absl::StrCat("T.", type.name()));
  return names;
}

}  // namespace

absl::StatusOr<Value> CallBuiltin(const Arguments& call) {
  std::string_view name = call.callee;
  const bool is_script = absl::ConsumePrefix(&name, "T.");
  if (const auto type = DataType::FromName(name); is_script && type && type->is_number())
    return CallType(*type, call);
  for (const absl::Span<const Builtin> table : Tables()) {
    for (const Builtin& builtin : table) {
      if (builtin.name.back() == call.callee.back() && builtin.name == call.callee)
        return builtin.call(call);
    }
  }
  if (!is_script) return CallPython(call);
  if (const std::optional<BinaryOp> op = FindIn(kBinaryNames, name)) {
    const Tuple args = TENON_TRY(call.Operands({"a", "b"}));
    return ValueOf(TENON_TRY(MakeBinary(*op, args[0], args[1], call.span)));
  }
  if (const auto found = FindIntrinsic(name);
      found && InfoOf(*found).signature != Signature::kOther) {
    const Tuple args =
        TENON_TRY(InfoOf(*found).arity == 1 ? call.Operands({"x"}) : call.Operands({"x", "y"}));
    return Value{TENON_TRY(MakeIntrinsic(*found, args, call.span)), call.span};
  }
  return IsOpaque(call.callee) ? CallOpaque(call) : UnknownCall(call);
}

absl::Status UnknownCall(const Arguments& call) {
  const std::vector<std::string> names = KnownNames();
  if (absl::c_linear_search(names, call.callee))
    return ErrorAt(call.span, absl::StrCat("'", call.callee, "' cannot be used here"));
  return ErrorAt(call.span, absl::StrCat("'", call.callee, "' is unknown"),
                 DidYouMean(call.callee, {names.begin(), names.end()}));
}

}  // namespace tenon::script
