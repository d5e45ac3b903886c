#include "tenon/tests/fuzz/programs.h"

#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "tenon/analysis/dependence/divergence.h"

namespace tenon::fuzz {
namespace {

constexpr std::string_view kTypes[] = {"int32",  "float32", "int32",    "float32", "int64",
                                       "int8",   "uint8",   "int16",    "uint16",  "uint32",
                                       "uint64", "float16", "bfloat16", "float64", "bool"};
constexpr int kExtents[] = {4, 8, 3, 5, 7, 12, 13, 16, 6, 2, 1, 0};

// One of the program's sizes, and a margin for stencils.
struct Dimension {
  int size;
  int margin = 0;
};

struct Array {
  std::string name;
  std::string_view type;
  std::vector<Dimension> shape;
};

struct Axis {
  std::string loop;
  std::string name;  // In the body, which in a block is not the loop's.
  Dimension dimension;
};

class Writer {
 public:
  explicit Writer(Choices& choices) : c_(choices) {}

  Program Write() {
    for (const char* symbol : {"n", "m", "p"}) {
      const int extent = c_.From(kExtents);
      sizes_.push_back(c_.OneIn(5) ? symbol : absl::StrCat(extent));
      if (sizes_.back() != symbol) continue;
      program_.sizes[symbol] = extent;
      absl::StrAppend(&header_, "    ", symbol, c_.OneIn(2) ? " = T.int64()\n" : " = T.int32()\n");
      Argument({absl::StrCat("Size_", symbol), "int8", {{static_cast<int>(sizes_.size()) - 1}}});
    }
    for (int left = c_.From({1, 2, 2, 3, 3, 4}); left > 0; --left) Stage(/*is_last=*/left == 1);
    program_.script = absl::StrCat("@T.prim_func\ndef main(", absl::StrJoin(handles_, ", "), "):\n",
                                   header_, body_);
    return program_;
  }

 private:
  std::string Extent(const Dimension& d) const {
    return d.margin == 0 ? sizes_[d.size] : absl::StrCat("(", sizes_[d.size], " + ", d.margin, ")");
  }

  std::string Declaration(const Array& array) const {
    std::string shape;
    for (const Dimension& d : array.shape) absl::StrAppend(&shape, Extent(d), ", ");
    return absl::StrCat("(", shape, "), \"", array.type, "\")\n");
  }

  Array Argument(Array array) {
    const std::string handle = absl::AsciiStrToLower(array.name) + "_handle";
    handles_.push_back(handle + ": T.handle");
    absl::StrAppend(&header_, "    ", array.name, " = T.match_buffer(", handle, ", ",
                    Declaration(array));
    return array;
  }

  Array Result(std::string_view type, const std::vector<Axis>& axes, bool is_argument) {
    Array array{absl::StrCat(is_argument ? "Out" : "T", names_++), type};
    for (const Axis& axis : axes) array.shape.push_back(axis.dimension);
    if (is_argument) return Argument(array);
    absl::StrAppend(&header_, "    ", array.name, " = T.alloc_buffer(", Declaration(array));
    return array;
  }

  static std::string Element(const Array& array, const std::vector<std::string>& indices) {
    return absl::StrCat(array.name, "[", indices.empty() ? "()" : absl::StrJoin(indices, ", "),
                        "]");
  }

  static std::vector<std::string> Names(const std::vector<Axis>& axes) {
    std::vector<std::string> names(axes.size());
    absl::c_transform(axes, names.begin(), [](const Axis& axis) { return axis.name; });
    return names;
  }

  static std::string Converted(std::string_view to, std::string_view from,
                               const std::string& value) {
    return to == from ? value : absl::StrCat("T.Cast(\"", to, "\", ", value, ")");
  }

