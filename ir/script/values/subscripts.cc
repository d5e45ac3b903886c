#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/python/lexer.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/values/buffers.h"
#include "tenon/ir/script/values/builtins.h"
#include "tenon/ir/script/values/evaluator.h"
#include "tenon/ir/script/values/operators.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/try.h"

namespace tenon::script {

// The part of the evaluator that reads `x[...]`.

absl::StatusOr<Value> Evaluator::EvaluateSubscript(const Syntax& subscript) {
  const Value object = TENON_TRY(Evaluate(subscript[0]));
  if (const auto* buffer = object.As<Buffer>()) return SubscriptBuffer(*buffer, subscript);
  const bool is_slice = subscript[1].form == Form::kSlice;
  if (object.As<Tuple>() && is_slice) return SliceTuple(*object.As<Tuple>(), subscript[1]);
  // In older scripts T.allocate gives a buffer, so its pointer takes a buffer's subscripts too.
  if (const Buffer buffer = BufferBehind(object);
      buffer && object.As<Expr>() && (is_slice || subscript[1].form == Form::kTuple))
    return SubscriptBuffer(buffer, subscript);
  const Value index = TENON_TRY(Evaluate(subscript[1]));
  const Span span = SpanOf(subscript);
  if (const auto* dict = object.As<Dict>()) {
    for (size_t i = dict->keys.size(); i-- > 0;) {
      if (AreSameConstant(dict->keys[i], index)) return Value{dict->values[i].held, span};
    }
    return Mismatch(index, "a key of the dict");
  }
  if (const auto* tuple = object.As<Tuple>()) {
    const int64_t size = tuple->size();
    const int64_t position = TENON_TRY(ToConstantInt(index));
    if (position < -size || position >= size)
      return Mismatch(index, absl::StrCat("an index below ", size));
    return Value{(*tuple)[(position + size) % size].held, span};
  }
  if (const auto* imported = object.As<Imported>();
      imported != nullptr && (imported->path == "T.Buffer" || imported->path == "T.handle")) {
    Arguments call{imported->path, span, ToItems(index)};
    // Python reads `T.Buffer[(4, 8)]` as `T.Buffer[4, 8]`, so items with no type are one shape.
    const auto is_type = [](const Value& item) { return ToDataType(item).ok(); };
    if (imported->path == "T.Buffer" && absl::c_none_of(call.positional, is_type) &&
        (call.positional.empty() || !call.positional[0].As<Tuple>()))
      call.positional = {index};
    return CallBuiltin(call);
  }
  const auto pointer = pointees_.find(object.AsVar());
  if (pointer == pointees_.end()) {
    if (object.As<Expr>() && object.As<Expr>()->type() == kHandle) {
      return Error(subscript[0], "a handle cannot be indexed",
                   "give it a buffer with T.match_buffer");
    }
    return Mismatch(object, "a buffer");
  }
  const Expr offset = TENON_TRY(ToPoint(index)).range.min;
  const DataType element = pointer->second.element;
  return ValueOf(Expr(
      FlatLoad{offset.type().is_vector() ? element.element() : element, pointer->first, offset},
      span));
}

absl::StatusOr<Value> Evaluator::SliceTuple(const Tuple& tuple, const Syntax& slice) {
  if (slice[2]) return Error(slice[2], "a tuple's slice cannot have a step");
  const int64_t size = tuple.size();
  std::array<int64_t, 2> ends = {0, size};
  for (size_t i = 0; i < ends.size(); ++i) {
    if (slice[i]) ends[i] = TENON_TRY(ToConstantInt(TENON_TRY(Evaluate(slice[i]))));
    ends[i] =
        std::clamp<int64_t>(ends[i] < 0 ? ends[i] + size : ends[i], i == 0 ? 0 : ends[0], size);
  }
  return Value{Tuple(tuple.begin() + ends[0], tuple.begin() + ends[1]), SpanOf(slice)};
}

absl::StatusOr<Value> Evaluator::SubscriptBuffer(const Buffer& buffer, const Syntax& subscript) {
  const Syntax& index = subscript[1];
  const Span span = SpanOf(subscript);
  const std::span<const Syntax> items =
      index.form == Form::kTuple ? std::span(index.parts) : std::span(&index, 1);
  if (absl::c_none_of(items, [](const Syntax& item) { return item.form == Form::kSlice; })) {
    const Value indices = TENON_TRY(Evaluate(index));
    const auto* several = indices.As<Tuple>();
    return Value{TENON_TRY(several != nullptr ? SelectElements(buffer, *several, span)
                                              : SelectElements(buffer, {indices}, span)),
                 span};
  }
  TENON_TRY(CheckRank(buffer, items.size(), span));
  Selection selection{buffer};
  for (size_t d = 0; d < items.size(); ++d) {
    selection.subscripts.push_back(TENON_TRY(EvaluateSlice(items[d], buffer->shape[d])));
  }
  return Value{std::move(selection), span};
}

absl::StatusOr<Subscript> Evaluator::EvaluateSlice(const Syntax& slice, const Expr& extent) {
  if (slice.form != Form::kSlice) return ToPoint(TENON_TRY(Evaluate(slice)));
  const Span span = SpanOf(slice);
  const Value start = slice[0] ? TENON_TRY(Evaluate(slice[0])) : IntValue(0, span);
  const Value stop = slice[1] ? TENON_TRY(Evaluate(slice[1])) : Value{extent, span};
  const int64_t step = slice[2] ? TENON_TRY(ToConstantInt(TENON_TRY(Evaluate(slice[2])))) : 1;
  if (step < 1) return Error(slice[2], "a slice's step must be positive");
  return Subscript{TENON_TRY(MakeRange(start, stop, span)), true, step};
}

}  // namespace tenon::script
