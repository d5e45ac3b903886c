#ifndef TENON_TE_VALUE_H_
#define TENON_TE_VALUE_H_

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"

namespace tenon::te {

// A scalar in a formula, or the mistake that was made in writing it. Mistakes spread to whatever is
// built from them, and te::Lower reports the first.
//
// A C++ number takes the type of what it meets. Other operands of two types get the wider one.
class Value {
 public:
  Value() : Value(Mistake("a value is used before it is set")) {}
  explicit Value(Expr expr);
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Value(Number number) : Value(FromNumber(number)) {}

  static Value Mistake(absl::Status error);
  static Value Mistake(std::string_view message) {
    return Mistake(absl::InvalidArgumentError(message));
  }

  const absl::Status& status() const { return status_; }
  // A C++ number that has met nothing is an int32 where it fits, or a float32.
  DataType dtype() const;
  Expr expr() const { return As(dtype()); }
  // Converted, so that a C++ number is rounded just once.
  Expr As(DataType type) const { return CastTo(type, expr_); }
  // Like As, but a C++ number that an integer type cannot hold is a mistake.
  Value Fitted(DataType type) const;
  bool is_literal() const { return is_literal_; }

 private:
  template <class Number>
  static Value FromNumber(Number number) {
    if constexpr (std::is_floating_point_v<Number>) {
      return Literal(FloatConstant(kFloat64, number));
    } else if constexpr (std::is_same_v<Number, bool>) {
      return Value(BoolConstant(number));
    } else {
      const int64_t bits = number;
      return std::is_unsigned_v<Number> && bits < 0 ? Value(IntConstant(kUInt64, bits))
                                                    : Literal(Index(bits));
    }
  }
  static Value Literal(Expr constant);

  Expr expr_;
  bool is_literal_ = false;
  absl::Status status_;
};

using Values = std::vector<Value>;
using Shape = Values;
using Indices = Values;

// One item, or several in braces.
template <class T>
struct List : std::vector<T> {
  List() = default;
  template <std::convertible_to<T> One>
  List(const One& only) : std::vector<T>(1, only) {}
  List(std::initializer_list<T> items) : std::vector<T>(items) {}
  List(std::vector<T> items) : std::vector<T>(std::move(items)) {}
};

// A list that Tenon returns. After a mistake it may be shorter than its user expects, so an item
// past its end is that mistake.
template <class T>
class Items : public List<T> {
 public:
  Items(std::vector<T> items, T missing)
      : List<T>(std::move(items)), missing_(std::move(missing)) {}
  T operator[](size_t index) const { return index < this->size() ? this->data()[index] : missing_; }
  T front() const { return (*this)[0]; }
  T back() const { return (*this)[this->size() - 1]; }

 private:
  T missing_;
};

// A size that the arguments' shapes decide at each call.
Value Size(std::string name);
// A scalar to list among the function's arguments.
Value Parameter(std::string name, DataType dtype);

// On integers, `/` and `%` round toward negative infinity.
Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator/(const Value& a, const Value& b);
Value operator%(const Value& a, const Value& b);
Value operator-(const Value& a);
Value operator==(const Value& a, const Value& b);
Value operator!=(const Value& a, const Value& b);
Value operator<(const Value& a, const Value& b);
Value operator<=(const Value& a, const Value& b);
Value operator>(const Value& a, const Value& b);
Value operator>=(const Value& a, const Value& b);
Value operator&&(const Value& a, const Value& b);
Value operator||(const Value& a, const Value& b);
Value operator!(const Value& a);
Value operator&(const Value& a, const Value& b);
Value operator|(const Value& a, const Value& b);
Value operator^(const Value& a, const Value& b);
Value operator~(const Value& a);
Value operator<<(const Value& a, const Value& b);
Value operator>>(const Value& a, const Value& b);

Value Min(const Value& a, const Value& b);
Value Max(const Value& a, const Value& b);
Value Cast(DataType dtype, const Value& value);
// The same bits as another type of the same width.
Value Reinterpret(DataType dtype, const Value& value);
// May evaluate both sides. Two C++ numbers give an int32 or a float32; Cast one for another type.
Value Select(const Value& condition, const Value& if_true, const Value& if_false);
// Evaluates one side, and so can guard a read.
Value IfThenElse(const Value& condition, const Value& if_true, const Value& if_false);

// Any function of numbers that a script has, such as Intrinsic::kAtan2.
Value Maths(Intrinsic function, const Values& operands);
inline Value Abs(const Value& x) { return Maths(Intrinsic::kAbs, {x}); }
inline Value Cos(const Value& x) { return Maths(Intrinsic::kCos, {x}); }
inline Value Erf(const Value& x) { return Maths(Intrinsic::kErf, {x}); }
inline Value Exp(const Value& x) { return Maths(Intrinsic::kExp, {x}); }
inline Value Floor(const Value& x) { return Maths(Intrinsic::kFloor, {x}); }
// a * b + c, rounded once.
inline Value Fma(const Value& a, const Value& b, const Value& c) {
  return Maths(Intrinsic::kFma, {a, b, c});
}
inline Value Log(const Value& x) { return Maths(Intrinsic::kLog, {x}); }
inline Value Pow(const Value& x, const Value& y) { return Maths(Intrinsic::kPow, {x, y}); }
inline Value Round(const Value& x) { return Maths(Intrinsic::kRound, {x}); }
inline Value Rsqrt(const Value& x) { return Maths(Intrinsic::kRsqrt, {x}); }
inline Value Sigmoid(const Value& x) { return Maths(Intrinsic::kSigmoid, {x}); }
inline Value Sin(const Value& x) { return Maths(Intrinsic::kSin, {x}); }
inline Value Sqrt(const Value& x) { return Maths(Intrinsic::kSqrt, {x}); }
inline Value Tanh(const Value& x) { return Maths(Intrinsic::kTanh, {x}); }

// The value as an int64, or a mistake if it is no integer. `role` says what it is for.
Value AsIndex(const Value& value, std::string_view role);
// The first mistake among them.
absl::Status StatusOf(const Values& values);

}  // namespace tenon::te

#endif  // TENON_TE_VALUE_H_
