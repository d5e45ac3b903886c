#include "tenon/transforms/autoschedule/blocking.h"

#include <array>

#include "gtest/gtest.h"
#include "tenon/ir/target.h"

namespace tenon::autoschedule {
namespace {

TEST(BlockingTest, TheTileFillsTheRegistersAndThePanelsFitTheCaches) {
  for (const auto& [bytes, registers, rows, columns] :
       {std::array{16, 16, 6, 8}, {32, 16, 6, 16}, {64, 32, 6, 64}}) {
    const CpuDescription cpu{.vector_bytes = bytes, .vector_registers = registers, .threads = 2};
    const Blocking sizes = ChooseBlocking({1024, 1024, 1024, 1, 4}, cpu);
    EXPECT_EQ(sizes.rows, rows);
    EXPECT_EQ(sizes.columns, columns);
    EXPECT_LE(sizes.depth * (rows + columns) * 4, cpu.l1_bytes);
    EXPECT_LE(sizes.depth * sizes.column_tiles * columns * 4, cpu.l2_bytes / 2);
  }
}

TEST(BlockingTest, ASmallProductIsStillSharedAmongThreads) {
  const Blocking sizes = ChooseBlocking({96, 96, 96, 1, 4}, {.vector_bytes = 32, .threads = 4});
  EXPECT_EQ((96 / 6 / sizes.row_tiles) * (96 / 16 / sizes.column_tiles), 4);
}

}  // namespace
}  // namespace tenon::autoschedule
