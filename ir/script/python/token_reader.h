#ifndef TENON_IR_SCRIPT_PYTHON_TOKEN_READER_H_
#define TENON_IR_SCRIPT_PYTHON_TOKEN_READER_H_

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tenon/ir/script/python/lexer.h"
#include "tenon/ir/script/python/syntax.h"

namespace tenon::script {

// A place in the tokens, and the means to make nodes of them. After a failure it sees only kEnd,
// so every rule unwinds without checking.
class TokenReader {
 public:
  explicit TokenReader(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

 protected:
  const Token& Peek(size_t ahead = 0) const {
    return failure_ ? tokens_.back() : tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  [[gnu::always_inline]] bool At(std::string_view text) const { return Peek().text == text; }
  bool AtLineEnd() const { return Peek().kind == TokenKind::kNewline || At(";"); }

  [[gnu::always_inline]] bool Accept(std::string_view text) { return At(text) && ++at_ != 0; }
  bool Accept(TokenKind kind) { return Peek().kind == kind && ++at_ != 0; }

  Syntax Fail(std::string message);
  Syntax Expected(std::string_view what);
  void Expect(std::string_view text);
  std::string Name();

  // A node over the tokens from `first` on.
  template <class... Parts>
  Syntax Node(size_t first, Form form, std::string_view word, Parts&&... parts) {
    std::vector<Syntax> list;
    list.reserve(sizeof...(parts));
    (list.push_back(std::forward<Parts>(parts)), ...);
    return NodeOf(first, form, word, std::move(list));
  }

  Syntax NodeOf(size_t first, Form form, std::string_view word, std::vector<Syntax> parts);

  template <class Rule>
  Syntax Nested(Rule rule) {
    if (nesting_ >= kMaxNesting) {
      return Fail(absl::StrCat("this is nested more than ", kMaxNesting, " deep"));
    }
    ++nesting_;
    Syntax node = rule();
    --nesting_;
    return node;
  }

  // Comma-separated items up to and including `closing`.
  template <class Rule>
  void Items(std::string_view closing, Rule item) {
    while (!failure_ && !At(closing)) {
      item();
      if (!Accept(",")) break;
    }
    Expect(closing);
  }

  // One item, or a tuple without brackets.
  template <class Rule>
  Syntax List(Rule item) {
    const size_t first = at_;
    Syntax only = item();
    if (!At(",")) return only;
    std::vector<Syntax> items;
    items.push_back(std::move(only));
    while (Accept(",") && !AtLineEnd() && !At(")") && !At("]") && !At("=") && !At("in")) {
      items.push_back(item());
    }
    return NodeOf(first, Form::kTuple, "", std::move(items));
  }

  std::vector<Token> tokens_;
  size_t at_ = 0;
  Syntax failure_;

 private:
  int nesting_ = 0;
};

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_PYTHON_TOKEN_READER_H_
