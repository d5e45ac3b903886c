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
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer(32, "uint8"), S: T.Buffer(1, "int32")):
    a = T.abs(T.Cast("int32x16", A[0:16]) - T.Cast("int32x16", A[16:32]))
    b = T.Shuffle([a], [0, 1, 2, 3, 4, 5, 6, 7]) + T.Shuffle([a], [8, 9, 10, 11, 12, 13, 14, 15])
    c = T.Shuffle([b], [0, 1, 2, 3]) + T.Shuffle([b], [4, 5, 6, 7])
    d = T.Shuffle([c], [0, 1]) + T.Shuffle([c], [2, 3])
    S[0] = T.Shuffle([d], [0]) + T.Shuffle([d], [1])
)");
  EXPECT_THAT(Assembly(func), HasSubstr("vpsadbw"));
}

}  // namespace
}  // namespace tenon
