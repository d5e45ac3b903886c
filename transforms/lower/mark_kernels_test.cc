#include "tenon/transforms/lower/mark_kernels.h"

#include <string>
#include <variant>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> MarksIn(const PrimFunc& func) {
  std::vector<std::string> names;
  ForEach<Attribute>(func.body,
                     [&](const Attribute& mark) { names.push_back(*ProfileMarkOf(mark)); });
  return names;
}

TEST(MarkKernelsTest, ListsTheStagesThatAreFusedOrInlinedButNoCopies) {
  const PrimFunc source = WideFunc(R"(
def f(A: T.Buffer(8), pool: T.Buffer(8)):
    conv = T.decl_buffer(8)
    relu = T.decl_buffer(8)
    for i in range(8): conv[i] = A[i] * 2
    for i in range(8): relu[i] = T.max(conv[i], 0)
    for i in range(8): pool[i] = relu[i] + 1
)");
  const PrimFunc scheduled = WideFunc(R"(
def f(A: T.Buffer(8), pool: T.Buffer(8)):
    A_packed = T.decl_buffer(8)
    for i in range(8): A_packed[i] = A[i]
    for i in range(8):
        conv = T.decl_buffer(1)
        conv_tile = T.decl_buffer(1)
        conv_tile[0] = A_packed[i] * 2
        conv[0] = conv_tile[0]
        pool[i] = T.max(conv[0], 0) + 1
)");
  EXPECT_THAT(MarksIn(MarkKernels(scheduled, source)),
              ElementsAre("A_packed", "conv, relu, pool", ""));
}

TEST(MarkKernelsTest, NamesEachNestAfterWhatItWrites) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer(8), B: T.Buffer(8), C: T.Buffer(8)):
    for i in range(8):
        B[i] = A[i] * 2
    for i in range(8):
        B[i] = A[i] + B[i]
        C[i] = B[i]
)");
  const PrimFunc marked = MarkKernels(func, func);
  EXPECT_THAT(MarksIn(marked), ElementsAre("B", "B, C", ""));
  ExpectSameMeaning(func, marked);
}

}  // namespace
}  // namespace tenon
