#ifndef TENON_SUPPORT_CONCURRENTLY_H_
#define TENON_SUPPORT_CONCURRENTLY_H_

#include <cstddef>

#include "absl/functional/function_ref.h"

namespace tenon {

// Calls `work` with each number below `count`, on a thread for each core that the caller may
// use. IR is immutable, so the calls may share any of it.
void Concurrently(size_t count, absl::FunctionRef<void(size_t)> work);

}  // namespace tenon

#endif  // TENON_SUPPORT_CONCURRENTLY_H_
