#ifndef TENON_RUNTIME_CONTEXT_H_
#define TENON_RUNTIME_CONTEXT_H_

#include <memory>

#include "tenon/runtime/abi.h"

namespace tenon {

// Owns a TenonContext. This target also implements the functions of abi.h.
struct ContextDeleter {
  void operator()(TenonContext* context) const { TenonContextDestroy(context); }
};
using ContextPtr = std::unique_ptr<TenonContext, ContextDeleter>;

}  // namespace tenon

#endif  // TENON_RUNTIME_CONTEXT_H_
