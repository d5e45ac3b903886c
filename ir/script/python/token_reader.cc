#include "tenon/ir/script/python/token_reader.h"

namespace tenon::script {

Syntax TokenReader::Fail(std::string message) {
  if (!failure_) failure_ = {Form::kInvalid, std::move(message), Peek().text};
  return {};
}

Syntax TokenReader::Expected(std::string_view what) {
  if (Peek().kind == TokenKind::kIndent) return Fail(std::string(kUnexpectedIndentation));
  if (Peek().text.empty()) return Fail(absl::StrCat("expected ", what));
  return Fail(absl::StrCat("expected ", what, ", not '", Peek().text.substr(0, 40), "'"));
}

void TokenReader::Expect(std::string_view text) {
  if (!Accept(text)) Expected(absl::StrCat("'", text, "'"));
}

std::string TokenReader::Name() {
  const Token token = Peek();
  if (IsReservedWord(token.text) || !Accept(TokenKind::kName)) Expected("a name");
  return std::string(token.text);
}

Syntax TokenReader::NodeOf(size_t first, Form form, std::string_view word,
                           std::vector<Syntax> parts) {
  if (failure_) return {};
  const std::string_view last = tokens_[std::max(at_, first + 1) - 1].text;
  Syntax node{form, std::string(word), {tokens_[first].text.begin(), last.end()}, std::move(parts)};
  if (form >= Form::kSuite) return node;
  // Each piece is inside those before it.
  for (size_t i = 0; form == Form::kPieces && i < node.parts.size(); ++i) node.parts[i].depth += i;
  for (const Syntax& part : node.parts) {
    node.depth = std::max(node.depth, part.depth + 1);
    node.size += part.size;
  }
  if (node.depth <= kMaxExpressionDepth) return node;
  return Fail(absl::StrCat("this expression is more than ", kMaxExpressionDepth,
                           " operations deep; name some of its parts"));
}

}  // namespace tenon::script
