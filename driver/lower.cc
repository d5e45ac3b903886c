#include "tenon/driver/lower.h"

#include <cstdint>
#include <iterator>
#include <ranges>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/sharing.h"
#include "tenon/analysis/races.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/analysis/tensor_buffer_map.h"
#include "tenon/analysis/verify/barriers.h"
#include "tenon/analysis/verify/block_claims.h"
#include "tenon/analysis/verify/host_support.h"
#include "tenon/analysis/verify/thread_races.h"
#include "tenon/analysis/verify_memory.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/semantics/matrix_product.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/semantics/tables.h"
#include "tenon/ir/semantics/workgroups.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/autoschedule.h"
#include "tenon/transforms/gpu/exchange_in_subgroups.h"
#include "tenon/transforms/gpu/form_matrix_products.h"
#include "tenon/transforms/gpu/load_early.h"
#include "tenon/transforms/gpu/lower_reductions.h"
#include "tenon/transforms/gpu/narrow_kernels.h"
#include "tenon/transforms/gpu/offload.h"
#include "tenon/transforms/gpu/spill_memory.h"
#include "tenon/transforms/lower/flatten_buffers.h"
#include "tenon/transforms/lower/guard_accesses.h"
#include "tenon/transforms/lower/lower_blocks.h"
#include "tenon/transforms/lower/lower_init.h"
#include "tenon/transforms/lower/mark_kernels.h"
#include "tenon/transforms/lower/partition_loops.h"
#include "tenon/transforms/lower/unroll_loops.h"
#include "tenon/transforms/lower/widen_offsets.h"
#include "tenon/transforms/memory/align_storage.h"
#include "tenon/transforms/memory/clear_temporaries.h"
#include "tenon/transforms/memory/double_buffer.h"
#include "tenon/transforms/memory/hoist_allocations.h"
#include "tenon/transforms/memory/insert_prefetches.h"
#include "tenon/transforms/memory/place_buffers.h"
#include "tenon/transforms/memory/share_temporaries.h"
#include "tenon/transforms/memory/shrink_buffers.h"
#include "tenon/transforms/normalize/lower_match_buffers.h"
#include "tenon/transforms/normalize/name_quotients.h"
#include "tenon/transforms/normalize/serialize_host_loops.h"
#include "tenon/transforms/normalize/simplify.h"
#include "tenon/transforms/schedule/privatize_temporaries.h"
#include "tenon/transforms/schedule/schedule_text.h"
#include "tenon/transforms/schedule/trace.h"
#include "tenon/transforms/sums/fuse_products.h"
#include "tenon/transforms/sums/level_sums.h"
#include "tenon/transforms/sums/widen_sums.h"
#include "tenon/transforms/threads/compact_memory.h"
#include "tenon/transforms/threads/interleave_threads.h"
#include "tenon/transforms/threads/kernels.h"
#include "tenon/transforms/threads/place_barriers.h"
#include "tenon/transforms/threads/unify_threads.h"
#include "tenon/transforms/vector/form_tile_products.h"
#include "tenon/transforms/vector/group_products.h"
#include "tenon/transforms/vector/narrow_indices.h"
#include "tenon/transforms/vector/prepare_lanes.h"
#include "tenon/transforms/vector/shuffle_accesses.h"
#include "tenon/transforms/vector/vectorize_loops.h"
#include "tenon/transforms/vector/vectorize_remaining.h"

