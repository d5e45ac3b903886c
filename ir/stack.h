#ifndef TENON_IR_STACK_H_
#define TENON_IR_STACK_H_

#include <cstdint>

namespace tenon {

// On a CPU, temporaries go on the stack within these limits, and otherwise come from the context.
// They let a call run on a thread with a stack of 64 KiB.
inline constexpr int64_t kMaxStackBytesEach = 16 << 10;
inline constexpr int64_t kMaxStackBytes = 32 << 10;

}  // namespace tenon

#endif  // TENON_IR_STACK_H_
