// A matrix product with any number of rows, scheduled by hand for a CPU.

#include <array>
#include <cstdint>

#include "absl/log/absl_check.h"
#include "absl/status/statusor.h"
#include "tenon/driver/compile.h"
#include "tenon/examples/te/matrix.h"
#include "tenon/ir/function.h"
#include "tenon/runtime/context.h"
#include "tenon/te/te.h"

namespace {

namespace te = tenon::te;

constexpr int64_t kN = 200;
constexpr int64_t kK = 150;

absl::StatusOr<tenon::PrimFunc> Matmul() {
  const te::Value m = te::Size("m");
  const te::Tensor A = te::Placeholder({m, kK}, "A");
  const te::Tensor B = te::Placeholder({kK, kN}, "B");
  const te::Axis k = te::ReduceAxis(kK);
  const te::Tensor C =
      te::Compute({m, kN}, [&](auto i, auto j) { return te::Sum(A(i, k) * B(k, j), k); }, "C");

  te::Schedule s;
  const te::Tensor tile = s.CacheWrite(C, "local");
  const te::Tensor panel = s.CacheRead(B, "local", tile);

  // Each thread takes strips of 16 columns, and copies a strip of B to lie together.
  const auto [i, j] = s[C].axes<2>();
  const auto [strip, rows, lane, row] = s[C].Tile(j, i, 16, 4);
  s[C].Reorder({row, lane}).Parallel(strip).Vectorize(lane);
  s[panel].ComputeAt(s[C], strip).Vectorize(s[panel].axes()[1]);

  // A tile of 4 by 16 sums stays in registers.
  const auto [y, x] = s[tile].axes<2>();
  s[tile].ComputeAt(s[C], rows).Reorder({k, y, x}).Unroll(y).Vectorize(x);
  return te::Lower(s, {A, B, C}, "matmul");
}

}  // namespace

int main() {
  const tenon::Kernel kernel =
      tenon::Compile(Matmul().value(), tenon::HostOptions().value()).value();
  Matrix a(37, kK);
  Matrix b(kK, kN);
  Matrix c(37, kN);
  std::array tensors = {a.AsDLTensor(), b.AsDLTensor(), c.AsDLTensor()};
  const tenon::ContextPtr context(TenonContextCreate(0));
  ABSL_CHECK_OK(kernel.Run({{&tensors[0], &tensors[1], &tensors[2]}}, context.get()));
  return c.CheckIsProduct(a, b);
}