  Array NewInput(std::string_view type, const std::vector<Axis>& axes) {
    Array input{absl::StrCat("In", names_++), type};
    for (const Axis& axis : axes) {
      if (!c_.OneIn(4))
        input.shape.push_back(
            {axis.dimension.size, axis.dimension.margin + (!is_plain_ && c_.OneIn(4) ? 2 : 0)});
    }
    if (c_.OneIn(4)) absl::c_reverse(input.shape);
    return Argument(input);
  }

  // An index that stays inside `d` wherever `guard` holds. Empty if no axis fits.
  std::string IndexInto(const Dimension& d, std::vector<Axis>& unused, std::string& guard) {
    const auto fits = absl::c_find_if(unused, [&](const Axis& axis) {
      return axis.dimension.size == d.size && axis.dimension.margin <= d.margin;
    });
    if (fits == unused.end()) return d.margin > 0 ? "0" : "";
    const auto [loop, i, dimension] = Axis(*fits);
    if (is_plain_ || !c_.OneIn(12)) unused.erase(fits);

    if (const int slack = d.margin - dimension.margin; slack > 0)
      return absl::StrCat(i, " + ", c_.Below(slack + 1));
    switch (is_plain_ ? 0 : c_.Below(24)) {
      case 17:
        return absl::StrCat(Extent(d), " - 1 - ", i);
      case 18:
        return absl::StrCat("T.min(", i, " + 1, ", Extent(d), " - 1)");
      case 19:
        return absl::StrCat(i, " // 2");
      case 20:
        return absl::StrCat("(", i, " * 3 + 1) % ", Extent(d));
      case 21:
        return absl::StrCat(Element(Argument({absl::StrCat("Index", names_++), "int32", {d}}), {i}),
                            " % ", Extent(d));
      case 22:
      case 23:
        absl::StrAppend(&guard, guard.empty() ? "" : " and ", i, " >= 1");
        return absl::StrCat(i, " - 1");
      default:
        return i;
    }
  }

  std::string Load(std::string_view type, const std::vector<Axis>& axes) {
    // Mostly the latest result, so that stages form chains.
    return Load(type, axes,
                results_.empty() || c_.OneIn(3)
                    ? NewInput(c_.OneIn(5) ? c_.From(kTypes) : type, axes)
                : c_.OneIn(3) ? c_.From(results_)
                              : results_.back());
  }

  std::string Load(std::string_view type, const std::vector<Axis>& axes, Array array) {
    while (true) {
      std::vector<Axis> unused = axes;
      std::vector<std::string> indices;
      std::string guard;
      indices.reserve(array.shape.size());
      for (const Dimension& d : array.shape) indices.push_back(IndexInto(d, unused, guard));
      if (!absl::c_linear_search(indices, "")) {
        const std::string value = Converted(type, array.type, Element(array, indices));
        return guard.empty() ? value
                             : absl::StrCat("T.if_then_else(", guard, ", ", value, ", T.Cast(\"",
                                            type, "\", 0))");
      }
      array = NewInput(type, c_.OneIn(2) ? axes : std::vector<Axis>());
    }
  }

  std::string Value(std::string_view type, const std::vector<Axis>& axes, int depth) {
    const int kind = depth == 0 ? 0 : c_.Below(12);
    if (kind < 2) return Load(type, axes);
    if (kind == 2)
      return Converted(type, "int32",
                       axes.empty() || c_.OneIn(2)
                           ? absl::StrCat(c_.Below(9) - 3)
                           : absl::StrCat("(", c_.From(axes).name, " * 3 - 7) ",
                                          c_.From({"//", "%"}), " ", c_.From({2, 3, 4})));
    const std::string a = Value(type, axes, depth - 1);
    const std::string b = Value(type, axes, c_.Below(depth));
    if (type == "bool") return absl::StrCat("(", a, c_.From({" and ", " or ", " != "}), b, ")");
    if (kind == 3) return absl::StrCat(c_.From({"T.min(", "T.max("}), a, ", ", b, ")");
    if (kind == 4)
      return absl::StrCat("T.Select(", a, " < ", b, ", ", Load(type, axes), ", ", b, ")");
    if (kind == 5 && absl::StrContains(type, "float"))
      return absl::StrCat("(", c_.From({"T.abs(", "T.tanh(", "T.floor("}), a, ") + ", b, ")");
    // Between two literals, Python would refuse a negative shift.
    if (kind == 5)
      return absl::StrCat("(", Converted(type, "", a),
                          c_.From({" // ", " % ", " & ", " ^ ", " >> "}), b, ")");
    return absl::StrCat("(", a, c_.From({" + ", " * ", " - "}), b, ")");
  }

