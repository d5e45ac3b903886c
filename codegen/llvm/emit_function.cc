#include "tenon/codegen/llvm/emit_function.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "dlpack/dlpack.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/MDBuilder.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/analysis/reductions/matrix_units.h"
#include "tenon/codegen/llvm/check_table.h"
#include "tenon/codegen/llvm/emit_amx.h"
#include "tenon/codegen/llvm/emit_arithmetic.h"
#include "tenon/codegen/llvm/emit_context.h"
#include "tenon/codegen/llvm/emit_control.h"
#include "tenon/codegen/llvm/emit_stream.h"
#include "tenon/codegen/llvm/task_cache.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/semantics/matrix_product.h"
#include "tenon/ir/semantics/overlap_checks.h"
#include "tenon/ir/stack.h"
#include "tenon/ir/visit.h"
#include "tenon/runtime/abi.h"
#include "tenon/support/check.h"
#include "tenon/support/lists.h"

namespace tenon::llvm_backend {

namespace {

// A temporary up to this size usually ends up in registers, but only if it is on the stack. Larger
// temporaries therefore leave room there for two such tiles.
constexpr int64_t kRegisterTileBytes = 2 << 10;
constexpr int64_t kBytesKeptForTiles = 2 * kRegisterTileBytes;

// With more arguments the checks become a CheckTable, which runs slower but compiles faster.
constexpr int kFewArguments = 24;

// The share of `budget` that a function keeps for itself. The rest is for the tasks that it runs.
int64_t OwnStackBytes(const Stmt& body, int64_t budget) {
  const auto is_parallel = [](const For& loop) { return loop.kind == LoopKind::kParallel; };
  return Contains<For>(body, is_parallel) ? budget / 4 : budget;
}

// Emits the statements of one LLVM function: a kernel's entry, or a parallel loop's task.
class FunctionEmitter {
 public:
  // `stack_budget` is for the temporaries of `body` and of its tasks together.
  FunctionEmitter(llvm::IRBuilder<>& builder, const KernelState& kernel, ContextCalls calls,
                  const Stmt& body, int64_t stack_budget)
      : b_(builder),
        kernel_(kernel),
        calls_(calls),
        exprs_(builder, kernel),
        amx_(builder, exprs_),
        free_stack_bytes_(OwnStackBytes(body, stack_budget)),
        task_stack_bytes_(stack_budget - free_stack_bytes_) {
    failure_ = NewBlock(b_, "fail");
    llvm::IRBuilder<>(failure_).CreateRet(b_.getInt32(TENON_FAILED));
    if (!kernel.shaders) return;
    stream_.emplace(b_, exprs_, calls_.context(), *kernel.shaders,
                    [this](llvm::Value* ok) { Require(ok, [] {}); });
    exprs_.emit_stream_call = [this](const Call& call) { return stream_->Emit(call); };
    Require(b_.CreateIsNotNull(stream_->Stream()), [&] {
      calls_.Report({}, "this kernel runs on Vulkan, but its context has no stream");
    });
  }

  ExprEmitter& exprs() { return exprs_; }

  // For the status of a function that reports its own errors.
  void RequireSuccess(llvm::Value* status) {
    Require(b_.CreateIsNull(status), [] {});
  }

  // What a function's `body` needs of its stream, if it has one, before it starts.
  void PrepareStream(const Stmt& body) {
    if (!stream_) return;
    if (Contains<Allocate>(
            body, [](const Allocate& each) { return static_cast<bool>(each.buffer->table); }))
      stream_->RequireFormat();
    // A call that fails must leave no assertion for the next one to report.
    if (Contains<Call>(body, [](const Call& call) { return call.callee == Intrinsic::kFinish; }))
      OnFailure([&] { stream_->Finish(); });
  }

  // Releases at its end what `body` allocates.
  void EmitScope(const Stmt& body) {
    InScope([&] {
      if (body) Emit(body);
    });
  }

