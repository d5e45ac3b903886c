#include "tenon/ir/script/values/buffers.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/script/values/suggestion.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

using Result = absl::StatusOr<Value>;

// A plain constant comes back as it was written, so that Python arithmetic applies.
Value AsWritten(const Expr& expr, const Span& span) {
  return expr.type() == kInt32 && AsInt(expr) ? IntValue(*AsInt(expr), span) : Value{expr, span};
}

Value TupleOf(const std::vector<Expr>& exprs, const Span& span) {
  return {Map(exprs, [&](const Expr& expr) { return AsWritten(expr, span); }), span};
}

absl::Status NoSuchMember(std::string_view name, const Span& span) {
  return ErrorAt(
      span, absl::StrCat("a buffer has no member '", name, "'"),
      DidYouMean(name, {"data", "shape", "strides", "dtype", "elem_offset", "name", "scope",
                        "vload", "vstore", "access_ptr", "ptr_to", "offset_of", "view"}));
}

absl::StatusOr<BufferLoad> Element(const Buffer& buffer, const Value& indices, const Span& span) {
  return BufferLoad{buffer, TENON_TRY(ToIndices(
                                TENON_TRY(SelectElements(buffer, ToItems(indices), span)), span))};
}

Result Load(const Buffer& buffer, const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"begin", "dtype", "predicate"}, 1));
  BufferLoad load = TENON_TRY(Element(buffer, args[0], call.span));
  const DataType present = AccessType(buffer->dtype, load.indices);
  if (const DataType type = args[1].is_none() ? present : TENON_TRY(ToDataType(args[1]));
      type != present) {
    if (load.indices.empty() || type.element() != present)
      return Mismatch(args[1], "a vector of the buffer's type");
    Expr& last = load.indices.back();
    last = Expr(Ramp{last, IntConstant(last.type(), 1), type.lanes}, call.span);
  }
  load.mask = TENON_TRY(ToMask(args[2], AccessType(buffer->dtype, load.indices).lanes));
  return ValueOf(Expr(std::move(load), call.span));
}

Result AccessPointer(const Buffer& buffer, const Arguments& call) {
  const Tuple args =
      TENON_TRY(call.Bind({"access_mask", "ptr_type", "content_lanes", "offset", "extent"}, 1));
  const Expr offset = args[3].is_none() ? Index(0) : TENON_TRY(ToScalarInteger(args[3]));
  return ValueOf(PointerAt(AddressOf(buffer, call.span), offset, buffer->dtype, call.span));
}

// `A.view(...)`: the buffer as another type, or in another shape, where one dimension may be -1.
Result View(const Buffer& buffer, const Arguments& call) {
  if (!buffer->strides.empty())
    return ErrorAt(call.span, "a buffer with strides cannot be viewed",
                   "use T.decl_buffer with data=");
  BufferNode view = *buffer;
  view.is_view = true;
  view.span = call.span;
  const Tuple& args = call.positional;
  if (args.size() == 1 && args[0].As<std::string>()) {
    view.dtype = TENON_TRY(ToDataType(args[0]));
    if (!view.dtype.is_number() || view.shape.empty())
      return Mismatch(args[0], "a number type, for a buffer with dimensions");
    const auto rescale = [&](Expr& count) {
      count =
          FloorDiv(count * buffer->dtype.bytes(), IntConstant(count.type(), view.dtype.bytes()));
    };
    rescale(view.shape.back());
    if (view.elem_offset) rescale(view.elem_offset);
  } else {
    view.shape = TENON_TRY(ToScalarIntegers(args.size() == 1 ? args[0] : Value{args, call.span}));
    const auto is_open = [](const Expr& extent) { return AsInt(extent).value_or(0) < 0; };
    if (absl::c_count_if(view.shape, is_open) > 1)
      return ErrorAt(call.span, "only one dimension can be left over");
    if (const auto open = absl::c_find_if(view.shape, is_open); open != view.shape.end()) {
      const auto product = [](const std::vector<Expr>& shape) {
        return absl::c_accumulate(
            shape, Index(1), [](const Expr& a, const Expr& b) { return a * CastTo(kInt64, b); });
      };
      *open = Index(1);
      *open = FloorDiv(product(buffer->shape), product(view.shape));
    }
  }
  return Value{BufferDeclaration{Buffer(std::move(view))}, call.span};
}

}  // namespace

