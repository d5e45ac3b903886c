#ifndef TENON_TRANSFORMS_SCHEDULE_SCHEDULE_H_
#define TENON_TRANSFORMS_SCHEDULE_SCHEDULE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/cost/trend.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/simple_block.h"
#include "tenon/transforms/schedule/decision.h"
#include "tenon/transforms/schedule/primitives/intrinsic.h"
#include "tenon/transforms/schedule/primitives/loops.h"
#include "tenon/transforms/schedule/trace.h"

namespace tenon {

// Restructures one function, step by step, without changing its result. Blocks
// are known by name and loops by their variable. Each step checks the real
// accesses; one that is refused says why, and changes nothing.
// docs/schedules.md has a before and an after for each.
//
// A Schedule is a cheap value: copy it to try something out.
class Schedule {
 public:
  using BlockName = std::string;
  // A block or a loop.
  using Place = std::variant<BlockName, Var>;

  // `func` must be completed and well-formed. Its plain loops get blocks, named after the buffers
  // that they write. Under `strict_fp`, float reductions keep their order.
  explicit Schedule(const PrimFunc& func, bool strict_fp = false);

  const PrimFunc& func() const { return func_; }
  bool strict_fp() const { return strict_fp_; }
  // The steps so far, as text.
  std::string trace() const { return trace_.text(); }

  // Keeps the steps of `attempt` only if they all succeed, and says whether they did.
  bool Try(absl::FunctionRef<absl::Status(Schedule&)> attempt);

  // Likewise, for a rule of the automatic schedule, and records the decision. A rule names only
  // loops and blocks that exist, so one that is not found is an internal error.
  bool TryRule(std::string_view rule, std::vector<BlockName> blocks,
               absl::FunctionRef<absl::Status(Schedule&)> attempt);
  void Record(Decision decision) {
    decisions_.push_back(std::make_shared<Decision>(std::move(decision)));
  }
  std::vector<Decision> decisions() const;
  // The first internal error of a step, of this schedule or of any copy, even if it was then
  // tried and dropped. Lowering reports it, so that a mistake cannot pass for a refusal.
  absl::Status fault() const;

  // A long function is compiled as several kernels. A schedule's text may have steps for each of
  // those, which wait here, by the kernels' numbers, and change nothing in func().
  using KernelSteps = std::map<int64_t, std::function<absl::Status(Schedule&)>>;
  const KernelSteps& kernel_steps() const { return kernel_steps_; }
  void SetKernelSteps(KernelSteps steps) { kernel_steps_ = std::move(steps); }

  // These guide the automatic schedule, and no step.
  const TypicalSizes& typical_sizes() const { return typical_sizes_; }
  void SetTypicalSizes(TypicalSizes sizes) { typical_sizes_ = std::move(sizes); }

  // Finding things.

  // Outermost first, and no further out than the block around it.
  absl::StatusOr<std::vector<Var>> LoopsOf(const BlockName& block) const;
  // The outermost blocks inside. "root" stands for the function.
  absl::StatusOr<std::vector<BlockName>> ChildrenOf(const Place& place) const;
  // The blocks beside `block` that write what it reads, and those that read what it writes.
  absl::StatusOr<std::vector<BlockName>> ProducersOf(const BlockName& block) const;
  absl::StatusOr<std::vector<BlockName>> ConsumersOf(const BlockName& block) const;
  // The `index`th that the block reads or writes.
  absl::StatusOr<Buffer> BufferOf(const BlockName& block, Direction direction, int64_t index) const;
  absl::StatusOr<Buffer> BufferNamed(std::string_view name) const;

  // Loops.

  // Returns a loop for each factor, outermost first.
  absl::StatusOr<std::vector<Var>> Split(const Var& loop, const Factors& factors,
                                         Tail tail = Tail::kGuard);
  // Returns the outer loop, and the inner one of extent `factor`.
  absl::StatusOr<std::pair<Var, Var>> Split(const Var& loop, int64_t factor,
                                            Tail tail = Tail::kGuard);
  // Makes one loop of directly nested ones.
  absl::StatusOr<Var> Fuse(const std::vector<Var>& loops);
  // Permutes loops of one perfect nest; those not listed keep their places.
  absl::Status Reorder(const std::vector<Var>& order);
  // Makes one loop of neighbours with the same range.
  absl::StatusOr<Var> Merge(const std::vector<Var>& loops);
  absl::StatusOr<Var> AddUnitLoop(const Place& place);
  // Makes a loop of each consecutive piece of the range.
  absl::StatusOr<std::vector<Var>> Partition(const Var& loop, const Factors& sizes);
  // Makes a triangular nest rectangular: the loop goes through all the values that it takes in any
  // iteration of the perfect nest round it, under a guard.
  absl::Status Extend(const Var& loop);
  // Gives each statement in the loop a copy of the loop, and returns the copies.
  // A buffer allocated in it gets a row for each iteration.
  absl::StatusOr<std::vector<Var>> Distribute(const Var& loop);

