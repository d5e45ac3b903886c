#include "tenon/tests/fuzz/pipelines.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "tenon/tests/fuzz/choices.h"

namespace tenon::fuzz {
namespace {

// These keep the unscheduled code of a case to a fraction of a second.
constexpr int64_t kMaxElements = 400'000;
constexpr int64_t kMaxSteps = 12'000'000;

struct Extent {
  std::string text;
  int64_t value;
  friend bool operator==(const Extent&, const Extent&) = default;
};
using Shape = std::vector<Extent>;
using Indices = std::vector<std::string>;

Extent Fixed(int64_t value) { return {absl::StrCat(value), value}; }

int64_t ElementsOf(const Shape& shape) {
  return absl::c_accumulate(shape, int64_t{1},
                            [](int64_t count, const Extent& each) { return count * each.value; });
}

std::string Listed(const Shape& shape) {
  return absl::StrJoin(shape, ", ",
                       [](std::string* out, const Extent& each) { out->append(each.text); });
}

// A value, and a float64 bound on its error before its own last rounding.
struct Formula {
  std::string value;
  std::string error = "T.float64(0)";
};

std::string FiniteSize(std::string_view x) {
  return absl::Substitute("T.Select(T.isfinite($0), T.abs(T.float64($0)), T.float64(0))", x);
}

// An error in one factor may turn an infinite product into anything, and none of it is lost to a
// zero. The bound is doubled to cover the product's own rounding.
Formula Times(const Formula& a, const Formula& b) {
  const auto scale = [](std::string_view x) {
    return absl::Substitute(
        "T.Select(T.isfinite($0), T.abs(T.float64($0)) + T.float64(1e-40), T.float64(1e90))", x);
  };
  return {absl::StrCat("(", a.value, " * ", b.value, ")"),
          absl::Substitute("(($0 * $1 + $2 * $3 + $1 * $3) * T.float64(2))", scale(a.value),
                           b.error, scale(b.value), a.error)};
}

// For a form that moves no more than its operands do.
Formula Combined(std::string_view form, const Formula& a, const Formula& b) {
  const std::string value = absl::Substitute(form, a.value, b.value);
  return {value, absl::Substitute("(($0 + $1) * T.float64(1.001) + T.Select($0 + $1 > 0, $2 * "
                                  "T.float64(1e-6), T.float64(0)))",
                                  a.error, b.error, FiniteSize(value))};
}

struct Array {
  std::string name;
  Shape shape;
  bool is_input = false;
  bool is_output = true;  // Until a stage reads it.

  Formula At(const Indices& indices) const {
    const std::string element = absl::StrCat(name, "[", absl::StrJoin(indices, ", "), "]");
    return is_input ? Formula{element} : Formula{element, "E" + element};
  }
};

Indices With(Indices indices, size_t d, std::string index) {
  indices[d] = std::move(index);
  return indices;
}

class PipelineWriter {
 public:
  explicit PipelineWriter(Choices& choices)
      : choices_(choices), is_float_(!choices.OneIn(5)), is_symbolic_(choices.OneIn(3)) {}

  Pipeline Write() {
    Shape shape = {Hundreds(), Hundreds()};
    if (choices_.OneIn(2))
      shape.insert(shape.begin() + choices_.Below(3), Size(1 + choices_.Below(4)));
    Input(shape);
    using Stage = void (PipelineWriter::*)(const Array&);
    constexpr Stage kStages[] = {&PipelineWriter::Map,           &PipelineWriter::Product,
                                 &PipelineWriter::Convolution,   &PipelineWriter::Stencil,
                                 &PipelineWriter::Concatenation, &PipelineWriter::UpdateInPlace,
                                 &PipelineWriter::Normalization, &PipelineWriter::Rearrangement};
    for (const int wanted = 3 + choices_.Below(12); stages_ < wanted;) {
      size_t newest =
          results_.empty()
              ? 0
              : results_.end()[choices_.OneIn(5) ? -1 - choices_.Below(results_.size()) : -1];
      // The sums of a normalization have too few dimensions for most stages.
      if (arrays_[newest].shape.size() < 2) newest = results_.back();
      const Array source = arrays_[newest];
      arrays_[newest].is_output = choices_.OneIn(8);
      (this->*choices_.From(kStages))(source);
    }
    return {{Script(/*with_bounds=*/false), sizes_}, Script(/*with_bounds=*/is_float_)};
  }

 private:
  Extent Size(int64_t value) {
    if (!is_symbolic_ || choices_.OneIn(3)) return Fixed(value);
    const std::string name = absl::StrCat("n", sizes_.size());
    sizes_[name] = value;
    return {name, value};
  }

  Extent Hundreds() {
    return Size(choices_.OneIn(4) ? 128 + 64 * choices_.Below(3) : 100 + choices_.Below(200));
  }

