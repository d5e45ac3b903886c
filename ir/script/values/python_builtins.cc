#include "tenon/ir/script/values/python_builtins.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/values/buffers.h"
#include "tenon/ir/script/values/number_and_string_literals.h"
#include "tenon/ir/script/values/operators.h"
#include "tenon/ir/span.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

using Result = absl::StatusOr<Value>;

constexpr int64_t kMaxRangeLength = 1 << 16;
// sum(), all() and their like nest one level for each item, so this bounds the result's depth.
constexpr size_t kMaxJoinedItems = 500;

absl::StatusOr<Tuple> ToTuple(const Value& value) {
  if (!value.As<Tuple>()) return Mismatch(value, "a tuple");
  return *value.As<Tuple>();
}

Result Extreme(const Arguments& call) {
  const Tuple items = call.positional.size() == 1 ? ToItems(call.positional[0]) : call.positional;
  if (items.empty()) return ErrorAt(call.span, absl::StrCat(call.callee, " needs a value"));
  Value best = items.front();
  for (const Value& item : items | std::views::drop(1)) {
    const Value wins =
        TENON_TRY(ApplyBinary(call.callee == "min" ? "<" : ">", item, best, call.span));
    if (!wins.As<Literal>()) {
      const BinaryOp op = call.callee == "min" ? BinaryOp::kMin : BinaryOp::kMax;
      best = ValueOf(TENON_TRY(MakeBinary(op, best, item, call.span)));
    } else if (*TruthOf(wins)) {
      best = item;
    }
  }
  return best;
}

Result RangeOf(const Arguments& call) {
  Tuple args = TENON_TRY(call.Bind({"start", "stop", "step"}, 1));
  if (args[1].is_none()) args[1] = std::exchange(args[0], IntValue(0, call.span));
  const int64_t stop = TENON_TRY(ToConstantInt(args[1]));
  const int64_t step = args[2].is_none() ? 1 : TENON_TRY(ToConstantInt(args[2]));
  Tuple items;
  for (__int128 i = TENON_TRY(ToConstantInt(args[0])); step < 0 ? i > stop : i < stop; i += step) {
    if (items.size() == kMaxRangeLength)
      return ErrorAt(call.span, absl::StrCat("this range is too long to be a list: it has over ",
                                             kMaxRangeLength, " items"));
    items.push_back(IntValue(i, call.span));
  }
  return Value{std::move(items), call.span};
}

Result Zipped(const Arguments& call) {
  const std::vector<Tuple> columns = TENON_TRY(TryMap(call.positional, ToTuple));
  Tuple rows;
  const auto goes_on = [&](const Tuple& column) { return rows.size() < column.size(); };
  while (!columns.empty() && absl::c_all_of(columns, goes_on)) {
    Tuple row;
    if (call.callee == "enumerate") row.push_back(IntValue(rows.size(), call.span));
    for (const Tuple& column : columns) row.push_back(column[rows.size()]);
    rows.push_back({std::move(row), call.span});
  }
  return Value{std::move(rows), call.span};
}

Result Joined(std::string_view op, const Tuple& items, const Value& if_empty) {
  if (items.size() > kMaxJoinedItems)
    return ErrorAt(if_empty.span, absl::StrCat("this joins over ", kMaxJoinedItems, " items"));
  Value total = items.empty() ? if_empty : items.front();
  for (const Value& item : items | std::views::drop(1))
    total = TENON_TRY(ApplyBinary(op, total, item, if_empty.span));
  return total;
}

// Python's conversions, `abs`, and the functions of `math`.
Result OnNumber(const Arguments& call, const Value& x) {
  const std::string_view name = call.callee;
  const auto literal = [&](const Scalar& number) { return Value{Literal{number}, call.span}; };
  if (name == "float" && x.As<std::string>()) return literal(TENON_TRY(ParseFloat(x)));
  const auto* known = x.As<Literal>();
  if (name == "int" || name == "float" || name == "bool") {
    const DataType type = name == "int" ? kInt64 : name == "bool" ? kBool : kFloat64;
    return known != nullptr ? literal(known->number.CastTo(type))
                            : ValueOf(TENON_TRY(ToExprOf(type, x)));
  }
  const Intrinsic maths =
      name == "abs" ? Intrinsic::kAbs : *FindIntrinsic(absl::StripPrefix(name, "math."));
  const bool rounds = maths >= Intrinsic::kFloor && maths <= Intrinsic::kRound;
  if (known == nullptr) {
    const Value result = ValueOf(TENON_TRY(MakeIntrinsic(maths, {x}, call.span)));
    return rounds ? ValueOf(TENON_TRY(ToExprOf(kInt64, result))) : result;
  }
  if (name == "abs") return literal(Compute(maths, known->number, known->number));
  const Scalar real = known->number.CastTo(kFloat64);
  return literal(Compute(maths, real, real).CastTo(rounds ? kInt64 : kFloat64));
}

bool IsKnown(std::string_view name) {
  if (!absl::ConsumePrefix(&name, "math.")) return absl::c_linear_search(kPythonFunctions, name);
  const std::optional<Intrinsic> maths = FindIntrinsic(name);
  return name == "prod" ||
         (maths && InfoOf(*maths).arity == 1 && InfoOf(*maths).signature == Signature::kFloat);
}

}  // namespace

absl::StatusOr<Value> CallPython(const Arguments& call) {
  const std::string_view name = call.callee;
  const Span& span = call.span;
  if (!IsKnown(name))
    return ErrorAt(span,
                   absl::StrCat("'", name, "' is not a function that gives a value in a script"));
  if (name == "min" || name == "max") return Extreme(call);
  if (name == "range") return RangeOf(call);
  if (name == "zip") return Zipped(call);
  const Value x = TENON_TRY(call.Bind({"x"}, 1))[0];
  if (name == "enumerate") return Zipped({call.callee, span, {x}});
  if (name == "str") return Value{TENON_TRY(PythonStr(x)), span};
  if (const auto* buffer = x.As<Buffer>(); name == "len" && buffer && !(*buffer)->shape.empty())
    return TENON_TRY(MemberOf(*buffer, "shape", span)).As<Tuple>()->front();
  if (name == "len") return IntValue(TENON_TRY(ToTuple(x)).size(), span);
  if (name == "list" || name == "tuple" || name == "reversed") {
    Tuple items = TENON_TRY(ToTuple(x));
    if (name == "reversed") absl::c_reverse(items);
    return Value{std::move(items), span};
  }
  if (name == "sum") return Joined("+", TENON_TRY(ToTuple(x)), IntValue(0, span));
  if (name == "math.prod") return Joined("*", TENON_TRY(ToTuple(x)), IntValue(1, span));
  if (name == "all" || name == "any")
    return Joined(name == "all" ? "and" : "or", TENON_TRY(ToTuple(x)),
                  BoolValue(name == "all", span));
  return OnNumber(call, x);
}

}  // namespace tenon::script
