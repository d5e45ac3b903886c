#include "tenon/transforms/threads/compact_memory.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/threads/unify_threads.h"

namespace tenon {
namespace {

// The shape of S afterwards.
std::string Compacted(std::string_view body) {
  const PrimFunc func = GpuFunc(
      absl::StrCat("def f(A: T.Buffer((16, 64)), B: T.Buffer((16, 4))):\n S = T.decl_buffer((16, "
                   "64), scope='shared')\n for b in blocks(4):\n  for t in threads(4):\n",
                   body));
  const PrimFunc compact = Must(CompactKernelMemory(Must(UnifyThreads(func, true))));
  ExpectSameMeaning(func, compact);
  std::vector<int64_t> shape;
  ForEach<Allocate>(compact.body, [&](const Allocate& allocate) {
    for (const Expr& extent : allocate.buffer->shape) shape.push_back(*AsInt(extent));
  });
  return absl::StrJoin(shape, " ");
}

TEST(CompactMemoryTest, KeepsOneTileOfTheWorkgroup) {
  EXPECT_EQ(Compacted(R"(
   for j, k in T.grid(4, 8):
    for c in range(8): S[b * 4 + t, k * 8 + c] = A[b * 4 + t, k * 8 + c]
    for c in range(8): B[b * 4 + t, j] += S[b * 4 + 3 - t, k * 8 + c]
)"),
            "4 8");
}

TEST(CompactMemoryTest, KeepsWhatALaterIterationReads) {
  for (const char* body : {"   for k in range(64):\n    S[b * 4 + t, k] = A[t, k]\n    B[b * 4 + "
                           "t, 0] += S[b * 4 + 3 - t, k // 2]",
                           "   for j, k in T.grid(4, 64):\n    if j == 0: S[b * 4 + t, k] = A[t, "
                           "k]\n    B[b * 4 + t, j] += S[b * 4 + t, k]",
                           "   for j, k in T.grid(2, 64):\n    if A[0, 0] < 2 - 9 * j: S[b * 4 + "
                           "t, k] = A[t, k]\n    B[b * 4 + t, j] += S[b * 4 + t, k]"}) {
    EXPECT_EQ(Compacted(body), "4 64") << body;
  }
}

}  // namespace
}  // namespace tenon
