#include "tenon/transforms/normalize/serialize_host_loops.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(SerializeHostLoopsTest, KeepsTheKindsInsideKernels) {
  const std::string body = BodyOf(SerializeHostLoops(GpuFunc(R"(
def f(A: T.Buffer((2, 4, 4))):
    for i in T.parallel(2):
        for t in threads(4):
            for j in T.vectorized(4):
                A[i, t, j] = 0
)")));
  EXPECT_THAT(body, testing::AllOf(testing::HasSubstr("for i in range(2)"),
                                   testing::HasSubstr("T.vectorized(4)")));
}

}  // namespace
}  // namespace tenon
