#include "tenon/transforms/gpu/split_host_device.h"

#include <cstdint>
#include <iterator>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "dlpack/dlpack.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// An argument or a temporary of the host.
struct DeviceMemory {
  Buffer owner;
  Expr byte_offset;
  Expr bytes;
  // The buffer's layout counts from this many bytes before the tensor's first element.
  Expr bytes_before = Index(0);
  Stmt volatile_marker;
};

using MemoryMap = absl::flat_hash_map<Var, DeviceMemory>;

DeviceMemory MemoryOfArgument(const Param& param) {
  const Buffer& buffer = param.buffer;
  const Expr before = OffsetOf(buffer, {});
  Expr is_empty = BoolConstant(false);
  for (const Expr& extent : buffer->shape) is_empty = Or(is_empty, Le(extent, Index(0)));
  const int size = buffer->dtype.bytes();
  return {buffer, FieldOf(param, TensorField::kByteOffset),
          IfThenElse(is_empty, Index(0), (LengthOf(buffer) - before) * size), before * size};
}

// Makes a function of one kernel, and collects the arguments of its dispatch.
class KernelExtractor : public Rewriter {
 public:
  KernelExtractor(const Stmt& kernel, const MemoryMap& memory,
                  const std::vector<Buffer>& host_views)
      : memory_(memory), inner_(VarsDefinedBy(kernel)) {
    for (const Var& data : VarsUsedBy(Launch::Of(kernel).body)) {
      if (const auto found = memory.find(data); found != memory.end())
        AddBuffer(found->second, host_views);
    }
  }

  // `workgroups` are the grid's loops, cut down to the part that one dispatch runs.
  PrimFunc Extract(const std::vector<For>& workgroups, const Launch& launch) {
    Stmt body = InsideLoops(launch.threads, Rewrite(Seq({Seq(declarations_), launch.body})));
    for (For loop : std::views::reverse(workgroups)) {
      loop.min = Rewrite(loop.min);
      if (!AsInt(loop.extent))
        loop.extent = func_.sizes.emplace_back("workgroups", loop.var.type());
      loop.body = body;
      body = Stmt(loop, body.span());
    }
    return func_.WithBody(body);
  }

  std::vector<Expr> arguments() const {
    std::vector<Expr> all = ranges_;
    for (const auto& [value, var] : scalars_) all.push_back(value);
    return all;
  }

  Expr Rewrite(const Expr& original) override {
    if (const auto* load = original.As<BufferLoad>())
      return RewriteChildren(Expr(Rebased(*load), original.span()));
    if (const auto* load = original.As<FlatLoad>())
      return RewriteChildren(Expr(Rebased(*load), original.span()));
    const DataType type = original.type();
    const bool is_known = type.is_number() && !type.is_vector() && IsPure(original) &&
                          !VarsOf(original).empty() && !MentionsAny(original, inner_);
    return is_known && !AsCall(original, Intrinsic::kLikely) ? ScalarFor(original)
                                                             : RewriteChildren(original);
  }

  Stmt Rewrite(const Stmt& original) override {
    if (const auto* store = original.As<BufferStore>())
      return RewriteChildren(Stmt(Rebased(*store), original.span()));
    if (const auto* store = original.As<FlatStore>())
      return RewriteChildren(Stmt(Rebased(*store), original.span()));
    return RewriteChildren(original);
  }

 private:
  using Rewriter::Define;
  // A shader has no use for a view's length.
  Buffer Define(const Buffer& buffer) override {
    return buffer->is_view ? Unbounded(buffer, true) : buffer;
  }

  // Kernels that differ only in their buffers' lengths can be one. A shader need only know whether
  // an index into bytes may be past 2^31.
  static Buffer Unbounded(const Buffer& buffer, bool is_view) {
    const bool has_few_bytes =
        buffer->dtype.bits <= 8 &&
        AsInt(LengthOf(buffer)).value_or(kMaxSize) * buffer->dtype.lanes <= INT32_MAX;
    return Buffer({.name = buffer->name,
                   .dtype = buffer->dtype,
                   .shape = {Index(has_few_bytes ? INT32_MAX / buffer->dtype.lanes : kMaxSize)},
                   .data = buffer->data,
                   .is_view = is_view,
                   .span = buffer->span});
  }

