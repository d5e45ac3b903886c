#include "tenon/python/native/compiler.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "nanobind/stl/map.h"
#include "nanobind/stl/optional.h"
#include "nanobind/stl/pair.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/vector.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/codegen/spirv/validate.h"
#include "tenon/driver/arrays/callable.h"
#include "tenon/driver/arrays/saved_kernel.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/explain.h"
#include "tenon/driver/generate.h"
#include "tenon/driver/image.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/size_values.h"
#include "tenon/ir/program.h"
#include "tenon/python/native/device.h"
#include "tenon/python/native/errors.h"
#include "tenon/python/native/executable.h"
#include "tenon/python/native/function.h"
#include "tenon/python/native/gil.h"
#include "tenon/python/native/job.h"
#include "tenon/python/native/pool.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon::python {
namespace {

namespace nb = nanobind;

// Runs `work(func, options)` as a job. The GIL must be released.
template <class Work>
auto CompileInJob(const PrimFunc& func, LowerOptions options, const Work& work) {
  return ResultOfJob(
      [func, options = std::move(options), work](const IsCancelled& is_cancelled) mutable {
        options.is_cancelled = is_cancelled;
        return work(func, options);
      },
      CheckSignals);
}

Callable::Source VariantsOf(const Function& function, const LowerOptions& options) {
  // A copy of an input costs little beside a second copy of the weights, or beside an upload.
  if (function.is_model || !function.func.directives.constants.empty() || options.gpu) return {};
  return {function.func, [options](const PrimFunc& variant) {
            return CompileInJob(
                variant, options,
                [](const PrimFunc& func, const LowerOptions& own) { return Compile(func, own); });
          }};
}

class Compiler {
 public:
  // `schedule` is the name and the text of the user's steps.
  Compiler(bool is_for_vulkan, const std::string& cpu, bool strict_fp, bool unchecked,
           bool auto_schedule, const std::optional<std::pair<std::string, std::string>>& schedule,
           const std::map<std::string, int64_t>& typical)
      : device_(is_for_vulkan ? OrRaise(Device::Get()) : nullptr),
        options_{OrRaise(DescribeCpu(cpu)), strict_fp, auto_schedule} {
    // Work that is cut up for many threads runs well on few, but not the other way round.
    options_.cpu.threads = std::max(ThreadCount(), TenonDefaultThreads());
    options_.unchecked = unchecked;
    options_.typical_sizes.by_name = {typical.begin(), typical.end()};
    if (device_ != nullptr) options_.gpu = device_->gpu();
    if (schedule) {
      options_.schedule = [steps = *schedule](Schedule& target) {
        return ApplyScheduleText(steps.second, steps.first, target);
      };
    }
  }

  // Gives the code, and the notes that the compiler has for the user.
  std::pair<Executable, std::vector<std::string>> ToCode(const Function& function,
                                                         bool profiles) const {
    LowerOptions options = options_;
    options.profile = profiles;
    return Run(function, options,
               [saved = SavedKernel{.cpu = options.cpu,
                                    .is_for_vulkan = device_ != nullptr,
                                    .is_model = function.is_model,
                                    .returned = function.returned},
                variants = VariantsOf(function, options),
                device = device_](const PrimFunc& func, const LowerOptions& own)
                   -> absl::StatusOr<std::pair<Executable, std::vector<std::string>>> {
                 CompileLog log;
                 SavedKernel kernel = TENON_TRY(WithCode(saved, func, own, log));
                 return std::pair(TENON_TRY(Executable::Load(std::move(kernel), variants, device)),
                                  Map(log.notes, [](const auto& note) { return note.Format(); }));
               });
  }

  // Gives the schedule, and its explanation.
  std::pair<std::string, std::string> ToSchedule(const Function& function) const {
    LowerOptions options = options_;
    options.explain = true;
    return Run(function, options,
               [](const PrimFunc& func,
                  const LowerOptions& own) -> absl::StatusOr<std::pair<std::string, std::string>> {
                 CompileLog log;
                 TENON_TRY(LowerFully(func, own, log));
                 return std::pair(log.schedule, FormatExplanation(log.stages));
               });
  }

  std::string ToAssembly(const Function& function) const {
    return Run(function, options_,
               [](const PrimFunc& func, const LowerOptions& own) -> absl::StatusOr<std::string> {
                 if (own.gpu) return DisassembleSpirv(TENON_TRY(CompileToSpirv(func, own)));
                 return CompileAheadOfTime(func, {own}, LlvmOutput::kAssembly);
               });
  }

 private:
  static absl::StatusOr<SavedKernel> WithCode(SavedKernel kernel, const PrimFunc& func,
                                              const LowerOptions& options, CompileLog& log) {
    TENON_TRY(CheckTypicalSizes(options.typical_sizes, {func}));
    TENON_TRY(CheckLoadable(func, options));
    kernel.prototype = Prototype::Of(func);
    Program lowered = TENON_TRY(LowerFully(func, options, log));
    absl::flat_hash_set<const char*> given;
    for (const auto& [buffer, table] : lowered.constants) given.insert(table.bytes().data());
    kernel.image =
        TENON_TRY(GenerateImage(std::move(lowered), options, /*embeds_constants=*/false, log));
    // A weight may still lie in the model's file, which a long-lived process may see rewritten.
    for (Table& constant : kernel.image.constants) {
      if (given.contains(constant.bytes().data())) constant = TENON_TRY(OwnCopyOf(constant));
    }
    return kernel;
  }

  template <class Work>
  static auto Run(const Function& function, const LowerOptions& options, const Work& work)
      -> std::invoke_result_t<Work, PrimFunc, LowerOptions>::value_type {
    return OrRaise(WithoutGil([&] { return CompileInJob(function.func, options, work); }));
  }

  Device* device_;
  LowerOptions options_;
};

}  // namespace

void DefineCompiler(nb::module_& module) {
  nb::class_<Compiler>(module, "Compiler")
      .def(nb::init<bool, const std::string&, bool, bool, bool,
                    const std::optional<std::pair<std::string, std::string>>&,
                    const std::map<std::string, int64_t>&>(),
           nb::arg("is_for_vulkan"), nb::arg("cpu"), nb::arg("strict_fp"), nb::arg("unchecked"),
           nb::arg("auto_schedule"), nb::arg("schedule").none(), nb::arg("typical"))
      .def("to_code", &Compiler::ToCode)
      .def("to_schedule", &Compiler::ToSchedule)
      .def("to_assembly", &Compiler::ToAssembly);
}

}  // namespace tenon::python
