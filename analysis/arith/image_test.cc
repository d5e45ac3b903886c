#include "tenon/analysis/arith/image.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/rewrite.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// Compares an image with the points that the loops i and j really reach, at several values of n.
void ExpectExact(std::string_view loops, std::string_view condition, std::string_view index,
                 bool is_one_to_one) {
  SCOPED_TRACE(absl::StrCat(loops, ": ", condition, ": ", index));
  const PrimFunc func =
      WideFunc(absl::Substitute("def f(Size: T.Buffer((n,)), A: T.Buffer((99, 99))):\n for i, j in "
                                "T.grid($0):\n  if $1: A[$2] = 0",
                                loops, condition, index)
                   .insert(0, "n = T.int64()\n@T.prim_func\n"));
  const Access access = FindAccesses(func.body).front();
  Analyzer analyzer(func);
  const std::optional<Image> image =
      ImageOf(access.indices, access.loops, access.conditions, analyzer);
  ASSERT_TRUE(image.has_value());
  EXPECT_EQ(image->is_one_to_one, is_one_to_one);
  for (const int n : {0, 1, 2, 9}) {
    Analyzer nothing;
    VarMap values = {{func.sizes[0], Index(n)}};
    const auto value = [&](const Expr& expr) {
      return *AsInt(Simplify(Substitute(expr, values), nothing));
    };
    const auto hold = [&](const std::vector<Expr>& parts) { return absl::c_all_of(parts, value); };
    std::set<std::pair<int64_t, int64_t>> reached;
    for (int i = 0; values[access.loops[0].var] = Index(i), i < value(access.loops[0].range.extent);
         ++i) {
      for (int j = 0;
           values[access.loops[1].var] = Index(j), j < value(access.loops[1].range.extent); ++j) {
        if (hold(access.conditions))
          reached.emplace(value(access.indices[0]), value(access.indices[1]));
      }
    }
    for (int y = -2; y < 24; ++y) {
      for (int x = -2; x < 6; ++x)
        ASSERT_EQ(hold(image->Holds({Index(y), Index(x)})), reached.contains({y, x}))
            << y << ", " << x << " at " << n;
    }
  }
}

TEST(ImageTest, UndoesSplitsAndFusions) {
  ExpectExact("(n + 3) // 4, 4", "i * 4 + j < n", "i * 4 + j, 0", true);
  ExpectExact("n * 3, 1", "i >= 0", "i // 3, i % 3", true);
  ExpectExact("n, 3", "j <= i", "i * 2 + 1, j", true);
}

TEST(ImageTest, TellsWhenAPointRepeats) {
  ExpectExact("n, 3", "i >= 0", "i + j, 0", false);
  ExpectExact("4, n", "i >= 0", "i, 1", false);
}

TEST(ImageTest, IsEmptyWhereALoopIs) {
  ExpectExact("T.min(n, 1), 2", "i >= 0", "i + 5, j", true);
  ExpectExact("n, 2", "i < 1", "i, j", true);
}

}  // namespace
}  // namespace tenon
