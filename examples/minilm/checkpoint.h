#ifndef TENON_EXAMPLES_MINILM_CHECKPOINT_H_
#define TENON_EXAMPLES_MINILM_CHECKPOINT_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
#include "tenon/examples/minilm/model.h"

namespace minilm {

// A model as it is published: a folder with config.json and model.safetensors.
class Checkpoint {
 public:
  static absl::StatusOr<Checkpoint> Read(const std::string& folder);

  const Config& config() const { return config_; }
  // Valid while this lives.
  absl::StatusOr<DLTensor> Find(const std::string& name);

 private:
  struct Entry {
    std::vector<int64_t> shape;
    uint64_t offset;
  };

  absl::Status ReadConfig(const std::string& path);
  absl::Status ReadWeights();

  Config config_;
  std::string path_;
  std::string bytes_;
  std::map<std::string, Entry> float_tensors_;
};

}  // namespace minilm

#endif  // TENON_EXAMPLES_MINILM_CHECKPOINT_H_
