#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// The kernels' tests run such code, on a machine that can.
TEST(Avx2Test, AWindowWithAStrideSwapsOnce) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer(32), B: T.Buffer(8), w: T.float32):
    even = T.Shuffle([A[0:8], A[8:16]], [0, 2, 4, 6, 8, 10, 12, 14])
    odd = T.Shuffle([A[0:8], A[8:16]], [1, 3, 5, 7, 9, 11, 13, 15])
    far = T.Shuffle([A[16:24], A[24:32]], [0, 2, 4, 6, 8, 10, 12, 14])
    B[0:8] = T.max(T.max(even, odd), far * w + 1)
)");
  const std::vector<std::string> lines = absl::StrSplit(
      Must(GenerateLlvm({{func, Must(DescribeCpu("x86-64-v3"))}}, {}, LlvmOutput::kAssembly)),
      '\n');
  EXPECT_THAT(lines, testing::Contains(testing::HasSubstr("vperm")).Times(1));
}

}  // namespace
}  // namespace tenon
