#include "tenon/tests/block_products.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/codegen/spirv/validate.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/kernel.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/scalar.h"
#include "tenon/te/ops/blocks.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using te::ops::Activations;
using testing::HasSubstr;

CallData::Given Rows(int64_t count) {
  CallData::Given given;
  given.emplace("n", Scalar::FromInt(kInt64, count));
  return given;
}

std::string CodeFor(std::string_view cpu, const PrimFunc& func, LlvmOutput output) {
  return Must(CompileAheadOfTime(func, {{Must(DescribeCpu(cpu))}}, output));
}

TEST(BlockProductsTest, AreExactOnEachCpuThatThisOneCanStandInFor) {
  for (const int bits : {2, 4, 8}) {
    const PrimFunc floats = BlockProduct(bits, Activations::kAsGiven);
    for (const PrimFunc& func : {floats, BlockProduct(bits, Activations::kBytes)}) {
      for (const std::string_view cpu : {"", "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"}) {
        const LowerOptions options = {Must(DescribeCpu(cpu))};
        if (!CheckRunsHere(options.cpu).ok()) continue;
        const Kernel kernel = Must(Compile(func, options));
        for (const int rows : {1, 11}) {
          CallData call = Must(CallData::Prepare(func, Rows(rows), 1));
          ASSERT_EQ(MessageOf(kernel.Run(call.Arguments())), "ok");
          EXPECT_EQ(OutputText(func, call), Interpreted(floats, Rows(rows)))
              << bits << " bits on " << cpu;
        }
      }
    }
  }
}

TEST(BlockProductsTest, AreExactOnVulkanInTilesAndForOneRow) {
  Backends backends;
  for (const int bits : {2, 4, 8}) {
    const PrimFunc floats = BlockProduct(bits, Activations::kAsGiven);
    for (const PrimFunc& func : {floats, BlockProduct(bits, Activations::kBytes)}) {
      for (const auto& [name, options] : backends.all()) {
        if (!options.gpu) continue;
        const Kernel kernel = Must(Compile(func, options));
        for (const int rows : {1, 11}) {
          CallData call = Must(CallData::Prepare(func, Rows(rows), 1));
          ASSERT_EQ(MessageOf(kernel.RunFromHost(call.Arguments(), backends.vulkan().context())),
                    "ok");
          EXPECT_EQ(OutputText(func, call), Interpreted(floats, Rows(rows)))
              << bits << " bits on " << name;
        }
      }
    }
  }
}

TEST(BlockProductsTest, UseAGpusDotProductsInBothVersions) {
  for (const int bits : {4, 8}) {
    const std::string code = DisassembleSpirv(Must(CompileToSpirv(
        BlockProduct(bits, Activations::kBytes, 256, 18), {.gpu = BuiltInGpu("nvidia")})));
    int shaders = 0;
    for (const std::string_view shader : absl::StrSplit(code, "OpFunctionEnd"))
      shaders += absl::StrContains(shader, "Dot ");
    // Those for many rows come with indices of 32 and of 64 bits.
    EXPECT_EQ(shaders, 3) << bits;
  }
}

TEST(BlockProductsTest, UseEachMachinesOwnDotProducts) {
  const PrimFunc nibbles = BlockProduct(4, Activations::kBytes);
  const PrimFunc bytes = BlockProduct(8, Activations::kBytes);
  const auto assembly = [](std::string_view cpu, const PrimFunc& func) {
    return CodeFor(cpu, func, LlvmOutput::kAssembly);
  };
  EXPECT_THAT(assembly("x86-64-v3", nibbles), HasSubstr("vpmaddubsw"));
  EXPECT_THAT(assembly("x86-64-v4", nibbles), testing::ContainsRegex("vpmaddubsw[^\n]*zmm"));
  // Two products of whole bytes may not fit the 16 bits that it adds them in.
  EXPECT_THAT(assembly("x86-64-v3", bytes), testing::Not(HasSubstr("vpmaddubsw")));
  for (const PrimFunc& func : {nibbles, bytes}) {
    EXPECT_THAT(assembly("znver4", func), testing::ContainsRegex("vpdpbusd[^\n]*zmm"));
    EXPECT_THAT(assembly("neoverse-n1", func), testing::ContainsRegex("[su]dot"));
  }
}

TEST(BlockProductsTest, WeightsStayAtTheirSizeAndServeBothVersions) {
  constexpr int64_t kColumns = 2048;
  constexpr int64_t kBlocks = 64;
  for (const int bits : {4, 8}) {
    const PrimFunc func = BlockProduct(bits, Activations::kBytes, kColumns, kBlocks);
    const int64_t weights = kColumns * kBlocks * (4 * bits + sizeof(float));
    for (const std::string_view cpu : {"x86-64-v3", "znver4", "neoverse-n1"})
      EXPECT_LT(CodeFor(cpu, func, LlvmOutput::kObject).size(), 1.05 * weights) << bits << cpu;
  }
}

}  // namespace
}  // namespace tenon
