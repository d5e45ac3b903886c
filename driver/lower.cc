#include "tenon/driver/lower.h"

#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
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
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/semantics/tables.h"
#include "tenon/ir/semantics/workgroups.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/autoschedule.h"
#include "tenon/transforms/gpu/exchange_in_subgroups.h"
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
#include "tenon/transforms/schedule/attributes.h"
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
#include "tenon/transforms/vector/group_products.h"
#include "tenon/transforms/vector/narrow_indices.h"
#include "tenon/transforms/vector/shuffle_accesses.h"
#include "tenon/transforms/vector/vectorize_loops.h"

namespace tenon {
namespace {

struct PassContext {
  const LowerOptions& options;
  CompileLog& log;
};
using PassResult = absl::StatusOr<PrimFunc>;

// How far a function has come. Each stage includes those before it.
enum class Stage : uint8_t { kAny, kWide, kNoMatches, kNoInit, kNoBlocks, kUnified, kFlat };
constexpr std::string_view kPassThatReaches[] = {"",
                                                 "widen_indices",
                                                 "lower_match_buffers",
                                                 "lower_init",
                                                 "lower_blocks",
                                                 "unify_threads",
                                                 "flatten_buffers"};

Stage StageOf(const PrimFunc& func) {
  if (!StructurallyEqual(func, WidenIndexArithmetic(func))) return Stage::kAny;
  if (LowerMatchBuffers(func).body != func.body) return Stage::kWide;
  if (!ReductionNest::FindAll(func.body).empty()) return Stage::kNoMatches;
  if (Contains<Block>(func.body)) return Stage::kNoInit;
  if (!AreThreadsUnified(func)) return Stage::kNoBlocks;
  bool flat = true;
  ForEach<BufferLoad>(func.body, [&](const BufferLoad& load) { flat &= load.indices.size() == 1; });
  ForEach<BufferStore>(func.body,
                       [&](const BufferStore& store) { flat &= store.indices.size() == 1; });
  return flat ? Stage::kFlat : Stage::kUnified;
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
  std::vector<std::string> findings;
  for (const absl::Status& status :
       {checked.status(), CheckBlockClaims(func), CheckRaces(func, context.options.strict_fp)}) {
    if (!status.ok()) findings.emplace_back(status.message());
  }
  // A read out of bounds is also one of something unwritten.
  if (checked.ok() && !marked.ok()) findings.emplace_back(marked.status().message());
  if (!findings.empty()) return absl::InvalidArgumentError(absl::StrJoin(findings, "\n"));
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
  log.notes.push_back(FormatDiagnostic(
      func.span, "note",
      "this schedule would reorder a float product, so the automatic one is used instead"));
  return false;
}

PassResult ApplySchedule(const PrimFunc& func, const PassContext& context) {
  const LowerOptions& options = context.options;
  if (const std::string_view name = TextAttribute(func, kReassociatedKey);
      options.strict_fp && !name.empty())
    return ErrorAt(func.span, absl::StrCat("--strict-fp does not let the reduction '", name,
                                           "' be reordered"));
  if (!options.schedule && !options.auto_schedule) {
    context.log.schedule = Trace().text();
    return options.gpu ? SerializeHostLoops(func) : func;
  }
  const PrimFunc start = options.gpu ? SerializeHostLoops(func) : func;
  Schedule schedule(start, options.strict_fp);
  const auto steps = [&](Schedule& target) {
    return options.schedule
               ? options.schedule(target)
               : ApplyScheduleText(TextAttribute(func, kOwnScheduleKey), kOwnScheduleKey, target);
  };
  if (!TENON_TRY(TakeSteps(steps, schedule, start, context.log)) || !options.schedule) {
    options.gpu ? ScheduleAutomatically(schedule, *options.gpu)
                : ScheduleAutomatically(schedule, options.cpu);
  }
  context.log.schedule = schedule.trace();
  PrimFunc scheduled = schedule.func();
  std::erase_if(scheduled.attrs,
                [](const Annotation& attr) { return attr.key == kOwnScheduleKey; });
  if (!options.gpu) return scheduled;
  if (FindAttribute(scheduled, kOffloadRestKey) == nullptr)
    TENON_TRY(VerifyMemory(OnVulkan(scheduled)));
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
  return context.options.profile ? MarkKernels(func) : func;
}

template <auto kTransform>
PassResult UnlessStrict(const PrimFunc& func, const PassContext& context) {
  return context.options.strict_fp ? func : kTransform(func);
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
  const absl::Status form = CheckWellFormed(result);
  return form.ok() ? form
                   : absl::InternalError(absl::StrCat("error: after '", pass,
                                                      "', the function is not well-formed:\n",
                                                      form.message()));
}

enum class Targets : uint8_t { kBoth, kCpu, kGpu };

struct Pass {
  std::string_view name;
  Stage needs;
  PassResult (*run)(const PrimFunc&, const PassContext&);
  Targets targets = Targets::kBoth;
};

constexpr Pass kPipeline[] = {
    {"verify_memory", Stage::kAny, CheckMemory, Targets::kGpu},
    {"hoist_tables", Stage::kAny, Plain<HoistTables>},
    {"fold_maths", Stage::kAny, Plain<FoldConstantMaths>},
    {"widen_indices", Stage::kAny, Plain<WidenIndexArithmetic>},
    {"lower_match_buffers", Stage::kAny, Plain<LowerMatchBuffers>},
    {"privatize_temporaries", Stage::kNoMatches, Plain<PrivatizeTemporaries>},
    {"verify", Stage::kNoMatches, Verify},
    {"schedule", Stage::kWide, ApplySchedule},
    {"form_workgroups", Stage::kWide, Plain<FormWorkgroups>},
    {"lower_init", Stage::kNoMatches, Plain<LowerInit>},
    {"form_workgroups", Stage::kWide, Plain<FormWorkgroups>},
    {"lower_blocks", Stage::kNoInit, Plain<LowerBlocks>},
    {"guard_accesses", Stage::kNoBlocks, Guard},
    {"offload_serial_code", Stage::kNoBlocks, Plain<OffloadSerialCode>, Targets::kGpu},
    {"unify_threads", Stage::kNoBlocks, Unify},
    {"compact_kernel_memory", Stage::kUnified, Plain<CompactKernelMemory>},
    {"double_buffers", Stage::kNoBlocks, Plain<DoubleBuffers>},
    {"interleave_virtual_threads", Stage::kUnified, Plain<InterleaveVirtualThreads>},
    {"lower_thread_reductions", Stage::kUnified, Reduce, Targets::kGpu},
    {"verify_threads", Stage::kUnified, VerifyThreads, Targets::kCpu},
    {"exchange_in_subgroups", Stage::kUnified, Exchange},
    {"place_barriers", Stage::kUnified, Plain<PlaceBarriers>},
    {"verify_barriers", Stage::kUnified, VerifyBarriers},
    {"interleave_threads", Stage::kUnified, Plain<InterleaveThreads>, Targets::kCpu},
    {"widen_sums", Stage::kUnified, UnlessStrict<WidenSums>},
    {"fuse_products", Stage::kNoBlocks, UnlessStrict<FuseProducts>},
    {"level_sums", Stage::kUnified, UnlessStrict<LevelSums>},
    {"simplify", Stage::kAny, Plain<SimplifyFunction>},
    {"place_buffers", Stage::kNoBlocks, Plain<PlaceBuffers>},
    {"shrink_buffers", Stage::kNoBlocks, Plain<ShrinkBuffers>},
    {"align_storage", Stage::kNoBlocks, Plain<AlignStorage>},
    {"insert_prefetches", Stage::kNoBlocks, Plain<InsertPrefetches>, Targets::kCpu},
    {"spill_kernel_memory", Stage::kUnified, WithGpu<SpillKernelMemory>, Targets::kGpu},
    {"name_quotients", Stage::kNoBlocks, Plain<NameQuotients>, Targets::kCpu},
    {"partition_loops", Stage::kNoBlocks, Plain<PartitionLoops>, Targets::kCpu},
    {"flatten_buffers", Stage::kNoBlocks, Plain<FlattenBuffers>},
    {"clear_temporaries", Stage::kFlat, Clear},
    {"simplify", Stage::kAny, Plain<SimplifyFunction>},
    {"hoist_allocations", Stage::kFlat, Plain<HoistAllocations>, Targets::kCpu},
    {"vectorize_loops", Stage::kFlat, Plain<VectorizeLoops>},
    {"unroll_loops", Stage::kNoInit, Plain<UnrollLoops>},
    {"simplify", Stage::kAny, Plain<SimplifyFunction>},
    {"group_products", Stage::kFlat, Plain<GroupProducts>},
    {"shuffle_accesses", Stage::kFlat, Plain<ShuffleAccesses>, Targets::kCpu},
    {"narrow_indices", Stage::kNoBlocks, Plain<NarrowIndices>, Targets::kCpu},
    {"narrow_kernels", Stage::kFlat, WithGpu<NarrowKernels>, Targets::kGpu},
    {"mark_kernels", Stage::kNoBlocks, Mark},
    {"share_temporaries", Stage::kFlat, Plain<ShareTemporaries>},
};

}  // namespace

void PhaseTimes::Add(std::string_view phase, double milliseconds) {
  auto entry = absl::c_find_if(milliseconds_, [&](const auto& e) { return e.first == phase; });
  if (entry == milliseconds_.end()) entry = milliseconds_.emplace(entry, phase, 0);
  entry->second += milliseconds;
}

std::vector<std::string_view> LoweringPasses() {
  std::vector<std::string_view> names;
  for (const Pass& pass : kPipeline) names.push_back(pass.name);
  return names;
}

absl::StatusOr<PrimFunc> Lower(const PrimFunc& func, const LowerOptions& options, CompileLog& log) {
  const bool is_custom = !options.passes.empty();
  PrimFunc lowered = func;
  for (const std::string_view name :
       is_custom ? std::vector<std::string_view>(options.passes.begin(), options.passes.end())
                 : LoweringPasses()) {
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
    if (const Stage stage = is_custom ? StageOf(lowered) : pass->needs; stage < pass->needs) {
      return ErrorAt(func.span, absl::StrCat("this function needs the pass '",
                                             kPassThatReaches[static_cast<int>(stage) + 1],
                                             "' before '", name, "'"));
    }
    lowered = TENON_TRY(log.times.Measure(name == "schedule" || name == "verify" ? name : "lower",
                                          [&] { return pass->run(lowered, {options, log}); }));
    if (options.verify_each) TENON_TRY(CheckResultOf(name, lowered));
    if (options.after_pass) options.after_pass(name, lowered);
  }
  return lowered;
}

}  // namespace tenon
