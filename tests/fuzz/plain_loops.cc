#include "tenon/tests/fuzz/plain_loops.h"

#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/substitute.h"

namespace tenon::fuzz {
namespace {

// A number in [0, end).
struct Counter {
  std::string name;
  int end;
};

// Each choice is made in a statement of its own, since C++ leaves the order of arguments open.
class Writer {
 public:
  explicit Writer(Choices& choices) : choices_(choices) {}

  std::string Script() {
    std::tie(rows_, columns_) =
        choices_.From<std::pair<int, int>>({{21, 37}, {32, 32}, {5, 531}, {67, 9}, {18, 131}});
    text_ = absl::Substitute(R"(R, C = $0, $1
@T.prim_func
def f(A: T.Buffer((R + 2, C + 2), "int32"), P: T.Buffer((R + 2, 3 * C + 6), "uint8"),
      X: T.Buffer((R + 2, C + 2), "int32"), Y: T.Buffer((R + 2, C + 2), "int32"), Q: T.Buffer((R + 2, 3 * C + 6), "uint8"),
      U: T.Buffer(R + 2, "int32"), V: T.Buffer(C + 2, "int32"), S: T.Buffer(2, "int32"), Table: T.Buffer(256, "int8")):
  s = T.alloc_buffer(1, "int32"); t = T.alloc_buffer(1, "int32"); w = T.alloc_buffer(1, "int32")
  s[0] = 0; t[0] = 1
)",
                             rows_, columns_);
    is_tame_ = choices_.OneIn(2);
    for (int nests = 1 + choices_.OneIn(4); nests > 0; --nests) Loop();
    if (!is_tame_ && choices_.OneIn(4)) Line("S[0] += s[0] + t[0]");
    return text_;
  }

 private:
  void Line(std::string_view line) {
    absl::StrAppend(&text_, std::string(indent_, ' '), line, "\n");
  }

  void Block(std::string_view heading, std::string_view last = "") {
    Line(heading);
    indent_ += 2;
    const size_t names = lets_.size();
    if (is_tame_ && counters_.size() == 2 && heading.starts_with("for")) Line("t[0] = A[i, j]");
    for (int count = choices_.From({1, 1, 2, 2, 3}); count > 0; --count) Statement();
    if (!last.empty()) Line(last);
    if (is_tame_ && counters_.size() == 2 && heading.starts_with("for")) Line("Y[i, j] += t[0]");
    lets_.resize(names);
    indent_ -= 2;
  }

  void Loop() {
    const size_t depth = counters_.size();
    const int end = depth == 0 ? rows_ : depth == 1 ? columns_ : choices_.From({2, 3, 4, 7});
    std::string range = absl::StrCat(end);
    if (depth > 0 && choices_.OneIn(4)) {
      range =
          absl::StrCat(choices_.From({"$0, $1", "T.min($0 + 1, $1)", "T.min(A[0, 0] + $0, $1)"}));
      range = absl::Substitute(range, counters_.back().name, end);
    }
    const std::string name(1, "ijk"[depth]);
    const std::string heading = absl::StrFormat("for %s in range(%s):", name, range);
    counters_.push_back({name, end});
    if (depth == 0 || (depth == 1 && choices_.OneIn(3))) {
      Line(heading);
      indent_ += 2;
      const bool reduces = choices_.OneIn(2);
      if (reduces) Line(absl::StrCat("s[0] = ", Value(0)));
      Loop();
      if (reduces) Line(depth == 0 ? "U[i] = s[0]" : "Y[i, j] = s[0]");
      indent_ -= 2;
    } else {
      Block(heading);
    }
    counters_.pop_back();
  }

  // An index below `end` + 2, mostly by the loop at `depth`.
  std::string Index(size_t depth, int end) {
    if (depth >= counters_.size() || choices_.OneIn(12)) depth = choices_.Below(counters_.size());
    const Counter& counter = counters_[depth];
    std::string name = counter.end <= end ? counter.name : absl::StrCat(counter.name, " % ", end);
    if (!choices_.OneIn(3)) return name;
    return absl::Substitute(choices_.From({"$0 + 1", "$0 + 1", "$0 + 2", "$1 - $0", "($0 + 1) % $1",
                                           "($0 + $1 - 2) % $1", "T.max($0 - 1, 0)", "$0 // 2", "0",
                                           "T.min($0 + $2, $1)"}),
                            name, end, counters_.back().name);
  }

  std::string Element(std::string_view buffer) {
    const std::string row = Index(0, rows_);
    const std::string column = Index(1, columns_);
    if (buffer == "U") return absl::StrCat("U[", row, "]");
    if (buffer == "V") return absl::StrCat("V[", column, "]");
    const int channel = buffer == "P" || buffer == "Q" ? choices_.Below(6) : 3;
    return channel < 3 ? absl::Substitute("$0[$1, 3 * ($2) + $3]", buffer, row, column, channel)
                       : absl::Substitute("$0[$1, $2]", buffer, row, column);
  }

