#include "tenon/te/ops/winograd.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/reduction.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {
namespace {

// These are in multiply-adds: the time to stream a weight from memory, and to transform an element.
constexpr double kWeightCost = 16;
constexpr double kTransformCost = 12;
// The algorithm takes more memory and rounds more, so it must take under this share of the time.
constexpr double kClearGain = 0.8;

using Matrix = std::vector<std::vector<double>>;

// Along one dimension, a tile is `results * ((weights * window) . (inputs * row))`. These evaluate
// polynomials at 0, 1, -1 and infinity, and for the larger tile at 2 and -2 too, and interpolate
// their product.
struct Transforms {
  Matrix inputs;
  Matrix weights;
  Matrix results;
};

Transforms TransformsFor(int tile) {
  if (tile == 2) {
    return {{{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}},
            {{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}},
            {{1, 1, 1, 0}, {0, 1, -1, -1}}};
  }
  return {{{4, 0, -5, 0, 1, 0},
           {0, -4, -4, 1, 1, 0},
           {0, 4, -4, -1, 1, 0},
           {0, -2, -1, 2, 1, 0},
           {0, 2, -1, -2, 1, 0},
           {0, 4, 0, -5, 0, 1}},
          {{0.25, 0, 0},
           {-1.0 / 6, -1.0 / 6, -1.0 / 6},
           {-1.0 / 6, 1.0 / 6, -1.0 / 6},
           {1.0 / 24, 1.0 / 12, 1.0 / 6},
           {1.0 / 24, -1.0 / 12, 1.0 / 6},
           {0, 0, 1}},
          {{1, 1, 1, 1, 1, 0}, {0, 1, -1, 2, -2, 0}, {0, 1, 1, 4, 4, 0}, {0, 1, -1, 8, -8, 1}}};
}

// The terms in every other column. Rows come in pairs that share these sums, up to their signs.
std::optional<Value> HalfOf(const std::vector<double>& row, size_t first, double sign,
                            absl::FunctionRef<Value(int)> element) {
  std::optional<Value> sum;
  for (size_t n = first; n < row.size(); n += 2) {
    const double factor = sign * row[n];
    if (factor == 0) continue;
    const Value term = factor == 1 || (factor == -1 && sum) ? element(n) : element(n) * factor;
    sum = !sum ? term : factor == -1 ? *sum - term : *sum + term;
  }
  return sum;
}

// One element of `matrix` times a column. The schedule unrolls the loop over `row`, and so drops
// the tests.
Value Product(const Matrix& matrix, const Value& row, absl::FunctionRef<Value(int)> element) {
  std::optional<Value> chosen;
  for (int n = matrix.size() - 1; n >= 0; --n) {
    const bool subtracts = matrix[n][1] < 0;
    const std::optional<Value> even = HalfOf(matrix[n], 0, 1, element);
    const std::optional<Value> odd = HalfOf(matrix[n], 1, even && subtracts ? -1 : 1, element);
    const Value sum = !odd ? *even : !even ? *odd : subtracts ? *even - *odd : *even + *odd;
    chosen = chosen ? te::IfThenElse(row == n, sum, *chosen) : sum;
  }
  return *chosen;
}

int64_t PaddingOf(const List<int64_t>& padding, int d) {
  return padding[padding.size() == 1 ? 0 : d];
}

// The results along a spatial dimension.
int64_t ResultsAlong(const Tensor& x, const Window& window, int d) {
  return AsInt(x.shape()[2 + d].expr()).value_or(-kMaxSize) - 2 + PaddingOf(window.padding, d) +
         PaddingOf(window.padding_after.empty() ? window.padding : window.padding_after, d);
}

int64_t TilesAlong(const Tensor& x, const Window& window, int d, int tile) {
  return (ResultsAlong(x, window, d) + tile - 1) / tile;
}

}  // namespace