  // Requires: the function's parameters are bound.
  void EmitChecksAsTable(const PrimFunc& func, const Stmt& checks) {
    CheckTable& table = table_.emplace(b_, exprs_, calls_, func, checks);
    const KernelState plain = {kernel_.strict_fp, kernel_.instructions};
    const auto emit_step = [&](const CheckTable::Step& step) {
      FunctionEmitter emitter(step.builder, plain, step.calls, step.stmt, /*stack_budget=*/0);
      emitter.format_ = step.format;
      step.bind(emitter.exprs_);
      emitter.Emit(step.stmt);
      step.finish(emitter.exprs_);
      emitter.Succeed();
    };
    const auto require = [&](llvm::Value* status) { RequireSuccess(status); };
    InScope([&] {
      for (const Stmt& stmt : StatementsOf(checks)) {
        if (table.Add(stmt, emit_step)) continue;
        table.Run(require);
        table.Load(CheckTable::Kind::kNumbers, stmt);
        Emit(stmt);
        if (const auto* allocate = stmt.As<Allocate>()) table.Save(allocate->buffer->data);
      }
      table.Run(require);
    });
    table.Load(CheckTable::Kind::kNumbers, func.body);
  }

  void Succeed() {
    amx_.Release();
    b_.CreateRet(b_.getInt32(TENON_OK));
  }

 private:
  struct Allocation {
    llvm::Value* memory;
    bool on_device;
  };

  void InScope(absl::FunctionRef<void()> emit) {
    const size_t live = heap_.size();
    llvm::BasicBlock* const outer_failure = failure_;
    const size_t on_stack = stack_.size();
    emit();
    // Later temporaries can then have the same part of the frame.
    for (; stack_.size() > on_stack; stack_.pop_back()) {
      b_.CreateLifetimeEnd(stack_.back().first);
      free_stack_bytes_ += stack_.back().second;
    }
    for (; heap_.size() > live; heap_.pop_back()) Release(heap_.back());
    failure_ = outer_failure;
  }

  void Emit(const Stmt& stmt) {
    // A statement loads the pointers that it uses from the table's frame. If it uses many, the
    // statements inside it load theirs again, which keeps live ranges short.
    const bool had_pointers = has_pointers_;
    if (table_ && !had_pointers && !stmt.As<Sequence>())
      has_pointers_ = table_->Load(CheckTable::Kind::kPointers, stmt) <= kFewArguments;
    stmt.Match([&](const auto& node) { Emit(node, stmt); });
    has_pointers_ = had_pointers;
  }

  template <class Node>
  void Emit(const Node& /*node*/, const Stmt& /*stmt*/) {
    FailInvariant("a statement survived lowering");
  }

  void Emit(const BufferStore& s, const Stmt& /*stmt*/) {
    exprs_.EmitStore(s.buffer->data, s.buffer->dtype, s.indices[0], s.value, s.mask);
  }
  void Emit(const FlatStore& s, const Stmt& /*stmt*/) {
    exprs_.EmitStore(s.data, s.element, s.index, s.value, Expr());
  }
  void Emit(const LetStmt& s, const Stmt& /*stmt*/) { exprs_.Bind(s.var, exprs_.Emit(s.value)); }
  void Emit(const DeclareView& /*view*/, const Stmt& /*stmt*/) {}
  void Emit(const Attribute& marker, const Stmt& /*stmt*/) {
    if (const std::string* name = ProfileMarkOf(marker)) calls_.Mark(*name);
  }
  void Emit(const Evaluate& s, const Stmt& /*stmt*/) {
    const Call* call = AsCall(s.value, Intrinsic::kCallFunction);
    call != nullptr ? EmitCallOfKernel(*call) : void(exprs_.Emit(s.value));
  }

