#include "tenon/driver/arrays/callable.h"

#include <array>
#include <cstdint>

#include "dlpack/dlpack.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/read_script.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using ::testing::ElementsAre;

class CallableTest : public testing::TestWithParam<bool> {
 protected:
  Callable::Source Variants() {
    if (!GetParam()) return {};
    return {func_, [this](const PrimFunc& variant) {
              ++compiled_;
              return Compile(variant, Must(HostOptions()));
            }};
  }

  // Copies three elements of `memory_` to three others.
  absl::Status Copy(int from, int64_t from_stride, int to, int64_t to_stride) {
    int64_t length = 3;
    DLTensor a{&memory_[from], {kDLCPU, 0}, 1, {kDLInt, 32, 1}, &length, &from_stride};
    DLTensor b{&memory_[to], {kDLCPU, 0}, 1, {kDLInt, 32, 1}, &length, &to_stride};
    TenonContext context{};
    return callable_.Run({{&a, &b}}, &context);
  }

  PrimFunc func_ = Must(ReadScript(R"(
@T.prim_func
def copy(A: T.Buffer(("n",), "int32"), B: T.Buffer(("n",), "int32")):
    for i in range(A.shape[0]):
        B[i] = A[i]
)"))
                       .functions[0];
  int compiled_ = 0;
  Callable callable_{Prototype::Of(func_), Must(Compile(func_, Must(HostOptions()))), Variants()};
  std::array<int32_t, 8> memory_ = {0, 1, 2, 3, 4, 5, 6, 7};
};

TEST_P(CallableTest, CompilesAVariantOnceAndOnlyForStrides) {
  EXPECT_EQ(MessageOf(Copy(0, 1, 5, 1)), "ok");
  EXPECT_EQ(compiled_, 0);
  for (int repeat = 0; repeat < 2; ++repeat) EXPECT_EQ(MessageOf(Copy(4, -2, 5, 1)), "ok");
  EXPECT_THAT(memory_, ElementsAre(0, 1, 2, 3, 4, 4, 2, 0));
  EXPECT_EQ(compiled_, GetParam() ? 1 : 0);
}

TEST_P(CallableTest, TakesInterleavedArraysAndRefusesSharedElements) {
  EXPECT_EQ(MessageOf(Copy(0, 2, 1, 2)), "ok");
  EXPECT_THAT(memory_, ElementsAre(0, 0, 2, 2, 4, 4, 6, 7));
  EXPECT_THAT(MessageOf(Copy(0, 2, 2, 2)), testing::HasSubstr("'B' is written, but overlaps 'A'"));
  EXPECT_THAT(MessageOf(Copy(0, 1, 7, 0)), testing::HasSubstr("overlap one another"));
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutVariants, CallableTest, testing::Bool());

}  // namespace
}  // namespace tenon
