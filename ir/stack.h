#ifndef TENON_IR_STACK_H_
#define TENON_IR_STACK_H_

#include <cstdint>

namespace tenon {

// On a CPU, a temporary of up to this size may be on the stack. A larger one comes from the
// context.
inline constexpr int64_t kMaxStackBytesEach = 32 << 10;

}  // namespace tenon

#endif  // TENON_IR_STACK_H_
