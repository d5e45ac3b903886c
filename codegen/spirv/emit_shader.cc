#include "tenon/codegen/spirv/emit_shader.h"

#include <algorithm>
#include <iterator>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "spirv/unified1/spirv.hpp11"
#include "tenon/analysis/reductions/matrix_units.h"
#include "tenon/codegen/spirv/arithmetic.h"
#include "tenon/codegen/spirv/emit_expr.h"
#include "tenon/codegen/spirv/emit_matrices.h"
#include "tenon/codegen/spirv/memory.h"
#include "tenon/codegen/spirv/scalars.h"
#include "tenon/codegen/spirv/shader_state.h"
#include "tenon/codegen/spirv/subgroup_reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/semantics/assertion.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/runtime/abi.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon::spirv_backend {
namespace {

using enum spv::Op;
using Storage = spv::StorageClass;

// The least maxUniformBufferRange.
constexpr int64_t kMaxScalarBytes = 16384;

class ShaderEmitter {
 public:
  ShaderEmitter(const PrimFunc& kernel, const GpuDescription& gpu, bool strict_fp,
                Assembler& assembler)
      : kernel_(kernel),
        a_(assembler),
        state_(assembler, gpu),
        s_(state_),
        memory_(state_, s_, kernel),
        exprs_(state_, s_, memory_),
        has_barriers_(ContainsBarrier(kernel.body)),
        strict_fp_(strict_fp),
        launch_(Launch::Of(kernel.body)) {}

  absl::StatusOr<ShaderInterface> Emit(std::string_view name) {
    a_.BeginEntryPoint();
    state_.span = kernel_.body.span();
    BindBuffers();
    BindScalars();
    BindThreads();
    Emit(launch_.body);
    memory_.Finish();
    a_.EndEntryPoint(name);

    state_.span = last_shared_;
    state_.RequireAtMost(memory_.shared_bytes(), state_.gpu.max_shared_bytes,
                         "bytes of shared memory", "use smaller tiles");
    TENON_TRY(state_.status);
    interface_.shared_bytes = memory_.shared_bytes();
    for (const GpuFeature feature : state_.features)
      absl::StrAppend(&interface_.features, NameOf(feature), " ");
    for (const std::string& feature : state_.named_features)
      absl::StrAppend(&interface_.features, feature, " ");
    return interface_;
  }

 private:
  void BindBuffers() {
    for (const Param& param : kernel_.params) {
      if (!param.buffer) continue;
      memory_.DeclareArgument(param.buffer);
      interface_.bindings.emplace_back(param.name(), memory_.IsWritten(param.buffer->data));
    }
    bindings_ = interface_.bindings.size();
    if (Contains<Assert>(kernel_.body)) {
      const Id block = a_.BlockOf(std::vector(TENON_FAILURE_WORDS, a_.Int()), 4);
      failure_ = DeclareBinding(a_, Storage::StorageBuffer, block, bindings_++, "failure");
    }
    state_.RequireAtMost(bindings_, state_.gpu.max_storage_buffers, "storage buffers",
                         "split it into several loop nests");
  }

  // Scalars come as 32-bit words, so no layout rule applies and an unused one needs no feature.
  void BindScalars() {
    std::vector<std::pair<Var, int>> scalars;
    int words = 0;
    for (const Param& param : kernel_.params) {
      if (param.buffer) continue;
      scalars.emplace_back(param.var, words);
      words += param.var.type().bits == 64 ? 2 : 1;
    }
    interface_.scalar_bytes = 4 * words;
    interface_.scalars_are_pushed = interface_.scalar_bytes <= state_.gpu.max_push_constant_bytes;
    state_.RequireAtMost(interface_.scalar_bytes, kMaxScalarBytes, "bytes of scalars",
                         "pass them in a buffer");
    if (words == 0) return;
    const Storage storage =
        interface_.scalars_are_pushed ? Storage::PushConstant : Storage::Uniform;
    const Id block = a_.BlockOf(std::vector(words, a_.Int()), 4);
    const Id variable = interface_.scalars_are_pushed
                            ? a_.Variable(storage, block, "scalars")
                            : DeclareBinding(a_, storage, block, bindings_, "scalars");
    const auto word = [&](int index) {
      return s_.Op(OpLoad, kUInt32, Member(storage, variable, index));
    };
    std::vector<Var> used = VarsUsedBy(launch_.body);
    for (const For* loop : launch_.loops())
      absl::c_copy(VarsOf(loop->min), std::back_inserter(used));
    for (const auto& [var, index] : scalars) {
      if (!var.type().is_number() || !absl::c_linear_search(used, var)) continue;
      const Id low = word(index);
      if (var.type().bits < 64) {
        exprs_.Bind(var, {s_.FromBits(var.type(), low)});
      } else {
        const Id high = word(index + 1);
        exprs_.Bind(
            var,
            {s_.Op(OpBitcast, var.type(),
                   a_.Op(OpCompositeConstruct, a_.Type(OpTypeVector, a_.Int(), 2), low, high))});
      }
    }
  }

