#include "tenon/driver/data/npy.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

std::string Npy(int version, std::string_view header, std::string_view data) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return absl::StrCat("\x93NUMPY", std::string{static_cast<char>(version), '\0'}, length, header,
                      data);
}

std::string Read(const std::string& bytes) {
  const absl::StatusOr<Tensor> tensor = ParseNpy(bytes, "a.npy");
  if (!tensor.ok()) return MessageOf(tensor);
  std::string text = DescribeArray(tensor->dtype(), tensor->shape());
  for (int64_t i = 0; i < tensor->size(); ++i)
    absl::StrAppend(&text, " ", tensor->Get(i).ToString());
  return text;
}

TEST(NpyTest, ReadsEveryVersionOrderAndRank) {
  for (const int version : {1, 2, 3}) {
    EXPECT_EQ(Read(Npy(version, "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }\n",
                       "\1\2\3\4\5\6")),
              "uint8[2, 3] 1 3 5 2 4 6");
  }
  EXPECT_EQ(Read(Npy(1, "{'descr': '>i2', 'fortran_order': False, 'shape': ()}", "\1\2")),
            "int16[] 258");
  EXPECT_EQ(Read(Npy(1, R"({"shape": (1L,), "fortran_order": False, "descr": "<i2"})", "\1\2")),
            "int16[1] 513");
  EXPECT_EQ(Read(Npy(1, "{'descr': '<f8', 'fortran_order': True, 'shape': (0, 3)}", "")),
            "float64[0, 3]");
}

TEST(NpyTest, RefusesWhatItCannotRead) {
  EXPECT_THAT(Read("PK\3\4"), HasSubstr("a.npy: error: this is an archive"));
  EXPECT_THAT(Read(Npy(4, "{}", "....")), HasSubstr("version 4"));
  EXPECT_THAT(Read(Npy(1, "{'descr': '<c8', 'fortran_order': False, 'shape': ()}", "12345678")),
              HasSubstr("'<c8'"));
  EXPECT_THAT(
      Read(Npy(1, "{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': ()}", "1234")),
      HasSubstr("structured"));
  EXPECT_THAT(
      Read(Npy(1, "{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}",
               "")),
      HasSubstr("but the file holds 0"));
}

TEST(NpyTest, WhatIsWrittenReadsBackAndNoPartOfItDoes) {
  for (const DataType type : {kBool, kInt8, kUInt64, kFloat16, kBFloat16, kFloat64}) {
    Tensor tensor = Must(Tensor::Zeros(type, {2}, {3}));
    tensor.Set(1, Scalar::FromInt(type, 1));
    const std::string bytes = Must(ToNpy(tensor));
    EXPECT_EQ((bytes.size() - 2 * static_cast<size_t>(type.bytes())) % 64, 0);
    EXPECT_EQ(Read(bytes), absl::StrCat(type.name(), "[2] ", tensor.Get(0).ToString(), " ",
                                        tensor.Get(1).ToString()));
    for (size_t size = 0; size < bytes.size(); ++size)
      EXPECT_THAT(Read(bytes.substr(0, size)), HasSubstr("error"));
  }
}

TEST(NpyHeaderTest, AListAfterTheTypeIsDamage) {
  using std::string_view_literals::operator""sv;
  EXPECT_EQ(MessageOf(ParseNpy("\x93NUMPY\x01\x00\x10\x00{'descr': '|b1'["sv, "a.npy")),
            "a.npy: error: the .npy header is damaged");
}

}  // namespace
}  // namespace tenon