  static Indices PointOf(const Shape& shape) {
    const Indices names = {"i", "j", "l"};
    return {names.begin(), names.begin() + shape.size()};
  }

  Array Input(const Shape& shape) {
    return arrays_.emplace_back(
        Array{absl::StrCat("In", arrays_.size()), shape, /*is_input=*/true});
  }

  Array Result(const Shape& shape) {
    ++stages_;
    results_.push_back(arrays_.size());
    return arrays_.emplace_back(Array{absl::StrCat("X", arrays_.size()), shape});
  }

  // An earlier array of that shape, or a new input.
  Array Like(const Array& first) {
    for (const Array& array : arrays_) {
      if (array.shape == first.shape && array.name != first.name && choices_.OneIn(2)) return array;
    }
    return Input(first.shape);
  }

  void Line(int depth, const std::string& text, bool is_bound = false) {
    lines_.emplace_back(absl::StrCat(std::string(4 * depth, ' '), text, "\n"), is_bound);
  }

  void Loops(int depth, const Indices& vars, const Shape& extents) {
    Line(depth, vars.size() == 1
                    ? absl::StrCat("for ", vars[0], " in range(", extents[0].text, "):")
                    : absl::StrCat("for ", absl::StrJoin(vars, ", "), " in T.grid(",
                                   Listed(extents), "):"));
  }

  // The bound comes first, since an update in place changes what it is worked out from. A bound so
  // large that the value might overflow in another order is no bound.
  void Store(int depth, const Formula& place, const Formula& formula) {
    Line(depth, absl::StrCat(place.error, " = ", formula.error), /*is_bound=*/true);
    Line(depth,
         absl::Substitute("$0 = T.Select($0 > T.float64(1e28), T.float64($1), $0 + T.Select($0 > "
                          "0, $2 * T.float64(1e-6) + T.float64(1e-44), T.float64(0)))",
                          place.error, kUnboundedError, FiniteSize(formula.value)),
         /*is_bound=*/true);
    Line(depth, absl::StrCat(place.value, " = ", formula.value));
  }

  Array Each(const Shape& shape, const Formula& formula) {
    const Array result = Result(shape);
    Loops(1, PointOf(shape), shape);
    Store(2, result.At(PointOf(shape)), formula);
    return result;
  }

  // With the reduction inside, or outside after a nest that clears the result.
  Array Sum(const Shape& shape, const Indices& steps, const Shape& extents, const Formula& term) {
    const Array result = Result(shape);
    const Indices point = PointOf(shape);
    const Formula total = result.At(point);
    Loops(1, point, shape);
    Store(2, total, {"0"});
    const bool is_outside = choices_.OneIn(4);
    Loops(is_outside ? 1 : 2, steps, extents);
    if (is_outside) Loops(2, point, shape);
    // The size of a product is taken in float64, where it cannot overflow.
    const double roundings = (ElementsOf(extents) + 2) * 0x1p-23;
    Line(3,
         absl::Substitute(
             "$0 += $1 + ($2 + T.float64(1e-38)) * T.float64($3)", total.error, term.error,
             FiniteSize(absl::StrReplaceAll(term.value, {{" * ", " * T.float64(1) * "}})),
             roundings),
         /*is_bound=*/true);
    Line(3, absl::StrCat(total.value, " += ", term.value));
    // Only the bounding script has this nest.
    Loops(1, point, shape);
    lines_.back().second = true;
    Line(2,
         absl::Substitute("$0 = T.Select($0 > T.float64(1e28), T.float64($1), $0)", total.error,
                          kUnboundedError),
         /*is_bound=*/true);
    return result;
  }

  void Map(const Array& x) {
    const Indices point = PointOf(x.shape);
    const Formula a = x.At(point);
    const Formula b =
        choices_.OneIn(3) ? Input({x.shape.back()}).At({point.back()}) : Like(x).At(point);
    constexpr std::string_view kForms[] = {
        "($0 + $1)",       "($0 - $1)",           "T.max($0, $1)",
        "T.min($0, $1)",   "(T.max($0, 0) + $1)", "($0 * 0.3 - $1)",
        "($0 / 3.0 + $1)", "(T.tanh($0) - $1)",   "(T.sigmoid($0) - T.sigmoid($1))"};
    constexpr int kFormsOfIntegers = 5;
    if (choices_.OneIn(4)) {
      Each(x.shape, Combined("($0 - $1)", Times(a, b), Times(b, choices_.OneIn(2) ? a : b)));
    } else {
      const std::string_view form =
          kForms[choices_.Below(is_float_ ? std::size(kForms) : kFormsOfIntegers)];
      // An inexact operand also moves the rounding inside the form.
      Each(x.shape, Combined(form, Combined("$0", a, {"0"}), Combined("$0", b, {"0"})));
    }
  }