int BestWinogradTile(const Tensor& x, const Tensor& weights, const Window& window) {
  const auto is_one = [](int64_t step) { return step == 1; };
  if (x.rank() != 4 || weights.rank() != 4 || x.dtype() != kFloat32 ||
      window.layout != Layout::kChannelsFirst || !IsSame(weights.shape()[2], 3) ||
      !IsSame(weights.shape()[3], 3) || !IsSame(weights.shape()[1], x.shape()[1]) ||
      !absl::c_all_of(window.strides, is_one) || !absl::c_all_of(window.dilations, is_one) ||
      ResultsAlong(x, window, 0) < 1 || ResultsAlong(x, window, 1) < 1)
    return 0;
  const double outputs = AsInt(weights.shape()[0].expr()).value_or(0);
  const double inputs = AsInt(weights.shape()[1].expr()).value_or(0);
  const double batch = AsInt(x.shape()[0].expr()).value_or(1);
  const auto products = [&](double matrices, double rows) {
    return matrices * inputs * outputs *
           (std::max(rows, kWeightCost) + std::min(rows, kWeightCost) / 4);
  };
  int best = 0;
  double least =
      kClearGain * products(9, batch * ResultsAlong(x, window, 0) * ResultsAlong(x, window, 1));
  for (const int tile : {2, 4}) {
    const double points = (tile + 2) * (tile + 2);
    const double tiles = batch * TilesAlong(x, window, 0, tile) * TilesAlong(x, window, 1, tile);
    const double cost =
        products(points, tiles) + kTransformCost * points * tiles * (inputs + outputs);
    if (cost < least) std::tie(best, least) = std::pair(tile, cost);
  }
  return best;
}

Tensor WinogradConvolution(const Tensor& x, const Tensor& weights, const Window& window, int tile,
                           const std::string& name) {
  const Transforms transforms = TransformsFor(tile);
  const int side = tile + 2;
  const Value batch = x.shape()[0];
  const Value inputs = x.shape()[1];
  const Value outputs = weights.shape()[0];
  const int64_t down = TilesAlong(x, window, 0, tile);
  const int64_t across = TilesAlong(x, window, 1, tile);

  const Tensor taps = Transpose(weights, {2, 3, 1, 0}, name + "_taps");
  const Tensor half = Compute(
      {side, 3, inputs, outputs},
      [&](const Indices& i) {
        return Product(transforms.weights, i[0], [&](int r) { return taps(With(i, 0, r)); });
      },
      name + "_weight_rows");
  const Tensor factors = Compute(
      {side, side, inputs, outputs},
      [&](const Indices& i) {
        return Product(transforms.weights, i[1], [&](int s) { return half(With(i, 1, s)); });
      },
      name + "_weights");

  // Channels go last from here on, so that each transform works on whole vectors.
  const Shape before = {0, 0, PaddingOf(window.padding, 0), PaddingOf(window.padding, 1)};
  const Tensor padded = Pad(x, before,
                            {0, 0, down * tile + 2 - before[2] - x.shape()[2],
                             across * tile + 2 - before[3] - x.shape()[3]},
                            0, name + "_pad");
  const Tensor rows = Compute(
      {batch, down, side, across * tile + 2, inputs},
      [&](const Indices& i) {
        return Product(transforms.inputs, i[2],
                       [&](int r) { return padded(i[0], i[4], i[1] * tile + r, i[3]); });
      },
      name + "_rows");
  const Tensor tiles = Compute(
      {side, side, batch, down * across, inputs},
      [&](const Indices& i) {
        return Product(transforms.inputs, i[1], [&](int s) {
          return rows(i[2], i[3] / across, i[0], i[3] % across * tile + s, i[4]);
        });
      },
      name + "_tiles");

  const Axis c = ReduceAxis(inputs, "c");
  const Tensor products = Compute(
      {side, side, batch, down * across, outputs},
      [&](const Indices& i) { return Sum(tiles(With(i, 4, c)) * factors(i[0], i[1], c, i[4]), c); },
      name + "_products");

  const Tensor result_rows = Compute(
      {batch, down, tile, across, side, outputs},
      [&](const Indices& i) {
        return Product(transforms.results, i[2],
                       [&](int a) { return products(a, i[4], i[0], i[1] * across + i[3], i[5]); });
      },
      name + "_result_rows");
  return Compute(
      {batch, outputs, ResultsAlong(x, window, 0), ResultsAlong(x, window, 1)},
      [&](const Indices& i) {
        return Product(transforms.results, i[3] % tile, [&](int b) {
          return result_rows(i[0], i[2] / tile, i[2] % tile, i[3] / tile, b, i[1]);
        });
      },
      name);
}

}  // namespace tenon::te::ops
