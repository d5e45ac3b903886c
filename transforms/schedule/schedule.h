#ifndef TENON_TRANSFORMS_SCHEDULE_SCHEDULE_H_
#define TENON_TRANSFORMS_SCHEDULE_SCHEDULE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/transforms/schedule/loop_primitives.h"
#include "tenon/transforms/schedule/simple_block.h"

namespace tenon {

// Restructures one function, step by step, without changing its result. Blocks
// are known by name and loops by their variable. Each step checks the real
// accesses; one that is refused says why, and changes nothing.
//
// A Schedule is a cheap value: copy it to try something out.
class Schedule {
 public:
  using BlockName = std::string;

  // Starts with LowerMatchBuffers and InferBlocks. Under `strict_fp`, float
  // reductions keep their order. Requires: int64 indices.
  explicit Schedule(const PrimFunc& func, bool strict_fp = false);

  const PrimFunc& func() const { return func_; }
  bool strict_fp() const { return strict_fp_; }
  // The steps so far, one on each line.
  const std::string& trace() const { return trace_; }

  // The loops around a block, outermost first.
  absl::StatusOr<std::vector<Var>> LoopsOf(const BlockName& block) const;

  // Returns the outer loop, and the inner one of extent `factor`.
  absl::StatusOr<std::pair<Var, Var>> Split(const Var& loop, int64_t factor,
                                            Tail tail = Tail::kGuard);
  // Makes one loop of directly nested ones.
  absl::StatusOr<Var> Fuse(const std::vector<Var>& loops);
  // Permutes loops of one perfect nest; those not listed keep their places.
  absl::Status Reorder(const std::vector<Var>& order);

  // Gives each statement in the loop a copy of the loop, and returns the copies.
  // A buffer allocated in it gets a row for each iteration.
  absl::StatusOr<std::vector<Var>> Distribute(const Var& loop);
  // Moves a temporary's allocation into a loop whose every iteration overwrites it.
  absl::Status Privatize(const Buffer& buffer, const Var& loop);

  absl::Status Parallel(const Var& loop) { return SetKind(loop, LoopKind::kParallel, "parallel"); }
  absl::Status Vectorize(const Var& loop) {
    return SetKind(loop, LoopKind::kVectorized, "vectorize");
  }
  absl::Status Unroll(const Var& loop) { return SetKind(loop, LoopKind::kUnrolled, "unroll"); }

  // Binds a loop whose iterations are independent, or that threads can reduce over.
  absl::Status Bind(const Var& loop, ThreadAxis axis);
  // Drops the scope of a shared or local temporary that is used outside kernels.
  absl::Status MakeGlobal(const Buffer& buffer);

  // Makes the block read a copy of its `read_index`th buffer, or write into a
  // temporary that is then copied out. Each returns the block that copies.
  absl::StatusOr<BlockName> CacheRead(const BlockName& block, int read_index,
                                      const std::string& scope);
  absl::StatusOr<BlockName> CacheWrite(const BlockName& block, const std::string& scope);

  // Caches what the block reads of `buffer` in each iteration of `at`, indexed by
  // the loops that the read varies with, in the order of `layout` or else of the
  // nest. Casts and other work that varies with no more loops move into the copy.
  absl::StatusOr<BlockName> CacheReadPacked(const BlockName& block, const Buffer& buffer,
                                            const Var& at, const std::vector<Var>& layout = {});
  // Accumulates in a tile for each iteration of `at`, indexed by the spatial
  // loops inside it. With `pad`, the block drops its tail guards and computes the
  // whole tile, reading zeros past the edge. Returns the block that loads the
  // tile, unless T.init does that, and the one that stores it.
  absl::StatusOr<std::vector<BlockName>> CacheWritePacked(const BlockName& block, const Var& at,
                                                          bool pad);

  // Computes, at the start of each iteration of `loop`, just the part of a
  // temporary that the iteration reads.
  absl::Status ComputeAt(const BlockName& producer, const Var& loop);

  // Moves the block's T.init before `loop`, as the block returned.
  absl::StatusOr<BlockName> DecomposeReduction(const BlockName& block, const Var& loop);
  // Keeps a partial result for each iteration of a reduction loop, which frees
  // that loop to be vectorized. Returns the blocks that clear and combine them.
  absl::StatusOr<std::vector<BlockName>> SplitAccumulator(const BlockName& block, const Var& loop);

 private:
  absl::Status SetKind(const Var& loop, LoopKind kind, std::string_view step);

  // What the trace calls things. The first use looks them up there.
  std::string Ref(const BlockName& block);
  std::string Ref(const Var& loop);
  std::string Refs(const std::vector<Var>& loops);
  std::string NewRef(const Var& loop);
  std::string NewRef(const BlockName& block);

  void Commit(PrimFunc func, const std::string& call);
  std::vector<Var> Commit(WithLoops step, const std::string& call);
  std::vector<BlockName> Commit(WithBlocks step, const std::string& call);

  PrimFunc func_;
  bool strict_fp_;
  std::string trace_;
  absl::flat_hash_map<Var, std::string> loop_refs_;
  absl::flat_hash_map<BlockName, std::string> block_refs_;
  int refs_made_ = 0;
};

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_SCHEDULE_H_
