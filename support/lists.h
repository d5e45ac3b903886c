#ifndef TENON_SUPPORT_LISTS_H_
#define TENON_SUPPORT_LISTS_H_

#include <functional>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/support/try.h"

namespace tenon {

// What `make`, a function or a member, gives for each of `items` in turn: as a T, if one is named.
//
//   std::vector<Var> vars = Map(loops, &For::var);
template <class T = void, class Items, class Make>
auto Map(Items&& items, Make make) {
  using Made = std::decay_t<std::invoke_result_t<Make, decltype(*std::begin(items))>>;
  std::vector<std::conditional_t<std::is_void_v<T>, Made, T>> made;
  made.reserve(std::size(items));
  for (auto&& item : items) made.push_back(std::invoke(make, item));
  return made;
}

// The same where `make` gives a StatusOr. It stops at the first error.
template <class Items, class Make>
auto TryMap(const Items& items, Make make)
    -> absl::StatusOr<std::vector<typename decltype(make(*std::begin(items)))::value_type>> {
  std::vector<typename decltype(make(*std::begin(items)))::value_type> made;
  made.reserve(std::size(items));
  for (const auto& item : items) made.push_back(TENON_TRY(make(item)));
  return made;
}

// The items of `first`, and then those of `second`.
template <class T>
std::vector<T> Joined(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The items for which `is_unwanted` does not hold.
template <class T, class Test>
std::vector<T> Without(std::vector<T> items, Test is_unwanted) {
  std::erase_if(items, is_unwanted);
  return items;
}

}  // namespace tenon

#endif  // TENON_SUPPORT_LISTS_H_