  std::string Stencil(std::string_view type, const std::vector<Axis>& axes) {
    Array array{absl::StrCat("In", names_++), type};
    for (const Axis& axis : axes)
      array.shape.push_back({axis.dimension.size, axis.dimension.margin + 2});
    array = results_.empty() || c_.OneIn(3) ? Argument(array) : results_.back();
    std::string sum = Load(type, axes, array);
    for (int tap = 0; tap < 2; ++tap) absl::StrAppend(&sum, " + ", Load(type, axes, array));
    return sum;
  }

  std::vector<Axis> Axes(const std::vector<Dimension>& shape, std::string_view letters,
                         bool in_block) {
    std::vector<Axis> axes;
    for (const Dimension& d : shape) {
      const std::string loop = absl::StrCat(letters.substr(axes.size(), 1), stages_);
      axes.push_back({loop, in_block ? "v" + loop : loop, d});
    }
    return axes;
  }

  std::vector<Dimension> NewShape(int rank) {
    std::vector<Dimension> shape(rank);
    for (Dimension& d : shape) d = {c_.Below(sizes_.size()), c_.OneIn(3) ? 2 : 0};
    return shape;
  }

  void Line(const std::string& text) {
    absl::StrAppend(&body_, std::string(4 * depth_, ' '), text, "\n");
  }
  void Open(const std::string& text) {
    Line(text + ":");
    ++depth_;
  }
  void OpenLoops(const std::vector<Axis>& axes) {
    for (const Axis& axis : axes)
      Open(absl::StrCat("for ", axis.loop, " in range(", Extent(axis.dimension), ")"));
  }

  void OpenBlock(const std::string& name, const std::vector<Axis>& spatial,
                 const std::vector<Axis>& reducing) {
    std::vector<Axis> all = spatial;
    all.insert(c_.OneIn(6) ? all.begin() : all.end(), reducing.begin(), reducing.end());
    OpenLoops(all);
    Open(absl::StrCat("with T.block(\"", name, "\")"));
    for (const auto* axes : {&spatial, &reducing}) {
      for (const Axis& axis : *axes)
        Line(absl::StrCat(axis.name, " = T.axis.", axes == &spatial ? "spatial(" : "reduce(",
                          Extent(axis.dimension), ", ", axis.loop, ")"));
    }
    if (!reducing.empty() && c_.OneIn(6))
      Line(absl::StrCat("T.where(", reducing[0].loop,
                        spatial.empty() || c_.OneIn(2) ? " % 3 != 1" : " <= " + spatial[0].loop,
                        ")"));
  }

  std::string Update(std::string_view type, const std::string& element, const std::string& value) {
    if (type == "bool")
      return absl::StrCat(element, " = ", element, c_.From({" or ", " != "}), value);
    const std::string_view forms[] = {
        "$0 = $0 + $1",       "$0 = $0 + $1", "$0 = $0 + $1", "$0 = T.max($0, $1)",
        "$0 = T.min($1, $0)", "$0 = $0 * $1", "$0 = $1",      "$0 = $1 - $0"};
    return absl::Substitute(is_plain_ ? forms[0] : c_.From(forms), element, value);
  }