  absl::Status Parallel(const Var& loop) { return SetKind(loop, LoopKind::kParallel, "parallel"); }
  absl::Status Vectorize(const Var& loop) {
    return SetKind(loop, LoopKind::kVectorized, "vectorize");
  }
  absl::Status Unroll(const Var& loop) { return SetKind(loop, LoopKind::kUnrolled, "unroll"); }
  // Undoes Parallel, Vectorize or Unroll.
  absl::Status Serialize(const Var& loop) { return SetKind(loop, LoopKind::kSerial, "serialize"); }
  // Binds a loop whose iterations are independent, or that threads can reduce over. If a loop
  // outside has the same axis, the threads divide this loop among them to fill shared memory.
  absl::Status Bind(const Var& loop, ThreadAxis axis);

  // Lets what is still outside kernels run on one thread of the GPU, which is otherwise an error.
  absl::Status OffloadRest();

  // Caches. Each returns the block that copies.

  // Makes the block, and the others in its nest or just `consumers`, read a copy of the buffer.
  absl::StatusOr<BlockName> CacheRead(const BlockName& block, const Buffer& buffer,
                                      const std::string& scope,
                                      const std::vector<BlockName>& consumers = {});
  // Makes the block write into a temporary that is then copied out.
  absl::StatusOr<BlockName> CacheWrite(const BlockName& block, const Buffer& buffer,
                                       const std::string& scope);
  // Makes the block read and write a copy. Returns the blocks that load it and store it.
  absl::StatusOr<std::vector<BlockName>> CacheInPlace(const BlockName& block, const Buffer& buffer,
                                                      const std::string& scope);
  // Like CacheRead or CacheWrite, with a copy that is indexed by the block's axes.
  absl::StatusOr<BlockName> Reindex(const BlockName& block, const Buffer& buffer);
  // Caches what the block reads of `buffer` in each iteration of `at`, indexed by
  // the loops that the read varies with, in the order of `layout` or else of the
  // nest. Casts and other work that varies with no more loops move into the copy.
  // It holds the values as `dtype`, if that is given and they are known to fit. `layout` may also
  // name loops outside `at`. With a null `at`, there is one copy, ahead of all the block's loops.
  absl::StatusOr<BlockName> CacheReadPacked(const BlockName& block, const Buffer& buffer,
                                            const Var& at, const std::vector<Var>& layout = {},
                                            std::optional<DataType> dtype = std::nullopt);
  // Accumulates in a tile for each iteration of `at`, indexed by the spatial loops inside it. With
  // `pad`, the block drops its tail guards and computes the whole tile, reading zeros past the
  // edge. Returns the copying blocks: those that initialize and load the tile, if the reduction
  // starts outside `at`, and then the one that stores it.
  absl::StatusOr<std::vector<BlockName>> CacheWritePacked(const BlockName& block, const Var& at,
                                                          bool pad);

  // Where a block is computed.

  // Computes, in each iteration of `loop`, just the part of a temporary that the iteration reads.
  absl::Status ComputeAt(const BlockName& producer, const Var& loop, bool keeps_unit_loops = false);
  // Runs, in each iteration of `loop`, the points whose inputs the iteration completes.
  absl::Status ReverseComputeAt(const BlockName& consumer, const Var& loop,
                                bool keeps_unit_loops = false);
  // Replaces each read of a temporary by the formula that computes it.
  absl::Status ComputeInline(const BlockName& producer);
  // Has a temporary's producer do the work of its one, elementwise reader.
  absl::Status ReverseComputeInline(const BlockName& consumer);

  // Reductions.

  // Moves the block's T.init before `loop`, as the block returned.
  absl::StatusOr<BlockName> DecomposeReduction(const BlockName& block, const Var& loop);
  // Computes a partial result for each iteration of a reduction loop, in the block returned, into a
  // temporary that has that loop as its dimension `axis`. The old block then combines them.
  absl::StatusOr<BlockName> RFactor(const Var& loop, int64_t axis);
  // Like RFactor, but within the innermost loops, which frees `loop` to be vectorized. Unrolled
  // spatial loops among them get partial results of their own. Returns the blocks that clear and
  // combine the partial results.
  absl::StatusOr<std::vector<BlockName>> SplitAccumulator(const BlockName& block, const Var& loop);
  // In an integer sum of products, adds `amount` to the factor that reads `buffer`, and makes up
  // for that by subtracting `amount` times the sum of the other factor from the initial value.
  // Returns the block that computes this sum.
  absl::StatusOr<BlockName> ShiftFactor(const BlockName& block, const Buffer& buffer,
                                        int64_t amount);
  // For the block of a softmax's exponentials: works out those, their maximum and the sums that
  // read them a tile of each row at a time, and rescales the sums as the maximum grows. That moves
  // their last places. Returns the loop over the tiles.
  absl::StatusOr<Var> OnlineSoftmax(const BlockName& block, int64_t tile);
  // Rounds each axis of a sum of products up to a multiple, with copies that are padded with zeros.
  absl::Status PadEinsum(const BlockName& block, const std::vector<int64_t>& multiples);

