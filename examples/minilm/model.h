#ifndef TENON_EXAMPLES_MINILM_MODEL_H_
#define TENON_EXAMPLES_MINILM_MODEL_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace minilm {

struct Config {
  int64_t layers = 6;
  int64_t width = 384;
  int64_t heads = 12;
  int64_t inner_width = 1536;
  int64_t vocabulary = 30522;
  int64_t positions = 512;
  int64_t token_types = 2;
  double epsilon = 1e-12;
};

// A BERT encoder with mean pooling. Its arguments are
//
//   ids: int32[batch, length], mask: bool[batch, length], embeddings: float32[batch, width],
//
// and then the weights, under their published names.
absl::StatusOr<tenon::PrimFunc> DefineModel(const Config& config);

inline constexpr int kFirstWeight = 3;

}  // namespace minilm

#endif  // TENON_EXAMPLES_MINILM_MODEL_H_
