#include <string>

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// //tests:plain_loops_test checks the results of such code.
std::string Assembly(const char* cpu, const char* type, int entries) {
  const PrimFunc func = WideFunc(absl::Substitute(R"(
def f(Table: T.Buffer(5000, "$0"), I: T.Buffer(32, "int32"), B: T.Buffer(32, "$0"), row: T.int64):
    B[0:32] = Table[T.Cast("int64x32", I[0:32] & $1) + T.Broadcast(row, 32)]
)",
                                                  type, entries - 1));
  return Must(GenerateLlvm({{func, Must(DescribeCpu(cpu))}}, {}, LlvmOutput::kAssembly));
}

TEST(SmallTablesTest, AFewNeighboursArePermutedAndManyAreGathered) {
  EXPECT_THAT(Assembly("x86-64-v3", "uint8", 64), HasSubstr("vpshufb"));
  EXPECT_THAT(Assembly("x86-64-v3", "float32", 16), HasSubstr("vperm"));
  EXPECT_THAT(Assembly("x86-64-v4", "float32", 64), testing::Not(HasSubstr("gather")));
  EXPECT_THAT(Assembly("x86-64-v4", "float32", 4096), HasSubstr("gather"));
}

}  // namespace
}  // namespace tenon
