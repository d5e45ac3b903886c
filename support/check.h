#ifndef TENON_SUPPORT_CHECK_H_
#define TENON_SUPPORT_CHECK_H_

#include <string_view>

namespace tenon {

// The compiler's own mistake, where no status can be returned. It throws std::logic_error, which
// ends the process unless a host such as Python catches it. The compiler itself never does.
[[noreturn]] void FailInvariant(std::string_view what);

}  // namespace tenon

#define TENON_CHECK(...) \
  ((__VA_ARGS__) ? void() : ::tenon::FailInvariant(__FILE__ ": " #__VA_ARGS__ " does not hold"))

#endif  // TENON_SUPPORT_CHECK_H_
