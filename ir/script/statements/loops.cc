#include "tenon/ir/script/statements/loops.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/values/evaluator.h"
#include "tenon/ir/script/values/operators.h"
#include "tenon/ir/script/values/suggestion.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

constexpr std::pair<std::string_view, LoopKind> kLoopKinds[] = {
    {"range", LoopKind::kSerial},        {"T.serial", LoopKind::kSerial},
    {"T.parallel", LoopKind::kParallel}, {"T.vectorized", LoopKind::kVectorized},
    {"T.unroll", LoopKind::kUnrolled},   {"T.thread_binding", LoopKind::kThreadBound},
};

// A stepped loop counts its iterations, and derives the variable.
absl::Status OpenSteppedLoop(const std::string& name, const Tuple& args, DataType type, For loop,
                             const Span& span, BodyBuilder& builder) {
  if (!type.is_signed() || type.bits < 32 ||
      TENON_TRY(ToScalarInteger(args[2])).type().bits > type.bits)
    type = kInt64;
  const auto bound = [&](const Value& value) {
    return ToExprOf(type, builder.BindLoads(name, value));
  };
  const Expr start = TENON_TRY(bound(args[0]));
  const Expr stop = TENON_TRY(bound(args[1]));
  const Expr step = TENON_TRY(bound(args[2]));
  const std::optional<int64_t> known = AsInt(step);
  if (known && (*known == 0 || *known < -INT32_MAX || *known > INT32_MAX))
    return Mismatch(args[2], "a nonzero 32-bit step");
  const Expr zero = IntConstant(type, 0);
  const Expr count = known ? CeilDiv(*known < 0 ? start - stop : stop - start, std::abs(*known))
                           : zero - FloorDiv(start - stop, step);
  const Var counter = TENON_TRY(builder.OpenLoop(name, {zero, count}, std::move(loop), span));
  return builder.EmitLet(name, start + counter * step, span);
}

absl::Status OpenLoop(const std::string& name, LoopKind kind, const Arguments& call,
                      const Span& span, BodyBuilder& builder) {
  const bool is_thread = kind == LoopKind::kThreadBound;
  Tuple args = TENON_TRY(
      call.Bind({"start", "stop", is_thread ? "thread" : "step", "annotations", "unroll"}, 1));
  if (kind == LoopKind::kSerial && TruthOf(args[4]) == true) kind = LoopKind::kUnrolled;
  if (is_thread && args[1].As<std::string>()) std::swap(args[1], args[2]);
  if (args[1].is_none()) args[1] = std::exchange(args[0], IntValue(0, span));
  For loop{.kind = kind, .annotations = TENON_TRY(ToAnnotations(args[3]))};
  if (is_thread) loop.thread = TENON_TRY(ToText(args[2]));
  const Range range = TENON_TRY(MakeRange(args[0], args[1], call.span));
  if (!is_thread && !args[2].is_none() && !IsInt(TENON_TRY(ToScalarInteger(args[2])), 1))
    return OpenSteppedLoop(name, args, range.min.type(), std::move(loop), span, builder);
  return builder.OpenLoop(name, range, std::move(loop), span).status();
}

absl::Status OpenGrid(const Syntax& target, const Arguments& call, BodyBuilder& builder) {
  Evaluator& evaluator = builder.evaluator();
  const std::span<const Syntax> names =
      target.form == Form::kTuple ? std::span(target.parts) : std::span(&target, 1);
  const size_t count = call.positional.size();
  const bool is_plain =
      absl::c_all_of(names, [](const Syntax& name) { return name.form == Form::kName; });
  if (is_plain && target.form == Form::kTuple && names.size() != count)
    return evaluator.Error(target,
                           absl::StrCat(count, " loop(s) need as many names, not ", names.size()));
  const bool is_one_each = is_plain && names.size() == count;
  Tuple vars;
  for (size_t i = 0; i < count; ++i) {
    const Span span = evaluator.SpanOf(is_one_each ? names[i] : target);
    const Value& extent = call.positional[i];
    const Tuple* ends = extent.As<Tuple>();
    if (ends != nullptr && ends->size() != 2)
      return Mismatch(extent, "an extent, or (start, stop)");
    const Range range = TENON_TRY(ends != nullptr ? MakeRange(ends->front(), ends->back(), span)
                                                  : MakeRange(IntValue(0, span), extent, span));
    // A loop with no name of its own gets one that no script can write.
    vars.push_back({TENON_TRY(builder.OpenLoop(is_one_each ? names[i].word : absl::StrCat("i ", i),
                                               range, {}, span)),
                    span});
  }
  return is_one_each ? absl::OkStatus() : evaluator.Assign(target, {vars, call.span});
}

}  // namespace

absl::Status OpenLoops(const Syntax& stmt, BodyBuilder& builder) {
  Evaluator& evaluator = builder.evaluator();
  const std::string callee = evaluator.PathOf(stmt[1]);
  const std::optional<LoopKind> kind = FindIn(kLoopKinds, callee);
  if (!kind && callee != "T.grid") {
    std::vector<std::string_view> known = {"T.grid"};
    for (const auto& entry : kLoopKinds) known.push_back(entry.first);
    const std::string guess = callee.empty() ? "" : DidYouMean(callee, known);
    return evaluator.Error(
        stmt[1], "a kernel cannot loop over this",
        guess.empty() ? absl::StrCat("use one of ", absl::StrJoin(known, ", ")) : guess);
  }
  const Arguments call = TENON_TRY(evaluator.EvaluateArguments(stmt[1]));
  if (callee == "T.grid") return OpenGrid(stmt[0], call, builder);
  const Syntax& name =
      stmt[0].form == Form::kTuple && stmt[0].parts.size() == 1 ? stmt[0][0] : stmt[0];
  if (name.form != Form::kName) return evaluator.Error(name, "one loop needs one name");
  return OpenLoop(name.word, *kind, call, evaluator.SpanOf(name), builder);
}

}  // namespace tenon::script