  // HostOf describes the arguments.
  void EmitCallOfKernel(const Call& call) {
    std::vector<llvm::Value*> args = {calls_.context()};
    auto next = call.args.begin() + 2;
    for (int64_t n = 0; n < *AsInt(call.args[1]); ++n) {
      if (n == tensors_.size())
        tensors_.push_back(
            exprs_.Reserve(llvm::ArrayType::get(b_.getInt64Ty(), sizeof(DLTensor) / 8)));
      for (const size_t member : {offsetof(DLTensor, data), offsetof(DLTensor, byte_offset)})
        b_.CreateStore(exprs_.Emit(*next++), b_.CreatePtrAdd(tensors_[n], b_.getInt64(member)));
      args.push_back(tensors_[n]);
    }
    for (; next != call.args.end(); ++next)
      args.push_back(exprs_.Emit(next->type().is_bool() ? CastTo(kUInt8, *next) : *next));

    llvm::Value* status = b_.CreateCall(kernel_.callees.at(NameOf(call)), args);
    llvm::BasicBlock* next_call = NewBlock(b_, "ok");
    b_.CreateCondBr(b_.CreateIsNull(status), next_call, failure_);
    b_.SetInsertPoint(next_call);
  }

  void Emit(const Sequence& s, const Stmt& /*stmt*/) {
    for (const Stmt& part : s.stmts) Emit(part);
  }

  void Emit(const If& s, const Stmt& /*stmt*/) {
    EmitIf(
        b_, exprs_.Emit(s.condition), [&] { EmitScope(s.then_body); },
        [&] { EmitScope(s.else_body); });
  }

  void Emit(const While& s, const Stmt& /*stmt*/) {
    llvm::BasicBlock* test = NewBlock(b_, "while");
    llvm::BasicBlock* body = NewBlock(b_, "do");
    llvm::BasicBlock* done = NewBlock(b_, "endwhile");
    b_.CreateBr(test);
    b_.SetInsertPoint(test);
    b_.CreateCondBr(exprs_.Emit(s.condition), body, done);
    b_.SetInsertPoint(body);
    EmitScope(s.body);
    b_.CreateBr(test);
    b_.SetInsertPoint(done);
  }

  void Emit(const For& loop, const Stmt& stmt) {
    llvm::Value* min = exprs_.Emit(loop.min);
    llvm::Value* extent = exprs_.Emit(loop.extent);
    loop.kind == LoopKind::kParallel ? EmitParallel(stmt, min, extent)
                                     : EmitSerial(loop, min, extent);
  }

  void EmitSerial(const For& loop, llvm::Value* min, llvm::Value* extent) {
    EmitLoop(b_, min, extent, loop.var.name(), [&](llvm::Value* counter) {
      exprs_.Bind(loop.var, counter);
      EmitScope(loop.body);
    });
  }

  void Emit(const MatrixProduct& product, const Stmt& stmt) {
    if (!kernel_.byte_products.has_tiles || !FitsAmx(product)) return Emit(AsLoops(stmt));
    amx_.Emit(product, [&](const Stmt& plain) { Emit(plain); });
  }

  void EmitParallel(const Stmt& stmt, llvm::Value* min, llvm::Value* extent) {
    const For& loop = *stmt.As<For>();
    std::vector<Var> uses = VarsUsedBy(loop.body);
    std::erase_if(uses, [&](const Var& var) { return exprs_.ValueOf(var) == nullptr; });
    std::vector<llvm::Value*> captured = {calls_.context(), calls_.failed(), min};
    for (const Var& var : uses) captured.push_back(exprs_.ValueOf(var));
    const auto types = llvm::map_to_vector(captured, [](llvm::Value* v) { return v->getType(); });
    llvm::StructType* layout = llvm::StructType::get(b_.getContext(), types);
    llvm::Value* closure = exprs_.Reserve(layout);

    for (size_t i = 0; i < captured.size(); ++i) {
      if (!llvm::isa<llvm::Constant>(captured[i]))
        b_.CreateStore(captured[i], b_.CreateStructGEP(layout, closure, i));
    }
    llvm::Function*& task = tasks_.Find(stmt, uses, captured);
    if (task == nullptr) task = EmitTask(loop, uses, captured, layout);
    // With the sizes of this call, the pool can tell a loop that is too small to share.
    Expr stores = IterationWorkFormula(loop);
    if (!stores) stores = FloatConstant(kFloat64, EstimateWork(loop.body));
    llvm::Value* work =
        exprs_.Emit(CastTo(kInt64, Min(stores, FloatConstant(kFloat64, INT32_MAX))));
    RequireSuccess(calls_.ParallelFor(task, closure, extent, work));
  }

