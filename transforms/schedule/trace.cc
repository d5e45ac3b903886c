#include "tenon/transforms/schedule/trace.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

using Operand = Trace::Operand;

std::string PythonString(std::string_view text) {
  return ToScript(Expr(StringConstant{std::string(text)}));
}

}  // namespace

void Trace::Add(const PrimFunc& func, std::string_view step, const std::vector<Operand>& arguments,
                const std::vector<Item>& results, bool gives_list) {
  std::vector<std::string> texts;
  for (const auto& [items, keyword, is_list] : arguments) {
    const std::string joined = absl::StrJoin(
        items, ", ", [&](std::string* out, const Item& item) { out->append(NameOf(func, item)); });
    if (is_list || !items.empty())
      texts.push_back(absl::StrCat(keyword, keyword.empty() ? "" : "=", is_list ? "[" : "", joined,
                                   is_list ? "]" : ""));
  }
  std::vector<std::string> names(results.size());
  absl::c_transform(results, names.begin(), [&](const Item& item) { return NewName(item); });
  AddLine(names, gives_list, absl::StrCat(step, "(", absl::StrJoin(texts, ", "), ")"));
}

std::string Trace::Define(PrimFunc func, std::string_view role) {
  func.name = absl::StrCat(role, names_made_++);
  absl::StrAppend(&lines_, "\n", ToScript(func), "\n");
  return func.name;
}

void Trace::AddLine(const std::vector<std::string>& names, bool is_list, std::string_view call) {
  absl::StrAppend(&lines_, absl::StrJoin(names, ", "), is_list && names.size() == 1 ? "," : "",
                  names.empty() ? "" : " = ", "sch.", call, "\n");
}

std::string Trace::NewName(const Item& item) {
  const auto* loop = std::get_if<Var>(&item);
  return (loop != nullptr ? loops_[*loop] : blocks_[std::get<BlockRef>(item).name]) =
             absl::StrCat(loop != nullptr ? "l" : "b", names_made_++);
}

std::string Trace::NameOf(const PrimFunc& func, const Item& item) {
  if (const auto* loop = std::get_if<Var>(&item)) {
    if (!loops_.contains(*loop)) LookUp(func, *loop);
    return loops_.at(*loop);
  }
  const auto* block = std::get_if<BlockRef>(&item);
  if (block == nullptr) return std::get<std::string>(item);
  if (!blocks_.contains(block->name))
    AddLine({NewName(item)}, false, absl::StrCat("get_block(", PythonString(block->name), ")"));
  return blocks_.at(block->name);
}

void Trace::LookUp(const PrimFunc& func, const Var& loop) {
  const std::vector<std::string> inside = BlocksIn(PathToLoop(func, loop)->back());
  if (inside.empty()) {
    const std::vector<Var> namesakes = LoopsNamed(func, loop.name());
    return AddLine({NewName(loop)}, false,
                   absl::StrCat("get_loop(", PythonString(loop.name()), ", ",
                                absl::c_find(namesakes, loop) - namesakes.begin(), ")"));
  }
  const std::string block = NameOf(func, BlockRef{inside[0]});
  const Path path = *PathToBlock(func, inside[0]);
  std::vector<std::string> names;
  for (const For* each : LoopsOn(WithinBlock(path)))
    names.push_back(loops_.contains(each->var) ? "_" : NewName(each->var));
  AddLine(names, true, absl::StrCat("get_loops(", block, ")"));
}

namespace operands {

Operand Arg(const Var& loop, std::string keyword) { return {{loop}, std::move(keyword)}; }
Operand Arg(const std::string& block) { return {{Trace::BlockRef{block}}}; }
Operand Arg(const std::variant<std::string, Var>& block_or_loop) {
  return std::visit([](const auto& each) { return Arg(each); }, block_or_loop);
}
Operand Arg(const Buffer& buffer) { return Text(buffer->name); }
Operand Arg(const std::vector<Var>& loops, std::string keyword) {
  const bool is_list = !keyword.empty() && !loops.empty();
  return {{loops.begin(), loops.end()}, std::move(keyword), is_list};
}
Operand Arg(const std::vector<std::optional<int64_t>>& factors, std::string keyword) {
  Operand list{{}, std::move(keyword), true};
  for (const std::optional<int64_t>& factor : factors)
    list.items.emplace_back(factor ? absl::StrCat(*factor) : "None");
  return list;
}
Operand Python(std::string text, std::string keyword) {
  return {{std::move(text)}, std::move(keyword)};
}
Operand Text(std::string_view text, std::string keyword) {
  return Python(PythonString(text), std::move(keyword));
}
Operand Number(int64_t number, std::string keyword) {
  return Python(absl::StrCat(number), std::move(keyword));
}
Operand Switch(bool is_on, std::string keyword) {
  return is_on ? Python("True", std::move(keyword)) : Operand();
}

}  // namespace operands

}  // namespace tenon
