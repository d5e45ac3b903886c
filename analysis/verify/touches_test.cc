#include "tenon/analysis/verify/touches.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

std::string Listed(std::string_view statement) {
  const PrimFunc func = Func(
      absl::StrCat("def f(A: T.Buffer(8), I: T.Buffer(8, 'int64'), i: T.int64):\n ", statement));
  std::string text;
  for (const Touch& touch : TouchesOf(func.body)) {
    absl::StrAppend(&text, touch.is_write ? "write " : "read ", touch.buffer->name, "[",
                    ToScript(touch.indices[0]), "]",
                    touch.guard ? " if " + ToScript(touch.guard) : "", "; ");
  }
  return text;
}

TEST(TouchesTest, AnIndexIsReadBeforeWhatItPicks) {
  EXPECT_EQ(Listed("A[0] = A[I[i]]"), "read I[i]; read A[I[i]]; write A[T.int64(0)]; ");
}

TEST(TouchesTest, OnlyALazyConditionGuards) {
  EXPECT_EQ(Listed("T.evaluate(T.if_then_else(i > 0, A[i], 0))"), "read A[i] if i > 0; ");
  EXPECT_EQ(Listed("T.evaluate(T.Select(i > 0, A[i], 0))"), "read A[i]; ");
}

}  // namespace
}  // namespace tenon
