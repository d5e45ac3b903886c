#include "tenon/codegen/llvm/codegen.h"

#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// tests/conformance_test.cc runs the generated code.
std::string Generated(std::string_view cpu, bool strict_fp,
                      LlvmOutput output = LlvmOutput::kAssembly) {
  const PrimFunc func =
      WideFunc("def f(A: T.Buffer(16), B: T.Buffer(16)):\n A[0:16] += B[0:16] * B[0:16]");
  return Must(GenerateLlvm({{func, Must(DescribeCpu(cpu))}}, {strict_fp}, output));
}

TEST(CodegenTest, UsesTheWidestVectors) {
  EXPECT_THAT(Generated("x86-64-v3", false), HasSubstr("ymm"));
  EXPECT_THAT(Generated("skylake-avx512", false), HasSubstr("zmm"));
  EXPECT_THAT(Generated("aarch64", false), testing::ContainsRegex("fmla\tv[0-9]+.4s"));
}

TEST(CodegenTest, FusesUnlessStrict) {
  EXPECT_THAT(Generated("x86-64-v3", false), HasSubstr("vfmadd"));
  EXPECT_THAT(Generated("x86-64-v3", true), testing::Not(HasSubstr("vfmadd")));
}

TEST(CodegenTest, IsDeterministic) {
  EXPECT_EQ(Generated("x86-64-v3", false, LlvmOutput::kObject),
            Generated("x86-64-v3", false, LlvmOutput::kObject));
}

TEST(CodegenTest, SymbolsAvoidCsOwn) {
  EXPECT_EQ(CSymbolFor("matmul"), "matmul");
  for (const std::string name : {"main", "exp", "free", "double"})
    EXPECT_EQ(CSymbolFor(name), "tenon_" + name);
}

}  // namespace
}  // namespace tenon
