
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// The kernels' tests run these, on a machine that can.
std::string Assembly(std::string_view statement) {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(Q: T.Buffer(16, 'int32'), A: T.Buffer(16)):\n ", statement));
  return Must(GenerateLlvm({{func, Must(DescribeCpu("x86-64-v4"))}}, {}, LlvmOutput::kAssembly));
}

TEST(Avx512Test, AFormulaOfFourBitsIsALookUp) {
  EXPECT_THAT(Assembly("A[0:16] = T.Cast('float32x16', Q[0:16] & 15) - 8"),
              testing::HasSubstr("vpermps"));
  EXPECT_THAT(Assembly("A[0:16] = T.Cast('float32x16', Q[0:16] & 31) - 8"),
              testing::Not(testing::HasSubstr("vpermps")));
}

TEST(Avx512Test, AnOddStoreIsMasked) {
  EXPECT_THAT(Assembly("A[0:11] += A[5:16]"), testing::HasSubstr("{%k"));
}

TEST(Avx512Test, WideVectorsAloneDoNotBringItsInstructions) {
  CpuDescription cpu = Must(DescribeCpu("x86-64-v3"));
  cpu.vector_bytes = 64;
  const PrimFunc func = WideFunc(
      "def f(Q: T.Buffer(16, 'int32'), A: T.Buffer(16)):\n A[0:16] = T.Cast('float32x16', Q[0:16] "
      "& 15) - 8");
  EXPECT_THAT(Must(GenerateLlvm({{func, cpu}}, {}, LlvmOutput::kAssembly)),
              testing::Not(testing::HasSubstr("zmm")));
}

TEST(Avx512Test, ExpScalesInOneInstruction) {
  EXPECT_THAT(Assembly("A[0:16] = T.exp(A[0:16])"), testing::HasSubstr("vscalefps"));
}

}  // namespace
}  // namespace tenon