  void AddBuffer(const DeviceMemory& memory, const std::vector<Buffer>& host_views) {
    const Buffer& owner = memory.owner;
    func_.params.push_back(
        {Var(absl::StrCat(owner->name, "_handle"), kHandle), Unbounded(owner, false)});
    Replace(owner, func_.params.back().buffer);
    ranges_.insert(ranges_.end(), {owner->data, memory.byte_offset, memory.bytes});
    declarations_.push_back(memory.volatile_marker);
    for (const Buffer& view : host_views) {
      if (view->data == owner->data) declarations_.emplace_back(DeclareView{view});
    }
  }

  Expr ScalarFor(const Expr& value) {
    const auto known = absl::c_find_if(
        scalars_, [&](const auto& entry) { return StructurallyEqual(entry.first, value); });
    if (known != scalars_.end()) return known->second;
    const Var var(VarsOf(value).front().name(), value.type());
    func_.params.push_back({var});
    return scalars_.emplace_back(value, var).second;
  }

  // A binding starts at the first element, and not at the data pointer.
  Expr Rebased(const Var& data, DataType element, const Expr& index) const {
    const auto found = memory_.find(data);
    if (found == memory_.end() || IsInt(found->second.bytes_before, 0)) return index;
    return index -
           CastTo(index.type(), FloorDiv(found->second.bytes_before, Index(element.bytes())));
  }

  template <class AccessNode>
  AccessNode Rebased(AccessNode access) const {
    if constexpr (requires { access.buffer; }) {
      access.indices[0] = Rebased(access.buffer->data, access.buffer->dtype, access.indices[0]);
    } else {
      access.index = Rebased(access.data, access.element, access.index);
    }
    return access;
  }

  const MemoryMap& memory_;
  std::vector<Var> inner_;
  PrimFunc func_;
  std::vector<Stmt> declarations_;
  std::vector<Expr> ranges_;
  std::vector<std::pair<Expr, Var>> scalars_;
};

class Splitter : public Rewriter {
 public:
  Splitter(const PrimFunc& func, const GpuDescription& gpu) : name_(func.name), gpu_(gpu) {
    for (const Param& param : func.params) {
      if (param.buffer) memory_[param.buffer->data] = MemoryOfArgument(param);
    }
  }

  std::vector<PrimFunc> kernels;
  absl::Status status;

  Expr Rewrite(const Expr& original) override {
    Expr expr = RewriteChildren(original);
    if (const auto* load = expr.As<BufferLoad>())
      return Download(load->buffer->data, load->buffer->dtype, load->indices[0], load->mask,
                      expr.span());
    if (const auto* load = expr.As<FlatLoad>())
      return Download(load->data, load->element, load->index, Expr(), expr.span());
    return expr;
  }

  Stmt Rewrite(const Stmt& stmt) override {
    if (AxisOf(stmt)) return Dispatch(stmt);
    if (const auto* allocate = stmt.As<Allocate>())
      memory_[allocate->buffer->data] = {
          allocate->buffer, Index(0), LengthOf(allocate->buffer) * allocate->buffer->dtype.bytes()};
    if (const auto* view = stmt.As<DeclareView>()) views_.push_back(view->buffer);
    if (const auto* marker = stmt.As<Attribute>()) {
      if (ProfileMarkOf(*marker) != nullptr) return stmt;
      if (const auto found = memory_.find(VolatileMemoryOf(*marker)); found != memory_.end())
        found->second.volatile_marker = stmt;
    }
    return stmt.As<DeclareView>() || stmt.As<Attribute>() ? Seq({}) : RewriteChildren(stmt);
  }

