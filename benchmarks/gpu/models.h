#ifndef TENON_BENCHMARKS_GPU_MODELS_H_
#define TENON_BENCHMARKS_GPU_MODELS_H_

#include <string>
#include <vector>

namespace tenon {

// A model in ONNX's textual syntax. Its first input is the data, and the others are weights, for
// which any numbers from -1 to 1 or any bytes will do. It has one output.
struct MadeUpModel {
  std::string name;
  std::string text;
  // How far two right results may be apart, as a share of the largest element.
  double tolerance = 1e-4;
};

// ResNet-50, BERT's encoder in float32 and float16, and a decoder of 4-bit weights for a prompt and
// for one token. The small ones have the same kinds of layer.
std::vector<MadeUpModel> MadeUpModels(bool is_large);

}  // namespace tenon

#endif  // TENON_BENCHMARKS_GPU_MODELS_H_
