#include "tenon/analysis/verify/thread_races.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/sharing.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

using testing::HasSubstr;

// How each reduction is to be lowered, or the error.
std::string Races(std::string_view body, bool strict_fp = false) {
  const PrimFunc func =
      GpuFunc(absl::StrCat("def f(a: T.handle, B: T.Buffer(999), H: T.Buffer(999, 'float16'), I: "
                           "T.Buffer(999, 'int32')):\n"
                           " m = T.int64(); n = T.int64(); A = T.match_buffer(a, (m, n))\n for b "
                           "in blocks(4):\n  for t in threads(8):\n   ",
                           body));
  Analyzer analyzer(func);
  const Sharing sharing(func.body, analyzer);
  const absl::StatusOr<std::vector<SharedUpdate>> found = CheckThreadRaces(sharing, strict_fp);
  if (!found.ok()) return MessageOf(found);
  std::string text = "ok";
  for (const SharedUpdate& update : *found)
    absl::StrAppend(&text,
                    update.across.empty() ? ""
                    : update.reduction    ? " tree"
                                          : " turns",
                    update.needs_atomic ? " atomic" : "");
  return text;
}

TEST(ThreadRacesTest, AcceptsWhatIsProved) {
  for (const char* body :
       {"B[b * 8 + t] += 1", "B[b * 8 + t] = 1; H[b * 8 + t] = B[b * 8 + 7 - t]", "B[I[t]] = 1",
        "B[b] = b", "B[t] = t", "B[b * 8 + t // 2] = H[b * 8 + t // 2]",
        "if t < 4: B[b * 8 + t] += B[b * 8 + t + 4]", "T.atomic_add(B[I[t]], 1)",
        "A[(b * 8 + t) >> 2, (b * 8 + t) & 3] = t",
        "V = T.decl_buffer(m * n, data=A.data)\n   if t < n: V[b * n + t] = b",
        "f = T.int64(b * 8 + t)\n   if f < m * n * 3: A[f // (n * 3), f % (n * 3) // 3 * 3 + f % "
        "3] = t",
        "S = T.decl_buffer(8, scope='shared')\n   for s in range(3):\n    if t % (2 << s) == 0: "
        "S[t] += S[t + (1 << s)]",
        "T.store(B.data, b * 8 + t, B[b * 8 + t])",
        "if b * 8 + t < m * n: A[(b * 8 + t) // n, (b * 8 + t) % n] += 1",
        "A[(b * 8 + t) // 15, (b * 8 + t) % 15 // 5 * 7 + (b * 8 + t) % 5] = t"}) {
    EXPECT_EQ(Races(body), "ok") << body;
  }
}

TEST(ThreadRacesTest, FindsReductions) {
  EXPECT_EQ(Races("H[b] += T.float16(B[t])"), "ok tree");
  EXPECT_EQ(Races("B[0] += H[t]"), "ok tree atomic");
  EXPECT_EQ(Races("B[I[t]] += 1"), "ok atomic");
  EXPECT_EQ(Races("I[b] = I[b] * 3 + t"), "ok turns");
  EXPECT_EQ(Races("B[b] += H[t]", /*strict_fp=*/true), "ok turns");
  EXPECT_THAT(Races("B[0] += H[t]", /*strict_fp=*/true), HasSubstr("--strict-fp"));
}

TEST(ThreadRacesTest, RefusesTheRestNamingBothAccesses) {
  EXPECT_THAT(Races("B[b * 9 + t + 1] = B[b * 9 + t]"),
              HasSubstr("6:4: error: these threads may race: one's write of B[b * 9 + t + 1] may "
                        "meet another's read of B[b * 9 + t]"));
  for (const char* body :
       {"B[b] = t", "B[t] = b", "B[I[t]] = t", "H[0] += 1", "B[0] *= 2",
        "B[0] += 1; B[0] = T.max(B[0], 1)", "B[b * 8 + t] = 1; H[b * 8 + t] = B[t]",
        "for k in range(2): B[b + k] = k",
        "x = T.decl_buffer((), 'int32', scope='local'); x[()] = b\n   for k in range(x[()]): B[0] "
        "= k",
        "A[(b * 8 + t) // n, (b * 8 + t) % n] = t"}) {
    EXPECT_THAT(Races(body), HasSubstr("may race")) << body;
  }
}

}  // namespace
}  // namespace tenon
