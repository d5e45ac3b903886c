#ifndef TENON_EXAMPLES_MINILM_ENCODER_H_
#define TENON_EXAMPLES_MINILM_ENCODER_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/driver/compile.h"
#include "tenon/examples/minilm/checkpoint.h"
#include "tenon/runtime/abi.h"

namespace minilm {

using Sentence = std::vector<int32_t>;  // Token ids.
using Embedding = std::vector<float>;

// The model, compiled once for batches of any size and length.
class Encoder {
 public:
  // `options` and `context` are for the CPU or for Vulkan. The context must outlive the encoder.
  static absl::StatusOr<Encoder> Create(Checkpoint& checkpoint, const tenon::LowerOptions& options,
                                        TenonContext* context);

  absl::StatusOr<std::vector<Embedding>> Encode(const std::vector<Sentence>& batch) const;

 private:
  tenon::Kernel kernel_;
  TenonContext* context_ = nullptr;
  int64_t width_ = 0;
};

}  // namespace minilm

#endif  // TENON_EXAMPLES_MINILM_ENCODER_H_
