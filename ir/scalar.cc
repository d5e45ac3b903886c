#include "tenon/ir/scalar.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace tenon {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "must hold any integer exactly");
static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kSignOf16 = 0x8000;

// The layout of float16 and bfloat16.
struct SmallFloat {
  explicit SmallFloat(DataType type)
      : fraction_bits(SignificandBits(type) - 1),
        least_exponent(2 - (1 << (14 - fraction_bits))),
        one(uint64_t{1} << fraction_bits),
        infinity(kSignOf16 - one) {}

  uint64_t Encode(long double value) const {
    const uint64_t sign = std::signbit(value) ? kSignOf16 : 0;
    if (std::isnan(value)) return sign | infinity | one / 2;
    if (std::isinf(value)) return sign | infinity;
    const int exponent = std::max(std::ilogb(value), least_exponent);
    // A significand that rounds up to the next power of two carries into the exponent.
    const auto significand = static_cast<uint64_t>(
        std::nearbyint(std::ldexp(std::fabs(value), fraction_bits - exponent)));
    return sign | std::min((exponent - least_exponent) * one + significand, infinity);
  }

  double Decode(uint64_t bits) const {
    const uint64_t magnitude = bits & ~kSignOf16;
    const double sign = bits == magnitude ? 1 : -1;
    if (magnitude >= infinity) return std::copysign(magnitude == infinity ? INFINITY : NAN, sign);
    const int binades = std::max(static_cast<int>(magnitude >> fraction_bits) - 1, 0);
    return sign * std::ldexp(magnitude - binades * one, least_exponent + binades - fraction_bits);
  }

  int fraction_bits;
  int least_exponent;
  uint64_t one;
  uint64_t infinity;
};

}  // namespace

int SignificandBits(DataType type) {
  if (type.kind == TypeKind::kBFloat) return 8;
  return type.bits == 16 ? 11 : type.bits == 32 ? 24 : 53;
}

Scalar Scalar::FromBits(DataType type, uint64_t bits) {
  Scalar scalar;
  scalar.type_ = type;
  const int unused = 64 - type.bits;
  bits <<= unused;
  scalar.bits_ = type.is_bool()     ? bits != 0
                 : type.is_signed() ? static_cast<uint64_t>(static_cast<int64_t>(bits) >> unused)
                                    : bits >> unused;
  return scalar;
}

Scalar Scalar::FromInt(DataType type, int64_t value) {
  return FromBits(kInt64, value).CastTo(type);
}

Scalar Scalar::FromDouble(DataType type, double value) { return FromExact(type, value); }

Scalar Scalar::FromExact(DataType type, long double value) {
  if (type == kFloat32) return FromBits(type, std::bit_cast<uint32_t>(static_cast<float>(value)));
  if (type == kFloat64) return FromBits(type, std::bit_cast<uint64_t>(static_cast<double>(value)));
  if (type.is_float()) return FromBits(type, SmallFloat(type).Encode(value));
  if (type.is_bool()) return FromBool(value != 0);
  if (std::isnan(value)) return FromBits(type, 0);
  value = std::clamp(value, Lowest(type).ToExact(), Highest(type).ToExact());
  return FromBits(type, value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value))
                                  : static_cast<uint64_t>(value));
}

Scalar Scalar::Read(DataType type, const void* address) {
  uint64_t bits = 0;
  std::memcpy(&bits, address, type.bytes());
  return FromBits(type, bits);
}

void Scalar::Write(void* address) const { std::memcpy(address, &bits_, type_.bytes()); }

Scalar Scalar::Lowest(DataType type) {
  if (type.is_float()) return FromDouble(type, -Highest(type).ToDouble());
  return FromBits(type, type.is_signed() ? uint64_t{1} << (type.bits - 1) : 0);
}

Scalar Scalar::Highest(DataType type) {
  if (type.is_float()) return FromBits(type, FromDouble(type, INFINITY).bits() - 1);
  return FromBits(type, ~Lowest(type).bits());
}

double Scalar::ToDouble() const {
  if (type_ == kFloat32) return std::bit_cast<float>(static_cast<uint32_t>(bits_));
  if (type_ == kFloat64) return std::bit_cast<double>(bits_);
  if (type_.is_float()) return SmallFloat(type_).Decode(bits_);
  return static_cast<double>(ToExact());
}

long double Scalar::ToExact() const {
  if (type_.is_float()) return ToDouble();
  return type_.is_signed() ? static_cast<long double>(ToInt()) : static_cast<long double>(bits_);
}

Scalar Scalar::CastTo(DataType type) const {
  if (type == type_) return *this;
  if (type.is_integer() && !type_.is_float()) return FromBits(type, bits_);
  return FromExact(type, ToExact());
}

std::string Scalar::ToString() const {
  if (type_.is_bool()) return bits_ != 0 ? "True" : "False";
  if (!type_.is_float()) return type_.is_signed() ? absl::StrCat(ToInt()) : absl::StrCat(bits_);
  const double value = ToDouble();
  if (std::isnan(value)) return std::signbit(value) ? "-nan" : "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  if (value == std::floor(value) && std::fabs(value) < 1e9) return absl::StrFormat("%.1f", value);
  for (int digits = 1;; ++digits) {
    std::string text = absl::StrFormat("%.*g", digits, value);
    double read = 0;
    if (absl::SimpleAtod(text, &read) && FromDouble(type_, read) == *this) {
      return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
    }
  }
}

}  // namespace tenon
