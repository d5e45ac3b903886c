#include "tenon/driver/lower_program.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <ranges>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tenon/analysis/cost/trend.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/concurrently.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/transforms/program/arena.h"
#include "tenon/transforms/program/hoist_constant_work.h"
#include "tenon/transforms/program/one_row.h"
#include "tenon/transforms/program/partition.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/trace.h"

namespace tenon {
namespace {

// The user's steps for the whole function, or else those for each kernel.
struct UserSteps {
  bool are_for_whole = false;
  Schedule::KernelSteps for_kernels;
};

absl::StatusOr<UserSteps> FindUserSteps(const PrimFunc& func, const LowerOptions& options) {
  if (!options.schedule)
    return UserSteps{options.auto_schedule && !func.directives.schedule.empty()};
  // Only running the steps tells which kind they are. Lowering reports any mistake in them.
  Schedule trial(func, options.strict_fp);
  options.schedule(trial).IgnoreError();
  return UserSteps{trial.kernel_steps().empty(), trial.kernel_steps()};
}

// Adds the kernels' logs to the function's. Their threads overlap, so each phase gets its share of
// `elapsed`.
void MergeLogs(const std::vector<CompileLog>& parts, double elapsed, CompileLog& log) {
  double total = std::numeric_limits<double>::min();
  for (const CompileLog& part : parts) total += part.times.total();
  for (const CompileLog& part : parts) {
    for (const auto& [phase, milliseconds] : part.times.milliseconds())
      log.times.Add(phase, milliseconds * elapsed / total);
    for (const auto& [pass, milliseconds] : part.pass_times.milliseconds())
      log.pass_times.Add(pass, milliseconds);
    absl::c_copy(part.notes, std::back_inserter(log.notes));
    absl::c_copy(part.stages, std::back_inserter(log.stages));
  }
}

std::string JoinSchedules(const std::vector<CompileLog>& parts, const std::vector<size_t>& kernels,
                          const Program& program) {
  std::vector<std::string> stages(program.kernels.size());
  for (const Program::Call& call : std::views::reverse(program.calls))
    stages[call.kernel] = absl::CEscape(call.stages);
  const std::string heading = Trace().text();
  std::string text = heading;
  for (size_t n = 0; n < parts.size(); ++n)
    absl::StrAppend(&text, "\n", kKernelHeading, n, ")  # ", stages[kernels[n]], "\n",
                    absl::StripPrefix(parts[n].schedule, heading));
  return text;
}

// A symbolic first dimension of images or of sentences is a batch. A schedule for one of those
// serves many as well, whereas one for many leaves most of each vector empty for one.
TypicalSizes WithBatchesOfOne(const PrimFunc& func, TypicalSizes sizes) {
  constexpr double kLeastItem = 1024;
  for (const Param& param : func.params) {
    const std::vector<Expr> shape = param.buffer ? param.buffer->shape : std::vector<Expr>();
    if (shape.size() < 2 || !Var::From(shape[0]) || (shape.size() == 2 && AsInt(shape[1])))
      continue;
    double item = 1;
    for (const Expr& extent : std::span(shape).subspan(1))
      item *= extent == shape[0] ? 0 : TypicalSizes().Of(extent);
    if (item >= kLeastItem) sizes.by_name.try_emplace(Var::From(shape[0]).name(), 1);
  }
  return sizes;
}

// The usual guess at a size makes a matrix large, but leaves a vector too short for threads. This
// is the factor by which the sizes must grow for the function to do as much work as on that matrix.
int64_t GrowthToLarge(const PrimFunc& func) {
  constexpr double kLarge = TypicalSizes::kGuess * TypicalSizes::kGuess;
  const double work = std::clamp<double>(EstimateWork(func.body), TypicalSizes::kGuess, kLarge);
  return std::bit_floor(static_cast<uint64_t>(kLarge / work));
}

absl::Status LowerKernels(const PrimFunc& func, const LowerOptions& options, const UserSteps& steps,
                          Program& program, CompileLog& log) {
  std::vector<size_t> kernels;
  for (size_t n = 0; n < program.kernels.size(); ++n) {
    if (!program.kernels[n].is_constant) kernels.push_back(n);
  }
  for (const auto& [number, section] : steps.for_kernels) {
    if (number < 0 || number >= std::ssize(kernels))
      return ErrorAt(func.span,
                     absl::StrCat("the schedule has steps for kernel ", number,
                                  ", but this function has ", kernels.size(), " kernel(s)"));
  }

  std::vector<CompileLog> logs(kernels.size());
  std::vector<absl::StatusOr<PrimFunc>> lowered(kernels.size());
  std::atomic<size_t> done = 0;
  const TypicalSizes typical = program.constants.empty()
                                   ? options.typical_sizes
                                   : WithBatchesOfOne(func, options.typical_sizes);
  const auto lower = [&](size_t n) {
    PrimFunc kernel = program.kernels[kernels[n]].func;
    LowerOptions own = options;
    own.profile = false;
    own.typical_sizes = typical;
    if (steps.are_for_whole) {
      kernel.directives.schedule = func.directives.schedule;
    } else {
      own.schedule = steps.for_kernels.contains(n) ? steps.for_kernels.at(n) : nullptr;
      own.auto_schedule |= options.schedule != nullptr;
    }
    lowered[n] = Lower(kernel, own, logs[n]);
    if (options.on_progress) options.on_progress(1.0 * ++done / kernels.size());
  };
  const auto start = std::chrono::steady_clock::now();
  if (options.after_pass) {
    for (size_t n = 0; n < kernels.size(); ++n) lower(n);
  } else {
    Concurrently(kernels.size(), lower);
  }
  if (options.is_cancelled && options.is_cancelled()) return absl::CancelledError("cancelled");
  MergeLogs(
      logs,
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count(),
      log);
  log.schedule = steps.are_for_whole && logs.size() == 1 ? logs[0].schedule
                                                         : JoinSchedules(logs, kernels, program);

  Findings errors;
  for (size_t n = 0; n < kernels.size(); ++n) {
    Program::Kernel& kernel = program.kernels[kernels[n]];
    // A version's sizes may put an access out of bounds. That is for a call with them to be told.
    if (kernel.general && absl::IsInvalidArgument(lowered[n].status()) &&
        !steps.for_kernels.contains(n)) {
      lowered[n] = program.kernels[*kernel.general].func;
      lowered[n]->name = kernel.func.name;
    }
    errors.Add(lowered[n].status());
    if (lowered[n].ok())
      std::tie(kernel.func, kernel.is_lowered) = std::pair(*std::move(lowered[n]), true);
  }
  return errors.status();
}

// A call's arguments are checked before anything is written. So what a kernel asserts of the sizes
// before it starts, the program does too.
void HoistSizeChecks(Program& program) {
  absl::flat_hash_set<Var> scalars(program.entry.sizes.begin(), program.entry.sizes.end());
  for (const Param& param : program.entry.params) scalars.insert(param.var);
  for (const Program::Kernel& kernel : program.kernels) {
    for (const Stmt& stmt : kernel.is_constant || kernel.general ? std::vector<Stmt>()
                                                                 : StatementsOf(kernel.func.body)) {
      const auto* check = stmt.As<Assert>();
      if (check == nullptr && !IsDefinition(stmt)) break;
      const auto is_same = [&](const Stmt& other) {
        return StructurallyEqual(other.As<Assert>()->condition, check->condition);
      };
      if (check != nullptr &&
          absl::c_all_of(VarsUsedBy(stmt), [&](const Var& var) { return scalars.contains(var); }) &&
          absl::c_none_of(program.checks, is_same))
        program.checks.push_back(stmt);
    }
  }
}

}  // namespace

absl::StatusOr<Program> LowerProgram(const PrimFunc& func, LowerOptions options, CompileLog& log,
                                     bool packs_constants) {
  if (!options.gpu && !func.sizes.empty() && func.directives.constants.empty())
    options.typical_sizes.otherwise *= GrowthToLarge(func);
  if (!options.passes.empty() || !NeedsPartition(func))
    return Program{TENON_TRY(Lower(func, options, log))};
  const UserSteps steps = TENON_TRY(FindUserSteps(func, options));
  if (steps.are_for_whole && func.directives.constants.empty())
    return Program{TENON_TRY(Lower(func, options, log))};

  // A software device gathers each thread's loads, and so is slower with the channels last.
  const bool chooses_layouts = !options.strict_fp && !(options.gpu && options.gpu->is_software);
  Program program = TENON_TRY(log.times.Measure("partition", [&] {
    return Partition(func, {.may_cut = !steps.are_for_whole,
                            .view_alignment = options.gpu ? kArenaAlignment : 1,
                            .chooses_layouts = chooses_layouts,
                            .packs_weights = packs_constants});
  }));
  options.shares_weights = !steps.are_for_whole && AddVersionsForOneRow(program);
  // A GPU reads the weights for a single row best as they are, and one copy must serve all rows.
  if ((options.gpu && options.shares_weights) || !packs_constants) {
    for (Program::Kernel& kernel : program.kernels) kernel.func.directives.constants.clear();
  }
  TENON_TRY(LowerKernels(func, options, steps, program, log));
  HoistSizeChecks(program);
  return HoistConstantWork(std::move(program));
}

}  // namespace tenon