  void Stage(bool is_last) {
    ++stages_;
    depth_ = 1;
    is_plain_ = c_.OneIn(4);
    const std::string_view type =
        results_.empty() || c_.OneIn(4) ? c_.From(kTypes) : results_.back().type;
    const int kind = c_.Below(10);
    const bool in_block = kind < 8 && c_.OneIn(2);
    // Often the shape before, less its margins and the dimensions that are reduced.
    std::vector<Dimension> shape = results_.empty() || c_.OneIn(4)
                                       ? NewShape(c_.From({2, 1, 2, 2, 3, 0}))
                                       : results_.back().shape;
    if (!results_.empty() && !c_.OneIn(3))
      absl::c_for_each(shape, [](Dimension& d) { d.margin = 0; });
    std::vector<Dimension> reduced;
    if (kind >= 4 && kind < 8) {
      reduced =
          shape.empty() || c_.OneIn(2) ? NewShape(c_.From({1, 1, 2})) : std::vector{shape.back()};
      if (!shape.empty() && (shape.size() + reduced.size() > 3 || c_.OneIn(2))) shape.pop_back();
    }
    const std::vector<Axis> spatial = Axes(shape, "ijl", in_block);
    const std::vector<Axis> reducing = Axes(reduced, "kr", in_block);
    const bool is_argument = is_last || c_.OneIn(6);
    const Array result = Result(type, spatial, is_argument);
    if (kind == 8 && !spatial.empty()) {
      Scan(result, spatial);
    } else if (kind == 9 && !spatial.empty() && c_.OneIn(2)) {
      Choose(result, spatial);
    } else if (!reducing.empty() && !in_block && !spatial.empty() && c_.OneIn(3)) {
      ReduceByHand(result, spatial, reducing, is_argument);
    } else if (reducing.empty()) {
      Map(result, spatial, in_block, is_argument);
    } else {
      Reduce(result, spatial, reducing, in_block, is_argument);
    }
    results_.push_back(result);
  }

  void Map(const Array& result, const std::vector<Axis>& spatial, bool in_block, bool is_argument) {
    in_block ? OpenBlock(result.name, spatial, {}) : OpenLoops(spatial);
    const std::string element = Element(result, Names(spatial));
    const std::string value = result.type != "bool" && c_.OneIn(5) ? Stencil(result.type, spatial)
                                                                   : Value(result.type, spatial, 2);
    if (is_argument && !spatial.empty() && c_.OneIn(8))
      Open(absl::StrCat("if ", spatial[0].name, " % 3 != 0"));
    Line(is_argument && c_.OneIn(6) ? Update(result.type, element, value)
                                    : absl::StrCat(element, " = ", value));
  }

  std::string Condition(const std::vector<Axis>& axes) {
    return c_.OneIn(3) ? Load("int32", axes) + " > 0"
                       : absl::StrCat(c_.From(axes).name, " + ", c_.From(axes).name,
                                      c_.From({" >= 2", " < 7", " != 4"}));
  }

  // Names a value, and returns the name.
  std::string Let(std::string_view type, const std::vector<Axis>& axes) {
    std::string name = absl::StrCat("x", names_++);
    Line(absl::StrCat(name, " = ", Value(type, axes, c_.Below(2))));
    return name;
  }

  void Choose(const Array& result, const std::vector<Axis>& spatial) {
    OpenLoops(spatial);
    const std::string x = Let(result.type, spatial);
    for (const std::string& arm : {"if " + Condition(spatial), std::string("else")}) {
      Open(arm);
      Line(absl::StrCat(Element(result, Names(spatial)), " = ",
                        c_.OneIn(2) ? x : Value(result.type, spatial, 1)));
      --depth_;
    }
  }

