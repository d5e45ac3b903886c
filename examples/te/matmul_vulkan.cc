// A matrix product with any number of rows, in tiles of shared memory on a Vulkan device.

#include <array>
#include <cstdint>

#include "absl/log/absl_check.h"
#include "absl/status/statusor.h"
#include "tenon/driver/compile.h"
#include "tenon/examples/te/matrix.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/context.h"
#include "tenon/runtime/vulkan/device.h"
#include "tenon/runtime/vulkan/result.h"
#include "tenon/runtime/vulkan/stream.h"
#include "tenon/te/te.h"

namespace {

namespace te = tenon::te;
namespace vulkan = tenon::vulkan;

constexpr int64_t kN = 100;
constexpr int64_t kK = 70;
constexpr int64_t kThreads = 8;  // Along each side of a workgroup.

absl::StatusOr<tenon::PrimFunc> Matmul() {
  const te::Value m = te::Size("m");
  const te::Tensor A = te::Placeholder({m, kK}, "A");
  const te::Tensor B = te::Placeholder({kK, kN}, "B");
  const te::Axis k = te::ReduceAxis(kK);
  const te::Tensor C =
      te::Compute({m, kN}, [&](auto i, auto j) { return te::Sum(A(i, k) * B(k, j), k); }, "C");

  // A workgroup computes 32 by 32 elements, and each of its threads 4 by 4.
  te::Schedule s;
  const te::Tensor tile = s.CacheWrite(C, "local");
  const auto [i, j] = s[C].axes<2>();
  const auto [group_y, group_x, y, x] = s[C].Tile(i, j, 4 * kThreads, 4 * kThreads);
  const auto [thread_y, thread_x, row, column] = s[C].Tile(y, x, 4, 4);
  s[C].Bind(group_y, "blockIdx.y").Bind(group_x, "blockIdx.x");
  s[C].Bind(thread_y, "threadIdx.y").Bind(thread_x, "threadIdx.x");

  const auto [slab, depth] = s[tile].ComputeAt(s[C], thread_x).Split(k, 16);
  const auto [tile_y, tile_x] = s[tile].axes<2>();
  s[tile].Reorder({slab, depth, tile_y, tile_x}).Unroll(tile_y).Unroll(tile_x);

  // The threads fetch each slab of both operands together. Tenon places the barriers.
  for (const te::Tensor& operand : {A, B}) {
    te::Stage shared = s[s.CacheRead(operand, "shared", tile)].ComputeAt(s[tile], slab);
    const auto [first, second] = shared.axes<2>();
    shared.Bind(shared.Split(first, kThreads)[1], "threadIdx.y");
    shared.Bind(shared.Split(second, kThreads)[1], "threadIdx.x");
  }
  return te::Lower(s, {A, B, C}, "matmul");
}

void Check(const vulkan::Status& status) { ABSL_CHECK(status.ok()) << status.message; }

DLTensor OnDevice(Matrix& matrix, vulkan::Stream& stream) {
  vulkan::Result<TenonRange> range = stream.Allocate(matrix.bytes());
  Check(range.status());
  Check(stream.Upload(matrix.data(), *range));
  DLTensor tensor = matrix.AsDLTensor();
  tensor.data = range->buffer;
  tensor.device = {kDLVulkan, 0};
  return tensor;
}

}  // namespace

int main() {
  vulkan::Result<vulkan::Device> device = vulkan::Device::Open();
  Check(device.status());
  vulkan::Result<vulkan::Stream> stream = vulkan::Stream::Create(*device);
  Check(stream.status());
  tenon::LowerOptions options = tenon::HostOptions().value();
  options.gpu = tenon::ParseGpuProfile(device->Profile()).value();
  const tenon::Kernel kernel = tenon::Compile(Matmul().value(), options).value();

  Matrix a(45, kK);
  Matrix b(kK, kN);
  Matrix c(45, kN);
  std::array tensors = {OnDevice(a, *stream), OnDevice(b, *stream), OnDevice(c, *stream)};
  vulkan::ContextStream commands(*stream);
  TenonContext context = {.stream = &commands};
  ABSL_CHECK_OK(kernel.Run({{&tensors[0], &tensors[1], &tensors[2]}}, &context));
  Check(stream->Download({tensors[2].data, 0, c.bytes()}, c.data()));
  return c.CheckIsProduct(a, b);
}
