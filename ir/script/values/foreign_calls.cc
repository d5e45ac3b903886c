#include "tenon/ir/script/values/foreign_calls.h"

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

using Result = absl::StatusOr<Value>;

constexpr std::string_view kOpaqueFamilies[] = {"T.ptx",
                                                "T.cuda.",
                                                "T.cuda_",
                                                "T.mma_",
                                                "T.nki.",
                                                "T.nki_",
                                                "T.nvshmem",
                                                "T.metal.",
                                                "T.webgpu.",
                                                "T.simdgroup_",
                                                "T.cooperative_tensor_",
                                                "T.anylist_",
                                                "T.texture2d_",
                                                "T.dma_",
                                                "T.call_llvm_",
                                                "T.call_spirv_",
                                                "T.tvm_call_",
                                                "T.tvm_stack_"};

// The other opaque calls, each with the type that it has unless the call gives one.
constexpr std::pair<std::string_view, DataType> kOpaqueNames[] = {
    {"T.call_packed", kInt32},
    {"T.call_packed_lowered", kInt32},
    {"T.call_cpacked", kInt32},
    {"T.call_cpacked_lowered", kInt32},
    {"T.call_kernel", kInt32},
    {"T.call_ffi_kernel", kInt32},
    {"T.tvm_struct_set", kInt32},
    {"T.tvm_throw_last_error", kHandle},
    {"T.tvm_check_return", kInt32},
    {"T.tvm_context_id", kInt32},
    {"T.tvm_static_handle", kHandle},
    {"T.tvm_tuple", kHandle},
    {"T.tvm_stack_alloca", kHandle},
    {"T.tvm_stack_make_array", kHandle},
    {"T.tvm_stack_make_shape", kHandle},
    {"T.tvm_global_barrier_kinit", kInt32},
    {"T.TVMBackendAllocWorkspace", kHandle},
    {"T.TVMBackendFreeWorkspace", kInt32},
    {"T.lookup_param", kHandle},
    {"T.start_profile_intrinsic", kHandle},
    {"T.end_profile_intrinsic", kHandle},
    {"T.nd_mem_alloc_with_scope", kHandle},
    {"T.mem_copy", kInt32},
    {"T.type_annotation", kHandle},
    {"T.tvm_load_matrix_sync", kHandle},
    {"T.tvm_store_matrix_sync", kHandle},
    {"T.tvm_mma_sync", kHandle},
    {"T.tvm_bmma_sync", kHandle},
    {"T.tvm_fill_fragment", kHandle},
    {"T.create_barriers", kVoid},
    {"T.make_filled_simdgroup_matrix", kHandle},
    {"T.llvm_lookup_intrinsic_id", kInt32},
    {"T.vscale", kInt32},
    {"T.intrin_test", kInt32},
};

absl::StatusOr<Expr> ToArgument(const Value& value) {
  return value.As<Buffer>() ? WholeBuffer(*value.As<Buffer>(), value.span) : ToExpr(value);
}

absl::StatusOr<Expr> ToHandle(const Value& value) {
  if (value.As<Buffer>()) return AddressOf(*value.As<Buffer>(), value.span);
  if (value.As<std::string>()) return Mismatch(value, "a pointer");
  return ToExprOf(kHandle, value);
}

// The oldest dialect gives the type last, as `dtype=`.
Result CallExtern(const Arguments& call) {
  const Value* last = call.Keyword("dtype");
  const size_t name = last != nullptr ? 0 : 1;
  if (call.positional.size() <= name || call.keywords.size() + name > 1)
    return ErrorAt(call.span, "T.call_extern takes a type, a C function's name, and its arguments");
  const DataType type = TENON_TRY(ToDataType(last != nullptr ? *last : call.positional[0]));
  std::vector<Expr> args;
  for (const Value& arg : call.positional | std::views::drop(name + 1))
    args.push_back(TENON_TRY(arg.As<Buffer>() ? ToHandle(arg) : ToExpr(arg)));
  return ValueOf(NamedCall(Intrinsic::kCallExtern, type, TENON_TRY(ToText(call.positional[name])),
                           std::move(args), call.span));
}

Result CallAddressOf(const Arguments& call) {
  const Value place = TENON_TRY(call.Operands({"element"}))[0];
  if (place.As<Buffer>()) return ValueOf(AddressOf(*place.As<Buffer>(), call.span));
  const Expr element = TENON_TRY(ToExpr(place));
  if (const auto* flat = element.As<FlatLoad>(); flat != nullptr && !flat->index.type().is_vector())
    return Value{PointerAt(flat->data, flat->index, flat->element, call.span), call.span};
  if (!element.As<BufferLoad>()) return Mismatch(place, "an element of a buffer");
  return ValueOf(Expr(Call{kHandle, Intrinsic::kAddressOf, {element}}, call.span));
}