  Id Member(Storage storage, Id variable, int index) {
    const Id pointer = a_.Pointer(storage, a_.Int());
    return a_.Op(OpAccessChain, pointer, variable, a_.Word(index));
  }

  // The threads' variables are computed in the first block, which dominates all their uses.
  void BindThreads() {
    BindIds(launch_.workgroups, spv::BuiltIn::WorkgroupId);
    const GpuDescription& gpu = state_.gpu;
    for (const For* loop : launch_.workgroups) {
      state_.RequireAtMost(
          AsInt(loop->extent).value_or(0), gpu.max_workgroups[AxisOf(*loop)->dimension],
          absl::StrCat("workgroups along ", loop->thread), "use several dispatches");
    }
    constexpr std::string_view kHint = "split the loop, and bind only its inner part to threads";
    double threads = 1;
    for (const For* loop : launch_.threads) {
      if (loop->var.span()) state_.span = loop->var.span();
      if (!AsInt(loop->extent))
        state_.Fail(
            absl::StrCat("the number of threads along ", loop->thread, " must be a constant"),
            kHint);
      const int64_t extent = std::max<int64_t>(AsInt(loop->extent).value_or(1), 1);
      const int dimension = AxisOf(*loop)->dimension;
      state_.RequireAtMost(extent, gpu.max_workgroup_size[dimension],
                           absl::StrCat("threads along ", loop->thread), kHint);
      interface_.workgroup_size[dimension] = extent;
      threads *= extent;
    }
    state_.RequireAtMost(std::min(threads, 0x1p62), gpu.max_invocations, "threads in a workgroup",
                         kHint);
    const auto is_exchanged = [](const Allocate& s) { return s.buffer->scope == kSubgroupScope; };
    const bool uses_subgroups =
        Contains<MatrixProduct>(launch_.body) || Contains<Allocate>(launch_.body, is_exchanged);
    uses_subgroups ? BindBySubgroups(launch_.threads)
                   : BindIds(launch_.threads, spv::BuiltIn::LocalInvocationId);
    const auto [x, y, z] = interface_.workgroup_size;
    a_.SetMode(spv::ExecutionMode::LocalSize, x, y, z);
  }

  Id LoadBuiltIn(spv::BuiltIn built_in, Id type) {
    const Id variable = a_.Variable(Storage::Input, type);
    a_.Decorate(variable, spv::Decoration::BuiltIn, built_in);
    return a_.Op(OpLoad, type, variable);
  }

  void BindThread(const For& loop, Id position) {
    const DataType type = loop.var.type();
    const Id id = s_.Cast(kUInt32, type, position);
    exprs_.Bind(loop.var, {IsInt(loop.min, 0) ? id
                                              : EmitBinary(s_, BinaryOp::kAdd, type,
                                                           exprs_.EmitScalar(loop.min), id)});
  }

  // Vulkan does not say which invocations make up a subgroup, so this numbers the threads by their
  // subgroups and their positions in those.
  void BindBySubgroups(const std::vector<const For*>& loops) {
    const int64_t size = state_.gpu.subgroup_size;
    state_.named_features.insert(SubgroupSizeFeature(size));
    a_.Declare(spv::Capability::GroupNonUniform);
    subgroup_ = LoadBuiltIn(spv::BuiltIn::SubgroupId, a_.Int());
    const Id own = s_.Op(OpIAdd, kUInt32, s_.Op(OpIMul, kUInt32, subgroup_, a_.Word(size)),
                         LoadBuiltIn(spv::BuiltIn::SubgroupLocalInvocationId, a_.Int()));
    const auto [x, y, z] = interface_.workgroup_size;
    const std::array<uint32_t, 3> steps = {1, x, x * y};
    for (const For* loop : loops) {
      const int dimension = AxisOf(*loop)->dimension;
      BindThread(*loop,
                 s_.Op(OpUMod, kUInt32, s_.Op(OpUDiv, kUInt32, own, a_.Word(steps[dimension])),
                       a_.Word(interface_.workgroup_size[dimension])));
    }
    interface_.workgroup_size = {x * y * z, 1, 1};
  }

  void BindIds(const std::vector<const For*>& loops, spv::BuiltIn built_in) {
    if (loops.empty()) return;
    const Id ids = LoadBuiltIn(built_in, a_.Type(OpTypeVector, a_.Int(), 3));
    for (const For* loop : loops)
      BindThread(*loop, s_.Op(OpCompositeExtract, kUInt32, ids, AxisOf(*loop)->dimension));
  }