  // With lets, branches and a second accumulator.
  void ReduceByHand(const Array& result, const std::vector<Axis>& spatial,
                    const std::vector<Axis>& reducing, bool is_argument) {
    std::vector<std::string> elements = {Element(result, Names(spatial))};
    if (c_.OneIn(2))
      elements.push_back(Element(Result(result.type, spatial, true), Names(spatial)));
    const std::string first = " = " + Converted(result.type, "int32", absl::StrCat(c_.Below(3)));
    const bool starts_inside = is_argument && c_.OneIn(4);
    OpenLoops(spatial);
    for (const std::string& element : elements) {
      if (!starts_inside) Line(element + first);
    }
    std::vector<Axis> all = spatial;
    std::vector<std::string> values;
    for (const Axis& axis : reducing) {
      if (c_.OneIn(4)) values.push_back(Let(result.type, all));
      OpenLoops({axis});
      all.push_back(axis);
      if (c_.OneIn(3)) Open("if " + Condition(all));
    }
    if (starts_inside)
      Line(absl::StrCat("if ", absl::StrJoin(Names(reducing), " == 0 and "), " == 0: ", elements[0],
                        first));
    values.push_back(Let(result.type, all));
    for (const std::string& element : elements) {
      if (result.type != "bool" && c_.OneIn(6)) {
        Line(absl::Substitute(c_.From({"if $1 > $0: $0 = $1", "if $0 > $1: $0 = $1"}), element,
                              values.back()));
        continue;
      }
      const std::string other = c_.OneIn(8) ? c_.From(elements) : Load(result.type, all);
      Line(Update(
          result.type, element,
          absl::StrCat("(", c_.From(values), result.type == "bool" ? " != " : " * ", other, ")")));
    }
  }

  void Scan(const Array& result, const std::vector<Axis>& spatial) {
    OpenLoops(spatial);
    std::vector<std::string> before = Names(spatial);
    const int along = c_.Below(before.size());
    const std::string value = Value(result.type, spatial, 1);
    before[along] += " - 1";
    Line(absl::StrCat(Element(result, Names(spatial)), " = T.if_then_else(", spatial[along].name,
                      " > 0, T.max(", Element(result, before), ", ", value, "), ", value, ")"));
  }

  void Reduce(const Array& result, const std::vector<Axis>& spatial,
              const std::vector<Axis>& reducing, bool in_block, bool is_argument) {
    std::vector<Axis> all = spatial;
    all.insert(all.end(), reducing.begin(), reducing.end());
    const std::string element = Element(result, Names(spatial));
    const std::string first =
        absl::StrCat(element, " = ",
                     c_.OneIn(5) ? Load(result.type, spatial)
                                 : Converted(result.type, "int32", absl::StrCat(c_.Below(3))));
    const std::string value =
        result.type != "bool" && (is_plain_ || c_.OneIn(2))
            ? absl::StrCat(Load(result.type, all), " * ", Load(result.type, all))
            : Value(result.type, all, 1);
    const std::string update = Update(result.type, element, absl::StrCat("(", value, ")"));
    if (!in_block) {
      OpenLoops(spatial);
      if (!is_argument || !c_.OneIn(3)) Line(first);
      OpenLoops(reducing);
      return Line(update);
    }
    const std::string count =
        c_.OneIn(8) ? Element(Result("int32", spatial, is_argument), Names(spatial)) : "";
    OpenBlock(result.name, spatial, reducing);
    Open("with T.init()");
    Line(first);
    if (!count.empty()) Line(count + " = 0");
    --depth_;
    if (!count.empty()) Line(absl::StrCat(count, " = ", count, " * 2 + ", reducing[0].name));
    Line(update);
  }

  Choices& c_;
  Program program_;
  std::vector<std::string> sizes_;
  std::vector<std::string> handles_;
  std::vector<Array> results_;
  std::string header_;
  std::string body_;
  int names_ = 0;
  int stages_ = 0;
  int depth_ = 1;
  bool is_plain_ = false;  // The stage has simple indices, and reduces as a sum of products.
};

}  // namespace

Program RandomProgram(Choices& choices) { return Writer(choices).Write(); }

}  // namespace tenon::fuzz
