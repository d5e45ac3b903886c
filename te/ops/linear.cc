#include "tenon/te/ops/linear.h"

#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/operation.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {
namespace {

// What "..." becomes, so that each dimension or run of them is one character.
constexpr char kEllipsis = '.';

struct Equation {
  static absl::StatusOr<Equation> Parse(std::string_view text) {
    const std::string spaced = absl::StrReplaceAll(text, {{" ", ""}, {"...", " "}});
    const std::vector<std::string> sides = absl::StrSplit(spaced, "->");
    Equation equation{absl::StrSplit(sides[0], ','), sides.size() > 1 ? sides[1] : ""};
    std::vector<std::string*> terms = {&equation.output};
    for (std::string& input : equation.inputs) terms.push_back(&input);
    for (std::string* term : terms) {
      if (sides.size() > 2 || absl::c_count(*term, ' ') > 1 ||
          !absl::c_all_of(*term,
                          [](char label) { return label == ' ' || absl::ascii_isalpha(label); }))
        return Refusal("cannot read '", text,
                       "': each term must be letters, and at most one '...'");
      absl::c_replace(*term, ' ', kEllipsis);
    }
    if (sides.size() > 1) return equation;
    // The labels that occur once, in order, after the ellipsis.
    std::string all = absl::StrJoin(equation.inputs, "");
    absl::c_sort(all);
    if (all.starts_with(kEllipsis)) equation.output = kEllipsis;
    for (const char label : all) {
      if (label != kEllipsis && absl::c_count(all, label) == 1) equation.output += label;
    }
    return equation;
  }

  std::vector<std::string> inputs;
  std::string output;
};

// For each label, its extents or its indices: one for a letter, and any number for the ellipsis.
using ByLabel = std::map<char, Values>;

// Shares out a shape, or indices, among a term's labels. Requires: the right number.
std::vector<Values> Cut(const Values& values, const std::string& term) {
  std::vector<Values> parts;
  auto next = values.begin();
  for (const char label : term) {
    const auto start =
        std::exchange(next, next + (label == kEllipsis ? values.size() + 1 - term.size() : 1));
    parts.emplace_back(start, next);
  }
  return parts;
}

absl::StatusOr<ByLabel> ExtentsByLabel(const Equation& equation, const Tensors& operands) {
  if (equation.inputs.size() != operands.size())
    return Refusal("its equation has ", equation.inputs.size(), " operand(s), but it is given ",
                   operands.size());
  ByLabel extents = {{kEllipsis, {}}};
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::string& term = equation.inputs[i];
    const int letters = term.size() - absl::c_count(term, kEllipsis);
    if (letters == term.size() ? operands[i].rank() != letters : operands[i].rank() < letters)
      return Refusal(Described(operands[i]), ", but must have ",
                     letters == term.size() ? "" : "at least ", letters, " dimension(s)");
    const std::vector<Shape> parts = Cut(operands[i].shape(), term);
    for (size_t d = 0; d < term.size(); ++d) {
      Shape& known = extents.try_emplace(term[d], parts[d]).first->second;
      if (term[d] == kEllipsis) {
        known = TENON_TRY(BroadcastShape({known, parts[d]}));
      } else if (!IsSame(known[0], parts[d][0])) {
        return AxisError(term.substr(d, 1), Refusal("its extent is ", Describe(known[0].expr()),
                                                    ", but ", Described(operands[i])));
      }
    }
  }
  return extents;
}

}  // namespace

Tensor Einsum(std::string_view equation, const Tensors& operands, std::optional<DataType> dtype,
              const std::string& name) {
  return Define(name, operands, [&]() -> absl::StatusOr<Tensor> {
    const Equation parsed = TENON_TRY(Equation::Parse(equation));
    const ByLabel extents = TENON_TRY(ExtentsByLabel(parsed, operands));
    Shape shape;
    for (const char label : parsed.output) {
      if (!extents.contains(label) || absl::c_count(parsed.output, label) > 1)
        return AxisError(std::string(1, label),
                         Refusal("it must be in an operand, and in the result just once"));
      shape.insert(shape.end(), extents.at(label).begin(), extents.at(label).end());
    }
    ByLabel indices = {{kEllipsis, {}}};
    Axes axes;
    for (const auto& [label, own] : extents) {
      if (absl::c_linear_search(parsed.output, label)) continue;
      for (const Value& extent : own)
        indices[label].push_back(axes.emplace_back(
            ReduceAxis(extent, label == kEllipsis ? "rest" : std::string(1, label))));
    }
    const auto product = [&](const Indices& result, DataType type) {
      const std::vector<Indices> parts = Cut(result, parsed.output);
      for (size_t d = 0; d < parts.size(); ++d) indices[parsed.output[d]] = parts[d];
      std::optional<Value> value;
      for (size_t i = 0; i < operands.size(); ++i) {
        const std::string& term = parsed.inputs[i];
        const std::vector<Shape> shapes = Cut(operands[i].shape(), term);
        Indices own;
        for (size_t d = 0; d < term.size(); ++d)
          absl::c_copy(term[d] == kEllipsis ? BroadcastIndices(shapes[d], indices[term[d]])
                                            : indices[term[d]],
                       std::back_inserter(own));
        const Value factor = te::Cast(type, operands[i](own));
        value = value ? *value * factor : factor;
      }
      return *value;
    };
    const DataType type = dtype.value_or(operands[0].dtype());
    if (axes.empty())
      return Compute(shape, [&](const Indices& i) { return product(i, type); }, name);
    return Accumulate(shape, type, axes, product, name);
  });
}

Tensor Matmul(const Tensor& a, const Tensor& b, std::optional<DataType> dtype,
              const std::string& name) {
  const bool has_rows = a.rank() != 1;
  const bool has_columns = b.rank() != 1;
  return Einsum(absl::StrCat(has_rows ? "...ik," : "k,", has_columns ? "...kj->..." : "k->...",
                             has_rows ? "i" : "", has_columns ? "j" : ""),
                {a, b}, dtype, name);
}

Tensor Dense(const Tensor& x, const Tensor& weights, std::optional<DataType> dtype,
             const std::string& name) {
  return Einsum("...k,jk->...j", {x, weights}, dtype, name);
}

}  // namespace tenon::te::ops
