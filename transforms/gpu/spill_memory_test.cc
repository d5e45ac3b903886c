#include "tenon/transforms/gpu/spill_memory.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(SpillMemoryTest, GivesEachThreadOrWorkgroupARow) {
  const PrimFunc func = GpuFunc(R"(
def f(A: T.Buffer((2, 3))):
    for b in blocks(2):
        for t in threads(3):
            Small = T.decl_buffer((4,), scope="local")
            Large = T.decl_buffer((5000,), scope="local")
            Common = T.decl_buffer((5000,), scope="workgroup")
            Small[0] = t
            Large[0] = Small[0]
            Common[t] = Large[0]
            A[b, t] = Common[2 - t]
)");
  const PrimFunc spilled = Must(SpillKernelMemory(func, {}));
  EXPECT_THAT(
      BodyOf(spilled),
      testing::AllOf(testing::StartsWith("\nLarge = T.decl_buffer((2, 3, 5000), "
                                         "\"float32\")\nCommon = T.decl_buffer((2, 5000), "),
                     testing::HasSubstr("Large[b, t, 0] = Small[0]")));
  ExpectSameMeaning(func, spilled);
}

}  // namespace
}  // namespace tenon
