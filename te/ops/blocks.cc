#include "tenon/te/ops/blocks.h"

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/operation.h"
#include "tenon/te/ops/bits.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/reduce.h"
#include "tenon/te/reduction.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {
namespace {

// The sum of a longer block's products might not fit an int32.
constexpr int64_t kMaxBlockSize = 1 << 15;
constexpr int kLargestByte = 127;
// A block with nothing larger is rounded to zeros, since its factor could overflow a float32.
constexpr double kNegligible = 1e-36;

// Constant float32 scales as bfloat16, if that changes none of them, or else as they are. It often
// does not, as most models are trained in bfloat16, and it saves a tenth of the bytes at 4 bits.
Tensor NarrowedIfExact(const Tensor& scales) {
  const auto* constant = std::get_if<Input>(&scales.operation()->kind);
  if (constant == nullptr || !constant->table || scales.dtype() != kFloat32) return scales;
  const std::string_view wide = constant->table.bytes();
  std::string narrow(wide.size() / 2, '\0');
  for (size_t n = 0; n < narrow.size(); n += 2) {
    if (wide[2 * n] != 0 || wide[2 * n + 1] != 0) return scales;
    std::memcpy(&narrow[n], &wide[2 * n + 2], 2);
  }
  return ConstantTensor(Map(scales.shape(), [](const Value& each) { return *AsInt(each.expr()); }),
                        kBFloat16, Table(std::move(narrow)), scales.name());
}

// A BlockQuantized that has been checked.
struct Blocks : BlockQuantized {
  static absl::StatusOr<Blocks> Of(const BlockQuantized& matrix) {
    const auto& [codes, bits, scales, zeros] = matrix;
    for (const Tensor& part : {codes, scales, zeros.value_or(scales)}) TENON_TRY(part.status());
    if (!IsFieldWidth(bits)) return Refusal("a code has 1, 2, 4 or 8 bits, not ", bits);
    const int64_t bytes = codes.rank() == 3 ? AsInt(codes.shape()[2].expr()).value_or(0) : 0;
    if (codes.dtype() != kUInt8 || bytes < 1 || bytes * 8 / bits > kMaxBlockSize)
      return Refusal(Described(codes),
                     ", but must be uint8[rows, blocks, bytes], with a fixed block of 1 to ",
                     kMaxBlockSize, " codes");
    TENON_TRY(CheckFloats(scales));
    for (const Tensor& part : {scales, zeros.value_or(scales)}) {
      if (!absl::c_equal(part.shape(), Shape{codes.shape()[0], codes.shape()[1]}, IsSame))
        return Refusal(Described(part), ", which is not one for each block where ",
                       Described(codes));
    }
    return Blocks{matrix, bytes, 8 / bits};
  }

  Value rows() const { return codes.shape()[0]; }
  Value count() const { return codes.shape()[1]; }
  int64_t size() const { return bytes * fields; }
  bool HasIntegerZeros() const { return !zeros || !zeros->dtype().is_float(); }

  Value Zero(const Value& row, const Value& block) const {
    if (!zeros) return 1 << (bits - 1);
    return HasIntegerZeros() ? te::Cast(kInt32, (*zeros)(row, block)) : Wide((*zeros)(row, block));
  }

  Value Code(const Value& row, const Value& block, const Value& byte, const Value& field) const {
    return te::Cast(kInt32, FieldOf(codes(row, block, byte), field, bits));
  }

  // The code less its zero, in `type`.
  Value Steps(DataType type, const Value& row, const Value& block, const Value& byte,
              const Value& field) const {
    return te::Cast(type, Code(row, block, byte, field) - Zero(row, block));
  }

  Value Element(const Value& row, const Value& column) const {
    const Value block = column / size();
    const Value steps = Steps(AccumulatorType(scales.dtype()), row, block, column % size() / fields,
                              column % fields);
    return te::Cast(scales.dtype(), steps * Wide(scales(row, block)));
  }

