#ifndef TENON_TE_OPS_TESTING_H_
#define TENON_TE_OPS_TESTING_H_

#include <string>
#include <string_view>

#include "tenon/te/tensor.h"
#include "tenon/te/testing.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// Checks operators against loops that are written by hand, apart from them.
class OperatorTest : public TeTest {
 protected:
  // `loops` is a script's body. It calls the inputs by their names and the result `Y`, and may use
  // the size `n`. `shape` is what the result must be, such as "float32[n, 3]".
  void Expect(const Tensors& inputs, const Tensor& result, std::string_view shape,
              std::string_view loops, const Sizes& sizes = {0, 1, 13});

  const Value n = Size("n");
};

// The start of what is wrong with a tensor, after "error: stage ".
std::string MistakeOf(const Tensor& tensor);

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_TESTING_H_
