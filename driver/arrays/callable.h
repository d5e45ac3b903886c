#ifndef TENON_DRIVER_ARRAYS_CALLABLE_H_
#define TENON_DRIVER_ARRAYS_CALLABLE_H_

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/driver/arrays/prototype.h"
#include "tenon/driver/kernel.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"
#include "tenon/transforms/normalize/argument_layouts.h"

namespace tenon {

// A kernel that takes arrays with any strides. Compact ones go straight to its code. For others it
// compiles a variant on first use, or where it cannot, works on compact copies. Any thread may call
// it.
class Callable {
 public:
  // Where variants come from.
  struct Source {
    PrimFunc func;
    std::function<absl::StatusOr<Kernel>(const PrimFunc&)> compile;  // If null, there are none.
  };

  Callable(Prototype prototype, Kernel kernel, Source source = {});
  Callable(const Callable&) = delete;
  Callable& operator=(const Callable&) = delete;
  ~Callable();

  const Prototype& prototype() const { return prototype_; }

  // Where `context` has a stream, arrays on the CPU are copied to its device and back.
  //
  // Requires: each argument is of its parameter's kind, and no tensor is null.
  absl::Status Run(std::span<const Argument> arguments, TenonContext* context) const;

 private:
  // Variants are only ever added, with no lock that a fork could leave taken.
  struct Variant {
    ArgumentLayouts layouts;
    absl::StatusOr<Kernel> kernel;
    const Variant* next;
  };

  absl::Status RunStrided(std::span<const Argument> arguments, TenonContext* context) const;
  // Null if there can be none.
  absl::StatusOr<const Kernel*> VariantFor(const ArgumentLayouts& layouts) const;
  absl::Status RunOnCopies(const Kernel& kernel, std::vector<Argument> arguments,
                           const std::vector<bool>& is_copied, TenonContext* context) const;

  Prototype prototype_;
  Kernel kernel_;
  Source source_;
  std::vector<bool> is_free_in_layout_;
  mutable std::atomic<const Variant*> variants_ = nullptr;
};

}  // namespace tenon

#endif  // TENON_DRIVER_ARRAYS_CALLABLE_H_
