#include "tenon/transforms/program/hoist_constant_work.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"
#include "tenon/support/lists.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/lower/flatten_buffers.h"

namespace tenon {
namespace {

// The tensors of each call.
std::string Hoisted(std::string_view body) {
  PrimFunc func = WideFunc(absl::StrCat(
      "def f(X: T.Buffer(4), W: T.Buffer(4), Y: T.Buffer(4)):\n"
      " P = T.decl_buffer(4); Q = T.decl_buffer(4)\n for i in range(4): P[i] = W[3 - i]\n ",
      body));
  func.directives.constants = {func.params[1].buffer->data};
  const Program program =
      HoistConstantWork({.entry = func,
                         .kernels = {{.func = FlattenBuffers(func), .is_lowered = true}},
                         .calls = {{0, Map(func.params, &Param::buffer)}}});
  return absl::StrJoin(program.calls, " then ", [&](std::string* out, const Program::Call& call) {
    EXPECT_EQ(MessageOf(CheckWellFormed(program.kernels[call.kernel].func)), "ok");
    for (const Buffer& tensor : call.tensors) out->append(tensor->name);
  });
}

TEST(HoistConstantWorkTest, OnlyTheEndOfAConstantChainIsPassedOn) {
  EXPECT_EQ(Hoisted("for i in range(4): Q[i] = P[i] * 2\n for i in range(4): Y[i] = X[i] * Q[i]"),
            "WQ then XYQ");
}

TEST(HoistConstantWorkTest, AConstantThatIsStillReadStaysAnArgument) {
  EXPECT_EQ(Hoisted("for i in range(4): Y[i] = P[i] * W[i]"), "WP then XWYP");
}

TEST(HoistConstantWorkTest, ATemporaryThatEachCallChangesIsMadeAnew) {
  EXPECT_EQ(Hoisted("for i in range(4): P[i] += X[i]\n for i in range(4): Y[i] = P[i]"), "XWY");
  EXPECT_EQ(Hoisted("for i in range(4): Y[i] = P[i]\n for i in range(4): P[i] = 0"), "XWY");
}

}  // namespace
}  // namespace tenon
