#include "tenon/ir/script/python/lexer.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

constexpr std::string_view kLongSymbols[] = {
    "**=", "//=", "<<=", ">>=", "...", "**", "//", "<<", ">>", "<=", ">=", "==",
    "!=",  "->",  "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", ":=",
};
constexpr std::string_view kOpening = "([{";
constexpr std::string_view kClosing = ")]}";
constexpr int kTabStop = 8;

bool InName(char c) { return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c); }
bool IsQuote(char c) { return c == '"' || c == '\''; }

class Lexer {
 public:
  explicit Lexer(const std::shared_ptr<const Source>& source)
      : source_(source), text_(source->text) {}

  absl::StatusOr<std::vector<Token>> Run() {
    while (at_ < text_.size()) TENON_TRY(ReadLine());
    for (; indents_.size() > 1; indents_.pop_back()) Emit(TokenKind::kDedent, at_);
    Emit(TokenKind::kEnd, at_);
    return std::move(tokens_);
  }

 private:
  char Peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n';
  }
  void Emit(TokenKind kind, size_t begin) {
    tokens_.push_back({kind, text_.substr(begin, at_ - begin)});
  }
  void SkipComment() { at_ = std::min(text_.find('\n', at_), text_.size()); }

  absl::Status Error(size_t at, std::string_view message, std::string_view hint = "") const {
    return ErrorAt(SpanOf(source_, text_.substr(at, 1)), message, hint);
  }

  // Reads one logical line, which brackets and backslashes may continue.
  absl::Status ReadLine() {
    int indent = 0;
    for (; Peek() == ' ' || Peek() == '\t' || Peek() == '\f'; ++at_) {
      indent = Peek() == '\t' ? (indent / kTabStop + 1) * kTabStop : Peek() == ' ' ? indent + 1 : 0;
    }
    if (Peek() == '#') SkipComment();
    if (Peek() != '\n') {
      TENON_TRY(Indent(indent));
      while (at_ < text_.size() && (Peek() != '\n' || !open_.empty())) TENON_TRY(ReadToken());
      if (!open_.empty()) return Error(open_.back(), "this bracket is never closed");
      Emit(TokenKind::kNewline, at_);
    }
    at_ = std::min(at_ + 1, text_.size());
    return absl::OkStatus();
  }

  absl::Status Indent(int indent) {
    if (indent > indents_.back()) {
      indents_.push_back(indent);
      Emit(TokenKind::kIndent, at_);
    }
    for (; indent < indents_.back(); indents_.pop_back()) Emit(TokenKind::kDedent, at_);
    if (indent == indents_.back()) return absl::OkStatus();
    return Error(at_, "this line's indentation matches no enclosing block");
  }

  absl::Status ReadToken() {
    const size_t begin = at_;
    const char c = Peek();
    if (c == '#') {
      SkipComment();
    } else if (absl::ascii_isspace(c)) {
      ++at_;
    } else if (c == '\\' && Peek(1) == '\n') {
      at_ = std::min(at_ + 2, text_.size());
    } else if (absl::ascii_isdigit(c) || (c == '.' && absl::ascii_isdigit(Peek(1)))) {
      ScanNumber();
    } else if (InName(c) || IsQuote(c)) {
      while (InName(Peek())) ++at_;
      const std::string_view name = text_.substr(begin, at_ - begin);
      const bool is_prefix = name.size() <= 2 && name.find_first_not_of("rRbBuUfF") == name.npos;
      if (is_prefix && IsQuote(Peek())) return ReadString(begin);
      Emit(TokenKind::kName, begin);
    } else {
      return ReadSymbol();
    }
    return absl::OkStatus();
  }

  void ScanNumber() {
    const size_t begin = at_;
    const bool hex = absl::ascii_tolower(Peek(1)) == 'x';
    while (InName(Peek()) || Peek() == '.') {
      const bool exponent = !hex && absl::ascii_tolower(Peek()) == 'e';
      at_ += exponent && (Peek(1) == '+' || Peek(1) == '-') ? 2 : 1;
    }
    Emit(TokenKind::kNumber, begin);
  }

  absl::Status ReadString(size_t begin) {
    const std::string quote(Peek(1) == Peek() && Peek(2) == Peek() ? 3 : 1, Peek());
    for (at_ += quote.size(); at_ < text_.size(); at_ += Peek() == '\\' ? 2 : 1) {
      if (Peek() == '\n' && quote.size() == 1) break;
      if (text_.substr(at_).starts_with(quote)) {
        at_ += quote.size();
        Emit(TokenKind::kString, begin);
        return absl::OkStatus();
      }
    }
    return Error(begin, "this string is never closed");
  }

  absl::Status ReadSymbol() {
    const size_t begin = at_;
    const char c = Peek();
    if (absl::ascii_iscntrl(c)) {
      return Error(at_, "this is not a text file", "scripts are UTF-8");
    }
    if (absl::StrContains(kOpening, c)) open_.push_back(at_);
    if (const size_t kind = kClosing.find(c); kind != kClosing.npos) {
      if (open_.empty()) return Error(at_, "this bracket closes nothing");
      if (text_[open_.back()] != kOpening[kind]) {
        return Error(at_, absl::StrCat("this bracket does not match the '",
                                       text_.substr(open_.back(), 1), "' before it"));
      }
      open_.pop_back();
    }
    const auto* symbol = absl::c_find_if(kLongSymbols, [&](std::string_view s) {
      return s[0] == c && text_.substr(at_).starts_with(s);
    });
    at_ += symbol == std::end(kLongSymbols) ? 1 : symbol->size();
    Emit(TokenKind::kSymbol, begin);
    return absl::OkStatus();
  }

  const std::shared_ptr<const Source>& source_;
  std::string_view text_;
  size_t at_ = 0;
  std::vector<int> indents_ = {0};
  std::vector<size_t> open_;
  std::vector<Token> tokens_;
};

}  // namespace

absl::StatusOr<std::vector<Token>> Tokenize(const std::shared_ptr<const Source>& source) {
  return Lexer(source).Run();
}

Span SpanOf(const std::shared_ptr<const Source>& source, std::string_view part) {
  const auto begin = static_cast<uint32_t>(part.data() - source->text.data());
  return {source, begin, begin + static_cast<uint32_t>(part.size())};
}

}  // namespace tenon::script
