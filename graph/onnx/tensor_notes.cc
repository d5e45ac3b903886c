#include "tenon/graph/onnx/tensor_notes.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/types.h"
#include "tenon/support/lists.h"
#include "tenon/te/ops/blocks.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {

ElementType TensorNotes::TypeOf(const te::Tensor& tensor) const {
  const auto found = types_.find(tensor.producer());
  return found != types_.end() ? found->second : ElementTypeOf(tensor.dtype());
}

const te::ops::BlockQuantized* TensorNotes::BlocksOf(const te::Tensor& tensor,
                                                     int dimension) const {
  const auto found = blocks_.find(tensor.producer());
  return found != blocks_.end() && found->second.dimension == dimension ? &found->second.matrix
                                                                        : nullptr;
}

te::Tensor TensorNotes::Once(std::string_view role, const te::Tensors& tensors,
                             const te::Values& sizes, absl::FunctionRef<te::Tensor()> make) {
  std::vector<Made>& alike = made_[{std::string(role), Map(tensors, &te::Tensor::producer)}];
  for (const Made& made : alike) {
    if (absl::c_equal(made.sizes, sizes, te::ops::IsSame)) return made.tensor;
  }
  return alike.emplace_back(Made{sizes, make()}).tensor;
}

}  // namespace tenon::graph
