#include "tenon/transforms/gpu/narrow_kernels.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/script/printer.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

std::string Narrowed(std::string_view body, const char* gpu = "nvidia") {
  const PrimFunc func = GpuFunc(absl::StrCat(
      "def f(a: T.handle):\n n = T.int64(); A = T.match_buffer(a, (n + 8,), 'int32')\n ", body));
  const PrimFunc narrow = Must(NarrowKernels(func, *BuiltInGpu(gpu)));
  ExpectSameMeaning(func, narrow);
  return ToScript(narrow.body);
}

TEST(NarrowKernelsTest, WhatIsProvedToFitNeedsNoTest) {
  EXPECT_THAT(Narrowed("for t in threads(8):\n  if t % 3 < 2: A[t] = t"),
              testing::Not(testing::HasSubstr("int64")));
  EXPECT_THAT(Narrowed("for t in threads(8): A[t] = T.int64(t) * 2 ** 31 // 7 % 5"),
              testing::HasSubstr("T.Cast(\"int64\", t) * 2147483648"));
}

TEST(NarrowKernelsTest, TheHostTestsTheSizes) {
  constexpr std::string_view kBody = "for b in blocks(n):\n  if b * 4 < n: A[b] = 1";
  EXPECT_THAT(Narrowed(kBody),
              testing::AllOf(testing::StartsWith("if "),
                             testing::HasSubstr("else:\n    for b in T.thread_binding(n,")));
  EXPECT_THAT(Narrowed(kBody, "portable"), testing::HasSubstr("else:\n    assert False"));
}

}  // namespace
}  // namespace tenon
