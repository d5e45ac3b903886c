#include "tenon/ir/semantics/sums.h"

#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// The accumulator's type and the terms, or "no sum".
std::string Matched(std::string_view store) {
  const PrimFunc func =
      Func(absl::StrCat("def f(S: T.Buffer(2), H: T.Buffer(2, 'float16'), N: T.Buffer(2, 'int32'), "
                        "a: T.float32, b: T.float32, h: T.float16):\n    ",
                        store));
  const std::optional<SumUpdate> update = SumUpdate::Match(*func.body.As<BufferStore>());
  if (!update) return "no sum";
  return absl::StrCat(update->type.name(), ": ",
                      absl::StrJoin(update->terms, ", ", [](std::string* text, const Expr& term) {
                        *text += ToScript(term);
                      }));
}

TEST(SumsTest, FindsTheTermsWhereverTheAccumulatorStands) {
  EXPECT_EQ(Matched("S[0] = S[0] + a + b"), "float32: a, b");
  EXPECT_EQ(Matched("S[0] = S[1] + S[0]"), "float32: S[1]");
  EXPECT_EQ(Matched("S[0] = T.fma(a, b, S[0])"), "float32: a * b");
}

TEST(SumsTest, AHalfFloatAccumulatesInFloat32) {
  EXPECT_THAT(Matched("H[0] += h"), testing::StartsWith("float32: "));
  EXPECT_EQ(AccumulatorType(kFloat64), kFloat64);
}

TEST(SumsTest, OtherUpdatesAreNoSums) {
  for (const std::string_view store : {"S[0] = a - S[0]", "S[0] = S[0] * a + b", "S[0] = S[1] + a",
                                       "S[0] = S[0] + S[0] * a", "N[0] += 1"})
    EXPECT_EQ(Matched(store), "no sum") << store;
}

}  // namespace
}  // namespace tenon
