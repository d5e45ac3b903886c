#ifndef TENON_TE_OVERWRITE_H_
#define TENON_TE_OVERWRITE_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te {

// `base`, with `rows` in place of those from `start` on along a dimension. Their other extents are
// the same. Where `base` is the function's State, just those rows are written.
//
// Rows that would not fit are an error, before any of them is written.
Tensor Overwrite(const Tensor& base, const Tensor& rows, int dimension, const Value& start,
                 const std::string& name = "overwrite");

// The same, where the start depends on the indices before that dimension, as it does in a batch of
// sequences with lengths of their own.
Tensor Overwrite(const Tensor& base, const Tensor& rows, int dimension,
                 absl::FunctionRef<Value(const Indices& leading)> start,
                 const std::string& name = "overwrite");

}  // namespace tenon::te

#endif  // TENON_TE_OVERWRITE_H_