  void Product(const Array& x) {
    const int64_t most = std::min(kMaxSteps / ElementsOf(x.shape),
                                  kMaxElements / (ElementsOf(x.shape) / x.shape.back().value));
    if (most < 2) return Map(x);
    Shape shape = x.shape;
    shape.back() = Size(std::min<int64_t>(
        most, choices_.OneIn(4) ? 2 + choices_.Below(30) : 100 + choices_.Below(200)));
    const Indices point = PointOf(shape);
    const Formula weight = choices_.OneIn(2)
                               ? Input({x.shape.back(), shape.back()}).At({"k", point.back()})
                               : Input({shape.back(), x.shape.back()}).At({point.back(), "k"});
    Sum(shape, {"k"}, {x.shape.back()}, Times(x.At(With(point, point.size() - 1, "k")), weight));
  }

  // Over the first two dimensions, after padding with zeros. A third one holds channels.
  void Convolution(const Array& x) {
    const Shape window = {Fixed(1 + 2 * choices_.Below(2)), Fixed(1 + choices_.Below(4))};
    const int64_t channels = std::min<int64_t>(
        1 + choices_.Below(24), std::min(kMaxSteps / ElementsOf(window) / ElementsOf(x.shape),
                                         kMaxElements / (x.shape[0].value * x.shape[1].value)));
    if (channels < 1) return Map(x);
    const Indices point = PointOf(x.shape);
    Shape padded = x.shape;
    Indices inside = point;
    Indices tests;
    for (const size_t d : {0, 1}) {
      const int64_t before = window[d].value / 2;
      padded[d] = {absl::StrCat("(", x.shape[d].text, " + ", window[d].value - 1, ")"),
                   x.shape[d].value + window[d].value - 1};
      inside[d] = absl::StrCat(point[d], " - ", before);
      tests.push_back(
          absl::Substitute("$0 >= $1 and $0 < $2 + $1", point[d], before, x.shape[d].text));
    }
    const Array source = Each(padded, Chosen(absl::StrJoin(tests, " and "), x.At(inside), {"0"}));
    arrays_.back().is_output = false;
    Shape shape = x.shape;
    if (shape.size() == 2) {
      Sum(shape, {"u", "w"}, window,
          Times(source.At({"i + u", "j + w"}), Input(window).At({"u", "w"})));
      return;
    }
    shape[2] = Size(channels);
    const Formula weight =
        Input({shape[2], x.shape[2], window[0], window[1]}).At({"l", "k", "u", "w"});
    Sum(shape, {"k", "u", "w"}, {x.shape[2], window[0], window[1]},
        Times(source.At({"i + u", "j + w", "k"}), weight));
  }

  static Formula Chosen(const std::string& test, const Formula& a, const Formula& b) {
    constexpr std::string_view kForm = "T.if_then_else($0, $1, $2)";
    return {absl::Substitute(kForm, test, a.value, b.value),
            absl::Substitute(kForm, test, a.error, b.error)};
  }

  void Stencil(const Array& x) {
    const Indices point = PointOf(x.shape);
    const size_t down = choices_.Below(point.size() - 1);
    const size_t across = down + 1;
    const std::string_view edge =
        choices_.OneIn(5) ? "($0 + $1) % $2" : "T.max(T.min($0 + $1, $2 - 1), 0)";
    const auto moved = [&](const Indices& from, size_t d, std::string_view by) {
      return With(from, d, absl::Substitute(edge, point[d], by, x.shape[d].text));
    };
    if (choices_.OneIn(2)) {
      Sum(x.shape, {"u", "w"}, {Fixed(3), Fixed(3)},
          x.At(moved(moved(point, down, "u - 1"), across, "w - 1")));
      return;
    }
    const auto pair = [&](std::string_view form, size_t d) {
      return Combined(form, x.At(moved(point, d, "-1")), x.At(moved(point, d, "1")));
    };
    Each(x.shape, Combined("($0 + $1)", pair("($0 + $1)", down), pair("($0 - $1)", across)));
  }

  // By a condition, or by a nest for each part.
  void Concatenation(const Array& x) {
    if (2 * ElementsOf(x.shape) > kMaxElements) return Rearrangement(x);
    const Array other = Like(x);
    const Indices point = PointOf(x.shape);
    const size_t d = choices_.Below(point.size());
    const std::string& length = x.shape[d].text;
    Shape shape = x.shape;
    shape[d] = {absl::StrCat("(", length, " + ", length, ")"), 2 * x.shape[d].value};
    if (choices_.OneIn(2)) {
      Each(shape, Chosen(absl::StrCat(point[d], " < ", length), x.At(point),
                         other.At(With(point, d, absl::StrCat(point[d], " - ", length)))));
      return;
    }
    const Array result = Result(shape);
    Loops(1, point, x.shape);
    Store(2, result.At(point), x.At(point));
    Loops(1, point, x.shape);
    Store(2, result.At(With(point, d, absl::StrCat(point[d], " + ", length))), other.At(point));
  }