  // `captured` ends with the values of `uses`.
  llvm::Function* EmitTask(const For& loop, const std::vector<Var>& uses,
                           std::vector<llvm::Value*> captured, llvm::StructType* layout) {
    llvm::IRBuilder<> inside(b_.getContext());
    llvm::FunctionType* type = llvm::FunctionType::get(
        b_.getInt32Ty(), {b_.getPtrTy(), b_.getInt64Ty(), b_.getInt64Ty()}, false);
    llvm::Function* task =
        BeginFunction(inside, type, "task." + loop.var.name(), *b_.GetInsertBlock()->getModule());
    // A shared task has the alias tags of its first loop, which would be wrong in another caller.
    task->addFnAttr(llvm::Attribute::NoInline);
    for (size_t i = 0; i < captured.size(); ++i) {
      if (!llvm::isa<llvm::Constant>(captured[i]))
        captured[i] = inside.CreateLoad(captured[i]->getType(),
                                        inside.CreateStructGEP(layout, task->getArg(0), i));
    }
    FunctionEmitter emitter(inside, kernel_, ContextCalls(inside, captured[0], captured[1]),
                            loop.body, task_stack_bytes_);
    for (size_t i = 0; i < uses.size(); ++i)
      emitter.exprs_.Bind(uses[i], captured[captured.size() - uses.size() + i]);
    llvm::Value* first = inside.CreateAdd(captured[2], task->getArg(1));
    emitter.EmitSerial(loop, first, inside.CreateSub(task->getArg(2), task->getArg(1)));
    emitter.Succeed();
    return task;
  }

  void Emit(const Assert& s, const Stmt& stmt) {
    Require(exprs_.Emit(s.condition), [&] {
      const std::vector<llvm::Value*> values = Map(s.values, [&](const Expr& value) {
        return exprs_.Emit(value.type() == kHandle ? value : CastTo(kInt64, value));
      });
      calls_.Report(format_ != nullptr ? format_ : calls_.FormatOf(s, stmt.span()), values);
    });
  }

  void Require(llvm::Value* condition, absl::FunctionRef<void()> report) {
    llvm::BasicBlock* holds = NewBlock(b_, "ok");
    llvm::BasicBlock* fails = NewBlock(b_, "report");
    b_.CreateCondBr(condition, holds, fails,
                    llvm::MDBuilder(b_.getContext()).createLikelyBranchWeights());
    b_.SetInsertPoint(fails);
    report();
    b_.CreateBr(failure_);
    b_.SetInsertPoint(holds);
  }

  void Emit(const Allocate& s, const Stmt& /*stmt*/) {
    const Buffer& buffer = s.buffer;
    const Expr bytes = buffer->shape[0] * buffer->dtype.bytes();
    const bool on_device = stream_ && buffer->scope != kHostScope;
    llvm::Value* table = buffer->table ? EmitTable(buffer) : nullptr;
    llvm::Value* nearby = on_device ? nullptr : table != nullptr ? table : OnStack(bytes);
    if (nearby != nullptr) return exprs_.Bind(buffer->data, nearby);

    llvm::Value* memory = table != nullptr ? stream_->CopyOf(buffer->table, table)
                          : on_device      ? stream_->Allocate(exprs_.Emit(bytes))
                                           : calls_.Allocate(exprs_.Emit(bytes));
    Require(b_.CreateIsNotNull(memory), [&] {
      calls_.Report(buffer->span, absl::StrCat("out of ", on_device ? "device " : "",
                                               "memory for '", buffer->name, "'"));
    });
    exprs_.Bind(buffer->data, memory);
    OnFailure([&] { Release(heap_.emplace_back(memory, on_device)); });
  }

  llvm::Value* EmitTable(const Buffer& buffer) {
    if (kernel_.appended != nullptr) return kernel_.appended->AddressOf(buffer->table, b_);
    llvm::Constant* bytes = llvm::ConstantDataArray::getString(
        b_.getContext(), buffer->table.bytes(), /*AddNull=*/false);
    llvm::GlobalVariable* table = AddConstant(b_, bytes, "tenon.table");
    table->setAlignment(llvm::Align(TENON_ALLOCATION_ALIGNMENT));
    return table;
  }

