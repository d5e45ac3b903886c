#include "tenon/transforms/autoschedule/cpu/blocking.h"

#include <utility>

#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/testing.h"

namespace tenon::autoschedule {
namespace {

TEST(BlockingTest, VectorsRunAlongTheResult) {
  const Nest nest = NestsOf(
      Schedule(MatrixFunc("for k, x, y in T.grid(N, N, N): C[y, x] += A[k, x] * B[k, y]", 64)))[0];
  EXPECT_EQ(Must(ChooseRoles(nest, TinyMachine())).j.var.name(), "x");
}

TEST(BlockingTest, TheTileFillsTheRegistersAndTheBlockFitsTheCache) {
  for (const auto& [bytes, registers] : {std::pair(16, 16), {16, 32}, {32, 16}, {64, 32}}) {
    const CpuDescription cpu{.vector_bytes = bytes, .vector_registers = registers, .threads = 2};
    const ContractionShape shape{1200, 1920, 4096, 1, 4};
    const RegisterTile tile = ChooseTile(shape, cpu, {});
    EXPECT_GE(tile.rows * tile.vectors, registers * 3 / 4);
    EXPECT_LT((tile.rows + 1) * tile.vectors, registers);
    const Blocking sizes = ChooseBlocking(shape, tile, cpu, {});
    EXPECT_LE(sizes.depth * sizes.column_tiles * tile.columns() * 4, cpu.l2_bytes / 2);
  }
}

TEST(BlockingTest, TheTileWastesNothingPastTheEdgesIfItCan) {
  const RegisterTile tile =
      ChooseTile({35, 80, 16, 1, 4}, {.vector_bytes = 64, .vector_registers = 32}, {});
  EXPECT_EQ(35 % tile.rows, 0);
  EXPECT_EQ(80 % tile.columns(), 0);
}

TEST(BlockingTest, WithAvx2ATileIsWiderThanOneVectorEvenIfThatPads) {
  const CpuDescription cpu{.vector_bytes = 32, .vector_registers = 16};
  for (const int rows : {7, 14}) EXPECT_GT(ChooseTile({rows, 512, 512, 1, 4}, cpu, {}).vectors, 1);
}

TEST(BlockingTest, AProductOfFewRowsHasColumnTilesForAllThreads) {
  const CpuDescription cpu{.vector_bytes = 64, .vector_registers = 32, .threads = 16};
  EXPECT_EQ(ChooseTile({49, 512, 2048, 1, 4}, cpu, {}).tiles_across % 16, 0);
}

TEST(BlockingTest, ASmallProductIsStillSharedAmongThreads) {
  const CpuDescription cpu{.vector_bytes = 32, .threads = 4};
  const ContractionShape shape{96, 96, 96, 1, 4};
  const RegisterTile tile = ChooseTile(shape, cpu, {});
  const Blocking sizes = ChooseBlocking(shape, tile, cpu, {});
  EXPECT_EQ((tile.tiles_down / sizes.row_tiles) * (tile.tiles_across / sizes.column_tiles), 4);
}

TEST(BlockingTest, GuessedSizesSuitABatchOfOneAndFewRows) {
  const CpuDescription cpu{.vector_bytes = 64, .vector_registers = 32, .threads = 2};
  const ContractionShape shape{.rows = 1024,
                               .columns = 96,
                               .depth = 64,
                               .batches = 1024,
                               .element_bytes = 4,
                               .guesses_rows = true,
                               .least_batches = 1};
  const RegisterTile tile = ChooseTile(shape, cpu, {});
  EXPECT_EQ(16 % tile.rows, 0);
  EXPECT_LT(ChooseBlocking(shape, tile, cpu, {}).column_tiles, tile.tiles_across);
}

}  // namespace
}  // namespace tenon::autoschedule