  int64_t bytes;  // In a block.
  int fields;     // In a byte.
};

Indices Appended(const Indices& indices, int dropped, const Indices& more) {
  return Joined<Value>({indices.begin(), indices.end() - dropped}, more);
}

// [..., k] as [..., count, size], in float32 at least and with zeros past k.
Tensor InBlocks(const Tensor& x, const Value& count, int64_t size, const std::string& name) {
  const Value length = x.shape().back();
  const auto element = [&](const Indices& i) {
    const Value k = i.end()[-2] * size + i.back();
    const Value value = Wide(x(Appended(i, 2, {k})));
    return IsSame(length, count * size) ? value : te::IfThenElse(k < length, value, 0);
  };
  return Compute(Appended(x.shape(), 1, {count, size}), element, name);
}

// [..., blocks, rows]: for each block of each row of the weights, the sum of `term` over its codes.
// The fields of a byte are a loop of their own, so that a schedule can unroll their shifts.
Tensor SumsOfBlocks(
    const Tensor& x, const Blocks& weights,
    absl::FunctionRef<Value(const Value& element, const Value& row, const Value& block,
                            const Value& byte, const Value& field)>
        term,
    const std::string& name) {
  const Axis byte = ReduceAxis(weights.bytes, "byte");
  const Axis field = ReduceAxis(weights.fields, "field");
  const auto sum = [&](const Indices& i) {
    const Value own_field = weights.fields > 1 ? Value(field) : Value(0);
    const Value element = x(With(i, x.rank() - 1, byte * weights.fields + own_field));
    return te::Sum(term(element, i.back(), i.end()[-2], byte, own_field),
                   weights.fields > 1 ? Axes{byte, field} : Axes{byte});
  };
  return Compute(With(x.shape(), x.rank() - 1, weights.rows()), sum, name);
}

// [..., rows]: the sum of `term` over the blocks of each row. It gets the indices into `partial`.
Tensor OverBlocks(const Tensor& partial, DataType dtype,
                  absl::FunctionRef<Value(const Indices&)> term, const std::string& name) {
  const Shape shape = partial.shape();
  const Axis block = ReduceAxis(shape.end()[-2], "block");
  return Accumulate(
      Appended(shape, 2, {shape.back()}), dtype, block,
      [&](const Indices& i, DataType wide) {
        return te::Cast(wide, term(Appended(i, 1, {block, i.back()})));
      },
      name);
}

Tensor DenseOfFloats(const Tensor& x, const Blocks& weights, DataType dtype,
                     const std::string& name) {
  const Tensor partial = SumsOfBlocks(
      x, weights,
      [&](const Value& element, const auto&... code) {
        return element * weights.Steps(x.dtype(), code...);
      },
      name + "_blocks");
  const auto scaled = [&](const Indices& i) {
    return partial(i) * te::Cast(x.dtype(), weights.scales(i.back(), i.end()[-2]));
  };
  return OverBlocks(partial, dtype, scaled, name);
}

// The codes are multiplied as they are, and the zeros are allowed for once in each block.
Tensor DenseOfBytes(const Tensor& x, const Blocks& weights, DataType dtype,
                    const std::string& name) {
  const Tensor largest =
      ops::ReduceMax(Apply(x, te::Abs, name + "_size"), -1, Reduced::kKept, name + "_largest");
  const Tensor steps =
      Apply(largest, [](const Value& v) { return v / kLargestByte; }, name + "_step");
  const Tensor factors = Apply(
      largest, [](const Value& v) { return te::Select(v > kNegligible, kLargestByte / v, 0); },
      name + "_factor");
  const Tensor bytes = Elementwise(
      {x, factors}, [](const Values& v) { return te::Cast(kInt8, te::Round(v[0] * v[1])); },
      name + "_bytes");
  const Tensor totals =
      ops::Sum(ops::Cast(kInt32, bytes, name + "_wide"), -1, Reduced::kKept, name + "_totals");
  const Tensor partial = SumsOfBlocks(
      bytes, weights,
      [&](const Value& element, const auto&... code) {
        return te::Cast(kInt32, element) * weights.Code(code...);
      },
      name + "_blocks");
  const auto scaled = [&](const Indices& i) {
    const Indices block = With(i, x.rank() - 1, 0);
    const Value exact = partial(i) - totals(block) * weights.Zero(i.back(), i.end()[-2]);
    return te::Cast(x.dtype(), exact) *
           (steps(block) * te::Cast(x.dtype(), weights.scales(i.back(), i.end()[-2])));
  };
  return OverBlocks(partial, dtype, scaled, name);
}

}  // namespace

