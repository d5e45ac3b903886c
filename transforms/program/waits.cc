#include "tenon/transforms/program/waits.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

bool ChecksOnDevice(const PrimFunc& kernel) {
  return Contains<For>(kernel.body,
                       [](const For& loop) { return AxisOf(loop) && Contains<Assert>(loop.body); });
}

bool LoopsOnData(const PrimFunc& kernel) {
  absl::flat_hash_set<Var> loaded;
  const auto is_data = [&](const Expr& value) {
    return !IsPure(value) ||
           absl::c_any_of(VarsOf(value), [&](const Var& var) { return loaded.contains(var); });
  };
  ForEach<LetStmt>(kernel.body, [&](const LetStmt& let) {
    if (is_data(let.value)) loaded.insert(let.var);
  });
  return Contains<While>(kernel.body) ||
         Contains<For>(kernel.body, [&](const For& loop) { return is_data(loop.extent); });
}

}  // namespace

Waits Waits::Of(const Program& program) {
  Waits waits;
  if (!program.entry.directives.is_model) return waits;
  absl::flat_hash_set<Buffer> states;
  for (const Param& param : program.entry.params) {
    if (IsState(program.entry, param)) states.insert(param.buffer);
  }
  const auto writes = Map(program.kernels, [](const Program::Kernel& kernel) {
    return EffectsOf(kernel.func.body).writes;
  });
  absl::flat_hash_set<size_t> need_right_data;
  for (const Program::Call& call : program.calls) {
    const std::vector<Param>& params = program.kernels[call.kernel].func.params;
    for (size_t n = 0; n < call.tensors.size(); ++n) {
      if (states.contains(program.PlaceOf(call.tensors[n]).base) &&
          writes[call.kernel].contains(params[n].buffer->data))
        need_right_data.insert(call.kernel);
    }
  }
  for (size_t n = 0; n < program.kernels.size(); ++n) {
    const PrimFunc& kernel = program.kernels[n].func;
    if (LoopsOnData(kernel)) need_right_data.insert(n);
    if (!need_right_data.contains(n) && ChecksOnDevice(kernel)) waits.late_kernels.insert(n);
  }

  bool is_pending = false;
  for (size_t n = 0; n < program.calls.size(); ++n) {
    const size_t kernel = program.calls[n].kernel;
    if (need_right_data.contains(kernel) && std::exchange(is_pending, false))
      waits.before_calls.insert(n);
    is_pending |= waits.late_kernels.contains(kernel);
  }
  if (is_pending) waits.before_calls.insert(program.calls.size());
  return waits;
}

}  // namespace tenon
