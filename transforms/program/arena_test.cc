#include "tenon/transforms/program/arena.h"

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/transforms/program/testing.h"

namespace tenon {
namespace {

// A chain of products of 1024 bytes each, which also reads its first result at the end if `skips`.
int64_t BytesForChain(int length, bool skips) {
  std::string text = "def f(T0: T.Buffer((16, 16)), Y: T.Buffer((16, 16))):\n";
  for (int n = 0; n < length; ++n)
    absl::SubstituteAndAppend(&text, R"(
    T$1 = T.alloc_buffer((16, 16))
    for i, j in T.grid(16, 16):
        T$1[i, j] = 0
        for k in range(16): T$1[i, j] += T$0[i, k] * T$0[k, j])",
                              n, n + 1);
  absl::StrAppend(&text, "\n    for i, j in T.grid(16, 16): Y[i, j] = T", length, "[i, j] + T",
                  skips ? 1 : 0, "[i, j]");
  return AsInt(Arena(ProgramOf(text)).bytes).value_or(-1);
}

TEST(ArenaTest, TemporariesTakeTurnsUnlessTheirLiveRangesMeet) {
  EXPECT_EQ(BytesForChain(20, /*skips=*/false), 2 * 1024);
  EXPECT_EQ(BytesForChain(20, /*skips=*/true), 3 * 1024);
}

}  // namespace
}  // namespace tenon