  void Emit(const Stmt& stmt) {
    if (!stmt) return;
    if (stmt.span()) state_.span = stmt.span();

    if (const auto* branch = stmt.As<If>()) memory_.NoteAccesses(Stmt(Evaluate{branch->condition}));
    if (!stmt.As<Sequence>() && !stmt.As<If>()) memory_.NoteAccesses(stmt);
    stmt.Match([&](const auto& node) { Emit(node); });
  }

  template <class Node>
  void Emit(const Node& /*node*/) {
    state_.Fail("a shader is made of lowered statements, and this is not one");
  }
  void Emit(const DeclareView& /*view*/) {}
  void Emit(const Attribute& s) { Emit(s.body); }
  void Emit(const LetStmt& s) {
    has_barriers_ ? exprs_.BindEarly(s.var, s.value) : exprs_.Bind(s.var, exprs_.Emit(s.value));
  }

  void Emit(const Evaluate& s) {
    if (!IsPure(s.value)) exprs_.Emit(s.value);
  }

  void Emit(const Allocate& s) {
    if (IsShared(s.buffer)) last_shared_ = state_.span;
    memory_.DeclareTemporary(s.buffer);
  }

  void Emit(const Sequence& s) {
    for (size_t n = 0; n < s.stmts.size(); ++n) {
      if (held_ == nullptr || s.stmts[n].As<MatrixProduct>() != &held_->product()) {
        Emit(s.stmts[n]);
      } else {
        held_->MultiplyAndAdd();
        if (!IsBarrier(NextIn(s.stmts, n))) memory_.Barrier();
      }
    }
  }

  void Emit(const MatrixProduct& product) {
    WithSums(product, [](MatrixEmitter& matrices) { matrices.MultiplyAndAdd(); });
  }

  // Keeps the product's sums in the subgroups' registers while `emit` runs.
  void WithSums(const MatrixProduct& product, absl::FunctionRef<void(MatrixEmitter&)> emit) {
    if (strict_fp_ || !product.condition)
      return state_.Fail(
          "a matrix product must be left to one thread, and be free to reorder its sum");
    const absl::StatusOr<SubgroupPlan> plan =
        SubgroupPlan::For(product, interface_.workgroup_size[0], state_.gpu);
    if (!plan.ok())
      return state_.Fail(absl::StrCat("cannot do this matrix product: ", ReasonOf(plan.status())));
    MatrixEmitter matrices(product, *plan, subgroup_, state_, memory_, exprs_);
    emit(matrices);
    matrices.Store();
    memory_.Barrier();
  }

  // The statement that a loop runs after `body[index]`, wrapping round and skipping allocations.
  static const Stmt& NextIn(const std::vector<Stmt>& body, size_t index) {
    do {
      index = (index + 1) % body.size();
    } while (body[index].As<Allocate>());
    return body[index];
  }

  // The loop's one product, if its sum can stay in registers from the first iteration to the last.
  static const MatrixProduct* HeldProductIn(const For& loop) {
    std::vector<Stmt> others = StatementsOf(loop.body);
    const auto is_product = [](const Stmt& stmt) { return stmt.As<MatrixProduct>() != nullptr; };
    if (others.size() < 2 || absl::c_count_if(others, is_product) != 1) return nullptr;
    const MatrixProduct* only = absl::c_find_if(others, is_product)->As<MatrixProduct>();
    std::erase_if(others, is_product);
    const bool is_alone = !absl::c_linear_search(VarsUsedBy(Seq(others)), only->sum.buffer->data);
    return is_alone && VarsOf(only->sum.start).empty() ? only : nullptr;
  }

  void Emit(const SubgroupReduction& reduction) {
    const auto& [buffer, indices, old, mask] = reduction.total;
    const Id all = reduction.Emit(memory_.LoadOwnSlot(reduction.slots), state_, s_);
    memory_.Store(exprs_.Locate(buffer, indices, mask),
                  {EmitBinary(s_, reduction.op, buffer->dtype, exprs_.EmitScalar(old), all)});
  }

  void Emit(const For& loop) {
    if (const auto reduction = SubgroupReduction::Match(loop, state_.gpu, strict_fp_))
      return Emit(*reduction);
    const MatrixProduct* product = held_ == nullptr ? HeldProductIn(loop) : nullptr;
    if (product == nullptr) return EmitLoop(loop);
    memory_.Barrier();
    WithSums(*product, [&](MatrixEmitter& matrices) {
      held_ = &matrices;
      EmitLoop(loop);
      held_ = nullptr;
    });
  }