absl::StatusOr<BufferNode> ReadBufferArguments(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind(
      {"shape", "dtype", "data", "strides", "elem_offset", "scope", "align", "offset_factor",
       "buffer_type", "axis_separators", "annotations", "layout", "name", "byte_offset"},
      1));
  if (!args[11].is_none() && !AreSameConstant(args[11], {std::string("default")}))
    return ErrorAt(args[11].span, "a buffer cannot have a layout other than its strides");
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
  if (!node.strides.empty() && node.strides.size() != node.shape.size())
    return ErrorAt(args[3].span, "a buffer needs one stride for each dimension");
  if (!args[4].is_none()) {
    node.elem_offset = TENON_TRY(ToScalarInteger(args[4]));
  } else if (!args[13].is_none()) {
    const int64_t bytes = TENON_TRY(ToConstantInt(args[13]));
    if (bytes % node.dtype.bytes() != 0) return Mismatch(args[13], "a whole number of elements");
    node.elem_offset = Index(bytes / node.dtype.bytes());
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
  Expr point = TENON_TRY(ToNumber(index));
  if (!point.type().is_integer()) return Mismatch({point, index.span}, "an integer index");
  return Subscript{{std::move(point)}};
}

absl::StatusOr<Selection> SelectElements(const Buffer& buffer, const Tuple& indices,
                                         const Span& span) {
  TENON_TRY(CheckRank(buffer, indices.size(), span));
  Selection selection{buffer};
  selection.subscripts.reserve(indices.size());
  for (const Value& index : indices) selection.subscripts.push_back(TENON_TRY(ToPoint(index)));
  return selection;
}

absl::StatusOr<Expr> ToMask(const Value& value, int lanes) {
  if (value.is_none() || TruthOf(value) == true) return Expr();
  return ToExprOf(kBool.with_lanes(lanes), value);
}

BufferNode ViewOf(const Selection& selection, const Span& span) {
  const Buffer& buffer = selection.buffer;
  BufferNode view{.dtype = buffer->dtype,
                  .scope = buffer->scope,
                  .data = buffer->data,
                  .is_view = true,
                  .span = span};
  const std::vector<Expr> strides = StridesOf(buffer);
  std::vector<Expr> corner;
  for (const auto& [range, is_slice, step] : selection.subscripts) {
    if (is_slice) {
      view.shape.push_back(CeilDiv(range.extent, step));
      view.strides.push_back(strides[corner.size()] * step);
    }
    corner.push_back(range.min);
  }
  view.elem_offset = OffsetOf(buffer, corner);
  return view;
}

absl::StatusOr<Value> MemberOf(const Buffer& buffer, std::string_view name, const Span& span) {
  if (name == "data") return Value{buffer->data, span};
  if (name == "shape") return TupleOf(buffer->shape, span);
  if (name == "ndim") return IntValue(buffer->shape.size(), span);
  if (name == "size")
    return AsWritten(absl::c_accumulate(buffer->shape, Index(1),
                                        [](const Expr& count, const Expr& extent) {
                                          return count * CastTo(kInt64, extent);
                                        }),
                     span);
  if (name == "strides")
    return TupleOf(buffer->strides.empty() ? StridesOf(buffer) : buffer->strides, span);
  if (name == "dtype") return Value{buffer->dtype.name(), span};
  if (name == "name") return Value{buffer->name, span};
  if (name == "elem_offset")
    return buffer->elem_offset ? AsWritten(buffer->elem_offset, span) : IntValue(0, span);
  return NoSuchMember(name, span);
}

absl::StatusOr<Value> CallMethod(const Buffer& buffer, const Arguments& call) {
  const std::string& name = call.callee;
  if (name == "vload") return Load(buffer, call);
  if (name == "access_ptr") return AccessPointer(buffer, call);
  if (name == "view") return View(buffer, call);
  if (name == "scope") return Value{buffer->scope, call.span};
  if (name != "ptr_to" && name != "offset_of") return NoSuchMember(name, call.span);
  const BufferLoad element =
      TENON_TRY(Element(buffer, TENON_TRY(call.Bind({"indices"}, 1))[0], call.span));
  if (name == "offset_of") return TupleOf({OffsetOf(buffer, element.indices)}, call.span);
  return ValueOf(Expr(Call{kHandle, Intrinsic::kAddressOf, {Expr(element, call.span)}}, call.span));
}

}  // namespace tenon::script