  // Temporaries.

  // Stores the element with indices `from` at the indices `to`, which are in terms of `from`.
  absl::Status TransformLayout(const BlockName& block, const Buffer& buffer,
                               const std::vector<Var>& from, const std::vector<Expr>& to);
  absl::Status SetScope(const BlockName& block, const Buffer& buffer, const std::string& scope);
  // Makes the stride of a dimension `offset` more than a multiple of `factor`.
  absl::Status StorageAlign(const BlockName& block, const Buffer& buffer, int64_t axis,
                            int64_t factor, int64_t offset);
  // For a producer whose tiles overlap: keeps a window of it, and computes just what is new.
  absl::Status RollingBuffer(const BlockName& block, const Buffer& buffer);
  // For a producer that is computed at a loop: computes the next tile while this one is used.
  absl::Status DoubleBuffer(const BlockName& block, const Buffer& buffer);
  // Has a CPU fetch what the iteration `distance` ahead uses of a buffer.
  absl::Status Prefetch(const BlockName& block, const Buffer& buffer, const Var& loop,
                        int64_t distance);
  // Moves a temporary's allocation into a loop whose every iteration overwrites it. If other code
  // uses it too, but reads nothing that the loop leaves there, the loop gets one of its own.
  absl::Status Privatize(const Buffer& buffer, const Var& loop);

  // A block's axes.

  // Gives the block an axis for each loop that it uses, and simplifies its indices in their terms.
  absl::Status Rebind(const BlockName& block);
  // The axis at position `n` becomes the one that was at `order[n]`.
  absl::Status ReorderAxes(const BlockName& block, const std::vector<int64_t>& order);
  // Runs the point with axes `from` at the point `to` of new loops, which is in terms of `from`.
  absl::Status TransformBlockLayout(const BlockName& block, const std::vector<Var>& from,
                                    const std::vector<Expr>& to);
  // Has the block store only inside its padding. The block returned fills all, before `loop`.
  absl::StatusOr<BlockName> DecomposePadding(const BlockName& block, const Var& loop);

  // Intrinsics and annotations.

  // Makes a block of a perfect nest.
  absl::StatusOr<BlockName> Blockize(const Var& loop);
  // Replaces a nest that matches the description by the implementation.
  absl::Status Tensorize(const Place& place, const TensorIntrinsic& intrinsic);
  // An empty `value` removes the annotation.
  absl::Status Annotate(const Place& place, const std::string& key, const AttrValue& value);

 private:
  using Operands = std::vector<Trace::Operand>;
  // Whether a step could make independent iterations depend on each other.
  enum class Risk : uint8_t { kNone, kRaces };
  struct Fault;
  // The rolling_buffer steps that have come one after another, the last one first.
  struct Rolls {
    PrimFunc before;
    Stmt after;
    std::vector<std::pair<BlockName, Buffer>> steps;
  };

  // Returns `status`, and keeps it as the fault if it is an internal error.
  absl::Status RecordIfFault(absl::Status status) const;

  absl::Status SetKind(const Var& loop, LoopKind kind, std::string_view step);
  // A step may have replaced a temporary since the caller got it. This is the one that stands for
  // it.
  Buffer Current(const Buffer& buffer) const;
  absl::StatusOr<Path> PathTo(const Place& place) const;

  // Checks what every step must leave true. Returns the function with distinct buffer names and
  // settled scopes.
  absl::StatusOr<PrimFunc> Accept(PrimFunc func, Risk risk) const;
  absl::Status Commit(PrimFunc func, Risk risk, std::string_view step, const Operands& arguments,
                      const std::vector<Trace::Item>& results = {}, bool gives_list = false);
  absl::StatusOr<std::vector<Var>> Commit(WithLoops done, Risk risk, std::string_view step,
                                          const Operands& arguments, bool gives_list = false);
  absl::StatusOr<std::vector<BlockName>> Commit(WithBlocks done, std::string_view step,
                                                const Operands& arguments, bool gives_list = false);

  PrimFunc func_;
  bool strict_fp_;
  Trace trace_;
  KernelSteps kernel_steps_;
  TypicalSizes typical_sizes_;
  Rolls rolls_;
  std::vector<std::shared_ptr<const Decision>> decisions_;
  std::shared_ptr<Fault> fault_;
  int64_t max_size_;
  // The kernels that the author bound and no step has changed, and the scoped memory that they use.
  std::vector<Stmt> authors_kernels_;
  absl::flat_hash_set<Var> authors_memory_;
};

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_SCHEDULE_H_
