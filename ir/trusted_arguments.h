#ifndef TENON_IR_TRUSTED_ARGUMENTS_H_
#define TENON_IR_TRUSTED_ARGUMENTS_H_

#include <string_view>

namespace tenon {

// On a lowered function: how many of its last arguments the compiler supplies itself, with a fixed
// layout and memory of their own. The entry does not check those. No script may have this key.
inline constexpr std::string_view kTrustedArgumentsKey = "tenon.trusted_arguments";

}  // namespace tenon

#endif  // TENON_IR_TRUSTED_ARGUMENTS_H_
