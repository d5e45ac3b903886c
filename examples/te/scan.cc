// The running sums of a matrix's columns, as a scan whose every step is vectorized.

#include <array>
#include <cstdint>

#include "absl/log/absl_check.h"
#include "absl/status/statusor.h"
#include "tenon/driver/compile.h"
#include "tenon/examples/te/matrix.h"
#include "tenon/ir/function.h"
#include "tenon/te/te.h"

namespace {

namespace te = tenon::te;

absl::StatusOr<tenon::PrimFunc> RunningSums() {
  const te::Value m = te::Size("m");
  const te::Value n = te::Size("n");
  const te::Tensor X = te::Placeholder({m, n}, "X");
  const te::Tensor state = te::Placeholder({m, n}, "state");
  const te::Tensor init = te::Compute({1, n}, [&](auto t, auto i) { return X(t, i); }, "init");
  const te::Tensor update =
      te::Compute({m, n}, [&](auto t, auto i) { return state(t - 1, i) + X(t, i); }, "update");
  const te::Tensor sums = te::Scan(init, update, state, "sums");

  te::Schedule s;
  const auto [outer, lane] = s[update].Split(s[update].axes()[1], 8);
  s[update].Vectorize(lane);
  return te::Lower(s, {X, sums}, "running_sums");
}

}  // namespace

int main() {
  const tenon::Kernel kernel =
      tenon::Compile(RunningSums().value(), tenon::HostOptions().value()).value();
  Matrix x(50, 29);
  Matrix sums(50, 29);
  std::array tensors = {x.AsDLTensor(), sums.AsDLTensor()};
  ABSL_CHECK_OK(kernel.Run({{&tensors[0], &tensors[1]}}));
  return sums.Check([&](int64_t row, int64_t column) {
    float sum = 0;
    for (int64_t t = 0; t <= row; ++t) sum += x(t, column);
    return sum;
  });
}
