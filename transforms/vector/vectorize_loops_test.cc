#include "tenon/transforms/vector/vectorize_loops.h"

#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/lower/guard_accesses.h"
#include "tenon/transforms/normalize/simplify.h"

namespace tenon {
namespace {

PrimFunc Loop(std::string_view extent, std::string_view body) {
  return WideFunc(
      absl::StrCat("def f(a: T.handle, B: T.Buffer((600,))):\n n = T.int64()\n A = "
                   "T.match_buffer(a, (n,))\n for i in T.vectorized(",
                   extent, "):\n  ", body));
}

TEST(VectorizeLoopsTest, ABranchBecomesAMask) {
  const PrimFunc func = Loop("4", "if i < 3: B[i * 2] = B[i + 8]");
  const PrimFunc vector = VectorizeLoops(func);
  EXPECT_EQ(BodyOf(SimplifyFunction(vector)), R"(
B.vstore([T.Ramp(0, 2, 4)], B[T.Ramp(8, 1, 4)], predicate=T.Ramp(0, 1, 4) < T.Broadcast(3, 4))
)");
  ExpectSameMeaning(func, vector);
}

TEST(VectorizeLoopsTest, OnlyALoadThatMayBeOutOfBoundsKeepsItsMask) {
  const auto masked_loads = [](std::string_view body) {
    return BodyOf(VectorizeLoops(Loop("8", body))).find("vload") != std::string::npos;
  };
  EXPECT_FALSE(masked_loads("if B[i] > 0: B[i] = B[i + 592]"));
  EXPECT_TRUE(masked_loads("if i < 7: B[i] = B[i + 593]"));
  EXPECT_TRUE(masked_loads("if i < n: B[i] = A[i]"));
}

TEST(VectorizeLoopsTest, KeepsTheMeaning) {
  const std::pair<const char*, const char*> kCases[] = {
      {"8", "B[i] = A[i] if i < n else T.float32(i)"},
      {"8", "if i < n: B[i] = A[n - 1]"},
      {"8", "if i < n and A[i] > 0: B[i] = 1"},
      {"8", "if B[i] > 0: B[i] = -1\n  else: B[i] = 5"},
      {"7", "x = B[i] * 2\n  for k in range(n): B[i] += x * A[k]"},
      {"13", "if i < n: B[0] += A[i]"},
      {"n", "B[0] = T.max(B[0], A[i])"},
      {"599", "B[i] += 1"},
      {"4", "while B[i] < 2: B[i] += 1"},
  };
  for (const auto& [extent, body] : kCases) {
    const PrimFunc func = Loop(extent, body);
    const PrimFunc vector = VectorizeLoops(func);
    EXPECT_THAT(BodyOf(vector), testing::HasSubstr("T.Ramp"));
    ExpectSameMeaning(func, vector);
  }
}

TEST(VectorizeLoopsTest, AnAssertionNamesTheFirstLaneThatFails) {
  for (const char* body : {"B[i] = B[100 + i * i * 9]", "if i != 8: B[i] = B[100 + i * i * 9]",
                           "B[i] = B[100 + i * i]"}) {
    const PrimFunc func = Must(GuardAccesses(Loop("n + 8", body)));
    const PrimFunc vector = VectorizeLoops(func);
    EXPECT_THAT(BodyOf(vector), testing::HasSubstr("T.Ramp"));
    EXPECT_EQ(Interpreted(vector), Interpreted(func));
  }
}

TEST(VectorizeLoopsTest, AStrictSumRoundsAsWrittenEvenWithOneLaneOn) {
  const PrimFunc func = Loop("4", "if i == 1: B[0] = B[0] + B[i + 8] + B[i + 16]");
  EXPECT_EQ(LoopNamed(VectorizeLoops(func, /*strict_fp=*/true), "i").As<For>()->kind,
            LoopKind::kSerial);
}

TEST(VectorizeLoopsTest, WhatHasNoVectorFormStaysSerial) {
  const PrimFunc func = Loop("4", "for k in range(i): B[i] += 1");
  EXPECT_EQ(LoopNamed(VectorizeLoops(func), "i").As<For>()->kind, LoopKind::kSerial);
}

}  // namespace
}  // namespace tenon
