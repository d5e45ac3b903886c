#ifndef TENON_TRANSFORMS_SCHEDULE_ATTRIBUTES_H_
#define TENON_TRANSFORMS_SCHEDULE_ATTRIBUTES_H_

#include <string>
#include <string_view>
#include <variant>

#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// What a function may say about its own schedule.

// On a function, from Schedule::OffloadRest.
inline constexpr std::string_view kOffloadRestKey = "tenon.offload_rest";
// On a function: the text of steps that come before the automatic ones.
inline constexpr std::string_view kOwnScheduleKey = "tenon.schedule";
// On a function: the name of a float reduction that has been reordered already, for --strict-fp to
// refuse.
inline constexpr std::string_view kReassociatedKey = "tenon.reassociated";
// On a loop: the automatic schedule for a CPU leaves its nest as it is.
inline constexpr std::string_view kByHandKey = "tenon.by_hand";

inline const AttrValue* FindAttribute(const PrimFunc& func, std::string_view key) {
  for (const Annotation& attribute : func.attrs) {
    if (attribute.key == key) return &attribute.value;
  }
  return nullptr;
}

// Empty unless the function has that attribute, and it is text.
inline std::string_view TextAttribute(const PrimFunc& func, std::string_view key) {
  const AttrValue* value = FindAttribute(func, key);
  const auto* text = value != nullptr ? std::get_if<std::string>(&value->value) : nullptr;
  return text != nullptr ? std::string_view(*text) : std::string_view();
}

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_ATTRIBUTES_H_
