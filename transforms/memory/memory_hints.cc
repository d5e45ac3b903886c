#include "tenon/transforms/memory/memory_hints.h"

#include <utility>
#include <variant>

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/entry_checks.h"

namespace tenon {

void AddHint(Annotations& annotations, std::string_view key, const MemoryHint& hint) {
  std::vector<AttrValue> items = {{hint.buffer}};
  for (const int64_t number : hint.numbers) items.push_back({Index(number)});
  auto entry =
      absl::c_find_if(annotations, [&](const Annotation& each) { return each.key == key; });
  if (entry == annotations.end()) entry = annotations.insert(entry, {std::string(key)});
  if (!std::holds_alternative<std::vector<AttrValue>>(entry->value.value))
    entry->value.value = std::vector<AttrValue>();
  std::get<std::vector<AttrValue>>(entry->value.value).push_back({std::move(items)});
}

std::vector<MemoryHint> HintsIn(const Annotations& annotations, std::string_view key,
                                size_t count) {
  const auto items_of = [](const AttrValue& list) {
    const auto* items = std::get_if<std::vector<AttrValue>>(&list.value);
    return items != nullptr ? *items : std::vector<AttrValue>();
  };
  std::vector<MemoryHint> hints;
  for (const Annotation& entry : annotations) {
    for (const AttrValue& each :
         entry.key == key ? items_of(entry.value) : std::vector<AttrValue>()) {
      MemoryHint hint;
      for (const AttrValue& item : items_of(each)) {
        if (const auto* name = std::get_if<std::string>(&item.value)) hint.buffer = *name;
        const auto* expr = std::get_if<Expr>(&item.value);
        const int64_t number = expr != nullptr ? AsInt(*expr).value_or(-1) : -1;
        if (number >= 0 && number <= kMaxSize) hint.numbers.push_back(number);
      }
      if (hint.numbers.size() == count) hints.push_back(std::move(hint));
    }
  }
  return hints;
}

}  // namespace tenon
