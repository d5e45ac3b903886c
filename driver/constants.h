#ifndef TENON_DRIVER_CONSTANTS_H_
#define TENON_DRIVER_CONSTANTS_H_

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
#include "tenon/driver/kernel.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"
#include "tenon/runtime/abi.h"

namespace tenon {

// Tensors on the CPU, by the names of the arguments that they are.
using Constants = std::map<std::string, const DLTensor*>;

// `func` without these arguments, which become tables in it, for Compile or CompileAheadOfTime.
// Their bytes are not copied. They must last until that has returned, and for longer if `owner`
// keeps them: the kernel then reads them where they are.
absl::StatusOr<PrimFunc> WithConstants(const PrimFunc& func, const Constants& constants,
                                       const std::shared_ptr<const void>& owner = nullptr);

// Compiles `func` for arguments that never change, such as weights. What depends on them alone is
// done now, and that includes packing them for a product. The kernel takes the other arguments, in
// their order, and holds copies of what it needs.
//
// For Vulkan the copies are on the stream of `context`, which must outlive the kernel and be the
// one that the kernel runs on.  For the CPU,
// `context` may be null.
absl::StatusOr<Kernel> CompileWithConstants(const PrimFunc& func, const Constants& constants,
                                            const LowerOptions& options,
                                            TenonContext* context = nullptr,
                                            CompileLog* log = nullptr);

}  // namespace tenon

#endif  // TENON_DRIVER_CONSTANTS_H_
