#include "tenon/transforms/expand/lower_exits.h"

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

std::string Lowered(std::string_view text) {
  const PrimFunc func = Func(text);
  const absl::StatusOr<Stmt> body = LowerExits(func.body, {});
  return body.ok() ? BodyOf(func.WithBody(*body)) : MessageOf(body);
}

TEST(LowerExits, ContinueNeedsNoFlag) {
  EXPECT_EQ(Lowered(R"(
def f(A: T.Buffer(4, "int32")):
    for i in range(4):
        if A[i] < 0:
            continue
        A[i] = 1
)"),
            R"(
for i in range(4):
    if A[i] < 0:
        pass
    else:
        A[i] = 1
)");
}

TEST(LowerExits, RefusesToLeaveAParallelLoop) {
  EXPECT_THAT(Lowered(R"(
def f(A: T.Buffer(4, "int32")):
    for i in T.parallel(4):
        if A[i] < 0:
            break
)"),
              HasSubstr("3:9: error: 'break' cannot leave a loop"));
}

}  // namespace
}  // namespace tenon