 private:
  Expr Download(const Var& data, DataType element, const Expr& index, const Expr& mask,
                const Span& span) {
    const DataType type = AccessType(element, {index});
    const auto found = memory_.find(data);
    if (found == memory_.end()) {
      status.Update(ErrorAt(span, absl::StrCat("'", data.name(), "' points to no buffer")));
      return IntConstant(type, 0);
    }
    const auto lane_of = [](const Expr& vector, int lane) {
      return vector && vector.type().is_vector() ? Expr(Shuffle{{vector}, {lane}}) : vector;
    };
    Shuffle lanes;
    for (int lane = 0; lane < type.lanes; ++lane) {
      const Expr offset = found->second.byte_offset - found->second.bytes_before +
                          lane_of(index, lane) * element.bytes() +
                          lane % element.lanes * type.element().bytes();
      lanes.vectors.push_back(
          IfThenElse(lane_of(mask, lane),
                     Expr(Call{type.element(), Intrinsic::kDownload, {data, offset}}, span),
                     IntConstant(type.element(), 0)));
      lanes.lanes.push_back(lane);
    }
    return type.is_vector() ? Expr(lanes, span) : lanes.vectors[0];
  }

  // Equal kernels share a number, except those with assertions, whose messages hold their places.
  size_t KernelNumberFor(PrimFunc kernel) {
    const auto twin = absl::c_find_if(
        kernels, [&](const PrimFunc& other) { return StructurallyEqual(kernel, other); });
    if (twin != kernels.end() && !Contains<Assert>(kernel.body)) return twin - kernels.begin();
    kernel.name = absl::StrCat(name_, "_kernel_", kernels.size());
    kernels.push_back(std::move(kernel));
    return kernels.size() - 1;
  }

  Stmt Dispatch(const Stmt& kernel) {
    const Launch launch = Launch::Of(kernel);
    std::vector<Expr> args = {Expr(), Index(1), Index(1), Index(1)};
    std::vector<For> workgroups;
    std::vector<std::pair<Var, Expr>> parts;
    for (const For* loop : launch.workgroups) {
      const int dimension = AxisOf(*loop)->dimension;
      const int64_t limit = gpu_.max_workgroups[dimension];
      For& some = workgroups.emplace_back(*loop);
      Expr& count = args[1 + dimension] = CastTo(kInt64, loop->extent);
      if (Analyzer().BoundsOf(loop->extent).high <= limit) continue;
      const Expr done =
          parts.emplace_back(Var("part", kInt64), CeilDiv(count, limit)).first * limit;
      count = Min(Index(limit), count - done);
      some.min = loop->min + CastTo(loop->var.type(), done);
      some.extent = CastTo(loop->var.type(), count);
    }
    KernelExtractor extractor(kernel, memory_, views_);
    args[0] = Index(KernelNumberFor(extractor.Extract(workgroups, launch)));
    absl::c_copy(extractor.arguments(), std::back_inserter(args));
    const Expr work = WorkFormula(
        InsideLoops(Joined(Map(workgroups, [](const For& loop) { return &loop; }), launch.threads),
                    launch.body));
    args.push_back(CastTo(kInt64, work));
    Stmt dispatch(Evaluate{Expr(Call{kInt32, Intrinsic::kDispatch, args})}, kernel.span());
    for (const auto& [part, count] : parts)
      dispatch = Stmt(For{part, Index(0), count, dispatch}, kernel.span());
    return dispatch;
  }

  std::string name_;
  const GpuDescription& gpu_;
  MemoryMap memory_;
  std::vector<Buffer> views_;
};

}  // namespace

absl::StatusOr<DeviceProgram> SplitHostDevice(const PrimFunc& func, const GpuDescription& gpu) {
  Splitter splitter(func, gpu);
  PrimFunc host =
      func.WithBody(Seq({TENON_TRY(EntryChecks(func, kDLVulkan)), splitter.Rewrite(func.body)}));
  TENON_TRY(splitter.status);
  host.sizes.clear();
  for (Param& param : host.params) param.buffer = Buffer();
  return DeviceProgram{std::move(host), std::move(splitter.kernels)};
}

}  // namespace tenon
