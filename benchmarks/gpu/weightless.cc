#include "tenon/benchmarks/gpu/weightless.h"

#include <cstddef>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "dlpack/dlpack.h"
#include "tenon/driver/call.h"
#include "tenon/driver/constants.h"
#include "tenon/driver/fold_constants.h"
#include "tenon/driver/generate.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/support/try.h"

namespace tenon {

absl::StatusOr<WeightlessModel> WeightlessModel::Of(const PrimFunc& model,
                                                    const LowerOptions& options) {
  CallData stand_ins = TENON_TRY(CallData::Prepare(model, {}, /*seed=*/1));
  const std::vector<Argument> arguments = stand_ins.Arguments();
  Constants weights;
  for (size_t n = 1; n + 1 < arguments.size(); ++n)
    weights[model.params[n].name()] = std::get<DLTensor*>(arguments[n]);
  CompileLog log;
  Program program = TENON_TRY(LowerFully(TENON_TRY(WithConstants(model, weights)), options, log));

  const std::vector<Buffer> prepared = FoldedTensorsOf(program);
  std::vector<Param>& params = program.entry.params;
  for (size_t n = 1; n + 1 < arguments.size(); ++n) {
    const auto weight = absl::c_find_if(program.constants, [&](const auto& constant) {
      return constant.first->name == model.params[n].name();
    });
    params.insert(params.end() - 1, {model.params[n].var, weight->first});
    program.constants.erase(weight);
  }
  for (const Buffer& tensor : prepared) params.push_back({Var(tensor->name, kHandle), tensor});

  WeightlessModel split{program, program};
  std::erase_if(split.run.calls, [&](const Program::Call& call) {
    return program.kernels[call.kernel].is_constant;
  });
  std::erase_if(split.prepare.calls, [&](const Program::Call& call) {
    return !program.kernels[call.kernel].is_constant;
  });
  // Code is generated for just the kernels that are not constant.
  for (Program::Kernel& kernel : split.prepare.kernels) {
    if (kernel.is_constant) kernel.func = TENON_TRY(LowerForFolding(kernel, options.strict_fp));
    kernel.is_constant = !kernel.is_constant;
  }
  return split;
}

}  // namespace tenon