BlockQuantized QuantizeBlocks(const Tensor& matrix, int bits, int64_t block_size,
                              const std::string& name) {
  Tensor scales;
  const Tensor codes = Define(name, {matrix}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(CheckFloats(matrix));
    if (matrix.rank() != 2) return Refusal(Described(matrix), ", but must be a matrix");
    if (!IsFieldWidth(bits) || block_size < 1 || block_size > kMaxBlockSize ||
        block_size * bits % 8 != 0)
      return Refusal("a block must be whole bytes, and at most ", kMaxBlockSize,
                     " codes of 1, 2, 4 or 8 bits");
    const int zero = 1 << (bits - 1);
    const Tensor x = InBlocks(matrix, (matrix.shape()[1] + (block_size - 1)) / block_size,
                              block_size, name + "_blocks");
    scales = Elementwise(
        {ops::ReduceMin(x, -1, Reduced::kDropped, name + "_min"),
         ops::ReduceMax(x, -1, Reduced::kDropped, name + "_max")},
        [&](const Values& v) {
          return te::Cast(matrix.dtype(), te::Select(-v[0] >= v[1], v[0], v[1]) / -zero);
        },
        name + "_scales");
    const auto code = [&](const Value& row, const Value& block, const Value& k) {
      const Value scale = Wide(scales(row, block));
      const Value steps = te::Select(scale == 0, 0, te::Round(x(row, block, k) / scale));
      return te::Cast(kUInt8, te::Min(steps + zero, 2 * zero - 1));
    };
    return PackBits(Compute(x.shape(), code, name + "_codes"), bits, name);
  });
  return {codes, bits, codes.status().ok() ? scales : codes};
}

Tensor Dequantize(const BlockQuantized& matrix, const std::string& name) {
  return Define(name, {}, [&]() -> absl::StatusOr<Tensor> {
    const Blocks blocks = TENON_TRY(Blocks::Of(matrix));
    return Compute(
        {blocks.rows(), blocks.count() * blocks.size()},
        [&](const Value& row, const Value& column) { return blocks.Element(row, column); }, name);
  });
}

Tensor Take(const BlockQuantized& matrix, const Tensor& indices, const std::string& name) {
  return Define(name, {indices}, [&]() -> absl::StatusOr<Tensor> {
    const Blocks blocks = TENON_TRY(Blocks::Of(matrix));
    return Compute(
        Appended(indices.shape(), 0, {blocks.count() * blocks.size()}),
        [&](const Indices& i) { return blocks.Element(indices(Appended(i, 1, {})), i.back()); },
        name);
  });
}

Tensor Dense(const Tensor& x, const BlockQuantized& weights, Activations activations,
             const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    Blocks blocks = TENON_TRY(Blocks::Of(weights));
    blocks.scales = NarrowedIfExact(blocks.scales);
    TENON_TRY(CheckFloats(x));
    const Value depth = x.shape()[TENON_TRY(DimensionOf(x, -1))];
    if (!IsSame((depth + (blocks.size() - 1)) / blocks.size(), blocks.count()))
      return Refusal(Described(x), ", whose rows are not the blocks of ", blocks.size(), " where ",
                     Described(weights.codes));
    const Tensor in_blocks = InBlocks(x, blocks.count(), blocks.size(), name + "_operand");
    return activations == Activations::kBytes && blocks.HasIntegerZeros()
               ? DenseOfBytes(in_blocks, blocks, x.dtype(), name)
               : DenseOfFloats(in_blocks, blocks, x.dtype(), name);
  });
}

}  // namespace tenon::te::ops
