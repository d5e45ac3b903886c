#include "tenon/tests/fuzz/fuzz_case.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "dlpack/dlpack.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/read_script.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"
#include "tenon/support/try.h"
#include "tenon/tests/fuzz/guarded_call.h"
#include "tenon/tests/fuzz/programs.h"
#include "tenon/tests/validation.h"
#include "tenon/transforms/autoschedule/autoschedule.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon::fuzz {
namespace {

absl::Status During(std::string_view phase, const absl::Status& status) {
  if (status.ok()) return status;
  const bool is_too_large =
      phase == "compiling" && absl::StrContains(status.message(), "' allows ");
  return {is_too_large ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kInternal,
          absl::StrCat("a fault in ", phase, "\n", status.message())};
}

// With something in the outputs too, so that an element that is left out shows.
absl::StatusOr<CallData> Inputs(const PrimFunc& func, const Program& program) {
  CallData::Given given;
  for (const Var& size : func.sizes)
    given.emplace(size.name(), Scalar::FromInt(size.type(), program.sizes.at(size.name())));
  CallData call = TENON_TRY(CallData::Prepare(func, std::move(given), /*seed=*/1));
  const std::vector<Argument> arguments = call.Arguments();
  for (const size_t output : OutputsOf(func)) {
    const Tensor& tensor = call.tensor(output);
    char* data = static_cast<char*>(std::get<DLTensor*>(arguments[output])->data);
    for (int64_t i = 0; i < tensor.size(); ++i)
      Scalar::FromInt(kInt32, 3 + i % 5)
          .CastTo(tensor.dtype())
          .Write(data + tensor.ByteOffsetOf(i));
  }
  return call;
}

}  // namespace

CaseRunner::CaseRunner(bool on_vulkan) : options_(*HostOptions()), context_(TenonContextCreate(2)) {
  options_.cpu.threads = 2;
  options_.verify_each = true;
  if (!on_vulkan) return;
  vulkan::DeviceOptions validated = Validated();
  validated.validate = [](std::string_view message) { ABSL_CHECK(message.empty()) << message; };
  absl::StatusOr<std::unique_ptr<VulkanRunner>> runner = VulkanRunner::Open(validated);
  ABSL_CHECK_OK(runner);
  vulkan_ = *std::move(runner);
  options_.gpu = vulkan_->gpu();
}

absl::Status CaseRunner::CompileAndRun(const PrimFunc& func, const LowerOptions& options,
                                       CallData& call) {
  const absl::StatusOr<Kernel> kernel = Compile(func, options);
  TENON_TRY(During("compiling", kernel.status()));
  return During("running", RunBetweenGuardBands(*kernel, call, context_.get(), vulkan_.get()));
}

absl::Status CaseRunner::Run(Choices& choices, StepCounts& counts,
                             absl::FunctionRef<void(const std::string&)> describe) {
  LowerOptions options = options_;
  const int mode = choices.Below(8);
  options.strict_fp = choices.OneIn(6);
  const Program program = RandomProgram(choices);
  // The rules for real GPUs are others than those for a software device.
  if (options.gpu) options.gpu->is_software = choices.OneIn(3);
  describe(absl::StrCat("# --random 1 --verify", vulkan_ ? " --target vulkan" : "",
                        options.strict_fp ? " --strict-fp" : "", program.SizeFlags(), "\n",
                        program.script));
  const absl::StatusOr<Module> module = ReadScript(program.script, "case.tir");
  TENON_TRY(During("reading", module.status()));
  const PrimFunc& func = module->functions[0];
  const CallData inputs = TENON_TRY(Inputs(func, program));
  const FloatRules rules{options.strict_fp, vulkan_ != nullptr};
  const absl::StatusOr<Reference> reference = Reference::Run(func, inputs, rules);
  TENON_TRY(During("interpreting", reference.status()));

  Schedule schedule(func, options.strict_fp);
  if (mode != 7) TryRandomSteps(choices, schedule, counts);
  if (mode >= 6 || (vulkan_ && mode > 0))
    vulkan_ ? ScheduleAutomatically(schedule, *options.gpu)
            : ScheduleAutomatically(schedule, options.cpu);
  if (vulkan_) TENON_TRY(schedule.OffloadRest());
  const std::string text = schedule.trace();
  describe(text);
  CallData call = TENON_TRY(inputs.Copy());
  TENON_TRY(During("the scheduled function", CheckWellFormed(schedule.func())));
  TENON_TRY(
      During("interpreting the schedule", Interpret(schedule.func(), call.Arguments(), rules)));
  TENON_TRY(During("the schedule's results", reference->Compare(call)));

  options.schedule = [&](Schedule& again) -> absl::Status {
    TENON_TRY(ApplyScheduleText(text, "case.schedule", again));
    return again.trace() == text
               ? absl::OkStatus()
               : absl::InternalError(absl::StrCat("the text gives other steps:\n", again.trace()));
  };
  call = TENON_TRY(inputs.Copy());
  TENON_TRY(CompileAndRun(func, options, call));
  return During("the compiled results", reference->Compare(call));
}

}  // namespace tenon::fuzz
