#include "tenon/analysis/dependence/digits.h"

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/printer.h"

namespace tenon {
namespace {

std::string Determined(const std::vector<Expr>& digits, bool is_nonzero = true) {
  return absl::StrJoin(
      DividendsDeterminedBy(digits, [&](const Expr& /*divisor*/) { return is_nonzero; }), "; ",
      [](std::string* out, const Expr& e) { out->append(ToScript(e)); });
}

TEST(DigitsTest, NeedsEveryDigit) {
  const Var f("f", kInt32);
  const auto c = [](int value) { return IntConstant(kInt32, value); };
  EXPECT_EQ(Determined({FloorDiv(f, c(12)), FloorDiv(FloorMod(f, c(12)), c(4)), FloorMod(f, c(4))}),
            "f");
  EXPECT_EQ(Determined({FloorMod(FloorDiv(f, c(4)), c(3)), FloorMod(f, c(4))}), "f % 12");
  EXPECT_EQ(Determined({FloorDiv(f, c(12)), FloorMod(f, c(4))}), "");
  EXPECT_EQ(Determined({FloorDiv(f, c(6)), FloorDiv(FloorMod(f, c(6)), c(4))}), "");
}

TEST(DigitsTest, ASymbolicDivisorMustNotBeZero) {
  const Var f("f", kInt32);
  const Var n("n", kInt32);
  EXPECT_EQ(Determined({FloorDiv(f, n), FloorMod(f, n)}), "f");
  EXPECT_EQ(Determined({FloorDiv(f, n), FloorMod(f, n)}, /*is_nonzero=*/false), "");
}

}  // namespace
}  // namespace tenon
