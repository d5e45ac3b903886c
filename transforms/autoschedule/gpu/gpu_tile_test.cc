#include "tenon/transforms/autoschedule/gpu/gpu_tile.h"

#include <cstdint>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/gpu.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/gpu/gpu_config.h"

namespace tenon::autoschedule {
namespace {

GpuConfig Nvidia() { return {BuiltInGpu("nvidia").value_or(GpuDescription())}; }

TEST(GpuTileTest, StaysWithinTheDevicesLimits) {
  for (const GpuConfig& config : {Nvidia(), GpuConfig()}) {
    for (const int64_t rows : {1, 7, 100, 4096}) {
      for (const int bytes : {1, 4, 8}) {
        const GpuTile tile = ChooseGpuTile({rows, 4096, 4096, 1, bytes}, config);
        EXPECT_LE(tile.threads.size(), config.gpu.max_invocations);
        EXPECT_GT(tile.steps, 0);
        EXPECT_LE(
            (tile.height() + tile.width()) * tile.steps * bytes * (tile.is_double_buffered ? 2 : 1),
            config.gpu.max_shared_bytes);
      }
    }
  }
}

TEST(GpuTileTest, ASmallProductGetsSmallerTilesToFillTheDevice) {
  const auto area = [](int64_t side) {
    const GpuTile tile = ChooseGpuTile({side, side, side, 1, 4}, Nvidia());
    return tile.height() * tile.width();
  };
  EXPECT_LT(area(256), area(4096));
}

TEST(GpuTileTest, ASoftwareDeviceStagesNothing) {
  EXPECT_EQ(ChooseGpuTile({1024, 1024, 1024, 1, 4}, {{.is_software = true}}).steps, 0);
}

TEST(GpuTileTest, AMatrixTileIsMadeOfWholeMatricesIfOneFits) {
  GpuConfig config = Nvidia();
  const MatrixShape& matrix = *config.gpu.MatrixFor(kFloat16);
  const ContractionShape shape{1000, 1000, 1000, 1, 4};
  const GpuTile tile = ChooseMatrixTile(shape, matrix, config).value_or(GpuTile{{}, 1, 1});
  EXPECT_EQ(tile.rows % matrix.m + tile.columns % matrix.n + tile.steps % matrix.k, 0);
  config.gpu.max_shared_bytes = 1024;
  EXPECT_FALSE(ChooseMatrixTile(shape, matrix, config).has_value());
}

}  // namespace
}  // namespace tenon::autoschedule
