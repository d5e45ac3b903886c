#include "tenon/codegen/llvm/codegen.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "dlpack/dlpack.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/codegen/llvm/jit.h"
#include "tenon/ir/function.h"
#include "tenon/runtime/abi.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// tests/conformance_test.cc runs the generated code.
std::string Generated(std::string_view cpu, bool strict_fp,
                      LlvmOutput output = LlvmOutput::kAssembly,
                      std::string_view value = "T.fma(B[0:16], B[0:16], A[0:16])") {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(A: T.Buffer(16), B: T.Buffer(16)):\n A[0:16] = ", value));
  return Must(GenerateLlvm({{func, Must(DescribeCpu(cpu))}}, {strict_fp}, output));
}

TEST(CodegenTest, UsesTheWidestVectors) {
  EXPECT_THAT(Generated("x86-64-v3", false), HasSubstr("ymm"));
  EXPECT_THAT(Generated("skylake-avx512", false), HasSubstr("zmm"));
  EXPECT_THAT(Generated("aarch64", false), testing::ContainsRegex("fmla\tv[0-9]+.4s"));
}

TEST(CodegenTest, FusesOnlyWhatIsWrittenAsFused) {
  for (const bool strict_fp : {false, true}) {
    EXPECT_THAT(Generated("x86-64-v3", strict_fp), HasSubstr("vfmadd"));
    EXPECT_THAT(
        Generated("x86-64-v3", strict_fp, LlvmOutput::kAssembly, "B[0:16] * B[0:16] + A[0:16]"),
        testing::Not(HasSubstr("vfmadd")));
  }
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

TEST(CodegenTest, RunsTheBestVariantThatThisMachineCan) {
  std::vector<LlvmVariant> variants;
  for (const int level : {4, 2, 3}) {
    variants.push_back({WideFunc(absl::StrCat("def f(A: T.Buffer(1, 'int32')):\n A[0] = ", level)),
                        Must(DescribeCpu(absl::StrCat("x86-64-v", level)))});
  }
  const std::shared_ptr<void> entry =
      Must(LoadObject(Must(GenerateLlvm(variants, {}, LlvmOutput::kObject)), "kernel"));
  int32_t level = 0;
  int64_t shape[] = {1};
  DLTensor tensor = {&level, {kDLCPU, 0}, 1, {kDLInt, 32, 1}, shape};
  ASSERT_EQ(reinterpret_cast<int32_t (*)(TenonContext*, DLTensor*)>(entry.get())(nullptr, &tensor),
            TENON_OK);
  EXPECT_EQ(level, 2 + CheckRunsHere(variants[2].cpu).ok() + CheckRunsHere(variants[0].cpu).ok());
}

TEST(CodegenTest, AScanDoesNotLoadWhatItHasJustStored) {
  const PrimFunc func =
      WideFunc("def f(A: T.Buffer(99)):\n for i in range(98): A[i + 1] = A[i] * 3");
  EXPECT_THAT(Must(GenerateLlvm({{func, Must(DescribeCpu("x86-64-v3"))}}, {}, LlvmOutput::kIr)),
              HasSubstr("phi float"));
}

TEST(CodegenTest, ALongFunctionRunsFromSeveralObjects) {
  constexpr int kLoops = 800;
  std::string text = "def f(A: T.Buffer(1, 'int32')):\n";
  for (int n = 1; n <= kLoops; ++n)
    absl::StrAppend(&text, " for i in T.parallel(1): A[i] += ", n, "\n");
  const std::string archive = Must(GenerateLlvm({{WideFunc(text), {}}}, {}, LlvmOutput::kArchive));
  EXPECT_NE(archive.find("kernel.o/"), archive.rfind("kernel.o/"));
  const std::shared_ptr<void> entry = Must(LoadObject(archive, "kernel"));
  int32_t sum = 0;
  int64_t shape[] = {1};
  DLTensor tensor = {&sum, {kDLCPU, 0}, 1, {kDLInt, 32, 1}, shape};
  ASSERT_EQ(reinterpret_cast<int32_t (*)(TenonContext*, DLTensor*)>(entry.get())(nullptr, &tensor),
            TENON_OK);
  EXPECT_EQ(sum, kLoops * (kLoops + 1) / 2);
}

}  // namespace
}  // namespace tenon
