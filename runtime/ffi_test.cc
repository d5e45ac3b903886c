#include "tenon/runtime/ffi.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/runtime/abi.h"

namespace tenon {
namespace {

std::string raised;
uint64_t received;

extern "C" void TVMFFIErrorSetRaisedFromCStr(const char* kind, const char* message) {
  raised = std::string(kind) + ": " + message;
}

// What a kernel of one parameter receives, in hexadecimal, or the error.
std::string Passed(int32_t code, int32_t bits, const FfiValue& value, int count = 1) {
  const FfiParameter parameter = {"x", code, bits};
  const auto entry = [](TenonContext* /*context*/, void* const* arguments) -> int32_t {
    received = *static_cast<const uint64_t*>(arguments[0]);
    return TENON_OK;
  };
  const FfiKernel kernel = {entry, &parameter, 1};
  FfiValue result{};
  return TenonCallFromFfi(&kernel, &value, count, &result) == 0 ? absl::StrCat(absl::Hex(received))
                                                                : raised;
}

FfiValue Int(int64_t value) { return {FfiValue::kInt, 0, static_cast<uint64_t>(value)}; }
FfiValue Float(double value) { return {FfiValue::kFloat, 0, std::bit_cast<uint64_t>(value)}; }

TEST(Ffi, FindsTheTensorInAnObject) {
  EXPECT_EQ(Passed(FfiParameter::kTensor, 0, {FfiValue::kDLTensor, 0, 0x1000}), "1000");
  EXPECT_EQ(Passed(FfiParameter::kTensor, 0, {FfiValue::kTensorObject, 0, 0x1000}), "1018");
  EXPECT_EQ(Passed(FfiParameter::kTensor, 0, Int(1)), "TypeError: 'x' takes a tensor");
}

TEST(Ffi, TakesIntegersThatFit) {
  constexpr const char* kRefused = "TypeError: 'x' takes a number that fits its type";
  EXPECT_EQ(Passed(FfiParameter::kInt, 8, Int(-128)), "ffffffffffffff80");
  EXPECT_EQ(Passed(FfiParameter::kInt, 8, Int(128)), kRefused);
  EXPECT_EQ(Passed(FfiParameter::kUInt, 8, Int(255)), "ff");
  EXPECT_EQ(Passed(FfiParameter::kUInt, 8, Int(256)), kRefused);
  EXPECT_EQ(Passed(FfiParameter::kUInt, 64, Int(-1)), kRefused);
  EXPECT_EQ(Passed(FfiParameter::kInt, 32, Float(1)), kRefused);
}

TEST(Ffi, RoundsFloats) {
  EXPECT_EQ(Passed(FfiParameter::kFloat, 32, Int(2)), "40000000");
  EXPECT_EQ(Passed(FfiParameter::kBFloat, 16, Float(-1.5)), "bfc0");
  for (const auto& [value, bits] : {std::pair(0.0, "0"),
                                    {0x1p-24, "1"},
                                    {0.1, "2e66"},
                                    {2049, "6800"},
                                    {65519, "7bff"},
                                    {65520, "7c00"},
                                    {-1e300, "fc00"},
                                    {NAN, "7fff"}})
    EXPECT_EQ(Passed(FfiParameter::kFloat, 16, Float(value)), bits) << value;
}

TEST(Ffi, CountsTheArguments) {
  EXPECT_THAT(Passed(FfiParameter::kInt, 8, Int(0), 0), testing::HasSubstr("takes 1 argument(s)"));
}

}  // namespace
}  // namespace tenon
