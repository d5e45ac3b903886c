#ifndef TENON_IR_SCALAR_H_
#define TENON_IR_SCALAR_H_

#include <cstdint>
#include <string>

#include "tenon/ir/data_type.h"

namespace tenon {

// One value of a scalar type. Equality is of bits, so a NaN equals itself.
class Scalar {
 public:
  Scalar() = default;

  // The low bits of `bits`, as memory would hold them. Integers wrap this way.
  static Scalar FromBits(DataType type, uint64_t bits);
  // Conversions that follow the rules of a cast.
  static Scalar FromInt(DataType type, int64_t value);
  static Scalar FromDouble(DataType type, double value);
  static Scalar FromBool(bool value) { return FromBits(kBool, value); }
  static Scalar Read(DataType type, const void* address);

  // The finite extremes of a type.
  static Scalar Lowest(DataType type);
  static Scalar Highest(DataType type);

  DataType type() const { return type_; }
  // Sign-extended for a signed integer.
  uint64_t bits() const { return bits_; }
  int64_t ToInt() const { return static_cast<int64_t>(bits_); }
  double ToDouble() const;
  void Write(void* address) const;

  // Floats round once; to an integer they truncate and saturate, and NaN gives 0.
  Scalar CastTo(DataType type) const;

  // The shortest decimal that reads back as this value.
  std::string ToString() const;

  friend bool operator==(const Scalar&, const Scalar&) = default;

 private:
  static Scalar FromExact(DataType type, long double value);
  long double ToExact() const;

  DataType type_;
  uint64_t bits_ = 0;
};

// The bits of precision of a float type, the implicit one included.
int SignificandBits(DataType type);

}  // namespace tenon

#endif  // TENON_IR_SCALAR_H_
