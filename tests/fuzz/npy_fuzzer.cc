// A file is refused, or gives a tensor that is saved and read back unchanged.

#include <cstddef>
#include <string>

#include "absl/log/absl_check.h"
#include "absl/status/statusor.h"
#include "tenon/driver/data/npy.h"
#include "tenon/driver/data/tensor.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using tenon::ParseNpy;
  using tenon::ToNpy;
  const absl::StatusOr<tenon::Tensor> tensor = ParseNpy({data, size}, "input");
  if (!tensor.ok()) return 0;
  const std::string saved = ToNpy(*tensor).value();
  ABSL_CHECK(ToNpy(ParseNpy(saved, "saved").value()).value() == saved);
  return 0;
}