  // Null if there is no room.
  llvm::Value* OnStack(const Expr& bytes) {
    const int64_t size = AsInt(bytes).value_or(-1);
    const int64_t room = free_stack_bytes_ - (size > kRegisterTileBytes ? kBytesKeptForTiles : 0);
    if (size < 0 || size > std::min(room, kMaxStackBytesEach)) return nullptr;
    llvm::AllocaInst* memory = exprs_.Reserve(llvm::ArrayType::get(b_.getInt8Ty(), size));
    // A few scalars need no cache line of their own.
    memory->setAlignment(
        llvm::Align(std::min<uint64_t>(std::bit_ceil<uint64_t>(size), TENON_ALLOCATION_ALIGNMENT)));
    b_.CreateLifetimeStart(memory);
    free_stack_bytes_ -=
        stack_.emplace_back(memory, llvm::alignTo(size, memory->getAlign())).second;
    return memory;
  }

  // Has each failure from here to the end of the scope run what `emit` emits.
  void OnFailure(absl::FunctionRef<void()> emit) {
    const llvm::IRBuilderBase::InsertPointGuard resume(b_);
    llvm::BasicBlock* const outer_failure = std::exchange(failure_, NewBlock(b_, "release"));
    b_.SetInsertPoint(failure_);
    emit();
    b_.CreateBr(outer_failure);
  }

  void Release(const Allocation& allocation) {
    allocation.on_device ? stream_->Release(allocation.memory) : calls_.Release(allocation.memory);
  }