  void UpdateInPlace(const Array& x) {
    if (x.is_input) return Map(x);
    ++stages_;
    const Indices point = PointOf(x.shape);
    const Formula other = Like(x).At(point);
    const size_t d = choices_.Below(point.size());
    const Formula earlier = x.At(With(point, d, absl::StrCat("T.max(", point[d], " - 1, 0)")));
    Loops(1, point, x.shape);
    const Formula own = x.At(point);
    const Formula running_largest{absl::Substitute("T.max($0, $1)", earlier.value, own.value),
                                  absl::Substitute("T.max($0, $1)", earlier.error, own.error)};
    Store(2, own,
          choices_.OneIn(3) ? running_largest : Combined("($0 + $1)", own, Times(other, other)));
    for (Array& array : arrays_) array.is_output |= array.name == x.name && choices_.OneIn(2);
  }

  // Takes the sum or the largest along one dimension away from each element.
  void Normalization(const Array& x) {
    const Indices point = PointOf(x.shape);
    const size_t d = choices_.Below(point.size());
    Shape shape = x.shape;
    shape.erase(shape.begin() + d);
    Indices element = PointOf(shape);
    element.insert(element.begin() + d, "k");
    const Formula term = x.At(element);
    const Array reduced = choices_.OneIn(2) ? Sum(shape, {"k"}, {x.shape[d]}, term)
                                            : Largest(shape, x.shape[d], term);
    arrays_.back().is_output = choices_.OneIn(4);
    Indices kept = point;
    kept.erase(kept.begin() + d);
    Each(x.shape, Combined("($0 - $1)", x.At(point), reduced.At(kept)));
  }

  Array Largest(const Shape& shape, const Extent& extent, const Formula& term) {
    const Array result = Result(shape);
    const Formula largest = result.At(PointOf(shape));
    Loops(1, PointOf(shape), shape);
    Store(2, largest, {absl::StrCat("T.min_value('", type(), "')")});
    Loops(2, {"k"}, {extent});
    Line(3, absl::Substitute("$0 = T.max($0, $1)", largest.error, term.error), /*is_bound=*/true);
    Line(3, absl::Substitute("$0 = T.max($0, $1)", largest.value, term.value));
    return result;
  }

  // A transposition, or every second or third element along a dimension.
  void Rearrangement(const Array& x) {
    Indices element = PointOf(x.shape);
    Shape shape = x.shape;
    const size_t d = choices_.Below(shape.size());
    if (const int step = 2 + choices_.Below(2); shape[d].value >= 150) {
      shape[d] = {absl::StrCat("(", shape[d].text, " // ", step, ")"), shape[d].value / step};
      absl::StrAppend(&element[d], " * ", step);
    } else {
      std::swap(shape[d], shape[(d + 1) % shape.size()]);
      std::swap(element[d], element[(d + 1) % shape.size()]);
    }
    Each(shape, x.At(element));
  }

  std::string_view type() const { return is_float_ ? "float32" : "int32"; }

  std::string Script(bool with_bounds) const {
    Indices handles;
    std::string declarations;
    for (const auto& [name, value] : sizes_)
      absl::StrAppend(&declarations, "    ", name, " = T.int32()\n");
    const auto declare = [&](const std::string& name, const Array& array, std::string_view dtype) {
      const bool is_argument =
          array.is_input || array.is_output || &array == &arrays_[results_.back()];
      if (is_argument) handles.push_back(absl::StrCat("to_", name, ": T.handle"));
      absl::SubstituteAndAppend(
          &declarations, "    $0 = $1($2,), '$3')\n", name,
          is_argument ? absl::StrCat("T.match_buffer(to_", name, ", ") : "T.alloc_buffer(",
          Listed(array.shape), dtype);
    };
    for (const Array& array : arrays_) {
      declare(array.name, array, type());
      if (with_bounds && !array.is_input) declare("E" + array.name, array, "float64");
    }
    std::string script =
        absl::StrCat("@T.prim_func\ndef main(", absl::StrJoin(handles, ", "), "):\n", declarations);
    for (const auto& [line, is_bound] : lines_) script += with_bounds || !is_bound ? line : "";
    return script;
  }

  Choices& choices_;
  bool is_float_;
  bool is_symbolic_;
  std::map<std::string, int64_t> sizes_;
  std::vector<Array> arrays_;
  std::vector<size_t> results_;  // The places of the arrays that stages write.
  int stages_ = 0;
  std::vector<std::pair<std::string, bool>>
      lines_;  // Each with whether only the bounding script has it.
};

}  // namespace

Pipeline RandomPipeline(Choices& choices) { return PipelineWriter(choices).Write(); }

}  // namespace tenon::fuzz
