#ifndef TENON_IR_FIELDS_H_
#define TENON_IR_FIELDS_H_

#include <cstddef>
#include <tuple>

namespace tenon {

// Every node lists its fields once, in a static Fields(), in the order that
// they come into scope. Visiting, rewriting, equality and hashing derive from
// that list. A field is a member pointer, or one wrapped in a marker below.

// Marks a field that brings its variables or buffers into scope.
template <class Member>
struct Defines {
  explicit constexpr Defines(Member member) : member(member) {}
  Member member;
};

// Marks a field that is carried along but never compared, such as a name.
template <class Member>
struct Cosmetic {
  explicit constexpr Cosmetic(Member member) : member(member) {}
  Member member;
};

template <class T>
concept HasFields = requires { T::Fields(); };

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIsA<Template<Args...>, Template> = true;

namespace internal {

struct AnyMember {
  template <class T>
  operator T() const;
};

template <class Node, class... Members>
constexpr size_t CountMembers() {
  if constexpr (requires { Node{Members{}..., AnyMember{}}; }) {
    return CountMembers<Node, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

}  // namespace internal

// Calls `visit(member, defines)` for each field of Node that has a meaning.
template <HasFields Node, class Visit>
void ForEachField(Visit visit) {
  static_assert(internal::CountMembers<Node>() <= std::tuple_size_v<decltype(Node::Fields())>,
                "a member is missing from Fields()");
  const auto one = [&]<class Field>(Field field) {
    if constexpr (kIsA<Field, Defines>) {
      visit(field.member, true);
    } else if constexpr (!kIsA<Field, Cosmetic>) {
      visit(field, false);
    }
  };
  std::apply([&](auto... fields) { (one(fields), ...); }, Node::Fields());
}

}  // namespace tenon

#endif  // TENON_IR_FIELDS_H_