  llvm::IRBuilder<>& b_;
  const KernelState& kernel_;
  ContextCalls calls_;
  ExprEmitter exprs_;
  AmxEmitter amx_;
  std::optional<StreamCalls> stream_;
  llvm::BasicBlock* failure_;  // Releases what is live here, and returns TENON_FAILED.
  std::vector<Allocation> heap_;
  std::vector<std::pair<llvm::AllocaInst*, int64_t>> stack_;  // Each with its size.
  int64_t free_stack_bytes_;
  int64_t task_stack_bytes_;
  TaskCache tasks_;
  std::vector<llvm::Value*> tensors_;  // Room for the DLTensors of one call of a kernel.
  std::optional<CheckTable> table_;
  bool has_pointers_ = false;      // An enclosing statement has loaded the pointers from the frame.
  llvm::Value* format_ = nullptr;  // In a step of a CheckTable, its assertion's format.
};

// Type-based alias analysis, with a type of its own for each piece of memory.
void TagMemory(const PrimFunc& func, llvm::LLVMContext& context, KernelState& kernel) {
  llvm::MDBuilder builder(context);
  llvm::MDNode* root = builder.createTBAARoot("tenon");
  const auto tag = [&](const Buffer& buffer) {
    llvm::MDNode* type = builder.createTBAAScalarTypeNode(
        absl::StrCat(buffer->name, ".", kernel.alias_tags.size()), root);
    kernel.alias_tags[buffer->data] = builder.createTBAAStructTagNode(type, type, 0);
  };
  for (const Param& param : func.params) {
    if (param.buffer) tag(param.buffer);
  }
  ForEach<Allocate>(func.body, [&](const Allocate& allocate) { tag(allocate.buffer); });
}

// A function of the context and the kernel's parameters, in which `body` comes after `prologue`.
llvm::Function* EmitEntry(const PrimFunc& func, const Stmt& body, const std::string& symbol,
                          const KernelState& kernel, int64_t stack_budget, llvm::Module& module,
                          absl::FunctionRef<void(FunctionEmitter&, llvm::IRBuilder<>&)> prologue) {
  llvm::IRBuilder<> b(module.getContext());
  std::vector<llvm::Type*> types = {b.getPtrTy()};
  for (const Param& param : func.params) {
    types.push_back(
        ArithmeticEmitter(b, {}).TypeOf(param.var.type().is_bool() ? kUInt8 : param.var.type()));
  }
  llvm::Function* entry = BeginFunction(b, llvm::FunctionType::get(b.getInt32Ty(), types, false),
                                        symbol, module, llvm::Function::ExternalLinkage);
  FunctionEmitter emitter(b, kernel, ContextCalls::ForEntry(b, entry->getArg(0)), body,
                          stack_budget);

  for (size_t i = 0; i < func.params.size(); ++i) {
    llvm::Value* argument = entry->getArg(i + 1);
    argument->setName(func.params[i].name());
    emitter.exprs().Bind(func.params[i].var, func.params[i].var.type().is_bool()
                                                 ? b.CreateIsNotNull(argument)
                                                 : argument);
  }
  prologue(emitter, b);
  emitter.PrepareStream(body);
  emitter.EmitScope(body);
  emitter.Succeed();
  return entry;
}

}  // namespace

llvm::Function* EmitKernel(const PrimFunc& func, const Stmt& checks, const std::string& symbol,
                           KernelState kernel, llvm::Module& module) {
  TagMemory(func, module.getContext(), kernel);
  // A host's frame stays on the stack under those of its kernels.
  const int64_t stack_budget = kernel.callees.empty() ? kMaxStackBytes : kBytesKeptForTiles;
  if (func.params.size() > kFewArguments) {
    return EmitEntry(func, func.body, symbol, kernel, stack_budget, module,
                     [&](FunctionEmitter& emitter, llvm::IRBuilder<>& /*b*/) {
                       emitter.EmitChecksAsTable(func, checks);
                     });
  }
  // The checks are most of a small kernel's branches, and optimizing them would be most of its
  // compile time.
  llvm::Function* checker = EmitEntry(func, checks, "tenon.check", kernel, kBytesKeptForTiles,
                                      module, [](auto& /*emitter*/, auto& /*b*/) {});
  checker->setLinkage(llvm::GlobalValue::InternalLinkage);
  checker->addFnAttr(llvm::Attribute::OptimizeNone);
  checker->addFnAttr(llvm::Attribute::NoInline);
  std::vector<Stmt> definitions = StatementsOf(checks);
  std::erase_if(definitions, [](const Stmt& stmt) { return !stmt.As<LetStmt>(); });
  return EmitEntry(func, Seq({Seq(definitions), func.body}), symbol, kernel, stack_budget, module,
                   [&](FunctionEmitter& emitter, llvm::IRBuilder<>& b) {
                     const auto arguments = llvm::to_vector_of<llvm::Value*>(
                         llvm::make_pointer_range(b.GetInsertBlock()->getParent()->args()));
                     emitter.RequireSuccess(b.CreateCall(checker, arguments));
                   });
}

llvm::Function* EmitCallee(const PrimFunc& func, const Stmt& definitions, KernelState kernel,
                           llvm::Module& module) {
  TagMemory(func, module.getContext(), kernel);
  llvm::Function* callee =
      EmitEntry(func, Seq({definitions, func.body}), "tenon.kernel", kernel,
                kMaxStackBytes - kBytesKeptForTiles, module, [](auto& /*emitter*/, auto& /*b*/) {});
  callee->setLinkage(llvm::GlobalValue::InternalLinkage);
  return callee;
}

void EmitPackedEntry(llvm::Function* kernel, const std::string& symbol) {
  llvm::IRBuilder<> b(kernel->getContext());
  llvm::Function* packed =
      BeginFunction(b, llvm::FunctionType::get(b.getInt32Ty(), {b.getPtrTy(), b.getPtrTy()}, false),
                    symbol, *kernel->getParent(), llvm::Function::ExternalLinkage);
  packed->setVisibility(llvm::GlobalValue::HiddenVisibility);
  std::vector<llvm::Value*> args = {packed->getArg(0)};
  for (size_t i = 1; i < kernel->arg_size(); ++i) {
    llvm::Value* slot =
        b.CreateLoad(b.getPtrTy(), b.CreateConstGEP1_64(b.getPtrTy(), packed->getArg(1), i - 1));
    args.push_back(b.CreateLoad(kernel->getArg(i)->getType(), slot));
  }
  b.CreateRet(b.CreateCall(kernel, args));
}

}  // namespace tenon::llvm_backend