Result CallAccessPointer(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Operands({"ptype", "data", "offset", "extent", "rw_mask"}));
  const DataType element =
      args[0].As<Expr>() ? args[0].As<Expr>()->type() : TENON_TRY(ToDataType(args[0]));
  const Expr data = TENON_TRY(ToHandle(args[1]));
  return Value{PointerAt(data, TENON_TRY(ToScalarInteger(args[2])), element, call.span), call.span};
}

Result CallPointerAt(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Operands({"handle", "offset"}));
  const Expr data = TENON_TRY(ToHandle(args[0]));
  return Value{PointerAt(data, TENON_TRY(ToScalarInteger(args[1])), kUInt8, call.span), call.span};
}

Result CallIsNull(const Arguments& call) {
  return ValueOf(Expr(
      Call{kBool, Intrinsic::kIsNull, {TENON_TRY(ToHandle(TENON_TRY(call.Operands({"x"}))[0]))}},
      call.span));
}

Result CallStructGet(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"arr", "index", "field", "dtype"}, 4));
  const Expr source = TENON_TRY(ToHandle(args[0]));
  return ValueOf(
      Expr(Call{TENON_TRY(ToDataType(args[3])),
                Intrinsic::kStructGet,
                {source, TENON_TRY(ToScalarInteger(args[1])), TENON_TRY(ToScalarInteger(args[2]))}},
           call.span));
}

Result CallPrefetch(const Arguments& call) {
  // TVM's two forms, of a region and with LLVM's operands, are only hints.
  if (call.positional.size() == 4 ||
      (call.positional.size() == 2 && call.positional[1].As<Tuple>()))
    return IntValue(0, call.span);
  const Tuple args = TENON_TRY(call.Operands({"data", "byte_offset"}));
  const Expr offset = CastTo(kInt64, TENON_TRY(ToScalarInteger(args[1])));
  return ValueOf(
      Expr(Call{kInt32, Intrinsic::kPrefetch, {TENON_TRY(ToPointer(args[0])), offset}}, call.span));
}

Result CallStorageSync(const Arguments& call) {
  // The arguments after the scope concern a barrier across the whole device, and are ignored.
  const std::string scope = TENON_TRY(
      ToText(TENON_TRY(call.Bind({"storage_scope", "is_load", "num_blocks", "dtype"}, 1))[0]));
  return ValueOf(
      Expr(Call{kInt32, Intrinsic::kStorageSync, {Expr(StringConstant{scope})}}, call.span));
}

// The element may be given as it is, or by its T.address_of.
Result CallAtomic(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Operands({"element", "value"}));
  Expr place = TENON_TRY(ToExpr(args[0]));
  if (const Call* address = AsCall(place, Intrinsic::kAddressOf)) place = Expr(address->args[0]);
  const DataType type = place.type();
  if (!place.As<BufferLoad>() || place.As<BufferLoad>()->mask || !HasAtomics(type))
    return Mismatch(args[0], "one element of a buffer of 32- or 64-bit numbers");
  const Intrinsic callee = *FindIntrinsic(absl::StripPrefix(call.callee, "T."));
  return ValueOf(Expr(Call{type, callee, {place, TENON_TRY(ToExprOf(type, args[1]))}}, call.span));
}

Result CallAllReduce(const Arguments& call) {
  const Tuple& args = call.positional;
  const int64_t count = args.empty() ? 0 : TENON_TRY(ToConstantInt(args[0]));
  if (count < 1 || count > (static_cast<int64_t>(args.size()) - 2) / 2)
    return ErrorAt(call.span,
                   "T.tvm_thread_allreduce takes a count, that many values, a condition, that many "
                   "places for the results, and the threads");
  Call node{kHandle, Intrinsic::kAllReduce, {IntConstant(kUInt32, count)}};
  for (int64_t i = 1; i < args.size(); ++i) {
    const bool is_place = i > count + 1 && i <= 2 * count + 1;
    const Expr& arg = node.args.emplace_back(TENON_TRY(i <= count       ? ToNumber(args[i])
                                                       : i == count + 1 ? ToScalarCondition(args[i])
                                                       : is_place ? ToExpr(args[i])
                                                                  : ToScalarInteger(args[i])));
    if (is_place && !arg.As<BufferLoad>() && !arg.As<FlatLoad>()) TENON_TRY(ToPointer(args[i]));
  }
  return ValueOf(Expr(std::move(node), call.span));
}

