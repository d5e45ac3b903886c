#include "tenon/driver/device.h"

#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "dlpack/dlpack.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/compile.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// Two tensors in one buffer of 100 floats.
class DeviceTest : public testing::Test {
 protected:
  DLTensor View(int64_t* shape, uint64_t first) const {
    return {memory_.buffer, {kDLVulkan, 0}, 2, kFloat32.ToDLPack(), shape, nullptr, first * 4};
  }

  std::string Call(std::string_view script, const std::vector<Argument>& arguments) {
    std::iota(values_.begin(), values_.end(), 0);
    EXPECT_TRUE(runner_.stream().Upload(values_.data(), memory_).ok());
    std::string outcome =
        MessageOf(runner_.Run(Must(Compile(Func(script), backends_.OnVulkan())), arguments));
    EXPECT_TRUE(runner_.stream().Download(memory_, values_.data()).ok());
    return outcome;
  }

  static constexpr std::string_view kCopy = R"(
def f(a: T.handle, b: T.handle):
    n, stride = T.int32(), T.int32()
    A = T.match_buffer(a, (n + 1, 9), strides=(stride, 1), elem_offset=5)
    B = T.match_buffer(b, (n, 9))
    for i, j in T.grid(n, 9):
        B[i, j] = -A[i + 1, j]
)";
  Backends backends_;
  VulkanRunner& runner_ = backends_.vulkan();
  TenonRange memory_ = *runner_.stream().Allocate(400);
  std::vector<float> values_ = std::vector<float>(100);
  int64_t a_shape_[2] = {3, 9};
  int64_t b_shape_[2] = {2, 9};
};

TEST_F(DeviceTest, HonoursOffsetsAndStridesAndWritesNothingElse) {
  int64_t strides[] = {10, 1};
  DLTensor a = View(a_shape_, 1);
  DLTensor b = View(b_shape_, 33);
  a.strides = strides;
  ASSERT_EQ(Call(kCopy, {&a, &b}), "ok");
  for (int i = 0; i < 100; ++i)
    EXPECT_EQ(values_[i], i >= 33 && i < 51 ? -(11 + (i - 33) / 9 * 10 + (i - 33) % 9) : i) << i;
}

TEST_F(DeviceTest, TheEntryChecksTheDeviceAndOverlap) {
  DLTensor a = View(a_shape_, 0);
  DLTensor b = View(b_shape_, 26);
  EXPECT_THAT(Call(kCopy, {&a, &b}),
              HasSubstr("argument 'B': is written, and overlaps argument 'A'"));
  b.device.device_type = kDLCPU;
  EXPECT_THAT(Call(kCopy, {&a, &b}), HasSubstr("argument 'B': must be on a Vulkan device"));
  EXPECT_THAT(
      MessageOf(
          Must(Compile(Func(kCopy), backends_.OnVulkan())).Run(std::vector<Argument>{&a, &b})),
      HasSubstr("its context has no stream"));
}

TEST_F(DeviceTest, AnEmptyTensorNeedsNoBuffer) {
  a_shape_[1] = 0;
  DLTensor a = View(a_shape_, 0);
  DLTensor b = View(b_shape_, 0);
  a.data = nullptr;
  EXPECT_EQ(
      Call("def f(a: T.handle, B: T.Buffer((2, 9))):\n n = T.int32(); A = T.match_buffer(a, (3, "
           "n))\n for i in range(2):\n  B[i, 0] = -1\n  for k in range(n): B[i, 0] += A[i, k]",
           {&a, &b}),
      "ok");
  EXPECT_EQ(values_[9], -1);
}

TEST_F(DeviceTest, ATemporaryThatTheDeviceCannotHoldIsAnErrorThatNamesIt) {
  DLTensor b = View(b_shape_, 0);
  constexpr std::string_view kScript =
      "def f(B: T.Buffer((2, 9)), n: T.int64):\n Big = T.alloc_buffer((n,))\n for i in range(n): "
      "Big[i] = 1\n B[0, 0] = Big[n - 1]";
  EXPECT_THAT(Call(kScript, {&b, Scalar::FromInt(kInt64, int64_t{1} << 39)}),
              HasSubstr("test.tir:3:8: error: out of device memory for 'Big'"));
  EXPECT_EQ(Call(kScript, {&b, Scalar::FromInt(kInt64, 5)}), "ok");
}

}  // namespace
}  // namespace tenon
