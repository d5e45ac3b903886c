#include "tenon/ir/semantics/overlap_checks.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// The outcome of a call with `count` arguments of four floats, of which the even ones are written.
// They lie end to end in a shuffled order, but that argument `moved` starts inside argument `onto`.
std::string Outcome(int count, int moved, int onto) {
  std::string parameters;
  std::string body;
  for (int n = 0; n < count; ++n) {
    absl::StrAppend(&parameters, "A", n, ": T.Buffer(4), ");
    if (n % 2 == 0) absl::StrAppend(&body, "    A", n, "[0] = 1\n");
  }
  std::vector<float> memory(8 * count);
  std::array<int64_t, 1> shape = {4};
  std::vector<DLTensor> tensors(count, {nullptr, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, shape.data()});
  for (int n = 0; n < count; ++n) tensors[n].data = &memory[n * 7 % count * 4];
  if (moved != onto) tensors[moved].data = tensors[onto].data;
  std::vector<Argument> arguments;
  arguments.reserve(count);
  for (DLTensor& tensor : tensors) arguments.emplace_back(&tensor);
  return MessageOf(Interpret(Func(absl::StrCat("def f(", parameters, "):\n", body)), arguments));
}

TEST(OverlapChecksTest, FewOrManyArgumentsGetTheSameAnswers) {
  for (const int count : {6, 100}) {
    EXPECT_EQ(Outcome(count, 0, 0), "ok");
    EXPECT_EQ(Outcome(count, 1, 5), "ok") << "Two that are only read may overlap.";
    for (const int moved : {2, 3})
      EXPECT_THAT(Outcome(count, moved, 4),
                  testing::AllOf(testing::HasSubstr("overlap"), testing::HasSubstr("'A4'"),
                                 testing::HasSubstr(absl::StrCat("'A", moved, "'"))));
  }
}

}  // namespace
}  // namespace tenon
