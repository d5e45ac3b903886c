#ifndef TENON_EXAMPLES_MINILM_MACHINE_H_
#define TENON_EXAMPLES_MINILM_MACHINE_H_

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "tenon/driver/compile.h"
#include "tenon/runtime/context.h"
#include "tenon/runtime/vulkan/context.h"
#include "tenon/runtime/vulkan/stream.h"

namespace minilm {

// Where the model runs, and what to compile it for.
struct Machine {
  static absl::StatusOr<std::unique_ptr<Machine>> Open(bool on_vulkan);

  tenon::LowerOptions options;
  tenon::ContextPtr context;
  std::optional<tenon::vulkan::Stream> stream;
  std::optional<tenon::vulkan::ContextStream> context_stream;
};

}  // namespace minilm

#endif  // TENON_EXAMPLES_MINILM_MACHINE_H_
