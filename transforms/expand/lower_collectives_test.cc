#include "tenon/transforms/expand/lower_collectives.h"

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/support/try.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

absl::StatusOr<PrimFunc> Lowered(std::string_view text, const Definitions& definitions = {}) {
  const PrimFunc func = GpuFunc(text, definitions);
  return func.WithBody(TENON_TRY(LowerCollectives(func.body)));
}

TEST(LowerCollectives, SumsAnyNumberOfThreads) {
  for (int n = 1; n <= 9; ++n) {
    const PrimFunc func = Must(Lowered(R"(
def f(A: T.Buffer(1, "int32")):
    for t in threads(N):
        R = T.decl_buffer(1, "int32", scope="local")
        with T.attr(T.comm_reducer(lambda x, y: x + y, [0]), "reduce_scope", 0):
            T.tvm_thread_allreduce(T.uint32(1), 1 << t, True, R[0], t)
        if t == N - 1:
            A[0] = R[0]
)",
                                       {{"N", absl::StrCat(n)}}));
    EXPECT_EQ(Interpreted(func), absl::StrCat((1 << n) - 1));
  }
}

TEST(LowerCollectives, NeedsAReducer) {
  EXPECT_THAT(MessageOf(Lowered(R"(
def f(A: T.Buffer(1, "int32")):
    for t in threads(4):
        T.tvm_thread_allreduce(T.uint32(1), t, True, A[0], t)
)")),
              testing::HasSubstr("4:9: error: this needs a T.comm_reducer"));
}

}  // namespace
}  // namespace tenon
