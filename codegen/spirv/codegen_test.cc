#include "tenon/codegen/spirv/codegen.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/spirv/validate.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The disassembly, once the module has proved valid for each version of Vulkan. Or the error.
std::string Generate(std::string_view parameters, std::string_view body,
                     SpirvOptions options = {*BuiltInGpu("nvidia")}) {
  const PrimFunc kernel = Func(absl::StrCat(
      "def f(", parameters, "):\n for t in T.thread_binding(4, 'threadIdx.x'):\n  ", body));
  std::string text;
  for (const int minor : {1, 2, 3}) {
    options.gpu.vulkan_minor = minor;
    const absl::StatusOr<std::vector<uint32_t>> words = GenerateSpirv({&kernel, 1}, options);
    if (!words.ok()) return MessageOf(words);
    EXPECT_EQ(MessageOf(ValidateSpirv(*words, minor)), "ok") << body;
    text = DisassembleSpirv(*words);
  }
  return text;
}

std::string CapabilitiesIn(const std::string& text) {
  std::vector<std::string_view> found;
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (absl::ConsumePrefix(&line, "OpCapability ")) found.push_back(line);
  }
  return absl::StrJoin(found, " ");
}

TEST(SpirvTest, DeclaresOnlyWhatIsUsed) {
  EXPECT_EQ(CapabilitiesIn(Generate("A: T.Buffer(4, 'int32'), B: T.Buffer(4, 'int8'), x: T.float64",
                                    "A[t] = t")),
            "Shader");
  EXPECT_EQ(CapabilitiesIn(Generate("A: T.Buffer(4)", "A[t] = T.exp(A[t])")),
            "Shader SignedZeroInfNanPreserve RoundingModeRTE");
  EXPECT_EQ(CapabilitiesIn(Generate("A: T.Buffer(4, 'bool'), x: T.int64", "A[t] = x > t")),
            "Shader Int64 StorageBuffer8BitAccess");
  EXPECT_EQ(CapabilitiesIn(Generate("A: T.Buffer(4, 'float16'), B: T.Buffer(4, 'bool')",
                                    "B[t] = A[t] > 1; A[t] *= A[t]", {})),
            "Shader");
}

TEST(SpirvTest, AGuardedLoadHasABranchOnlyIfItCouldRaceOrIsCostly) {
  const auto generate = [](std::string_view value) {
    return Generate("A: T.Buffer(4), B: T.Buffer(8)",
                    absl::StrCat("B[t] = T.if_then_else(t > 0, ", value, ", T.float32(0))"));
  };
  EXPECT_THAT(generate("A[t - 1]"), AllOf(HasSubstr("OpLoad"), Not(HasSubstr("OpBranch"))));
  EXPECT_THAT(generate("B[t + 4]"), HasSubstr("OpBranch"));
  EXPECT_THAT(generate("T.exp(A[t - 1])"), HasSubstr("OpBranch"));
}

TEST(SpirvTest, ABarrierOrdersBuffersOnlyOnceAWrittenOneIsAccessed) {
  constexpr std::string_view kSync = "T.tvm_storage_sync('shared')";
  const auto generate = [](const std::string& body) {
    return Generate("A: T.Buffer(4), B: T.Buffer(4)", body);
  };
  // These are the semantics for shared memory alone, and for buffers too.
  EXPECT_THAT(generate(absl::StrCat("x = A[t]; ", kSync, "; B[t] = x")),
              AllOf(HasSubstr("%uint_264"), Not(HasSubstr("Coherent")), HasSubstr("%A Aliased")));
  for (const std::string& body :
       {absl::StrCat("B[t] = A[t]; ", kSync, "; B[3 - t] += 1"),
        absl::StrCat("for k in range(2): ", kSync, "; B[(t + k) % 4] += 1")})
    EXPECT_THAT(generate(body), AllOf(HasSubstr("%uint_328"), HasSubstr("Coherent"))) << body;
}

TEST(SpirvTest, AByteThatMayBePastTwoGigabytesIsALaneOfAVector) {
  const auto generate = [](std::string_view length) {
    return Generate(absl::StrCat("A: T.Buffer(", length, ", 'uint8'), n: T.int32"), "A[n + t] = 1");
  };
  EXPECT_THAT(generate("T.int64(3000000000)"), HasSubstr("ArrayStride 4"));
  EXPECT_THAT(generate("2000000000"), Not(HasSubstr("ArrayStride 4")));
}

TEST(SpirvTest, ATangentMendsItsQuotientWhereADeviceDividesRoughly) {
  const auto divisions = [](bool is_software) {
    SpirvOptions options{*BuiltInGpu("nvidia")};
    options.gpu.is_software = is_software;
    const std::vector<std::string> parts =
        absl::StrSplit(Generate("A: T.Buffer(4)", "A[t] = T.tan(A[t])", options), "OpFDiv");
    return parts.size() - 1;
  };
  EXPECT_EQ(divisions(false), 2 * divisions(true));
}

