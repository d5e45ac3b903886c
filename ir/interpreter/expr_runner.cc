#include "tenon/ir/interpreter/expr_runner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/functional/overload.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dlpack/dlpack.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/semantics/assertion.h"
#include "tenon/ir/semantics/c_functions.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/semantics/match_buffer.h"
#include "tenon/ir/visit.h"
#include "tenon/support/check.h"
#include "tenon/support/diagnostic.h"

namespace tenon::interpreter {
namespace {

Lanes Zeros(DataType type) {
  return Lanes(type.lanes, {Scalar::FromBits(type.bits == 0 ? kInt32 : type.element(), 0)});
}

// Wraps on overflow, which a wild index can cause. The offset is then checked against the memory.
int64_t MultiplyAdd(uint64_t a, uint64_t b, uint64_t c) { return static_cast<int64_t>(a * b + c); }

template <class T>
T* AsPointer(int64_t address) {
  return std::bit_cast<T*>(address);
}

}  // namespace

void ExprRunner::Fail(const Span& span, std::string_view message) {
  if (status_.ok()) status_ = ErrorAt(Diagnostic::kFailedCall, span, message);
}

void ExprRunner::Fail(const Span& span, const Assert& failed) {
  Diagnostic failure = FailureOf(failed, span);
  for (const Expr& value : failed.values) {
    std::string& text = absl::StrContains(failure.message, '\1') ? failure.message : failure.hint;
    const int64_t bits = RunInt(value);
    text.replace(text.find('\1'), 1,
                 value.type() == kHandle ? AsPointer<const char>(bits) : absl::StrCat(bits));
  }
  status_.Update(failure.ToStatus());
}

Lanes ExprRunner::Run(const Expr& expr) {
  return expr.Match(absl::Overload{
      [&](const Variable& e) {
        const auto found = values_.find(expr);
        if (found != values_.end()) return found->second;
        Fail(expr.span(), absl::StrCat("'", e.name, "' has no value"));
        return Zeros(e.type);
      },
      [&](const Constant& e) { return Lanes{{e.value}}; },
      [&](const StringConstant&) { return Lanes{{AddressFor(expr)}}; },
      [&](const Cast& e) {
        Lanes lanes = Run(e.value);
        for (Lane& lane : lanes)
          lane = CastWithTolerance(lane.value.CastTo(e.type.element()), lane, rules_);
        return lanes;
      },
      [&](const Binary& e) { return Run(e); },
      [&](const Not& e) {
        Lanes lanes = Run(e.value);
        for (Lane& lane : lanes) lane.value = Scalar::FromBool(lane.value.bits() == 0);
        return lanes;
      },
      [&](const Select& e) {
        const Lanes condition = Run(e.condition);
        const Lanes if_true = Run(e.if_true);
        Lanes lanes = Run(e.if_false);
        for (size_t i = 0; i < lanes.size(); ++i) {
          const Lane& test = condition[i % condition.size()];
          lanes[i] = ChosenBy(test, test.value.bits() != 0 ? if_true[i] : lanes[i]);
        }
        return lanes;
      },
      [&](const Let& e) {
        Bind(e.var, Run(e.value));
        return Run(e.body);
      },
      [&](const Call& e) {
        const std::optional<Atomic> atomic = MatchAtomic(expr);
        return atomic ? Run(*atomic, expr.span()) : Run(e, expr.span());
      },
      [&](const Ramp& e) {
        Lanes lanes = Run(e.base);
        const Scalar stride = Run(e.stride)[0].value;
        while (lanes.size() < e.lanes)
          lanes.push_back({Compute(BinaryOp::kAdd, lanes.back().value, stride)});
        return lanes;
      },
      [&](const Broadcast& e) { return Lanes(e.lanes, Run(e.value)[0]); },
      [&](const Shuffle& e) {
        Lanes all;
        for (const Expr& vector : e.vectors) {
          const auto* load = vector.As<BufferLoad>();
          if (load == nullptr) {
            absl::c_copy(Run(vector), std::back_inserter(all));
            continue;
          }
          // A lane that is dropped must be in bounds, but need not have been written.
          const View& view = views_.at(load->buffer);
          Offsets offsets = Locate(view, load->indices, load->mask, vector.span());
          for (size_t n = 0; n < offsets.size(); ++n) {
            if (!absl::c_linear_search(e.lanes, all.size() + n)) offsets[n] = -1;
          }
          absl::c_copy(Read(view, offsets, vector.span()), std::back_inserter(all));
        }
        Lanes lanes;
        for (const int lane : e.lanes) lanes.push_back(all[lane]);
        return lanes;
      },
      [&](const BufferLoad& e) {
        const View& view = views_.at(e.buffer);
        return Read(view, Locate(view, e.indices, e.mask, expr.span()), expr.span());
      },
      [&](const FlatLoad& e) {
        const View view = FlatView(e.data, e.element, expr.span());
        return Read(view, Locate(view, {&e.index, 1}, Expr(), expr.span()), expr.span());
      },
      [&](const ProducerLoad& e) {
        Fail(expr.span(), absl::StrCat("the tensor '", e.producer->name(), "' has no buffer"));
        return Zeros(expr.type());
      },
  });
}

Lanes ExprRunner::Run(const Binary& binary) {
  Lanes a = Run(binary.a);
  if (IsLogical(binary.op) && a.size() == 1 &&
      (a[0].value.bits() != 0) == (binary.op == BinaryOp::kOr)) {
    return a;
  }
  return Combine(binary.op, std::move(a), Run(binary.b));
}

Lanes ExprRunner::Combine(BinaryOp op, Lanes a, const Lanes& b) const {
  for (size_t i = 0; i < a.size(); ++i) {
    const Scalar result = Compute(op, a[i].value, b[i].value);
    a[i] = tracks_rounding_ ? WithTolerance(result, op, a[i], b[i], rules_) : Lane{result};
  }
  return a;
}

Lanes ExprRunner::Run(const Atomic& atomic, const Span& span) {
  const Lanes operand = Run(atomic.operand);
  const View& view = views_.at(atomic.place->buffer);
  const Offsets offsets = Locate(view, atomic.place->indices, Expr(), span);
  Lanes old = Read(view, offsets, span);
  Write(view, offsets, Combine(atomic.op, old, operand));
  return old;
}

Lanes ExprRunner::Run(const Call& call, const Span& span) {
  switch (call.callee) {
    case Intrinsic::kIfThenElse: {
      const Lane condition = Run(call.args[0])[0];
      Lanes lanes = Run(call.args[condition.value.bits() != 0 ? 1 : 2]);
      for (Lane& lane : lanes) lane = ChosenBy(condition, lane);
      return lanes;
    }
    case Intrinsic::kLikely:
      return Run(call.args[0]);
    case Intrinsic::kAssume: {
      Lanes lanes = Run(call.args[0]);
      if (absl::c_any_of(lanes, [](const Lane& lane) { return lane.value.bits() == 0; })) {
        Fail(span, "this assumption is false");
      }
      return lanes;
    }
    case Intrinsic::kReinterpret:
      return Reinterpret(
          call.args[0].type() == kHandle ? Lanes{{AddressFor(call.args[0])}} : Run(call.args[0]),
          call.type);
    case Intrinsic::kPointerAt:
      return {{Scalar::FromBits(kHandle, AddressFor(call.args[0]).bits() + RunInt(call.args[1]))}};
    case Intrinsic::kCallExtern:
      return CallC(call, span);
    case Intrinsic::kTensorField:
      return {{Scalar::FromBits(call.type, ReadTensorField(call))}};
    case Intrinsic::kStorageSync:
    case Intrinsic::kPrefetch:
      return Zeros(call.type);
    default:
      break;
  }
  if (!IsPure(call.callee)) {
    Fail(span, "the interpreter cannot run this call");
    return Zeros(call.type);
  }
  absl::InlinedVector<Lanes, 3> args;
  for (const Expr& arg : call.args) args.push_back(Run(arg));
  Lanes lanes(args[0].size());
  for (size_t i = 0; i < lanes.size(); ++i) {
    absl::InlinedVector<Lane, 3> x;
    for (const Lanes& arg : args) x.push_back(arg[i]);
    const Scalar result = IsMultiplyAdd(call.callee)
                              ? ComputeFma(x[0].value, x[1].value, x[2].value)
                              : Compute(call.callee, x.front().value, x.back().value);
    lanes[i] = tracks_rounding_ ? WithTolerance(result, call.callee, x, rules_) : Lane{result};
  }
  return lanes;
}

Scalar ExprRunner::AddressFor(const Expr& pointer) {
  if (const auto* string = pointer.As<StringConstant>())
    return Scalar::FromBits(kHandle, std::bit_cast<uint64_t>(string->text.c_str()));
  const auto found = pointers_.find(Var::From(pointer));
  if (found == pointers_.end() || !found->second.memory) return Run(pointer)[0].value;
  return Scalar::FromBits(
      kHandle, std::bit_cast<uint64_t>(found->second.memory->Expose()) + found->second.origin);
}

Lanes ExprRunner::CallC(const Call& call, const Span& span) {
  std::vector<Scalar> arguments;
  for (const Expr& arg : std::span(call.args).subspan(1))
    arguments.push_back(arg.type() == kHandle ? AddressFor(arg) : Run(arg)[0].value);
  const absl::StatusOr<void*> function = FindCFunction(NameOf(call), span);
  status_.Update(function.status());
  return status_.ok() ? Lanes{{CallCFunction(*function, arguments, call.type)}} : Zeros(call.type);
}

Lanes ExprRunner::Reinterpret(const Lanes& value, DataType type) {
  std::vector<char> bytes(type.bytes());
  for (size_t i = 0; i < value.size(); ++i)
    value[i].value.Write(&bytes[i * bytes.size() / value.size()]);
  Lanes lanes;
  for (int i = 0; i < type.lanes; ++i) {
    lanes.push_back({Scalar::Read(type.element(), &bytes[i * type.element().bytes()])});
  }
  return lanes;
}

int64_t ExprRunner::ReadTensorField(const Call& call) {
  const auto* tensor = AsPointer<const DLTensor>(RunInt(call.args[0]));
  const int64_t argument = RunInt(call.args[2]);
  const auto address = [&] { return std::bit_cast<uint64_t>(tensor->data) + tensor->byte_offset; };
  switch (static_cast<TensorField>(RunInt(call.args[1]))) {
    case TensorField::kIsNull:
      return tensor == nullptr;
    case TensorField::kDeviceType:
      return tensor->device.device_type;
    case TensorField::kRank:
      return tensor->ndim;
    case TensorField::kTypeCode:
      return tensor->dtype.code;
    case TensorField::kTypeBits:
      return tensor->dtype.bits;
    case TensorField::kTypeLanes:
      return tensor->dtype.lanes;
    case TensorField::kTypeName:
      type_name_ = NameOfType(tensor->dtype);
      return std::bit_cast<int64_t>(type_name_.c_str());
    case TensorField::kHasShape:
      return tensor->shape != nullptr;
    case TensorField::kExtent:
      return tensor->shape[argument];
    case TensorField::kHasStrides:
      return tensor->strides != nullptr;
    case TensorField::kStride:
      return tensor->strides[argument];
    case TensorField::kHasData:
      return tensor->data != nullptr;
    case TensorField::kAddress:
      return address();
    case TensorField::kData:
      return address() - argument;
    case TensorField::kBuffer:
      return address() - tensor->byte_offset;
    case TensorField::kByteOffset:
      return tensor->byte_offset;
  }
  FailInvariant("unknown tensor field");
}

ExprRunner::View ExprRunner::LayOut(const Buffer& buffer) {
  const int bytes = buffer->dtype.bytes();
  View view{buffer->name, buffer->dtype, nullptr,
            MultiplyAdd(RunInt(OffsetOf(buffer, {})), bytes, 0)};
  for (const Expr& extent : buffer->shape) view.shape.push_back(RunInt(extent));
  for (const Expr& stride : StridesOf(buffer))
    view.strides.push_back(MultiplyAdd(RunInt(stride), bytes, 0));
  return view;
}

void ExprRunner::DefineArgument(const Buffer& buffer) {
  View view = LayOut(buffer);
  int64_t size = buffer->dtype.bytes();
  for (size_t d = 0; d < view.shape.size(); ++d)
    size = MultiplyAdd(view.shape[d] - 1, view.strides[d], size);
  if (absl::c_linear_search(view.shape, 0)) size = 0;
  view.memory = std::make_shared<Memory>(AsPointer<void>(RunInt(buffer->data) + view.origin), size);
  pointers_[buffer->data] = {view.name, view.dtype, view.memory, -view.origin};
  view.origin = 0;
  views_[buffer] = std::move(view);
}

void ExprRunner::DefineTemporary(const Buffer& buffer) {
  View view = LayOut(buffer);
  double size = view.origin + buffer->dtype.bytes();
  double elements = 1;
  for (size_t d = 0; d < view.shape.size(); ++d) {
    size += (view.shape[d] - 1.0) * view.strides[d];
    elements *= std::max<int64_t>(view.shape[d], 0);
  }
  if (elements == 0) size = 0;
  if (size >= 0 && std::max(size, elements) <= kMaxSize)
    view.memory = Memory::Reserve(static_cast<int64_t>(size));
  if (!view.memory) Fail(buffer->span, absl::StrCat("out of memory for '", buffer->name, "'"));
  if (view.memory && buffer->table) absl::c_copy(buffer->table.bytes(), view.memory->Expose());
  pointers_[buffer->data] = {view.name, view.dtype, view.memory};
  views_[buffer] = std::move(view);
}

void ExprRunner::DefineShared(const Buffer& buffer, const ExprRunner& owner) {
  views_[buffer] = owner.views_.at(buffer);
  pointers_[buffer->data] = owner.pointers_.at(buffer->data);
}

void ExprRunner::DefineView(const Buffer& buffer) {
  View view = LayOut(buffer);
  const View base = FlatView(buffer->data, buffer->dtype, buffer->span);
  view.memory = base.memory;
  view.origin = MultiplyAdd(view.origin, 1, base.origin);
  views_[buffer] = std::move(view);
}

void ExprRunner::DefineMatch(const MatchBuffer& match) {
  for (const auto& [size, value] : MatchedSizes(match)) Bind(size, Run(value));
  View view = views_.at(match.source.buffer);
  const size_t dropped = view.shape.size() - match.buffer->shape.size();
  for (size_t d = 0; d < view.shape.size(); ++d) {
    const Range& range = match.source.ranges[d];
    view.origin = MultiplyAdd(RunInt(range.min), view.strides[d], view.origin);
    view.shape[d] = RunInt(range.extent);
    if (view.shape[d] != (d < dropped ? 1 : RunInt(match.buffer->shape[d - dropped]))) {
      Fail(match.buffer->span,
           absl::StrCat("'", match.buffer->name, "' does not have the shape of its region"));
    }
  }
  view.name = match.buffer->name;
  view.shape.erase(view.shape.begin(), view.shape.begin() + dropped);
  view.strides.erase(view.strides.begin(), view.strides.begin() + dropped);
  views_[match.buffer] = std::move(view);
  pointers_[match.buffer->data] =
      FlatView(match.source.buffer->data, match.buffer->dtype, match.buffer->span);
}

ExprRunner::View ExprRunner::FlatView(const Var& data, DataType element, const Span& span) {
  const auto found = pointers_.find(data);
  if (found == pointers_.end()) Fail(span, absl::StrCat("'", data.name(), "' points to no buffer"));
  View view = found == pointers_.end() ? View() : found->second;
  view.dtype = element;
  view.shape = {kMaxSize};
  view.strides = {element.bytes()};
  return view;
}

ExprRunner::Offsets ExprRunner::Locate(const View& view, std::span<const Expr> indices,
                                       const Expr& mask, const Span& span) {
  absl::InlinedVector<int64_t, 6> point;
  Lanes last = Zeros(kInt64);
  for (const Expr& index : indices) {
    last = Run(index);
    point.push_back(last[0].value.ToInt());
  }
  const Lanes active = mask ? Run(mask) : Lanes();
  const DataType element = view.dtype.element();
  Offsets offsets(last.size() * view.dtype.lanes, -1);
  for (size_t lane = 0; lane < offsets.size() && status_.ok(); ++lane) {
    if (mask && active[lane].value.bits() == 0) continue;
    if (last.size() > 1) point.back() = last[lane].value.ToInt();
    int64_t offset = MultiplyAdd(lane % view.dtype.lanes, element.bytes(), view.origin);
    bool inside = true;
    for (size_t d = 0; d < point.size(); ++d) {
      inside = inside && point[d] >= 0 && point[d] < view.shape[d];
      offset = MultiplyAdd(point[d], view.strides[d], offset);
    }
    if (inside && view.memory->Holds(offset, element)) {
      offsets[lane] = offset;
    } else {
      const bool has_shape = !inside && view.shape[0] != kMaxSize;
      Fail(span, absl::StrCat(
                     "index [", absl::StrJoin(point, ", "), "] is outside '", view.name, "'",
                     has_shape ? absl::StrCat(", of shape (", absl::StrJoin(view.shape, ", "), ")")
                               : ""));
    }
  }
  return offsets;
}

Lanes ExprRunner::Read(const View& view, const Offsets& offsets, const Span& span) {
  Lanes lanes = Zeros(view.dtype.with_lanes(offsets.size()));
  for (size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] < 0) continue;
    if (const std::optional<Lane> lane = view.memory->Read(offsets[i], view.dtype.element())) {
      lanes[i] = *lane;
    } else {
      Fail(span, absl::StrCat("this reads an element of '", view.name, "' that was never written"));
    }
  }
  return lanes;
}

