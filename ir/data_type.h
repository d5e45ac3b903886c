#ifndef TENON_IR_DATA_TYPE_H_
#define TENON_IR_DATA_TYPE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "dlpack/dlpack.h"

namespace tenon {

enum class TypeKind : uint8_t { kVoid, kHandle, kBool, kInt, kUInt, kFloat, kBFloat };

// A scalar, or a vector of `lanes` scalars.
struct DataType {
  static constexpr int kMaxLanes = 1024;

  TypeKind kind = TypeKind::kVoid;
  uint8_t bits = 0;  // Of one stored lane, so 8 for a bool.
  uint16_t lanes = 1;

  // Reads a name such as "float32" or "int8x4".
  static std::optional<DataType> FromName(std::string_view name);
  std::string name() const;
  DLDataType ToDLPack() const;

  bool is_bool() const { return kind == TypeKind::kBool; }
  bool is_signed() const { return kind == TypeKind::kInt; }
  bool is_integer() const { return kind == TypeKind::kInt || kind == TypeKind::kUInt; }
  bool is_float() const { return kind == TypeKind::kFloat || kind == TypeKind::kBFloat; }
  bool is_number() const { return is_bool() || is_integer() || is_float(); }
  bool is_vector() const { return lanes > 1; }

  int bytes() const { return bits / 8 * lanes; }
  DataType element() const { return with_lanes(1); }
  DataType with_lanes(int count) const { return {kind, bits, static_cast<uint16_t>(count)}; }

  friend bool operator==(DataType, DataType) = default;
};

inline constexpr DataType kVoid{};
inline constexpr DataType kHandle{TypeKind::kHandle, 64};
inline constexpr DataType kBool{TypeKind::kBool, 8};
inline constexpr DataType kInt8{TypeKind::kInt, 8};
inline constexpr DataType kInt16{TypeKind::kInt, 16};
inline constexpr DataType kInt32{TypeKind::kInt, 32};
inline constexpr DataType kInt64{TypeKind::kInt, 64};
inline constexpr DataType kUInt8{TypeKind::kUInt, 8};
inline constexpr DataType kUInt16{TypeKind::kUInt, 16};
inline constexpr DataType kUInt32{TypeKind::kUInt, 32};
inline constexpr DataType kUInt64{TypeKind::kUInt, 64};
inline constexpr DataType kFloat16{TypeKind::kFloat, 16};
inline constexpr DataType kBFloat16{TypeKind::kBFloat, 16};
inline constexpr DataType kFloat32{TypeKind::kFloat, 32};
inline constexpr DataType kFloat64{TypeKind::kFloat, 64};

}  // namespace tenon

#endif  // TENON_IR_DATA_TYPE_H_
