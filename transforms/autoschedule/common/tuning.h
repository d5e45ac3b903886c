#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_TUNING_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_TUNING_H_

namespace tenon {

// The free parameters of the rules. Any values give a correct schedule.
struct Tuning {
  // A formula of up to this many operations is inlined even if it is then computed repeatedly.
  int inlined_operations = 2;
  // Scales the cache that a fused tile may fill. 0 turns fusion off.
  int fusion_percent = 100;
  // The width of a contraction's register tile. 0 leaves it to the cost model.
  int tile_vectors = 0;
  int max_tile_rows = 14;
  // The reduction steps that a register tile runs between loading and storing its accumulators.
  int depth = 384;
  int depth_unroll = 2;
  // The share of L2 for a contraction's packed columns.
  int panel_percent = 50;
  // For a contraction's operands A and B: 1 packs, -1 avoids packing, and 0 packs where that pays.
  int pack_rows = 0;
  int pack_columns = 0;
  // Independent vectors in a reduction, which hide the latency of an addition.
  int accumulators = 4;
  // Rows that are computed together where they read the same elements.
  int joint_rows = 4;
  // The side of the squares that a transposition goes through.
  int transposed_tile = 64;
  // How far ahead of its use a stream from memory is fetched. 0 leaves it to the hardware.
  int prefetch_bytes = 4096;
  int tasks_per_thread = 8;

  // The rest are for GPUs, and 0 leaves each to the rules.

  int workgroup_threads = 0;
  // The results that one thread of a contraction keeps in registers.
  int thread_rows = 0;
  int thread_columns = 0;
  // The steps of a contraction that are in shared memory at a time.
  int staged_steps = 0;
  // The workgroups that share one long reduction.
  int reduction_parts = 0;
  // For each of these, 1 uses the technique wherever it applies, and -1 never does.
  int shared_memory = 0;
  int double_buffering = 0;
  int cooperative_matrices = 0;
};

}  // namespace tenon

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_TUNING_H_