void ExprRunner::Write(const View& view, const Offsets& offsets, const Lanes& value) {
  for (size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] >= 0) view.memory->Write(offsets[i], value[i]);
  }
}

void ExprRunner::Store(const BufferStore& store, const Span& span) {
  const Lanes value = Run(store.value);
  const View& view = views_.at(store.buffer);
  Write(view, Locate(view, store.indices, store.mask, span), value);
}

void ExprRunner::AddToSum(const BufferStore& store, const SumStore& sum, const Span& span) {
  // The terms are evaluated first, since a term that reads the element ends its running sum.
  absl::InlinedVector<std::pair<Lanes, Lanes>, 1> terms;
  for (Expr term : sum.update.terms) {
    Lane is_chosen;
    while (const Call* choice = AsCall(term, Intrinsic::kIfThenElse)) {
      is_chosen = ChosenBy(is_chosen, Run(choice->args[0])[0]);
      term = choice->args[is_chosen.value.bits() != 0 ? 1 : 2];
    }
    const Binary* product = AsBinary(term, BinaryOp::kMul);
    Lanes& first = terms.emplace_back(Run(product != nullptr ? product->a : term), Lanes()).first;
    for (Lane& lane : first) lane = ChosenBy(is_chosen, lane);
    if (product != nullptr) terms.back().second = Run(product->b);
  }
  const View& view = views_.at(store.buffer);
  const Offsets offsets = Locate(view, store.indices, Expr(), span);
  if (!status_.ok()) return;

  absl::InlinedVector<std::optional<RunningSum>, 1> sums;
  for (const int64_t offset : offsets) sums.push_back(view.memory->TakeSum(offset));
  const Lanes before = Read(view, offsets, span);
  Lanes as_written;
  Lanes after(offsets.size());
  for (size_t i = 0; i < offsets.size(); ++i) {
    RunningSum& running = sums[i] ? *sums[i] : sums[i].emplace(before[i]);
    for (const auto& [a, b] : terms) b.empty() ? running.Add(a[i]) : running.AddProduct(a[i], b[i]);
    after[i] = running.Total(view.dtype.element(), sum.update.type.element());
    if (!running.Repeats(store)) {
      if (as_written.empty()) as_written = Run(store.value);
      const bool overflows =
          std::isfinite(after[i].value.ToDouble()) != std::isfinite(as_written[i].value.ToDouble());
      const double as_a_sum = overflows ? kUnbounded : after[i].tolerance;
      after[i] = {as_written[i].value,
                  std::max(as_written[i].tolerance, sum.is_in_reduction ? as_a_sum : 0)};
    }
    if (!tracks_rounding_) after[i].tolerance = 0;
  }
  Write(view, offsets, after);
  for (size_t i = 0; i < offsets.size(); ++i) view.memory->KeepSum(offsets[i], *std::move(sums[i]));
}

void ExprRunner::Store(const FlatStore& store, const Span& span) {
  const Lanes value = Run(store.value);
  const View view = FlatView(store.data, store.element, span);
  Write(view, Locate(view, {&store.index, 1}, Expr(), span), value);
}

}  // namespace tenon::interpreter
