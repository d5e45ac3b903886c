#ifndef TENON_TESTS_BACKENDS_H_
#define TENON_TESTS_BACKENDS_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tenon/driver/call.h"
#include "tenon/driver/device.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"

namespace tenon {

// Every way to run compiled code, with Vulkan under the validation layer.
class Backends {
 public:
  struct Backend {
    std::string name;
    LowerOptions options;
  };

  Backends();

  const std::vector<Backend>& all() const { return all_; }
  // Options for the Vulkan device as it is.
  LowerOptions OnVulkan() const;
  VulkanRunner& vulkan() { return *vulkan_; }

  // Compiles and runs, and leaves the results in `call`.
  absl::Status Run(const PrimFunc& func, const LowerOptions& options, CallData& call);
  // The outputs' text after a run on seeded inputs, or the error.
  std::string Outcome(const PrimFunc& func, const LowerOptions& options);

  // Checks that the interpreter and every back end give this text.
  void ExpectEverywhere(const PrimFunc& func, std::string_view expected);
  // Checks that every back end agrees with the interpreter on seeded inputs.
  void ExpectAgreement(const PrimFunc& func, CallData::Given given = {});

 private:
  std::unique_ptr<VulkanRunner> vulkan_;
  std::vector<Backend> all_;
};

}  // namespace tenon

#endif  // TENON_TESTS_BACKENDS_H_
