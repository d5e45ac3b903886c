#include "tenon/driver/size_values.h"

#include <cstdint>
#include <optional>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

PrimFunc Example() {
  return WideFunc(R"(
def f(A: T.Buffer(("m * n",)), B: T.Buffer(("n + 2",)), C: T.Buffer(("m", "k"))):
    pass
)");
}

TEST(SizeValues, OneSizeHelpsToSolveAnother) {
  const PrimFunc func = Example();
  const int64_t twelve[] = {12};
  const int64_t five[] = {5};
  SizeValues sizes;
  sizes.Solve({{func.params[0].buffer, twelve}, {func.params[1].buffer, five}});
  EXPECT_EQ(sizes.ValueOf(func.params[2].buffer->shape[0]), 4);
  EXPECT_EQ(sizes.ValueOf(func.params[2].buffer->shape[1]), std::nullopt);
}

TEST(SizeValues, ATypicalSizeMustBeOneOfTheFunctions) {
  EXPECT_EQ(MessageOf(CheckTypicalSizes({{{"k", 1}}}, {Example()})), "ok");
  EXPECT_THAT(MessageOf(CheckTypicalSizes({{{"q", 1}}}, {Example()})),
              testing::HasSubstr("choose from: k, m, n"));
}

}  // namespace
}  // namespace tenon
