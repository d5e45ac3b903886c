#include "tenon/ir/span.h"

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

Span At(std::string text, uint32_t begin, uint32_t end) {
  return {std::make_shared<const Source>(Source{"a.tir", std::move(text)}), begin, end};
}

TEST(SpanTest, QuotesTheLineWithACaretAndHint) {
  EXPECT_EQ(ErrorAt(At("one\ntwo words\nthree", 8, 13), "bad", "fix it").message(),
            "a.tir:2:5: error: bad\ntwo words\n    ^~~~~\nhint: fix it");
}

TEST(SpanTest, CountsCharactersAndNotBytes) {
  EXPECT_EQ(ErrorAt(At("é\tx", 3, 4), "bad").message(), "a.tir:1:3: error: bad\né x\n  ^");
}

TEST(SpanTest, FollowsAnOriginComment) {
  const std::string text = "own\n# tenon-origin: /a:b.py:40:3\n      one\n        two\n";
  const auto message_at = [&](const char* word) {
    return std::string(ErrorAt(At(text, text.find(word), text.find(word) + 1), "bad").message());
  };
  EXPECT_EQ(message_at("own"), "a.tir:1:1: error: bad\nown\n^");
  EXPECT_EQ(message_at("two"), "/a:b.py:41:5: error: bad\n    two\n    ^");
  EXPECT_TRUE(
      ErrorAt(At("# tenon-origin: b.py\nx", 21, 22), "bad").message().starts_with("a.tir:2:1"));
}

TEST(SpanTest, ClipsALongLine) {
  const absl::Status error = ErrorAt(At(std::string(100000, 'x'), 50000, 50001), "bad");
  EXPECT_TRUE(error.message().starts_with("a.tir:1:50001: error: bad\n"));
  EXPECT_LT(error.message().size(), 400);
}

TEST(SpanTest, WorksWithoutASource) { EXPECT_EQ(ErrorAt({}, "bad").message(), "error: bad"); }

}  // namespace
}  // namespace tenon
