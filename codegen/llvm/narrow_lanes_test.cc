#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/simplify.h"
#include "tenon/transforms/vector/vectorize_loops.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// //tests:plain_loops_test checks the results of such code.
std::string Assembly(const PrimFunc& func) {
  return Must(GenerateLlvm({{func, Must(DescribeCpu("x86-64-v3"))}}, {}, LlvmOutput::kAssembly));
}

std::string Assembly(std::string_view value) {
  const PrimFunc func =
      WideFunc(absl::StrCat("def f(A: T.Buffer(32, 'uint8'), B: T.Buffer(16, 'uint8')):\n"
                            " a = T.Cast('int32x16', A[0:16]); b = T.Cast('int32x16', A[16:32])\n"
                            " B[0:16] = T.Cast('uint8x16', ",
                            value, ")"));
  return Assembly(func);
}

TEST(NarrowLanesTest, ArithmeticOnBytesUsesWordsOnlyWhereTheyCannotOverflow) {
  EXPECT_THAT(Assembly("(77 * a + 179 * b + 128) >> 8"),
              testing::AllOf(HasSubstr("vpaddw"), testing::Not(HasSubstr("vpaddd"))));
  EXPECT_THAT(Assembly("(77 * a + 181 * b + 128) >> 9"), HasSubstr("vpsrld"));
}

TEST(NarrowLanesTest, ASumOfDistancesKeepsItsOwnInstruction) {
  const PrimFunc func = VectorizeLoops(
      WideFunc("def f(A: T.Buffer(32, 'uint8'), S: T.Buffer(1, 'int32')):\n"
               " for i in T.vectorized(16): S[0] += T.abs(T.int32(A[i]) - T.int32(A[i + 16]))"));
  EXPECT_THAT(Assembly(SimplifyFunction(func)), HasSubstr("vpsadbw"));
}

}  // namespace
}  // namespace tenon
