#include "tenon/te/ops/blocks.h"

#include <cstdint>
#include <optional>
#include <span>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/bits.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/indexing.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

// The operators on weights that are quantized in blocks.

namespace ops = te::ops;
using te::Indices;
using te::Shape;
using te::Tensor;
using te::Value;

// The accuracy_level at which a MatMulNBits lets its other operand become int8.
constexpr int64_t kBytesLevel = 4;
constexpr int64_t kMaxBlockSize = 1 << 15;

bool IsBlock(int64_t size, int64_t bits) {
  return ops::IsFieldWidth(bits) && size >= 1 && size <= kMaxBlockSize && size * bits % 8 == 0;
}

Value BlocksIn(const Value& length, int64_t size) { return (length + (size - 1)) / size; }

// Older files have flat scales and zeros, so only the number of their elements counts.
absl::StatusOr<Tensor> ZerosOfProduct(const Operator& op, int64_t rows, const Value& blocks,
                                      int bits) {
  if (op[3].dtype() != kUInt8) return op.Reshaped(op[3], {rows, blocks}, "zeros");
  const Tensor packed =
      TENON_TRY(op.Reshaped(op[3], {rows, BlocksIn(blocks, 8 / bits)}, "packed_zeros"));
  return ops::Slice(ops::UnpackBits(packed, bits, op.Name("all_zeros")), 1, 0, blocks, 1,
                    op.Name("zeros"));
}

Outputs MatMulNBits(const Operator& op) {
  const int64_t bits = op.Int("bits", 4);
  const int64_t size = op.Int("block_size");
  const int64_t depth = op.Int("K");
  const int64_t rows = op.Int("N");
  if (!IsBlock(size, bits) || depth < 1 || depth > kMaxSize || rows < 1 || rows > kMaxSize ||
      op[0].rank() < 1)
    return Refusal(
        "it needs a positive K and N, and blocks that are whole bytes of 2, 4 or 8 bits a code");
  const Value blocks = BlocksIn(depth, size);
  ops::BlockQuantized weights{
      TENON_TRY(op.Reshaped(op[1], {rows, blocks, size * bits / 8}, "codes")),
      static_cast<int>(bits), TENON_TRY(op.Reshaped(op[2], {rows, blocks}, "scales"))};
  if (op.Has(3)) weights.zeros = TENON_TRY(ZerosOfProduct(op, rows, blocks, weights.bits));
  const bool takes_bytes = op.Int("accuracy_level") == kBytesLevel && !op.strict_fp;
  const Tensor product = ops::Dense(
      TENON_TRY(op.Fitted(op[0], ops::With(op[0].shape(), op[0].rank() - 1, depth))), weights,
      takes_bytes ? ops::Activations::kBytes : ops::Activations::kAsGiven, op.name);
  return op.Has(5) ? ops::Add(product, TENON_TRY(op.Fitted(op[5], {rows})), op.Name("bias"))
                   : product;
}

// Integers that are packed along their last dimension, as they are or once they are folded.
struct Packed {
  static Packed Of(const Operator& op, size_t input, int bits) {
    const bool is_narrow = NarrowBitsOf(op.notes.TypeOf(op[input])) > 0;
    return {is_narrow ? ops::PackBits(op[input], bits, op.Name("packed")) : op[input],
            op[input].dtype(), bits};
  }

  Value operator()(const Indices& i) const {
    const int fields = 8 / bits;
    const Value byte = bytes(ops::With(i, bytes.rank() - 1, i.back() / fields));
    return te::Cast(kInt32, ExtendedField(type, ops::FieldOf(byte, i.back() % fields, bits), bits));
  }

  Tensor bytes;
  DataType type;
  int bits;
};

