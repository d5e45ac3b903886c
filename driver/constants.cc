#include "tenon/driver/constants.h"

#include <bit>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/jit.h"
#include "tenon/driver/call.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/generate.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/concurrently.h"
#include "tenon/support/try.h"
#include "tenon/transforms/lower/split_constant_work.h"

namespace tenon {
namespace {

using Resident = std::shared_ptr<ResidentTensor>;

absl::StatusOr<PrimFunc> WithConstantsMarked(PrimFunc func, const Constants& constants) {
  const std::vector<size_t> outputs = OutputsOf(func);

  for (const auto& [name, tensor] : constants) {
    const auto is_it = [&](const Param& param) { return param.buffer && param.name() == name; };
    const auto param = absl::c_find_if(func.params, is_it);
    if (absl::c_count_if(func.params, is_it) != 1)
      return ErrorAt(func.span, absl::StrCat("the constant '", name,
                                             "' must name just one of the function's tensors"));
    if (absl::c_linear_search(outputs, param - func.params.begin()))
      return ErrorAt(param->var.span(),
                     absl::StrCat("'", name, "' is written, so it cannot be a constant"));
    func.directives.constants.push_back(param->buffer->data);
  }

  return func;
}

absl::StatusOr<Resident> AllocateResident(const Buffer& flat, TenonContext* context) {
  int64_t length = AsInt(flat->shape[0]).value_or(0);
  return TENON_TRY(
      ResidentTensor::Like({nullptr, {kDLCPU, 0}, 1, flat->dtype.ToDLPack(), &length}, context));
}

// Calls are not given the constants, so their types and shapes are checked here instead.
absl::Status CheckOnce(const Param& param, DLTensor tensor) {
  // Kernels read only an aligned copy, so the offset is set to pass the check of alignment.
  tensor.byte_offset = -std::bit_cast<uintptr_t>(tensor.data) % TENON_ALLOCATION_ALIGNMENT;
  const Argument arguments[] = {&tensor};
  return Interpret(PrimFunc{.params = {param}, .body = Seq({})}, arguments);
}

// Compiles and loads `lowered`, with its `resident` arguments last and held by the kernel.
absl::StatusOr<Kernel> Load(PrimFunc lowered, const absl::flat_hash_map<Buffer, Resident>& resident,
                            const LowerOptions& options, CompileLog& log) {
  const auto first = absl::c_stable_partition(
      lowered.params, [&](const Param& param) { return !resident.contains(param.buffer); });
  const auto trusted = std::stable_partition(first, lowered.params.end(), [](const Param& param) {
    return !HasFixedLayout(param.buffer);
  });
  lowered.directives.trusted_arguments = lowered.params.end() - trusted;
  std::vector<Resident> last;
  std::transform(first, lowered.params.end(), std::back_inserter(last),
                 [&](const Param& param) { return resident.at(param.buffer); });
  const std::string object = TENON_TRY(GenerateCode({lowered}, {options}, "tenon_kernel",
                                                    "tenon_packed", LlvmOutput::kArchive, log));
  return KernelAt(
      lowered,
      TENON_TRY(log.times.Measure("load", [&] { return LoadObject(object, "tenon_packed"); })),
      std::move(last));
}

}  // namespace

absl::StatusOr<Kernel> CompileWithConstants(const PrimFunc& func, const Constants& constants,
                                            const LowerOptions& options, TenonContext* context,
                                            CompileLog* log) {
  CompileLog unread;
  if (log == nullptr) log = &unread;
  TENON_TRY(CheckLoadable(func, options));
  if (!options.gpu) context = nullptr;
  if (options.gpu && (context == nullptr || context->stream == nullptr))
    return ErrorAt({}, "constants for Vulkan need a context with a stream");
  const PrimFunc lowered =
      TENON_TRY(LowerFully(TENON_TRY(WithConstantsMarked(func, constants)), options, *log));
  const auto [prepare, run, prepared_count] = SplitConstantWork(lowered);

  absl::flat_hash_map<Buffer, Resident> resident;
  for (const Param& param : lowered.params) {
    const auto given = constants.find(param.name());
    if (!param.buffer || given == constants.end()) continue;
    resident[param.buffer] =
        TENON_TRY(ResidentTensor::CopyOf(given->second, param.name(), context));
    if (HasFixedLayout(param.buffer)) TENON_TRY(CheckOnce(param, *given->second));
  }
  for (const Param& param : std::span(run.params).last(prepared_count))
    resident[param.buffer] = TENON_TRY(AllocateResident(param.buffer, context));
  absl::Status prepared;
  absl::StatusOr<Kernel> kernel;
  // The log is for one thread, so it follows the kernel that takes longer to compile.
  Concurrently(2, [&](size_t job) {
    if (job == 0) {
      kernel = Load(run, resident, options, *log);
    } else {
      CompileLog own;
      const absl::StatusOr<Kernel> once = Load(prepare, resident, options, own);
      prepared = once.ok() ? once->Run({}, context) : once.status();
    }
  });
  TENON_TRY(prepared);
  return kernel;
}

}  // namespace tenon
