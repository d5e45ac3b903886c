#ifndef TENON_IR_MARKS_H_
#define TENON_IR_MARKS_H_

#include <string_view>

namespace tenon {

// An Attribute with this key has no body. Its value names what follows, or is empty after the last.
inline constexpr std::string_view kMarkKey = "tenon.mark";

}  // namespace tenon

#endif  // TENON_IR_MARKS_H_
