#include "tenon/transforms/gpu/exchange_in_subgroups.h"

#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/gpu/lower_reductions.h"

namespace tenon {
namespace {

GpuDescription WithSubgroupsOf(int size) {
  return Must(ParseGpuProfile(
      absl::StrCat("tenon_gpu_profile = 1\n[x]\nfeatures = subgroupShuffle subgroupSize:", size)));
}

bool Shuffles(const PrimFunc& func, const GpuDescription& gpu) {
  const PrimFunc exchanging = Must(ExchangeInSubgroups(func, gpu));
  ExpectSameMeaning(func, exchanging);
  return absl::StrContains(BodyOf(exchanging), kSubgroupScope);
}

TEST(ExchangeInSubgroupsTest, AReductionShufflesWhateverTheSubgroupSize) {
  for (const int size : {4, 8, 16, 32, 64}) {
    for (const auto& [rows, lanes] : {std::pair(1, 64), {1, 128}, {32, 2}, {4, 16}}) {
      const PrimFunc func = WideFunc(absl::Substitute(R"(
def f(A: T.Buffer(($0, $1), "int32"), S: T.Buffer($0, "int32")):
    for y in T.thread_binding($0, "threadIdx.y"):
        for x in T.thread_binding($1, "threadIdx.x"):
            S[y] += A[y, x]
)",
                                                      rows, lanes));
      const PrimFunc lowered = Must(LowerThreadReductions(func, false, WithSubgroupsOf(size)));
      ExpectSameMeaning(func, lowered);
      EXPECT_TRUE(Shuffles(lowered, WithSubgroupsOf(size))) << size << " " << lanes;
    }
  }
}

TEST(ExchangeInSubgroupsTest, OnlyAReadThatTheWholeSubgroupMakesOfItselfIsAShuffle) {
  const auto shuffles = [](std::string_view read) {
    return Shuffles(
        GpuFunc(absl::StrCat("def f(A: T.Buffer(16)):\n for t in threads(16):\n  S = "
                             "T.decl_buffer(16, scope='shared.subgroup')\n  S[t] = A[t]\n  ",
                             read)),
        WithSubgroupsOf(8));
  };
  EXPECT_TRUE(shuffles("x = S[t // 8 * 8]; A[t] = x"));
  EXPECT_FALSE(shuffles("x = S[15 - t]; A[t] = x"));
  EXPECT_FALSE(shuffles("if t > 2:\n   x = S[t // 8 * 8]; A[t] = x"));
}

}  // namespace
}  // namespace tenon
