#include "tenon/ir/data_type.h"

#include <cstddef>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tenon/support/check.h"

namespace tenon {
namespace {

constexpr std::pair<std::string_view, DataType> kNames[] = {
    {"void", kVoid},         {"handle", kHandle},   {"bool", kBool},       {"int8", kInt8},
    {"int16", kInt16},       {"int32", kInt32},     {"int64", kInt64},     {"uint8", kUInt8},
    {"uint16", kUInt16},     {"uint32", kUInt32},   {"uint64", kUInt64},   {"float16", kFloat16},
    {"bfloat16", kBFloat16}, {"float32", kFloat32}, {"float64", kFloat64},
};

}  // namespace

std::optional<DataType> DataType::FromName(std::string_view name) {
  const size_t x = name.find('x');
  int lanes = 1;
  if (x != std::string_view::npos &&
      (!absl::SimpleAtoi(name.substr(x + 1), &lanes) || lanes < 1 || lanes > kMaxLanes)) {
    return std::nullopt;
  }
  for (const auto& [spelling, type] : kNames) {
    if (spelling == name.substr(0, x) && (lanes == 1 || type.is_number())) {
      return type.with_lanes(lanes);
    }
  }
  return std::nullopt;
}

std::string DataType::name() const {
  const auto* entry = absl::c_find_if(kNames, [&](const auto& e) { return e.second == element(); });
  TENON_CHECK(entry != std::end(kNames));
  return is_vector() ? absl::StrCat(entry->first, "x", lanes) : std::string(entry->first);
}

DLDataType DataType::ToDLPack() const {
  const DLDataTypeCode code = kind == TypeKind::kBool     ? kDLBool
                              : kind == TypeKind::kInt    ? kDLInt
                              : kind == TypeKind::kUInt   ? kDLUInt
                              : kind == TypeKind::kFloat  ? kDLFloat
                              : kind == TypeKind::kBFloat ? kDLBfloat
                                                          : kDLOpaqueHandle;
  return {static_cast<uint8_t>(code), bits, lanes};
}

}  // namespace tenon
