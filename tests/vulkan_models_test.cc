// Whole models on a Vulkan device: what a call costs its stream, and the rules that only a model
// gets.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/verify.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/models.h"
#include "tenon/tests/support.h"

namespace tenon::graph {
namespace {

using testing::HasSubstr;

CallData::Given Sizes(const std::vector<std::pair<std::string, int64_t>>& sizes) {
  CallData::Given given;
  for (const auto& [name, value] : sizes) given.emplace(name, Scalar::FromInt(kInt64, value));
  return given;
}

class VulkanModelsTest : public testing::Test {
 protected:
  LowerOptions ForRealGpu() const {
    LowerOptions options = backends_.OnVulkan();
    options.gpu->is_software = false;
    return options;
  }

  // Two look-ups, each with a check, and a product. `state` may name an input that the sum
  // replaces.
  static PrimFunc Lookups(const StateNames& state = {}) {
    return Must(ImportText(R"(
g (int64[2] ids, float[2, 2] old) => (float[2, 2] y)
  <float[3, 2] table = {1, 2, 3, 4, 5, 6}, float[2, 2] w = {0, 1, 1, 0}, float[2, 2] other = {10, 20, 30, 40}> {
  first = Gather(table, ids)
  swapped = MatMul(first, w)
  second = Gather(other, ids)
  product = MatMul(second, w)
  both = Add(swapped, product)
  y = Add(both, old)
})",
                           {.state = state}));
  }

  static CallData CallWith(const PrimFunc& func, int64_t second_id) {
    Tensor ids = Must(Tensor::Zeros(kInt64, {2}));
    ids.Set(1, Scalar::FromInt(kInt64, second_id));
    CallData::Given given;
    given.emplace("ids", std::move(ids));
    given.emplace("old", Must(Tensor::Zeros(kFloat32, {2, 2})));
    return Must(CallData::Prepare(func, std::move(given), 1));
  }

  Backends backends_;
  VulkanRunner& vulkan_ = backends_.vulkan();
};

TEST_F(VulkanModelsTest, ALaterCallUploadsAndRecordsNothingAndWaitsOnce) {
  const PrimFunc func = Lookups();
  // Its code holds the weights, as that of a built model does.
  const Kernel kernel = Must(Compile(func, ForRealGpu()));
  CallData call = CallWith(func, 1);
  DeviceCall on_device = Must(DeviceCall::Upload(func.params, call.Arguments(), vulkan_.context()));
  for (int warm_up = 0; warm_up < 3; ++warm_up)
    ASSERT_EQ(MessageOf(vulkan_.Run(kernel, on_device.arguments())), "ok");
  const vulkan::Stream& stream = vulkan_.stream();
  const std::pair before(stream.recordings(), stream.waits());
  const int64_t uploaded = stream.uploaded_bytes();
  ASSERT_EQ(MessageOf(vulkan_.Run(kernel, on_device.arguments())), "ok");
  EXPECT_EQ(std::pair(stream.recordings(), stream.waits() - 1), before);
  EXPECT_EQ(stream.uploaded_bytes(), uploaded);
  ASSERT_EQ(MessageOf(on_device.Download(OutputsOf(func))), "ok");
  EXPECT_EQ(OutputText(func, call), "22.0 11.0 44.0 33.0");
}

TEST_F(VulkanModelsTest, TheCallReportsItsFirstFailedCheckAndLeavesItsStateWhole) {
  for (const StateNames& state : {StateNames(), StateNames{{"y", "old"}}}) {
    const PrimFunc func = Lookups(state);
    const Kernel kernel = Must(Compile(func, ForRealGpu()));
    for (const int64_t id : {2, 7}) {
      CallData call = CallWith(func, id);
      DeviceCall on_device =
          Must(DeviceCall::Upload(func.params, call.Arguments(), vulkan_.context()));
      EXPECT_THAT(MessageOf(kernel.Run(on_device.arguments(), vulkan_.context())),
                  HasSubstr(id == 7 ? "table" : "other"));
      ASSERT_EQ(MessageOf(on_device.Download({1})), "ok");
      for (int64_t i = 0; i < 4; ++i) EXPECT_EQ(call.tensor(1).Get(i).ToDouble(), 0);
    }
    CallData call = CallWith(func, 1);
    ASSERT_EQ(MessageOf(kernel.RunFromHost(call.Arguments(), vulkan_.context())), "ok");
    EXPECT_EQ(OutputText(func, call), "22.0 11.0 44.0 33.0");
  }
}

// Its heads come after its rows, and each row sees only the keys from its own position on.
PrimFunc Attention(std::string_view rows, std::string_view keys, int depth,
                   bool heads_share_mask = false) {
  return Must(ImportText(absl::Substitute(R"(
g (float[3, $0, $2] q, float[3, $1, $2] k, float[3, $1, $2] v, float[$3$0, $1] bias) => (y)
  <float never = {-1e38}, float four = {4}, int64 below = {-1}> {
  shape = Shape(bias)
  huge = Mul(never, four)
  hidden = Expand(huge, shape)
  lower = Trilu <upper = 0> (hidden, below)
  mask = Add(lower, bias)
  kt = Transpose <perm = [0, 2, 1]> (k)
  scores = MatMul(q, kt)
  masked = Add(scores, mask)
  shares = Softmax(masked)
  mixed = MatMul(shares, v)
  y = Transpose <perm = [1, 0, 2]> (mixed)
})",
                                          rows, keys, depth, heads_share_mask ? "" : "3, ")));
}

TEST_F(VulkanModelsTest, LongAttentionStoresNoScoresAndAgreesWithTheCpu) {
  const auto check = [&](const PrimFunc& func, CallData::Given sizes) {
    CompileLog log;
    ASSERT_EQ(MessageOf(CompileToSpirv(func, ForRealGpu(), &log)), "ok");
    EXPECT_THAT(log.schedule, HasSubstr("online_softmax"));
    CallData expected = Must(CallData::Prepare(func, std::move(sizes), 1));
    CallData actual = Must(expected.Copy());
    ASSERT_EQ(MessageOf(backends_.Run(func, Must(HostOptions()), expected)), "ok");

    ASSERT_EQ(MessageOf(backends_.Run(func, ForRealGpu(), actual)), "ok");
    EXPECT_TRUE(Agree(actual.tensor(4), expected.tensor(4), /*is_exact=*/false));
  };
  check(Attention("m", "n", 20), Sizes({{"m", 70}, {"n", 150}}));
  check(Attention("m", "n", 32), Sizes({{"m", 1}, {"n", 1}}));
  check(Attention("390", "512", 32, /*heads_share_mask=*/true), {});
}

TEST(PortableModelsTest, AFloat16RowFitsWhereEachElementTakesAWord) {
  const PrimFunc func =
      Must(ImportText("g (float16[4, 5000] x) => (y) { t = Tanh(x) y = Softmax(t) }"));
  EXPECT_EQ(MessageOf(CompileToSpirv(func, {.gpu = GpuDescription()})), "ok");
}

}  // namespace
}  // namespace tenon::graph