  void Emit(const BufferStore& s) {
    const Lanes value = exprs_.Emit(s.value);
    memory_.Store(exprs_.Locate(s.buffer, s.indices, s.mask), value);
  }

  void Emit(const FlatStore& s) {
    const Lanes value = exprs_.Emit(s.value);
    memory_.Store(exprs_.Locate(s.data, s.element, s.index, Expr()), value);
  }

  void Emit(const If& s) {
    a_.If(
        exprs_.EmitScalar(s.condition), [&] { Emit(s.then_body); }, [&] { Emit(s.else_body); },
        AsCall(s.condition, Intrinsic::kLikely));
  }

  void Emit(const While& s) {
    a_.While([&] { return exprs_.EmitScalar(s.condition); }, [&] { Emit(s.body); });
  }

  void EmitLoop(const For& loop) {
    if (loop.kind == LoopKind::kThreadBound) {
      return state_.Fail(absl::StrCat("a shader cannot bind this loop to ", loop.thread),
                         "its bound loops come first: those of blockIdx, then those of threadIdx");
    }
    const DataType type = loop.var.type();
    const Id min = exprs_.EmitScalar(loop.min);
    const Id extent = exprs_.EmitScalar(loop.extent);
    const Id counter = a_.Variable(Storage::Function, s_.TypeOf(type), loop.var.name());
    a_.Do(OpStore, counter, s_.Int(type, 0));
    Id step = 0;
    const auto iterate = [&] {
      a_.While(
          [&] {
            step = s_.Op(OpLoad, type, counter);
            return EmitBinary(s_, BinaryOp::kLt, type, step, extent);
          },
          [&] {
            exprs_.Bind(
                loop.var,
                {IsInt(loop.min, 0) ? step : EmitBinary(s_, BinaryOp::kAdd, type, min, step)});
            Emit(loop.body);
            a_.Do(OpStore, counter, s_.Op(OpIAdd, type, step, s_.Int(type, 1)));
          });
    };
    // lavapipe runs an empty loop's body with no lane active, and can crash if it has a return.
    if (AsInt(loop.extent).value_or(0) > 0 || !Contains<Assert>(loop.body)) return iterate();
    a_.If(EmitBinary(s_, BinaryOp::kLt, type, s_.Int(type, 0), extent), iterate);
  }

  // A thread that fails returns, unless other threads would wait for it at a barrier.
  void Emit(const Assert& s) {
    interface_.failures.push_back(FailureOf(s, state_.span).Format());
    const Id number = a_.Word(interface_.failures.size());
    a_.If(
        exprs_.EmitScalar(s.condition), [] {},
        [&] {
          Report(number, s.values);
          if (!has_barriers_) a_.Return();
        },
        /*is_likely=*/true);
  }

  void Report(Id number, const std::vector<Expr>& values) {
    const Id scope = a_.ScopeId(spv::Scope::Device);
    const Id zero = a_.Word(0);
    const Id earlier =
        s_.Op(OpAtomicCompareExchange, kUInt32, Member(Storage::StorageBuffer, failure_, 0), scope,
              zero, zero, number, zero);
    a_.If(s_.Op(OpIEqual, kBool, earlier, zero), [&] {
      int word = 1;
      for (const Expr& value : values) {
        const DataType type = value.type();
        const Expr high =
            type.bits == 64 || type.is_signed()
                ? Expr(Call{type, Intrinsic::kShiftRight, {value, IntConstant(type, 32)}})
                : IntConstant(kUInt32, 0);
        for (const Expr& half : {value, high}) {
          const Id bits = exprs_.EmitScalar(CastTo(kUInt32, half));
          a_.Do(OpStore, Member(Storage::StorageBuffer, failure_, word++), bits);
        }
      }
    });
  }

  const PrimFunc& kernel_;
  Assembler& a_;
  ShaderState state_;
  Scalars s_;
  ShaderMemory memory_;
  ExprEmitter exprs_;
  bool has_barriers_;
  bool strict_fp_;
  Launch launch_;
  Id subgroup_ = 0;
  MatrixEmitter* held_ = nullptr;  // Of the product whose sum a loop keeps in registers.
  ShaderInterface interface_;
  int bindings_ = 0;
  Id failure_ = 0;
  Span last_shared_;
};

}  // namespace

absl::StatusOr<ShaderInterface> EmitShader(const PrimFunc& kernel, std::string_view name,
                                           const GpuDescription& gpu, bool strict_fp,
                                           Assembler& assembler) {
  return ShaderEmitter(kernel, gpu, strict_fp, assembler).Emit(name);
}

}  // namespace tenon::spirv_backend