namespace tenon {
namespace {

struct PassContext {
  const LowerOptions& options;
  CompileLog& log;
  const PrimFunc& source;
  // The blocks that the schedule started from, and the schedule, once that pass has run.
  PrimFunc& blocks;
  std::optional<Schedule>& scheduled;
};
using PassResult = absl::StatusOr<PrimFunc>;

// How far a function has come. Each level includes those before it.
enum class Progress : uint8_t { kAny, kWide, kNoMatches, kNoInit, kNoBlocks, kUnified, kFlat };
constexpr std::string_view kPassThatReaches[] = {"",
                                                 "widen_indices",
                                                 "lower_match_buffers",
                                                 "lower_init",
                                                 "lower_blocks",
                                                 "unify_threads",
                                                 "flatten_buffers"};

Progress ProgressOf(const PrimFunc& func) {
  if (!StructurallyEqual(func, WidenIndexArithmetic(func))) return Progress::kAny;
  if (LowerMatchBuffers(func).body != func.body) return Progress::kWide;
  if (!ReductionNest::FindAll(func.body).empty()) return Progress::kNoMatches;
  if (Contains<Block>(func.body)) return Progress::kNoInit;
  if (!AreThreadsUnified(func)) return Progress::kNoBlocks;
  const auto is_not_flat = [](const auto& access) { return access.indices.size() != 1; };
  const bool flat = !Contains<BufferLoad>(func.body, is_not_flat) &&
                    !Contains<BufferStore>(func.body, is_not_flat);
  return flat ? Progress::kFlat : Progress::kUnified;
}

template <auto kTransform>
PassResult Plain(const PrimFunc& func, const PassContext& /*context*/) {
  return kTransform(func);
}

PrimFunc OnVulkan(PrimFunc func) {
  func.target = Target{"vulkan"};
  return func;
}

PassResult Verify(const PrimFunc& func, const PassContext& context) {
  const absl::StatusOr<PrimFunc> marked = CheckTemporaries(func);
  absl::StatusOr<PrimFunc> checked = CheckSizesAtEntry(marked.value_or(func));
  Findings findings;
  findings.Add(checked.status());
  findings.Add(CheckBlockClaims(func));
  findings.Add(CheckRaces(func, context.options.strict_fp));
  // A read out of bounds is also one of something unwritten.
  if (checked.ok()) findings.Add(marked.status());
  TENON_TRY(findings.status());
  return context.options.unchecked ? marked : checked;
}

PassResult Guard(const PrimFunc& func, const PassContext& context) {
  return context.options.unchecked ? func : GuardAccesses(func);
}

// A stored schedule may have steps that reorder a float product, which must keep its order. Such a
// schedule gives way to the automatic one. Returns whether the steps were taken.
absl::StatusOr<bool> TakeSteps(absl::FunctionRef<absl::Status(Schedule&)> steps, Schedule& schedule,
                               const PrimFunc& func, CompileLog& log) {
  Schedule trial = schedule;
  absl::Status status = steps(trial);
  if (status.ok()) {
    schedule = std::move(trial);
    return true;
  }
  const PrimFunc with_sums = func.WithBody(WithProductsAsSums(func.body));
  if (with_sums.body == func.body) return status;
  if (Schedule other(with_sums, schedule.strict_fp()); !steps(other).ok()) return status;
  log.notes.push_back(
      {Diagnostic::kNote,
       "this schedule would reorder a float product, so the automatic one is used instead", "",
       LocationOf(func.span)});
  return false;
}

PassResult ApplySchedule(const PrimFunc& func, const PassContext& context) {
  const LowerOptions& options = context.options;
  if (const std::string& name = func.directives.reordered_reduction;
      options.strict_fp && !name.empty())
    return ErrorAt(func.span, absl::StrCat("--strict-fp does not let the reduction '", name,
                                           "' be reordered"));
  PrimFunc start = options.gpu ? SerializeHostLoops(func) : func;
  const bool has_steps = options.schedule || options.auto_schedule;
  if (has_steps || options.explain)
    context.blocks = context.scheduled.emplace(start, options.strict_fp).func();
  if (!has_steps) {
    context.log.schedule = Trace().text();
    return start;
  }
  Schedule& schedule = *context.scheduled;
  schedule.SetTypicalSizes(options.typical_sizes);
  const auto steps = [&](Schedule& target) {
    return options.schedule ? options.schedule(target)
                            : ApplyScheduleText(func.directives.schedule, kScheduleKey, target);
  };
  if (!TENON_TRY(TakeSteps(steps, schedule, start, context.log)) || !options.schedule) {
    options.gpu
        ? ScheduleAutomatically(schedule, *options.gpu, options.tuning)
        : ScheduleAutomatically(schedule, options.cpu, options.tuning, options.shares_weights);
  }
  TENON_TRY(schedule.fault());
  if (!schedule.kernel_steps().empty())
    return ErrorAt(
        func.span,
        "the schedule has steps for several kernels, but this function is compiled as one");
  context.log.schedule = schedule.trace();
  PrimFunc scheduled = schedule.func();
  scheduled.directives.schedule.clear();
  if (!options.gpu) return scheduled;
  if (!scheduled.directives.offloads_rest) TENON_TRY(VerifyMemory(OnVulkan(scheduled)));
  return SerializeHostLoops(scheduled);
}

// The automatic schedule will see to each nest in which the author has bound no loop. What the
// user's schedule leaves is verified after it.
PassResult CheckMemory(const PrimFunc& func, const PassContext& context) {
  if (const std::vector<Expr> calls = CCallsOf(func); context.options.gpu && !calls.empty())
    return ErrorAt(calls.front().span(), "a C function can be called only on the CPU");
  if (context.options.schedule && context.options.passes.empty()) return func;
  std::vector<HostAccess> accesses =
      TENON_TRY(FindHostAccesses(context.options.gpu ? OnVulkan(func) : func));
  if (context.options.auto_schedule && context.options.passes.empty()) {
    std::erase_if(accesses,
                  [](const HostAccess& access) { return !ContainsKernel(access.outermost_loop); });
  }
  TENON_TRY(ReportHostAccesses(accesses));
  return func;
}

PassResult Unify(const PrimFunc& func, const PassContext& context) {
  return UnifyThreads(func, context.options.gpu.has_value());
}

PassResult Reduce(const PrimFunc& func, const PassContext& context) {
  return LowerThreadReductions(func, context.options.strict_fp, *context.options.gpu);
}

PassResult Exchange(const PrimFunc& func, const PassContext& context) {
  return ExchangeInSubgroups(func, context.options.gpu.value_or(GpuDescription()));
}

// On a GPU, LowerThreadReductions does this.
PassResult VerifyThreads(const PrimFunc& func, const PassContext& context) {
  return MapKernels(func, [&](const Stmt& kernel, Analyzer& analyzer) -> absl::StatusOr<Stmt> {
    TENON_TRY(CheckThreadRaces(Sharing(kernel, analyzer), context.options.strict_fp));
    return kernel;
  });
}

PassResult VerifyBarriers(const PrimFunc& func, const PassContext& /*context*/) {
  TENON_TRY(CheckBarriers(func));
  return func;
}

PassResult Mark(const PrimFunc& func, const PassContext& context) {
  return context.options.profile ? MarkKernels(func, context.source) : func;
}

PassResult FormProducts(const PrimFunc& func, const PassContext& context) {
  const LowerOptions& options = context.options;
  if (!options.gpu) return ByteProducts::Of(options.cpu).has_tiles ? FormTileProducts(func) : func;
  return options.strict_fp ? func : FormMatrixProducts(func, *options.gpu, context.log.notes);
}

template <auto kTransform>
PassResult UnlessStrict(const PrimFunc& func, const PassContext& context) {
  return context.options.strict_fp ? func : kTransform(func);
}

PassResult FoldMaths(const PrimFunc& func, const PassContext& context) {
  return FoldConstantMaths(func, context.options.strict_fp);
}

PassResult VectorizeRest(const PrimFunc& func, const PassContext& context) {
  const LowerOptions& options = context.options;
  return options.auto_schedule || options.schedule
             ? VectorizeRemainingLoops(func, options.cpu, options.strict_fp)
             : func;
}

PassResult Vectorize(const PrimFunc& func, const PassContext& context) {
  return VectorizeLoops(func, context.options.strict_fp);
}

PassResult Clear(const PrimFunc& func, const PassContext& context) {
  return ClearTemporaries(func, context.options.gpu.has_value());
}

template <auto kTransform>
PassResult WithGpu(const PrimFunc& func, const PassContext& context) {
  return kTransform(func, *context.options.gpu);
}

absl::Status CheckResultOf(std::string_view pass, const PrimFunc& result) {
  TENON_TRY(CheckTensorBufferMap(result, pass));
  return EditDiagnostics(CheckWellFormed(result), [&](Diagnostic& flaw) {
    flaw.kind = Diagnostic::kInternal;
    flaw.message =
        absl::StrCat("after '", pass, "', the function is not well-formed: ", flaw.message);
  });
}

enum class Targets : uint8_t { kBoth, kCpu, kGpu };

struct Pass {
  std::string_view name;
  Progress needs;
  PassResult (*run)(const PrimFunc&, const PassContext&);
  Targets targets = Targets::kBoth;
};

constexpr Pass kPipeline[] = {
    {"expand_matrix_products", Progress::kAny, Plain<ExpandMatrixProducts>},
    {"verify_memory", Progress::kAny, CheckMemory, Targets::kGpu},
    {"hoist_tables", Progress::kAny, Plain<HoistTables>},
    {"fold_maths", Progress::kAny, FoldMaths},
    {"widen_indices", Progress::kAny, Plain<WidenIndexArithmetic>},
    {"lower_match_buffers", Progress::kAny, Plain<LowerMatchBuffers>},
    {"privatize_temporaries", Progress::kNoMatches, Plain<PrivatizeTemporaries>},
    {"verify", Progress::kNoMatches, Verify},
    {"schedule", Progress::kWide, ApplySchedule},
    {"form_workgroups", Progress::kWide, Plain<FormWorkgroups>},
    {"lower_init", Progress::kNoMatches, Plain<LowerInit>},
    {"form_workgroups", Progress::kWide, Plain<FormWorkgroups>},
    {"lower_blocks", Progress::kNoInit, Plain<LowerBlocks>},
    {"guard_accesses", Progress::kNoBlocks, Guard},
    {"offload_serial_code", Progress::kNoBlocks, Plain<OffloadSerialCode>, Targets::kGpu},
    {"unify_threads", Progress::kNoBlocks, Unify},
    {"compact_kernel_memory", Progress::kUnified, Plain<CompactKernelMemory>},
    {"double_buffers", Progress::kNoBlocks, Plain<DoubleBuffers>},
    {"interleave_virtual_threads", Progress::kUnified, Plain<InterleaveVirtualThreads>},
    {"lower_thread_reductions", Progress::kUnified, Reduce, Targets::kGpu},
    {"verify_threads", Progress::kUnified, VerifyThreads, Targets::kCpu},
    {"exchange_in_subgroups", Progress::kUnified, Exchange},
    {"place_barriers", Progress::kUnified, Plain<PlaceBarriers>},
    {"verify_barriers", Progress::kUnified, VerifyBarriers},
    {"interleave_threads", Progress::kUnified, Plain<InterleaveThreads>, Targets::kCpu},
    {"widen_offsets", Progress::kUnified, Plain<WidenOffsets>, Targets::kCpu},
    {"vectorize_remaining", Progress::kUnified, VectorizeRest, Targets::kCpu},
    {"widen_sums", Progress::kUnified, UnlessStrict<WidenSums>},
    {"fuse_products", Progress::kNoBlocks, UnlessStrict<FuseProducts>},
    {"level_sums", Progress::kUnified, UnlessStrict<LevelSums>},
    {"simplify", Progress::kAny, Plain<SimplifyFunction>},
    {"place_buffers", Progress::kNoBlocks, Plain<PlaceBuffers>},
    {"shrink_buffers", Progress::kNoBlocks, Plain<ShrinkBuffers>},
    {"align_storage", Progress::kNoBlocks, Plain<AlignStorage>},
    {"insert_prefetches", Progress::kNoBlocks, Plain<InsertPrefetches>, Targets::kCpu},
    {"spill_kernel_memory", Progress::kUnified, WithGpu<SpillKernelMemory>, Targets::kGpu},
    {"prepare_lanes", Progress::kNoBlocks, Plain<PrepareLanes>, Targets::kCpu},
    {"name_quotients", Progress::kNoBlocks, Plain<NameQuotients>, Targets::kCpu},
    {"partition_loops", Progress::kNoBlocks, Plain<PartitionLoops>, Targets::kCpu},
    {"flatten_buffers", Progress::kNoBlocks, Plain<FlattenBuffers>},
    {"clear_temporaries", Progress::kFlat, Clear},
    {"simplify", Progress::kAny, Plain<SimplifyFunction>},
    {"hoist_allocations", Progress::kFlat, Plain<HoistAllocations>, Targets::kCpu},
    {"vectorize_loops", Progress::kFlat, Vectorize},
    {"unroll_loops", Progress::kNoInit, Plain<UnrollLoops>},
    {"simplify", Progress::kAny, Plain<SimplifyFunction>},
    {"group_products", Progress::kFlat, Plain<GroupProducts>},
    {"shuffle_accesses", Progress::kFlat, Plain<ShuffleAccesses>, Targets::kCpu},
    {"narrow_indices", Progress::kNoBlocks, Plain<NarrowIndices>, Targets::kCpu},
    {"load_early", Progress::kFlat, Plain<LoadEarly>, Targets::kGpu},
    {"narrow_kernels", Progress::kFlat, WithGpu<NarrowKernels>, Targets::kGpu},
    {"mark_kernels", Progress::kNoBlocks, Mark},
    {"share_temporaries", Progress::kFlat, Plain<ShareTemporaries>},
    {"form_matrix_products", Progress::kFlat, FormProducts},
};

}  // namespace

void PhaseTimes::Add(std::string_view phase, double milliseconds) {
  auto entry = absl::c_find_if(milliseconds_, [&](const auto& e) { return e.first == phase; });
  if (entry == milliseconds_.end()) entry = milliseconds_.emplace(entry, phase, 0);
  entry->second += milliseconds;
}

double PhaseTimes::total() const {
  return absl::c_accumulate(std::views::values(milliseconds_), 0.0);
}

std::vector<std::string_view> LoweringPasses() { return Map(kPipeline, &Pass::name); }

absl::StatusOr<PrimFunc> Lower(const PrimFunc& func, const LowerOptions& options, CompileLog& log) {
  const bool is_custom = !options.passes.empty();
  PrimFunc lowered = func;
  PrimFunc blocks;
  std::optional<Schedule> scheduled;
  const PassContext context{options, log, func, blocks, scheduled};
  for (const std::string_view name :
       is_custom ? std::vector<std::string_view>(options.passes.begin(), options.passes.end())
                 : LoweringPasses()) {
    if (options.is_cancelled && options.is_cancelled()) return absl::CancelledError("cancelled");
    const Pass* pass = absl::c_find_if(kPipeline, [&](const Pass& p) { return p.name == name; });
    if (pass == std::end(kPipeline))
      return ErrorAt({}, absl::StrCat("there is no pass named '", name, "'"));
    if (pass->targets == (options.gpu ? Targets::kCpu : Targets::kGpu)) {
      if (!is_custom) continue;
      // A function may name a target of its own to be verified for.
      if (pass->run != CheckMemory)
        return ErrorAt({}, absl::StrCat("the pass '", name, "' is only for --target ",
                                        options.gpu ? "cpu" : "vulkan"));
    }
    if (const Progress progress = is_custom ? ProgressOf(lowered) : pass->needs;
        progress < pass->needs) {
      return ErrorAt(func.span, absl::StrCat("this function needs the pass '",
                                             kPassThatReaches[static_cast<int>(progress) + 1],
                                             "' before '", name, "'"));
    }
    const auto run = [&] {
      return log.pass_times.Measure(name, [&] { return pass->run(lowered, context); });
    };
    lowered =
        TENON_TRY(log.times.Measure(name == "schedule" || name == "verify" ? name : "lower", run));
    if (options.verify_each) TENON_TRY(CheckResultOf(name, lowered));
    if (options.after_pass) options.after_pass(name, lowered);
  }
  if (scheduled && options.explain) log.stages = ExplainStages(blocks, *scheduled, lowered);
  if (scheduled && !is_custom) TENON_TRY(CheckMatrixUnitIsUsed(*scheduled, lowered));
  return lowered;
}

}  // namespace tenon
