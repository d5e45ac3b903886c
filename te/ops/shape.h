#ifndef TENON_TE_OPS_SHAPE_H_
#define TENON_TE_OPS_SHAPE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// A negative dimension counts from the end.

// Dimension `d` of the result is dimension `order[d]` of `x`. By default they are reversed.
Tensor Transpose(const Tensor& x, const std::vector<int>& order = {},
                 const std::string& name = "transpose");

// The same elements in row-major order. One extent may be -1, to make up the rest.
Tensor Reshape(const Tensor& x, const Shape& shape, const std::string& name = "reshape");

Tensor BroadcastTo(const Tensor& x, const Shape& shape, const std::string& name = "broadcast");

Tensor Concatenate(const Tensors& parts, int dimension, const std::string& name = "concatenate");

// The elements `begin`, `begin + step` and so on, short of `end`, along a dimension. The step may
// be negative. The bounds are not clamped, and do not count from the end.
Tensor Slice(const Tensor& x, int dimension, const Value& begin, const Value& end, int64_t step = 1,
             const std::string& name = "slice");

// `times` has a count for each dimension.
Tensor Tile(const Tensor& x, const Shape& times, const std::string& name = "tile");

// What lies beyond a tensor's edge: the edge itself, the mirror image round it, or the other end.
enum class Edge : uint8_t { kRepeated, kReflected, kWrapped };

// Like Pad, with elements of `x` in place of a fill.
Tensor Extend(const Tensor& x, const Shape& before, const Shape& after, Edge edge,
              const std::string& name = "extend");

// `before` and `after` have a width for each dimension.
Tensor Pad(const Tensor& x, const Shape& before, const Shape& after, const Value& fill = 0,
           const std::string& name = "pad");

// The slices of `x` along a dimension that `indices` pick, as for embeddings. An index that is out
// of bounds is a run-time error.
Tensor Take(const Tensor& x, const Tensor& indices, int dimension = 0,
            const std::string& name = "take");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_SHAPE_H_