TEST(SpirvTest, WhatTheDeviceLacksIsAnErrorWithBothSides) {
  EXPECT_THAT(Generate("A: T.Buffer(4, 'float64')", "A[t] = 1", {}),
              AllOf(HasSubstr("test.tir:4:"), HasSubstr("shaderFloat64, which 'portable' lacks"),
                    HasSubstr("it has no optional features")));
  EXPECT_THAT(
      Generate("A: T.Buffer(4)", "for u in T.thread_binding(33, 'threadIdx.y'): A[t] = 1", {}),
      HasSubstr("needs 132 threads in a workgroup, but 'portable' allows 128"));
  EXPECT_THAT(Generate("", "S = T.decl_buffer(4097, scope='shared'); S[t] = 1", {}),
              HasSubstr("needs 16388 bytes of shared memory, but 'portable' allows 16384"));
}

TEST(SpirvTest, AnAccessOfAnotherTypeNamesTheBuffer) {
  EXPECT_THAT(Generate("A: T.Buffer(4)", "V = T.decl_buffer(4, 'int32', data=A.data); V[t] = 1"),
              HasSubstr("the buffer 'A' holds float32, and SPIR-V cannot access it as int32"));
}

TEST(SpirvTest, VectorsAreLoadedWholeOnlyWhereContiguousAndAligned) {
  EXPECT_THAT(Generate("A: T.Buffer(99)", "A[t * 8:t * 8 + 8] += 1; A[90 + t] = 0"),
              AllOf(HasSubstr("OpLoad %v4float"), HasSubstr("Aliased")));
  for (const char* body :
       {"A[t * 4 + 1:t * 4 + 5] += 1", "A[t * 3:t * 3 + 3] += 1", "A[T.Ramp(t * 8, 2, 4)] += 1",
        "A.vstore([T.Ramp(t * 4, 1, 4)], 0, predicate=T.Ramp(t, 1, 4) < 5)"}) {
    EXPECT_THAT(Generate("A: T.Buffer(99)", body),
                AllOf(HasSubstr("OpStore"), Not(HasSubstr("v4float"))))
        << body;
  }
}

TEST(SpirvTest, CarriesHints) {
  EXPECT_THAT(Generate("A: T.Buffer(4)", "if T.likely(t < 3): A[t] = 1"),
              testing::ContainsRegex("OpBranchConditional %[0-9]+ %[0-9]+ %[0-9]+ 128 1"));
  EXPECT_THAT(
      Generate(
          "A: T.Buffer(4)",
          "S = T.decl_buffer(4, scope='shared'); T.attr(S.data, 'volatile_scope', 1); S[t] = 1"),
      testing::ContainsRegex("OpStore .* Volatile"));
  EXPECT_THAT(Generate("A: T.Buffer(4)", "A[t] += A[t] * 3"), HasSubstr("NoContraction"));
}

TEST(SpirvTest, StructureIsValidForEachVersion) {
  for (const char* body :
       {"while T.if_then_else(A[t] > 0, A[t] < 9, t == 2 and A[0] == 0): A[t] += 1",
        "if A[0] > 0: A[t] = 1\n  else: A[3 - t] = 2",
        "x = T.int32(); A[t] = T.Let(x + T.Let(x * 2, where={x: t}) + x, where={x: t})",
        "for k in range(t):\n   assert A[k] > 0\n   A[t] = T.atomic_max(A[k], t)",
        "H = T.decl_buffer(4, 'float16', scope='shared'); F = T.decl_buffer(4, scope='shared'); "
        "H[t] = t; T.tvm_storage_sync('shared'); T.atomic_add(F[0], H[3 - t])",
        "A[t] = T.reinterpret('int32', T.reinterpret('int8x4', A[t]) + T.int8(1))"}) {
    EXPECT_THAT(Generate("A: T.Buffer(4, 'int32')", body), HasSubstr("OpEntryPoint GLCompute"))
        << body;
  }
}

TEST(SpirvTest, ScalarsMoveToAUniformBufferWhenTheyDoNotFit) {
  std::string parameters = "A: T.Buffer(4, 'int32')";
  for (int i = 0; i < 32; ++i) absl::StrAppend(&parameters, ", s", i, ": T.int32");
  EXPECT_THAT(Generate(parameters, "A[t] = s31", {}), HasSubstr("PushConstant"));
  EXPECT_THAT(Generate(parameters + ", last: T.bool", "A[t] = last", {}),
              AllOf(HasSubstr("_ptr_Uniform"), Not(HasSubstr("PushConstant"))));
}

TEST(SpirvTest, DescribesTheShaderForTheRuntime) {
  const PrimFunc kernel = Func(
      "def f(A: T.Buffer(4), n: T.int64, B: T.Buffer(4), x: T.int8):\n for t in "
      "T.thread_binding(4, 'threadIdx.y'):\n  assert n > 0\n  B[t] = A[t]");
  const Shader shader = Must(GenerateShader(kernel, {*BuiltInGpu("nvidia")}));
  EXPECT_THAT(shader->workgroup_size, testing::ElementsAre(1, 4, 1));
  EXPECT_EQ(shader->scalar_bytes, 12);
  EXPECT_TRUE(shader->binding_count == 2 && !shader->bindings[0].is_written &&
              shader->bindings[1].is_written);
  EXPECT_THAT(shader->failures[0], testing::StartsWith("test.tir:4:3: error: assertion failed"));
  EXPECT_EQ(shader->hash, Must(GenerateShader(kernel, {*BuiltInGpu("nvidia")}))->hash);
  EXPECT_THAT(MessageOf(ValidateSpirv({shader->words, shader->word_count}, 1)),
              HasSubstr("invalid SPIR-V"));
}

}  // namespace
}  // namespace tenon
