#include "tenon/transforms/schedule/schedule.h"

#include <algorithm>
#include <mutex>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/expr_printer.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/semantics/scoped_memory.h"
#include "tenon/ir/semantics/tables.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/lower/lower_blocks.h"
#include "tenon/transforms/normalize/infer_blocks.h"
#include "tenon/transforms/normalize/lower_match_buffers.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/concurrency.h"
#include "tenon/transforms/schedule/common/scopes.h"
#include "tenon/transforms/schedule/primitives/block_axes.h"
#include "tenon/transforms/schedule/primitives/caches.h"
#include "tenon/transforms/schedule/primitives/compute_at.h"
#include "tenon/transforms/schedule/primitives/decompose_padding.h"
#include "tenon/transforms/schedule/primitives/distribute.h"
#include "tenon/transforms/schedule/primitives/factor_selection.h"
#include "tenon/transforms/schedule/primitives/inlining.h"
#include "tenon/transforms/schedule/primitives/layouts.h"
#include "tenon/transforms/schedule/primitives/loop_kinds.h"
#include "tenon/transforms/schedule/primitives/online_softmax.h"
#include "tenon/transforms/schedule/primitives/packing.h"
#include "tenon/transforms/schedule/primitives/pad_einsum.h"
#include "tenon/transforms/schedule/primitives/ranges.h"
#include "tenon/transforms/schedule/primitives/reductions.h"
#include "tenon/transforms/schedule/primitives/rfactor.h"
#include "tenon/transforms/schedule/primitives/rolling_buffer.h"
#include "tenon/transforms/schedule/primitives/shift_factor.h"
#include "tenon/transforms/schedule/primitives/tensorize.h"

