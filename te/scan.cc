#include "tenon/te/scan.h"

#include <utility>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/operation.h"

namespace tenon::te {
namespace {

absl::StatusOr<OperationRef> Define(Recurrence scan, const std::string& name) {
  if (scan.states.empty() || scan.inits.size() != scan.states.size() ||
      scan.updates.size() != scan.states.size())
    return Refusal("it needs an init and an update for each state");
  std::vector<ArrayType> types;
  absl::flat_hash_set<ProducerRef> seen;
  const int d = scan.dimension;
  for (size_t i = 0; i < scan.states.size(); ++i) {
    const Tensor& state = scan.states[i];
    const Tensor& init = scan.inits[i];
    const Tensor& update = scan.updates[i];
    for (const Tensor& tensor : {state, init, update}) {
      TENON_TRY(tensor.status());
      if (d < 0 || d >= tensor.rank()) return Refusal("'", tensor.name(), "' has no dimension ", d);
    }
    if (!std::holds_alternative<Input>(state.operation()->kind))
      return Refusal("its state '", state.name(), "' must be a placeholder");
    if (!std::holds_alternative<Formula>(update.operation()->kind))
      return Refusal("its update '", update.name(), "' must come from Compute");
    for (const Tensor& tensor : {state, update}) {
      if (!seen.insert(tensor.producer()).second)
        return Refusal("'", tensor.name(), "' is given twice");
    }
    for (const auto& [tensor, first] :
         {std::pair(state, scan.states[0]), std::pair(update, scan.states[0]),
          std::pair(init, scan.inits[0])}) {
      std::vector<Expr> wanted = state.producer()->shape();
      wanted[d] = first.producer()->shape()[d];
      if (tensor.dtype() != state.dtype() ||
          !absl::c_equal(tensor.producer()->shape(), wanted, AreEqual))
        return Refusal("'", tensor.name(), "' is ", Describe(*tensor.producer()),
                       ", which does not fit the state '", state.name(), "', ",
                       Describe(*state.producer()), ", or the other states' steps");
    }
    types.push_back({state.dtype(), state.producer()->shape()});
  }
  const Value begin = scan.inits[0].shape()[d];
  scan.time = Axis("t", begin, scan.states[0].shape()[d] - begin, false);
  return Operation::Make(name, types, std::move(scan));
}

}  // namespace

Tensor Scan(const Tensor& init, const Tensor& update, const Tensor& state, const std::string& name,
            int dimension) {
  return ScanTogether(init, update, state, name, dimension).front();
}

Items<Tensor> ScanTogether(const Tensors& inits, const Tensors& updates, const Tensors& states,
                           const std::string& name, int dimension) {
  const absl::StatusOr<OperationRef> operation =
      Define({Axis(), dimension, inits, updates, states}, name);
  return (operation.ok() ? Tensor(*operation, 0) : MistakeIn(name, operation.status())).siblings();
}

}  // namespace tenon::te