  std::string Value(int depth) {
    if (depth > 0 && !choices_.OneIn(5)) {
      const std::string a = Value(depth - 1);
      const std::string b = Value(depth - 1);
      return absl::Substitute(
          choices_.From({"($0 + $1)", "($0 - $1)", "($0 * $1)", "($0 * 77 + $1 * 150 >> 3)",
                         "T.min($0, $1)", "T.max($0, $1)", "($0 ^ $1)", "T.abs($0 - $1)",
                         "($0 // 3 + $1 % 5)", "($0 if $1 > 2 else 9)",
                         "T.Select($0 < $1, $1 & 15, 300)"}),
          a, b);
    }
    const int kind = choices_.Below(16);
    if (is_tame_ && kind >= 1 && kind <= 3) return "t[0]";
    switch (kind) {
      case 0:
        return choices_.From(counters_).name;
      case 1:
        return choices_.From({"s[0]", "t[0]", "S[1]"});
      case 2:
      case 3:
        return Element(choices_.From({"X", "X", "Y", "U", "V"}));
      case 4:
        return absl::Substitute(
            choices_.From({"A[1, $0 % C]", "A[i, $0 & 7]", "T.int32(P[R + 1, $0 & 31])",
                           "T.int32(Table[$0])", "T.int32(Table[($0 >> 4) + i])",
                           "A[1, ($0 ^ i) & 7]", "V[T.min($0, C) + 1]"}),
            Byte());
      case 5:
      case 6:
      case 7:
      case 8:
        return Byte();
      default:
        return lets_.empty() || choices_.OneIn(3) ? Element("A") : choices_.From(lets_);
    }
  }

  std::string Byte() { return absl::StrCat("T.int32(", Element("P"), ")"); }

  void Statement() {
    const std::string value = Value(2);
    if (is_tame_ && choices_.OneIn(2))
      return Update(choices_.From({"t[0]", "t[0]", "X[i, j]"}), value);
    if (choices_.OneIn(12))
      return Line(absl::StrCat("X[i + 1, j + 1] = X[i + 1, j] * 3 + ", value));
    switch (choices_.Below(indent_ < 10 ? 14 : 9)) {
      case 0:
        lets_.push_back(absl::StrCat("x", ++names_));
        Line(absl::StrCat(lets_.back(), " = ", value));
        return Statement();
      case 1:
      case 2:
      case 3:
        return Update(Element(choices_.From({"X", "Y"})), value);
      case 4:
      case 5:
        return Update(choices_.From({"s[0]", "s[0]", "t[0]", "S[0]"}), value);
      case 6:
        return Update(Element(choices_.From({"U", "V"})), value);
      case 7:
        return Update(absl::StrCat("V[", Value(1), " % C]"), value);
      case 8:
        return Line(absl::Substitute("$0 = T.uint8($1)", Element("Q"), value));
      case 9:
        return Line(
            absl::Substitute("if $0 > s[0]: s[0] = $0; S[1] = $1", value, counters_.back().name));
      case 10:
        if (std::exchange(has_while_, true)) return Statement();
        Line(absl::StrCat("w[0] = ", value, " & 7"));
        return Block("while w[0] > 0:", "w[0] = w[0] // 2");
      case 11:
        return counters_.size() < 3 ? Loop() : Statement();
      default:
        Block(choices_.OneIn(4) ? absl::StrCat("if ", counters_.back().name,
                                               choices_.From({" == 0:", " < 11:", " > i:"}))
                                : absl::StrCat("if ", value, " > 2:"));
        if (choices_.OneIn(3)) Block("else:");
    }
  }

  void Update(std::string_view place, std::string_view value) {
    Line(absl::Substitute(choices_.From({"$0 = $1", "$0 = $1", "$0 += $1", "$0 += $1", "$0 -= $1",
                                         "$0 = T.max($0, $1)", "$0 = $0 * 3 + $1"}),
                          place, value));
  }

  Choices& choices_;
  int rows_ = 0;
  int columns_ = 0;
  std::string text_;
  int indent_ = 2;
  std::vector<Counter> counters_;
  std::vector<std::string> lets_;
  int names_ = 0;
  // Whether iterations mostly keep to their own elements and scratch, so that lanes can run them.
  bool is_tame_ = false;
  bool has_while_ = false;  // There is one counter for them, so they must not nest.
};

}  // namespace

std::string RandomPlainLoops(Choices& choices) { return Writer(choices).Script(); }

}  // namespace tenon::fuzz
