#include "tenon/transforms/lower/split_constant_work.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/lower/flatten_buffers.h"

namespace tenon {
namespace {

// The arguments of both parts.
std::string Split(std::string_view body) {
  PrimFunc func = WideFunc(absl::StrCat(
      "def f(X: T.Buffer(4), W: T.Buffer(4), Y: T.Buffer(4)):\n"
      " P = T.decl_buffer(4); Q = T.decl_buffer(4)\n for i in range(4): P[i] = W[3 - i]\n ",
      body));
  func.directives.constants = {func.params[1].buffer->data};
  const ConstantSplit split = SplitConstantWork(FlattenBuffers(func));
  const auto names = [](const PrimFunc& part) {
    EXPECT_EQ(MessageOf(CheckWellFormed(part)), "ok");
    std::string text;
    for (const Param& param : part.params) text += param.name();
    return text;
  };
  return absl::StrCat(names(split.prepare), " then ", names(split.run));
}

TEST(SplitConstantWorkTest, OnlyTheEndOfAConstantChainIsPassedOn) {
  EXPECT_EQ(Split("for i in range(4): Q[i] = P[i] * 2\n for i in range(4): Y[i] = X[i] * Q[i]"),
            "WQ then XYQ");
}

TEST(SplitConstantWorkTest, AConstantThatIsStillReadStaysAnArgument) {
  EXPECT_EQ(Split("for i in range(4): Y[i] = P[i] * W[i]"), "WP then XWYP");
}

TEST(SplitConstantWorkTest, ATemporaryThatEachCallChangesIsMadeAnew) {
  EXPECT_EQ(Split("for i in range(4): P[i] += X[i]\n for i in range(4): Y[i] = P[i]"),
            "W then XWY");
  EXPECT_EQ(Split("for i in range(4): Y[i] = P[i]\n for i in range(4): P[i] = 0"), "W then XWY");
}

}  // namespace
}  // namespace tenon
