#include <csignal>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/absl_check.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/kernel.h"
#include "tenon/driver/read_script.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// These are long enough for AMX, and run on whatever this machine has.
PrimFunc Product(std::string_view a, std::string_view b, int rows, int columns, int depth,
                 std::string_view step = "T.int32(A[i, k]) * T.int32(B[k, j])") {
  const std::string text = absl::Substitute(R"(
@T.prim_func
def f(A: T.Buffer(($2, $4), "$0"), B: T.Buffer(($4, $3), "$1"), C: T.Buffer(($2, $3), "int32")):
    for i, j, k in T.grid($2, $3, $4): C[i, j] += $5
)",
                                            a, b, rows, columns, depth, step);
  return Must(ReadScript(text, "product", {})).functions[0];
}

std::string Compiled(const PrimFunc& func, const LowerOptions& options) {
  CallData call = Must(CallData::Prepare(func, {}, 1));
  EXPECT_EQ(MessageOf(Must(Compile(func, options)).Run(call.Arguments(), nullptr)), "ok");
  return OutputText(func, call);
}

bool IsExact(const PrimFunc& func, LowerOptions options = Must(HostOptions())) {
  const std::string scheduled = Compiled(func, options);
  options.auto_schedule = false;
  return scheduled == Compiled(func, options);
}

std::string ForAmx(const PrimFunc& func) {
  return Must(
      CompileAheadOfTime(func, {{Must(DescribeCpu("sapphirerapids"))}}, LlvmOutput::kAssembly));
}

TEST(ByteProductsTest, EachPairOfSignsHasItsInstruction) {
  for (const std::string_view a : {"int8", "uint8"}) {
    for (const std::string_view b : {"int8", "uint8"}) {
      const PrimFunc func = Product(a, b, 32, 64, 128);
      EXPECT_THAT(ForAmx(func), testing::HasSubstr(absl::StrCat("tdpb", a == "int8" ? "s" : "u",
                                                                b == "int8" ? "s" : "u", "d")));
      EXPECT_TRUE(IsExact(func)) << a << b;
    }
  }
}

TEST(ByteProductsTest, TakesAnySizeAndEitherFactorFirst) {
  for (const PrimFunc& func :
       {Product("int8", "uint8", 9, 16, 64), Product("int8", "uint8", 16, 45, 67),
        Product("uint8", "int8", 33, 16, 124), Product("int8", "int8", 70, 35, 4001),
        Product("uint8", "int8", 40, 40, 100, "T.int32(B[k, j]) * T.int32(A[i, k])")}) {
    EXPECT_THAT(ForAmx(func), testing::HasSubstr("tdpb"));
    EXPECT_TRUE(IsExact(func)) << BodyOf(func);
  }
}

TEST(ByteProductsTest, ShortOrNarrowOnesKeepToVectors) {
  EXPECT_THAT(ForAmx(Product("uint8", "int8", 64, 64, 32)),
              testing::Not(testing::HasSubstr("tdpb")));
  EXPECT_THAT(ForAmx(Product("uint8", "int8", 4, 64, 100)),
              testing::Not(testing::HasSubstr("tdpb")));
}

// Linux denies the tiles on a processor that has none, and to a process whose stack for signals
// could not hold them. So wherever this runs, the kernel asks for them in vain.
[[noreturn]] void RunWithoutPermission() {
  std::vector<char> memory(8 << 10);
  const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
  ABSL_CHECK(sigaltstack(&stack, nullptr) == 0);
  const PrimFunc func = Product("int8", "int8", 33, 33, 131);
  LowerOptions options = Must(HostOptions());
  absl::StrAppend(&options.cpu.features, ",+amx-tile,+amx-int8");
  ABSL_CHECK(absl::StrContains(Must(CompileAheadOfTime(func, {options}, LlvmOutput::kAssembly)),
                               "tdpbssd"));
  const Kernel kernel =
      Must(LoadKernel(func, Must(CompileAheadOfTime(func, {options}, LlvmOutput::kArchive))));
  CallData call = Must(CallData::Prepare(func, {}, 1));
  ABSL_CHECK_OK(kernel.Run(call.Arguments(), nullptr));
  std::_Exit(OutputText(func, call) == Compiled(func, {.auto_schedule = false}) ? 0 : 1);
}

TEST(ByteProductsDeathTest, RunsWhereTheTilesAreDenied) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(RunWithoutPermission(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tenon
