#include "tenon/graph/onnx/operators/operators.h"

#include <iterator>

#include "absl/algorithm/container.h"

namespace tenon::graph {
namespace {

constexpr std::span<const Definition> (*kFamilies[])() = {
    ElementwiseOperators, ReductionOperators, ShapeOperators,         IndexingOperators,
    ProductOperators,     WindowOperators,    NormalizationOperators, SamplingOperators,
    RecurrentOperators,   SignalOperators,    ControlOperators,       BlockOperators,
    AttentionOperators};

}  // namespace

std::vector<Definition> AllDefinitions() {
  std::vector<Definition> all;
  for (const auto family : kFamilies) absl::c_copy(family(), std::back_inserter(all));
  return all;
}

const Definition* FindDefinition(std::string_view op) {
  for (const auto family : kFamilies) {
    for (const Definition& definition : family()) {
      if (definition.op == op) return &definition;
    }
  }
  return nullptr;
}

bool IsUnchangedSinceFirstOpset(std::string_view op) {
  return op == "Not" || op == "Identity" || op == "MatMul" || op == "Transpose";
}

}  // namespace tenon::graph
