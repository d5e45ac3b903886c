#ifndef TENON_DRIVER_CALL_H_
#define TENON_DRIVER_CALL_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/argument.h"

namespace tenon {

// The arguments of one call, which owns its tensors.
class CallData {
 public:
  using Item = std::variant<Tensor, Scalar>;

  // What the caller supplies, by the name of a buffer, a scalar parameter or a size.
  using Given = std::map<std::string, Item>;

  // Works out the sizes from the tensors given, and allocates and zeroes the
  // outputs that are not. With a `seed`, inputs that are not given are random and
  // sizes that nothing determines are small; without, those are NotFound errors.
  static absl::StatusOr<CallData> Prepare(const PrimFunc& func, Given given,
                                          std::optional<uint64_t> seed);

  absl::StatusOr<CallData> Copy() const;

  // Valid while this lives.
  std::vector<Argument> Arguments();
  // Requires: parameter `index` is a buffer.
  const Tensor& tensor(size_t index) const { return std::get<Tensor>(items_[index]); }

 private:
  std::vector<Item> items_;
};

// Gives a tensor from a file the buffer's type: its last dimension may be lanes, and its uint16 the
// bits of a bfloat16. Refuses any other type, and another number of dimensions.
absl::Status AdaptTo(const Buffer& buffer, Tensor& tensor);

// The positions of the buffers that the function writes.
std::vector<size_t> OutputsOf(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_DRIVER_CALL_H_