namespace tenon {
namespace {

using operands::Arg, operands::Number, operands::Python, operands::Switch, operands::Text;
using Operand = Trace::Operand;
using BlockName = Schedule::BlockName;

// Inlining and fusing can double a function at each step. These limits leave a schedule room to
// grow its function, and stop one that would exhaust the compiler's memory or stack.
constexpr int64_t kMaxGrowth = 32;
constexpr int64_t kSpareNodes = 50000;
constexpr int kMaxDepth = 400;

int64_t SizeOf(const Stmt& stmt) {
  int64_t size = 0;
  ForEachExpr(stmt, [&](const Expr& /*expr*/) { ++size; });
  return size;
}

// Brings a function into the form that steps work on. A block with blocks inside loses its declared
// regions, since steps on the inner blocks would make them stale.
PrimFunc Prepared(const PrimFunc& original) {
  const PrimFunc func = WithDistinctBufferNames(
      InferBlocks(LowerRealizes(LowerMatchBuffers(WidenIndexArithmetic(HoistTables(original))))));
  return func.WithBody(RewriteEach<Block>(func.body, [](const Block& block, const Stmt& stmt) {
    return Contains<Block>(block.body)
               ? Edit<Block>(stmt, [](Block& copy) { copy.reads = copy.writes = std::nullopt; })
               : stmt;
  }));
}

Operand Lambda(const std::vector<Var>& from, const std::vector<Expr>& to) {
  VarMap names;
  std::vector<std::string> parameters;
  for (const Var& index : from)
    names[index] = Var(parameters.emplace_back(absl::StrCat("i", parameters.size())), kInt64);
  const auto print = [&](std::string* out, const Expr& index) {
    out->append(ToScript(Substitute(index, names)));
  };
  return Python(absl::StrCat("lambda ", absl::StrJoin(parameters, ", "), ": [",
                             absl::StrJoin(to, ", ", print), "]"));
}

// The one loop or block that a step has made.
template <class T>
absl::StatusOr<T> Only(const absl::StatusOr<std::vector<T>>& made) {
  return TENON_TRY(made).front();
}

}  // namespace

// Copies of a schedule may be used on several threads.
struct Schedule::Fault {
  std::mutex mutex;
  absl::Status first;
};

Schedule::Schedule(const PrimFunc& func, bool strict_fp)
    : func_(Prepared(func)),
      strict_fp_(strict_fp),
      fault_(std::make_shared<Fault>()),
      max_size_(kMaxGrowth * SizeOf(func_.body) + kSpareNodes) {
  if (!ContainsKernel(func_.body)) return;
  const std::vector<Buffer> ordinary = ScopedMemory::Find(func_.body).ordinary;
  const std::vector<Var> used = VarsUsedBy(Seq(KernelsOf(func_.body)));
  for (const Buffer& buffer : BuffersOf(func_)) {
    if ((IsShared(buffer) || IsLocal(buffer)) && !buffer->is_view &&
        absl::c_linear_search(used, buffer->data) && !absl::c_linear_search(ordinary, buffer))
      authors_memory_.insert(buffer->data);
  }
  func_ = SettleScopes(func_, authors_memory_);
  authors_kernels_ = KernelsOf(func_.body);
}

absl::StatusOr<PrimFunc> Schedule::Accept(PrimFunc func, Risk risk) const {
  if (DepthOf(func.body) > std::max(kMaxDepth, DepthOf(func_.body)) ||
      SizeOf(func.body) > max_size_)
    return ErrorAt(func.span, "the function would grow too large");
  if (absl::Status form = risk == Risk::kRaces ? CheckWellFormed(func) : absl::OkStatus();
      !form.ok()) {
    // A step may be asked to move code out of the scope of a name that it uses, which is the user's
    // mistake. Any other flaw is a bug in the step.
    if (CheckWellFormed(func, FreeNames::kAllowed).ok()) return form;
    return RecordIfFault(
        BrokenInvariant(absl::StrCat("a step made an ill-formed function: ", ReasonOf(form))));
  }
  func = SettleScopes(WithDistinctBufferNames(func), authors_memory_);
  const std::vector<Stmt> kernels =
      authors_kernels_.empty() ? std::vector<Stmt>() : KernelsOf(func.body);
  for (const Stmt& kernel : authors_kernels_) {
    if (absl::c_linear_search(kernels, kernel)) continue;
    const auto is_authors = [&](const Var& data) { return authors_memory_.contains(data); };
    const Stmt others =
        RewriteStmts(func_.body, [&](const Stmt& stmt) { return stmt == kernel ? Seq({}) : stmt; });
    if (absl::c_any_of(VarsUsedBy(kernel), is_authors) ||
        !CheckConcurrency(func_, others, /*may_race=*/true, strict_fp_).ok())
      return ErrorAt(
          kernel.span(),
          "cannot change this kernel: its threads work together, as its author arranged");
  }
  TENON_TRY(CheckConcurrency(func, func_.body, risk == Risk::kRaces, strict_fp_));
  return func;
}

absl::Status Schedule::Commit(PrimFunc func, Risk risk, std::string_view step,
                              const Operands& arguments, const std::vector<Trace::Item>& results,
                              bool gives_list) {
  PrimFunc accepted = TENON_TRY(Accept(std::move(func), risk));
  trace_.Add(func_, step, arguments, results, gives_list);
  func_ = std::move(accepted);
  std::erase_if(authors_kernels_, [&](const Stmt& kernel) {
    return !absl::c_linear_search(KernelsOf(func_.body), kernel);
  });
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Var>> Schedule::Commit(WithLoops done, Risk risk, std::string_view step,
                                                  const Operands& arguments, bool gives_list) {
  TENON_TRY(Commit(std::move(done.func), risk, step, arguments,
                   {done.loops.begin(), done.loops.end()}, gives_list));
  return std::move(done.loops);
}

absl::StatusOr<std::vector<BlockName>> Schedule::Commit(WithBlocks done, std::string_view step,
                                                        const Operands& arguments,
                                                        bool gives_list) {
  const std::vector<Trace::Item> results =
      Map<Trace::Item>(done.blocks, [](const BlockName& block) { return Trace::BlockRef{block}; });
  TENON_TRY(Commit(std::move(done.func), Risk::kRaces, step, arguments, results, gives_list));
  return std::move(done.blocks);
}

bool Schedule::Try(absl::FunctionRef<absl::Status(Schedule&)> attempt) {
  Schedule trial = *this;
  if (!RecordIfFault(attempt(trial)).ok()) return false;
  *this = std::move(trial);
  return true;
}

bool Schedule::TryRule(std::string_view rule, std::vector<BlockName> blocks,
                       absl::FunctionRef<absl::Status(Schedule&)> attempt) {
  Decision decision{std::string(rule), std::move(blocks)};
  Try([&](Schedule& trial) {
    trial.Record(decision);
    decision.refusal = attempt(trial);
    return absl::IsNotFound(decision.refusal)
               ? BrokenInvariant(
                     absl::StrCat("in the rule '", rule, "', ", ReasonOf(decision.refusal)))
               : decision.refusal;
  });
  if (decision.refusal.ok()) return true;
  Record(std::move(decision));
  return false;
}

std::vector<Decision> Schedule::decisions() const {
  return Map(decisions_, [](const auto& each) { return *each; });
}

absl::Status Schedule::RecordIfFault(absl::Status status) const {
  if (!absl::IsInternal(status)) return status;
  const std::scoped_lock lock(fault_->mutex);
  fault_->first.Update(status);
  return status;
}

absl::Status Schedule::fault() const {
  const std::scoped_lock lock(fault_->mutex);
  return fault_->first;
}

Buffer Schedule::Current(const Buffer& buffer) const {
  if (buffer->is_view || IsArgument(func_, buffer)) return buffer;
  for (const Buffer& each : BuffersOf(func_)) {
    if (each->data == buffer->data && !each->is_view) return each;
  }
  return buffer;
}

absl::StatusOr<Path> Schedule::PathTo(const Place& place) const {
  const auto* loop = std::get_if<Var>(&place);
  return loop != nullptr ? PathToLoop(func_, *loop)
                         : PathToBlock(func_, std::get<BlockName>(place));
}

absl::StatusOr<std::vector<Var>> Schedule::LoopsOf(const BlockName& block) const {
  const Path path = TENON_TRY(PathToBlock(func_, block));
  return Map(LoopsOn(WithinBlock(path)), &For::var);
}

absl::StatusOr<std::vector<BlockName>> Schedule::ChildrenOf(const Place& place) const {
  const absl::StatusOr<Path> path = PathTo(place);
  if (!path.ok() && place == Place("root")) return BlocksIn(func_.body);
  return BlocksIn(Seq(tenon::ChildrenOf(TENON_TRY(path).back())));
}

absl::StatusOr<std::vector<BlockName>> Schedule::ProducersOf(const BlockName& block) const {
  return ProducersOrConsumers(TENON_TRY(PathToBlock(func_, block)), Direction::kRead);
}

absl::StatusOr<std::vector<BlockName>> Schedule::ConsumersOf(const BlockName& block) const {
  return ProducersOrConsumers(TENON_TRY(PathToBlock(func_, block)), Direction::kWrite);
}

absl::StatusOr<Buffer> Schedule::BufferOf(const BlockName& block, Direction direction,
                                          int64_t index) const {
  const Stmt stmt = TENON_TRY(PathToBlock(func_, block)).back();
  const std::vector<Buffer> buffers = BuffersOf(*stmt.As<Block>(), direction);
  if (index >= 0 && index < buffers.size()) return buffers[index];
  return ErrorAt(
      stmt.span(),
      absl::StrCat("'", block, "' ", direction == Direction::kRead ? "reads " : "writes ",
                   buffers.size(), " buffer(s), so none has the index ", index));
}

absl::StatusOr<Buffer> Schedule::BufferNamed(std::string_view name) const {
  // A function that has been printed and read back has identifiers for names.
  for (const std::string& wanted : {std::string(name), script::Identifier(name)}) {
    for (const Buffer& buffer : BuffersOf(func_)) {
      if (buffer->name == wanted) return buffer;
    }
  }
  return ErrorAt(func_.span, absl::StrCat("there is no buffer named '", name, "'"));
}

absl::StatusOr<std::vector<Var>> Schedule::Split(const Var& loop, const Factors& factors,
                                                 Tail tail) {
  const Operand policy = tail == Tail::kGuard
                             ? Operand()
                             : Text(tail == Tail::kShorten ? "shorten" : "refuse", "tail");
  return Commit(TENON_TRY(SplitLoop(func_, loop, factors, tail)), Risk::kNone, "split",
                {Arg(loop), Arg(factors, "factors"), policy}, true);
}

absl::StatusOr<std::pair<Var, Var>> Schedule::Split(const Var& loop, int64_t factor, Tail tail) {
  const std::vector<Var> loops = TENON_TRY(Split(loop, Factors{std::nullopt, factor}, tail));
  return std::pair(loops[0], loops[1]);
}

absl::StatusOr<Var> Schedule::Fuse(const std::vector<Var>& loops) {
  return Only(Commit(TENON_TRY(FuseLoops(func_, loops)), Risk::kNone, "fuse", {Arg(loops)}));
}

absl::Status Schedule::Reorder(const std::vector<Var>& order) {
  PrimFunc func = TENON_TRY(ReorderLoops(func_, order, strict_fp_));
  return func.body == func_.body ? absl::OkStatus()
                                 : Commit(std::move(func), Risk::kRaces, "reorder", {Arg(order)});
}

absl::StatusOr<Var> Schedule::Merge(const std::vector<Var>& loops) {
  return Only(Commit(TENON_TRY(MergeLoops(func_, loops)), Risk::kRaces, "merge", {Arg(loops)}));
}

absl::StatusOr<Var> Schedule::AddUnitLoop(const Place& place) {
  return Only(Commit(TENON_TRY(AddUnitLoopAround(func_, TENON_TRY(PathTo(place)))), Risk::kNone,
                     "add_unit_loop", {Arg(place)}));
}

absl::StatusOr<std::vector<Var>> Schedule::Partition(const Var& loop, const Factors& sizes) {
  return Commit(TENON_TRY(PartitionLoop(func_, loop, sizes)), Risk::kNone, "loop_partition",
                {Arg(loop), Arg(sizes, "factors")}, true);
}

absl::Status Schedule::Extend(const Var& loop) {
  return Commit(TENON_TRY(ExtendLoop(func_, loop)), Risk::kRaces, "extend", {Arg(loop)});
}

absl::StatusOr<std::vector<Var>> Schedule::Distribute(const Var& loop) {
  return Commit(TENON_TRY(DistributeLoop(func_, loop)), Risk::kRaces, "distribute", {Arg(loop)},
                true);
}

absl::Status Schedule::SetKind(const Var& loop, LoopKind kind, std::string_view step) {
  return Commit(TENON_TRY(SetLoopKind(func_, loop, kind, strict_fp_)), Risk::kNone, step,
                {Arg(loop)});
}

absl::Status Schedule::Bind(const Var& loop, ThreadAxis axis) {
  return Commit(TENON_TRY(BindLoop(func_, loop, axis, strict_fp_)), Risk::kNone, "bind",
                {Arg(loop), Text(axis.name())});
}

absl::Status Schedule::OffloadRest() {
  PrimFunc func = func_;
  func.directives.offloads_rest = true;
  return Commit(std::move(func), Risk::kNone, "offload_rest", {});
}

absl::StatusOr<BlockName> Schedule::CacheRead(const BlockName& block, const Buffer& buffer,
                                              const std::string& scope,
                                              const std::vector<BlockName>& consumers) {
  Operand readers{{}, "consumer_blocks", !consumers.empty()};
  for (const BlockName& consumer : consumers) readers.items.emplace_back(Trace::BlockRef{consumer});
  return Only(Commit(TENON_TRY(AddReadCache(func_, block, Current(buffer), scope, consumers)),
                     "cache_read", {Arg(block), Arg(buffer), Text(scope), readers}));
}

absl::StatusOr<BlockName> Schedule::CacheWrite(const BlockName& block, const Buffer& buffer,
                                               const std::string& scope) {
  return Only(Commit(TENON_TRY(AddWriteCache(func_, block, Current(buffer), scope)), "cache_write",
                     {Arg(block), Arg(buffer), Text(scope)}));
}

absl::StatusOr<std::vector<BlockName>> Schedule::CacheInPlace(const BlockName& block,
                                                              const Buffer& buffer,
                                                              const std::string& scope) {
  return Commit(TENON_TRY(AddInPlaceCache(func_, block, Current(buffer), scope)), "cache_inplace",
                {Arg(block), Arg(buffer), Text(scope)}, true);
}

absl::StatusOr<BlockName> Schedule::Reindex(const BlockName& block, const Buffer& buffer) {
  return Only(Commit(TENON_TRY(AddReindexCache(func_, block, Current(buffer))), "reindex",
                     {Arg(block), Arg(buffer)}));
}

absl::StatusOr<BlockName> Schedule::CacheReadPacked(const BlockName& block, const Buffer& buffer,
                                                    const Var& at, const std::vector<Var>& layout,
                                                    std::optional<DataType> dtype) {
  return Only(Commit(TENON_TRY(PackRead(func_, block, Current(buffer), at, layout, dtype)),
                     "cache_read_packed",
                     {Arg(block), Arg(buffer), at ? Arg(at, "at") : Operand(),
                      Arg(layout, "layout"), dtype ? Text(dtype->name(), "dtype") : Operand()}));
}

absl::StatusOr<std::vector<BlockName>> Schedule::CacheWritePacked(const BlockName& block,
                                                                  const Var& at, bool pad) {
  return Commit(TENON_TRY(PackWrite(func_, block, at, pad, strict_fp_)), "cache_write_packed",
                {Arg(block), Arg(at, "at"), Switch(pad, "pad")}, true);
}

absl::Status Schedule::ComputeAt(const BlockName& producer, const Var& loop,
                                 bool keeps_unit_loops) {
  return Commit(TENON_TRY(MoveProducer(func_, producer, loop, keeps_unit_loops)), Risk::kRaces,
                "compute_at",
                {Arg(producer), Arg(loop), Switch(keeps_unit_loops, "preserve_unit_loops")});
}

absl::Status Schedule::ReverseComputeAt(const BlockName& consumer, const Var& loop,
                                        bool keeps_unit_loops) {
  return Commit(TENON_TRY(MoveConsumer(func_, consumer, loop, keeps_unit_loops)), Risk::kRaces,
                "reverse_compute_at",
                {Arg(consumer), Arg(loop), Switch(keeps_unit_loops, "preserve_unit_loops")});
}

absl::Status Schedule::ComputeInline(const BlockName& producer) {
  return Commit(TENON_TRY(InlineProducer(func_, producer)), Risk::kRaces, "compute_inline",
                {Arg(producer)});
}

absl::Status Schedule::ReverseComputeInline(const BlockName& consumer) {
  return Commit(TENON_TRY(InlineConsumer(func_, consumer)), Risk::kRaces, "reverse_compute_inline",
                {Arg(consumer)});
}

absl::StatusOr<BlockName> Schedule::DecomposeReduction(const BlockName& block, const Var& loop) {
  return Only(Commit(TENON_TRY(SeparateInit(func_, block, loop)), "decompose_reduction",
                     {Arg(block), Arg(loop)}));
}

absl::StatusOr<BlockName> Schedule::RFactor(const Var& loop, int64_t axis) {
  return Only(Commit(
      TENON_TRY(HoldsSelection(func_, loop) ? FactorSelection(func_, loop, axis)
                                            : FactorReduction(func_, loop, axis, strict_fp_)),
      "rfactor", {Arg(loop), Number(axis, "factor_axis")}));
}

absl::StatusOr<std::vector<BlockName>> Schedule::SplitAccumulator(const BlockName& block,
                                                                  const Var& loop) {
  return Commit(TENON_TRY(SeparatePartials(func_, block, loop, strict_fp_)), "split_accumulator",
                {Arg(block), Arg(loop)}, true);
}

absl::StatusOr<BlockName> Schedule::ShiftFactor(const BlockName& block, const Buffer& buffer,
                                                int64_t amount) {
  return Only(Commit(TENON_TRY(AddToFactor(func_, block, Current(buffer), amount)), "shift_factor",
                     {Arg(block), Arg(buffer), Number(amount)}));
}

absl::StatusOr<Var> Schedule::OnlineSoftmax(const BlockName& block, int64_t tile) {
  return Only(Commit(TENON_TRY(MakeSoftmaxOnline(func_, block, tile, strict_fp_)), Risk::kRaces,
                     "online_softmax", {Arg(block), Number(tile)}));
}

absl::Status Schedule::PadEinsum(const BlockName& block, const std::vector<int64_t>& multiples) {
  return Commit(TENON_TRY(PadContraction(func_, block, multiples)), Risk::kRaces, "pad_einsum",
                {Arg(block), Arg(Factors(multiples.begin(), multiples.end()), "padding")});
}

absl::Status Schedule::TransformLayout(const BlockName& block, const Buffer& buffer,
                                       const std::vector<Var>& from, const std::vector<Expr>& to) {
  TENON_TRY(PathToBlock(func_, block));
  PrimFunc func = TENON_TRY(TransformBufferLayout(func_, Current(buffer), from, to));
  return Commit(std::move(func), Risk::kRaces, "transform_layout",
                {Arg(block), Arg(buffer), Lambda(from, to)});
}

absl::Status Schedule::SetScope(const BlockName& block, const Buffer& buffer,
                                const std::string& scope) {
  TENON_TRY(PathToBlock(func_, block));
  return Commit(TENON_TRY(SetBufferScope(func_, Current(buffer), scope)), Risk::kNone, "set_scope",
                {Arg(block), Arg(buffer), Text(scope)});
}

absl::Status Schedule::StorageAlign(const BlockName& block, const Buffer& buffer, int64_t axis,
                                    int64_t factor, int64_t offset) {
  TENON_TRY(PathToBlock(func_, block));
  return Commit(TENON_TRY(AlignBuffer(func_, Current(buffer), axis, factor, offset)), Risk::kNone,
                "storage_align",
                {Arg(block), Arg(buffer), Number(axis, "axis"), Number(factor, "factor"),
                 Number(offset, "offset")});
}

absl::Status Schedule::RollingBuffer(const BlockName& block, const Buffer& buffer) {
  Rolls rolls = rolls_.after == func_.body ? rolls_ : Rolls{func_};
  rolls.steps.emplace(rolls.steps.begin(), block, Current(buffer));
  absl::StatusOr<PrimFunc> rolled = RollBuffer(func_, block, Current(buffer));
  if (!rolled.ok() && rolls.steps.size() > 1) {
    // The proof for a stage cannot see through the ring that its producer has become. So a chain
    // that is given from its first stage is rolled again from its last.
    rolled = rolls.before;
    for (const auto& [name, temporary] : rolls.steps)
      rolled = RollBuffer(TENON_TRY(rolled), name, temporary);
  }
  TENON_TRY(Commit(TENON_TRY(rolled), Risk::kRaces, "rolling_buffer", {Arg(block), Arg(buffer)}));
  rolls.after = func_.body;
  rolls_ = std::move(rolls);
  return absl::OkStatus();
}

absl::Status Schedule::DoubleBuffer(const BlockName& block, const Buffer& buffer) {
  TENON_TRY(PathToBlock(func_, block));
  return Commit(TENON_TRY(DoubleBufferOf(func_, Current(buffer))), Risk::kNone, "double_buffer",
                {Arg(block), Arg(buffer)});
}

absl::Status Schedule::Prefetch(const BlockName& block, const Buffer& buffer, const Var& loop,
                                int64_t distance) {
  TENON_TRY(PathToBlock(func_, block));
  return Commit(TENON_TRY(PrefetchIn(func_, Current(buffer), loop, distance)), Risk::kNone,
                "prefetch", {Arg(block), Arg(buffer), Arg(loop), Number(distance, "distance")});
}

absl::Status Schedule::Privatize(const Buffer& buffer, const Var& loop) {
  return Commit(TENON_TRY(PrivatizeBuffer(func_, Current(buffer), loop)), Risk::kRaces, "privatize",
                {Arg(buffer), Arg(loop)});
}

absl::Status Schedule::Rebind(const BlockName& block) {
  return Commit(TENON_TRY(RebindBlock(func_, block)), Risk::kNone, "rebind", {Arg(block)});
}

absl::Status Schedule::ReorderAxes(const BlockName& block, const std::vector<int64_t>& order) {
  return Commit(TENON_TRY(ReorderAxesOf(func_, block, order)), Risk::kRaces,
                "reorder_block_iter_var",
                {Arg(block), Arg(Factors(order.begin(), order.end()), "new_order")});
}

absl::Status Schedule::TransformBlockLayout(const BlockName& block, const std::vector<Var>& from,
                                            const std::vector<Expr>& to) {
  return Commit(TENON_TRY(TransformAxesOf(func_, block, from, to, strict_fp_)), Risk::kRaces,
                "transform_block_layout", {Arg(block), Lambda(from, to)});
}

absl::StatusOr<BlockName> Schedule::DecomposePadding(const BlockName& block, const Var& loop) {
  return Only(Commit(TENON_TRY(SeparatePadding(func_, block, loop)), "decompose_padding",
                     {Arg(block), Arg(loop)}));
}

absl::StatusOr<BlockName> Schedule::Blockize(const Var& loop) {
  return Only(Commit(TENON_TRY(BlockizeLoop(func_, loop)), "blockize", {Arg(loop)}));
}

absl::Status Schedule::Tensorize(const Place& place, const TensorIntrinsic& intrinsic) {
  Schedule trial = *this;
  const auto* loop = std::get_if<Var>(&place);
  const BlockName block =
      loop != nullptr ? TENON_TRY(trial.Blockize(*loop)) : std::get<BlockName>(place);
  PrimFunc func = TENON_TRY(TensorizeBlock(trial.func_, block, intrinsic, strict_fp_));
  const Operands arguments = {
      Arg(block), Python(trial.trace_.Define(intrinsic.description, "description")),
      Python(trial.trace_.Define(intrinsic.implementation, "implementation"))};
  TENON_TRY(trial.Commit(std::move(func), Risk::kRaces, "tensorize", arguments));
  *this = std::move(trial);
  return absl::OkStatus();
}

absl::Status Schedule::Annotate(const Place& place, const std::string& key,
                                const AttrValue& value) {
  const bool removes = std::holds_alternative<std::monostate>(value.value);
  if (IsReservedKey(key))
    return ErrorAt(func_.span, absl::StrCat("the annotation '", key, "' is the compiler's own"));
  // A function of plain loops has no root block to keep a note on.
  if (place == Place("root") && !PathTo(place).ok()) return absl::OkStatus();
  const Path path = TENON_TRY(PathTo(place));
  if (key == kIndependentKey && AxisOf(path.back()))
    return RefuseLoop("annotate", *path.back().As<For>(), "it is bound already");
  PrimFunc func = ReplaceAt(
      func_, path,
      path.back().As<For>()
          ? Edit<For>(path.back(), [&](For& loop) { SetAnnotation(loop, key, value); })
          : Edit<Block>(path.back(),
                        [&](Block& block) { SetAnnotation(block.annotations, key, value); }));
  return Commit(std::move(func), Risk::kNone, removes ? "unannotate" : "annotate",
                {Arg(place), Text(key), removes ? Operand() : Python(ToScript(value))});
}

}  // namespace tenon