// An index that is out of bounds gives zeros.
Outputs GatherBlockQuantized(const Operator& op) {
  const int narrow_bits = NarrowBitsOf(op.notes.TypeOf(op[0]));
  const int64_t bits = narrow_bits > 0 ? narrow_bits : op.Int("bits", 4);
  const int64_t size = op.Int("block_size", 128);
  if ((narrow_bits == 0 && op[0].dtype() != kUInt8) || !IsBlock(size, bits) ||
      (op.Has(3) && op.notes.TypeOf(op[3]) != op.notes.TypeOf(op[0])))
    return Refusal(
        "its data and its zero points must be uint8, int4 or uint4, in blocks of whole bytes");
  const int picked = TENON_TRY(Operator::Dimension(op.Int("gather_axis"), op[0].rank()));
  const int blocked = TENON_TRY(Operator::Dimension(op.Int("quantize_axis", 1), op[0].rank()));
  const int last = op[0].rank() - 1;
  const int fields = narrow_bits > 0 ? 1 : 8 / bits;
  const Shape whole = ops::With(op[0].shape(), last, op[0].shape()[last] * fields);
  const Shape blocks = ops::With(whole, blocked, BlocksIn(whole[blocked], size));
  const Tensor scales = TENON_TRY(op.Fitted(op[2], blocks));
  if (op.Has(3))
    TENON_TRY(op.Fitted(op[3], ops::With(blocks, last, BlocksIn(blocks[last], fields))));
  const Packed codes = Packed::Of(op, 0, bits);
  const std::optional<Packed> zeros =
      op.Has(3) ? std::optional(Packed::Of(op, 3, bits)) : std::nullopt;

  const Shape picks = op[1].shape();
  Shape shape = whole;
  shape.insert(shape.erase(shape.begin() + picked), picks.begin(), picks.end());
  const auto element = [&](const Indices& i) {
    Indices own = i;
    const auto first = own.begin() + picked;
    const Value index =
        ops::FromEitherEnd(op[1](Indices(first, first + picks.size())), whole[picked]);
    own.insert(own.erase(first, first + picks.size()),
               te::Max(te::Min(index, whole[picked] - 1), 0));
    const Indices block = ops::With(own, blocked, own[blocked] / size);
    const Value zero = zeros ? (*zeros)(block) : narrow_bits > 0 ? 0 : 1 << (bits - 1);
    const Value value =
        te::Cast(AccumulatorType(scales.dtype()), codes(own) - zero) * ops::Wide(scales(block));
    return te::Cast(scales.dtype(), te::Select(index >= 0 && index < whole[picked], value, 0));
  };
  return te::Compute(shape, element, op.name);
}

constexpr Definition kOperators[] = {
    {"com.microsoft.GatherBlockQuantized", GatherBlockQuantized,
     OperatorSignature{"IIFi", "bits block_size gather_axis quantize_axis"}},
    {"com.microsoft.MatMulNBits", MatMulNBits,
     OperatorSignature{"FIFn-f", "K N accuracy_level bits block_size weight_prepacked=0"}},
};

}  // namespace

std::span<const Definition> BlockOperators() { return kOperators; }

void NoteBlocks(const Operator& op, const Tensor& floats) {
  const int narrow_bits = NarrowBitsOf(op.notes.TypeOf(op[0]));
  const int bits = narrow_bits > 0 ? narrow_bits : op[0].dtype().bits;
  const int64_t size = op.Int("block_size");
  if (op.strict_fp || !floats.status().ok() || floats.rank() != 2 || !IsBlock(size, bits) ||
      floats.dtype() != op[1].dtype())
    return;
  const int d = op.Int("axis", 1) & 1;
  const Value depth = floats.shape()[d];
  const Shape blocks = {floats.shape()[1 - d], BlocksIn(depth, size)};
  const auto is_per_block = [&](size_t input) {
    return absl::c_equal(op[input].shape(), ops::With(floats.shape(), d, blocks[1]), ops::IsSame);
  };
  if (!AsInt(depth.expr()) || !is_per_block(1) || (op.Has(2) && !is_per_block(2))) return;

  const auto at = [&](size_t input, const Value& row, const Value& column) {
    return d == 1 ? op[input](row, column) : op[input](column, row);
  };
  // Codes are unsigned, so signed ones move up by half their range, and their zeros with them.
  const bool is_signed = op[0].dtype().is_signed();
  const auto as_code = [&](const Value& x) {
    return te::Cast(kUInt8, x) + (is_signed ? 1 << (bits - 1) : 0);
  };
  const auto code = [&](const Value& row, const Value& block, const Value& k) {
    return as_code(at(0, row, te::Min(block * size + k, depth - 1)));
  };
  const auto scale = [&](const Value& row, const Value& block) { return at(1, row, block); };
  const auto zero = [&](const Value& row, const Value& block) {
    return as_code(op.Has(2) ? at(2, row, block) : 0);
  };
  ops::BlockQuantized matrix{
      ops::PackBits(te::Compute({blocks[0], blocks[1], size}, code, op.Name("codes")), bits,
                    op.Name("packed")),
      bits, te::Compute(blocks, scale, op.Name("scales"))};
  if (op.Has(2) || !is_signed) matrix.zeros = te::Compute(blocks, zero, op.Name("zeros"));
  op.notes.SetBlocks(floats, {matrix, d});
}

}  // namespace tenon::graph