Result CallShuffle(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Operands({"mask", "value", "lane", "width", "warp_size"}));
  const Expr value = TENON_TRY(ToNumber(args[1]));
  Call node{value.type(), *FindIntrinsic(absl::StripPrefix(call.callee, "T."))};
  for (const Value& arg : args)
    node.args.push_back(&arg == &args[1] ? value : TENON_TRY(ToScalarInteger(arg)));
  return ValueOf(Expr(std::move(node), call.span));
}

Result CallByValue(const Arguments& call) {
  if (call.positional.empty() || !call.positional[0].As<Callee>())
    return ErrorAt(call.span, "T.call_tir takes a kernel, and its arguments");
  return CallFunction(
      *call.positional[0].As<Callee>(),
      {call.callee, call.span, Tuple(call.positional.begin() + 1, call.positional.end())});
}

Result CallActiveMask(const Arguments& call) {
  TENON_TRY(call.Operands({}));
  return Value{IntConstant(kUInt32, UINT32_MAX), call.span};
}

constexpr Builtin kForeign[] = {
    {"T.call_extern", CallExtern},
    {"T.call_tir", CallByValue},
    {"T.address_of", CallAddressOf},
    {"T.tvm_access_ptr", CallAccessPointer},
    {"T.handle_add_byte_offset", CallPointerAt},
    {"T.isnullptr", CallIsNull},
    {"T.tvm_struct_get", CallStructGet},
    {"T.prefetch", CallPrefetch},
    {"T.tvm_storage_sync", CallStorageSync},
    {"T.atomic_add", CallAtomic},
    {"T.atomic_min", CallAtomic},
    {"T.atomic_max", CallAtomic},
    {"T.tvm_thread_allreduce", CallAllReduce},
    {"T.tvm_warp_shuffle", CallShuffle},
    {"T.tvm_warp_shuffle_up", CallShuffle},
    {"T.tvm_warp_shuffle_down", CallShuffle},
    {"T.tvm_warp_shuffle_xor", CallShuffle},
    {"T.tvm_warp_activemask", CallActiveMask},
    {"T.call_packed", CallOpaque},
};

// A keyword, a list or None is kept as an opaque call whose name says which; the printer knows
// them.
absl::StatusOr<Expr> ToOpaqueArgument(const Value& value) {
  if (value.is_none()) return NamedCall(Intrinsic::kOpaque, kVoid, "None", {}, value.span);
  if (value.As<Imported>())
    return Expr(StringConstant{TENON_TRY(ToDataType(value)).name()}, value.span);
  if (!value.As<Tuple>()) return ToArgument(value);
  std::vector<Expr> items = TENON_TRY(TryMap(*value.As<Tuple>(), ToOpaqueArgument));
  return NamedCall(Intrinsic::kOpaque, kVoid, "[]", std::move(items), value.span);
}

}  // namespace

absl::Span<const Builtin> ForeignCalls() { return kForeign; }

bool IsOpaque(std::string_view path) {
  return FindIn(kOpaqueNames, path) ||
         absl::c_any_of(kOpaqueFamilies,
                        [&](std::string_view family) { return path.starts_with(family); });
}

absl::StatusOr<Value> CallOpaque(const Arguments& call) {
  DataType type = FindIn(kOpaqueNames, call.callee).value_or(kInt32);
  // Most of the families give their type first. It may be one that only their hardware has.
  const auto take_type = [&](const Value& name) { type = ToDataType(name).value_or(type); };
  const bool is_named =
      absl::StrContains(call.callee, "packed") || call.callee.starts_with("T.tvm_stack_");
  if (!is_named && !call.positional.empty()) take_type(call.positional[0]);
  std::vector<Expr> args = TENON_TRY(TryMap(call.positional, ToOpaqueArgument));
  for (const auto& [keyword, value] : call.keywords) {
    if (keyword == "dtype") take_type(value);
    args.push_back(NamedCall(Intrinsic::kOpaque, kVoid, keyword + "=",
                             {TENON_TRY(ToOpaqueArgument(value))}, value.span));
  }
  return ValueOf(NamedCall(Intrinsic::kOpaque, type, call.callee, std::move(args), call.span));
}

absl::StatusOr<Value> CallFunction(const Callee& callee, const Arguments& call) {
  if (call.positional.size() != callee.parameters.size() ||
      call.keywords.size() > (call.Keyword("dtype") != nullptr))
    return ErrorAt(call.span, absl::StrCat("'", callee.name, "' takes ", callee.parameters.size(),
                                           " argument(s), without keywords"));
  std::vector<Expr> args;
  for (const DataType type : callee.parameters) {
    const Value& arg = call.positional[args.size()];
    args.push_back(TENON_TRY(type.is_number() ? ToExprOf(type, arg) : ToArgument(arg)));
  }
  return ValueOf(
      NamedCall(Intrinsic::kCallFunction, callee.result, callee.name, std::move(args), call.span));
}

}  // namespace tenon::script
