#include "tenon/transforms/lower/mark_kernels.h"

#include <string>
#include <variant>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using ::testing::ElementsAre;

TEST(MarkKernelsTest, NamesEachNestAfterWhatItWrites) {
  const PrimFunc func = WideFunc(R"(
def f(A: T.Buffer(8), B: T.Buffer(8), C: T.Buffer(8)):
    for i in range(8):
        B[i] = A[i] * 2
    for i in range(8):
        B[i] = A[i] + B[i]
        C[i] = B[i]
)");
  const PrimFunc marked = MarkKernels(func);
  std::vector<std::string> names;
  ForEach<Attribute>(marked.body, [&](const Attribute& mark) {
    names.push_back(std::get<std::string>(mark.value.value));
  });
  EXPECT_THAT(names, ElementsAre("B", "B, C", ""));
  ExpectSameMeaning(func, marked);
}

}  // namespace
}  // namespace tenon
