#include "tenon/ir/script/python/lexer.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/ir/span.h"

namespace tenon::script {
namespace {

std::string Tokens(std::string text) {
  const auto source = std::make_shared<const Source>(Source{"a", std::move(text)});
  const absl::StatusOr<std::vector<Token>> tokens = Tokenize(source);
  if (!tokens.ok()) return std::string(tokens.status().message());
  std::string out;
  for (const Token& token : *tokens) {
    absl::StrAppend(&out,
                    token.kind == TokenKind::kNewline  ? ";"
                    : token.kind == TokenKind::kIndent ? "{"
                    : token.kind == TokenKind::kDedent ? "}"
                                                       : token.text,
                    " ");
  }
  return out;
}

TEST(LexerTest, TracksIndentationButNotInsideBrackets) {
  EXPECT_EQ(Tokens("if a:\n\tb //= (1e-3,\n 0xE-1) # c\n\n\td = r'\\''"),
            "if a : ; { b //= ( 1e-3 , 0xE - 1 ) ; d = r'\\'' ; }  ");
}

TEST(LexerTest, LocatesWhatIsNotClosed) {
  EXPECT_THAT(Tokens("x = (1,\n2"),
              testing::StartsWith("a:1:5: error: this bracket is never closed"));
  EXPECT_THAT(Tokens("x = '''\n"),
              testing::StartsWith("a:1:5: error: this string is never closed"));
  EXPECT_THAT(Tokens("if a:\n    b\n  c"),
              testing::StartsWith("a:3:3: error: this line's indentation"));
}

}  // namespace
}  // namespace tenon::script
