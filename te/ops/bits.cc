#include "tenon/te/ops/bits.h"

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {
namespace {

DataType UnsignedLike(DataType type) { return {TypeKind::kUInt, type.bits}; }

absl::Status CheckFields(const Tensor& x, int bits) {
  if (!IsFieldWidth(bits)) return Refusal("a field has 1, 2, 4 or 8 bits, not ", bits);
  return DimensionOf(x, -1).status();
}

// Each element of the result is `parts` neighbours of `x`, which `bits_of` turns into `bits` each.
Tensor Gathered(const Tensor& x, DataType dtype, int bits,
                absl::FunctionRef<Value(const Value&)> bits_of, const std::string& name) {
  const int last = x.rank() - 1;
  const int parts = dtype.bits / bits;
  const Value length = x.shape()[last];
  const auto element = [&](const Indices& i) {
    Value word = te::Cast(UnsignedLike(dtype), 0);
    for (int part = 0; part < parts; ++part) {
      const Value from = i[last] * parts + part;
      const Value piece = te::Cast(word.dtype(), bits_of(x(With(i, last, from)))) << part * bits;
      word = word | (IsSame(length % parts, 0) ? piece : te::IfThenElse(from < length, piece, 0));
    }
    return te::Reinterpret(dtype, word);
  };
  return Compute(With(x.shape(), last, (length + (parts - 1)) / parts), element, name);
}

}  // namespace

Tensor Reinterpret(const Tensor& x, DataType dtype, const std::string& name) {
  return Define(name, {x}, [&]() -> absl::StatusOr<Tensor> {
    const DataType from = x.dtype();
    if (from.is_bool() || dtype.is_bool() || !dtype.is_number() || dtype.is_vector())
      return Refusal("cannot reinterpret ", from.name(), " as ", dtype.name());
    if (from.bits == dtype.bits)
      return Compute(
          x.shape(), [&](const Indices& i) { return te::Reinterpret(dtype, x(i)); }, name);
    const int last = TENON_TRY(DimensionOf(x, -1));
    const auto bits_of = [&](const Value& each) {
      return te::Reinterpret(UnsignedLike(from), each);
    };
    if (from.bits < dtype.bits) {
      if (!IsSame(x.shape()[last] % (dtype.bits / from.bits), 0))
        return Refusal(Described(x), ", whose rows are not known to be whole elements of ",
                       dtype.name());
      return Gathered(x, dtype, from.bits, bits_of, name);
    }
    const int parts = from.bits / dtype.bits;
    const auto element = [&](const Indices& i) {
      const Value shift = te::Cast(UnsignedLike(from), i[last] % parts * int{dtype.bits});
      const Value word = bits_of(x(With(i, last, i[last] / parts)));
      return te::Reinterpret(dtype, te::Cast(UnsignedLike(dtype), word >> shift));
    };
    return Compute(With(x.shape(), last, x.shape()[last] * parts), element, name);
  });
}

Tensor UnpackBits(const Tensor& bytes, int bits, const std::string& name) {
  return Define(name, {bytes}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(CheckFields(bytes, bits));
    if (bytes.dtype() != kUInt8) return Refusal(Described(bytes), ", but must be uint8");
    const int last = bytes.rank() - 1;
    const int fields = 8 / bits;
    const auto element = [&](const Indices& i) {
      return FieldOf(bytes(With(i, last, i[last] / fields)), i[last] % fields, bits);
    };
    return Compute(With(bytes.shape(), last, bytes.shape()[last] * fields), element, name);
  });
}

Tensor PackBits(const Tensor& fields, int bits, const std::string& name) {
  return Define(name, {fields}, [&]() -> absl::StatusOr<Tensor> {
    TENON_TRY(CheckFields(fields, bits));
    if (!fields.dtype().is_integer()) return Refusal(Described(fields), ", but must hold integers");
    const auto low_bits = [&](const Value& each) {
      return FieldOf(te::Cast(kUInt8, each), 0, bits);
    };
    return Gathered(fields, kUInt8, bits, low_bits, name);
  });
}

Value FieldOf(const Value& byte, const Value& field, int bits) {
  return bits == 8 ? byte : (byte >> te::Cast(kUInt8, field * bits)) & ((1 << bits) - 1);
}

bool IsFieldWidth(int64_t bits) { return bits == 1 || bits == 2 || bits == 4 || bits == 8; }

}  // namespace tenon::te::ops
