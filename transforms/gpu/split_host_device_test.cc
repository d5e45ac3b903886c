#include "tenon/transforms/gpu/split_host_device.h"

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/ir/device_program.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

TEST(SplitHostDeviceTest, EachKernelGetsJustWhatItUses) {
  const PrimFunc func = GpuFunc(R"(
def f(A: T.Buffer(70000), Unused: T.Buffer(1), x: T.float32):
    B = T.decl_buffer((70000,))
    for b in blocks(70000):
        B[b] = x * 2 + A[b] * (x * 2)
    if B[0] > 0:
        for t in threads(4):
            A[t] = B[t]
)");
  const DeviceProgram program = Must(SplitHostDevice(func, {}));
  std::vector<std::string> signatures;
  for (const PrimFunc& kernel : program.kernels) {
    EXPECT_EQ(MessageOf(CheckWellFormed(kernel)), "ok");
    signatures.push_back(
        absl::StrJoin(kernel.params, " ",
                      [](std::string* out, const Param& param) { out->append(param.name()); }));
  }
  EXPECT_THAT(signatures, testing::ElementsAre("A B x part", "B A"));
  EXPECT_THAT(
      BodyOf(program.host),
      testing::AllOf(testing::HasSubstr("for part in range(2):\n    T.evaluate(T.dispatch(0, "
                                        "T.min(65535, 70000 - part * 65535), 1, 1,"),
                     testing::HasSubstr("if T.download(B.data, 0) >")));
  EXPECT_TRUE(EffectsOf(program.host.body).reads.empty());
}

}  // namespace
}  // namespace tenon
