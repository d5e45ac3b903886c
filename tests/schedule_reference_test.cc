#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"
#include "tenon/support/files.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/normalize/script_complete.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon {
namespace {

std::string_view Between(std::string_view text, std::string_view start, std::string_view end) {
  text.remove_prefix(text.find(start) + start.size());
  return text.substr(0, text.find(end));
}

TEST(ScheduleReferenceTest, EachExampleGivesItsAfterAndKeepsTheMeaning) {
  const std::string page = Must(ReadFile("docs/schedules.md", 1 << 20));
  const std::string signature = absl::StrCat("def f(", Between(page, "def f(", "\n"));
  int examples = 0;
  for (const std::string_view example : absl::StrSplit(page, "```python")) {
    if (!absl::StrContains(example, "\n# Steps\n")) continue;
    SCOPED_TRACE(example);
    const std::string_view before = Between(example, "", "\n# Steps");
    const std::string_view after = Between(example, "# After", "```");
    const PrimFunc func = Must(CompleteScript(
        Func(absl::StrCat(signature, absl::StrReplaceAll(before, {{"\n", "\n    "}})))));
    LowerOptions options;
    options.passes = absl::StrSplit(Between(page, "--passes=", "`"), ',');
    if (after.starts_with(", as blocks")) options.passes.resize(2);
    options.schedule = [&](Schedule& schedule) {
      return ApplyScheduleText(Between(example, "# Steps", "# After"), "example", schedule);
    };
    CompileLog log;
    const absl::StatusOr<PrimFunc> lowered = Lower(func, options, log);
    ASSERT_EQ(MessageOf(lowered), "ok");
    EXPECT_EQ(BodyOf(*lowered), after.substr(after.find('\n')));
    ExpectSameMeaning(func, *lowered);
    ++examples;
  }
  EXPECT_GE(examples, 25);
}

}  // namespace
}  // namespace tenon
