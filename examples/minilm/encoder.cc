#include "tenon/examples/minilm/encoder.h"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
#include "tenon/driver/constants.h"
#include "tenon/examples/minilm/model.h"
#include "tenon/ir/function.h"

namespace minilm {

absl::StatusOr<Encoder> Encoder::Create(Checkpoint& checkpoint, const tenon::LowerOptions& options,
                                        TenonContext* context) {
  const absl::StatusOr<tenon::PrimFunc> model = DefineModel(checkpoint.config());
  if (!model.ok()) return model.status();
  std::deque<DLTensor> tensors;
  tenon::Constants weights;
  for (const tenon::Param& param : std::span(model->params).subspan(kFirstWeight)) {
    const absl::StatusOr<DLTensor> tensor = checkpoint.Find(param.name());
    if (!tensor.ok()) return tensor.status();
    weights[param.name()] = &tensors.emplace_back(*tensor);
  }
  absl::StatusOr<tenon::Kernel> kernel =
      tenon::CompileWithConstants(*model, weights, options, context);
  if (!kernel.ok()) return kernel.status();
  Encoder encoder;
  encoder.kernel_ = *std::move(kernel);
  encoder.context_ = context;
  encoder.width_ = checkpoint.config().width;
  return encoder;
}

absl::StatusOr<std::vector<Embedding>> Encoder::Encode(const std::vector<Sentence>& batch) const {
  size_t length = 0;
  for (const Sentence& sentence : batch) {
    if (sentence.empty()) return absl::InvalidArgumentError("error: a sentence has no tokens");
    length = std::max(length, sentence.size());
  }
  std::vector<int32_t> ids(batch.size() * length);
  std::vector<uint8_t> mask(ids.size());
  for (size_t n = 0; n < batch.size(); ++n) {
    absl::c_copy(batch[n], &ids[n * length]);
    std::fill_n(&mask[n * length], batch[n].size(), 1);
  }
  std::vector<float> values(batch.size() * width_);

  int64_t tokens[] = {std::ssize(batch), static_cast<int64_t>(length)};
  int64_t results[] = {std::ssize(batch), width_};
  DLTensor tensors[] = {{ids.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, tokens},
                        {mask.data(), {kDLCPU, 0}, 2, {kDLBool, 8, 1}, tokens},
                        {values.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, results}};
  const tenon::Argument arguments[] = {&tensors[0], &tensors[1], &tensors[2]};
  if (absl::Status status = kernel_.RunFromHost(arguments, context_); !status.ok()) return status;

  std::vector<Embedding> embeddings;
  for (auto row = values.begin(); row != values.end(); row += width_)
    embeddings.emplace_back(row, row + width_);
  return embeddings;
}

}  // namespace minilm
