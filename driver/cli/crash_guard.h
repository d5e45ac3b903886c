#ifndef TENON_DRIVER_CLI_CRASH_GUARD_H_
#define TENON_DRIVER_CLI_CRASH_GUARD_H_

#include "tenon/ir/span.h"

namespace tenon::cli {

// Turns a fatal signal into a message and an exit status of 3.
void InstallCrashGuard();

// While one lives, a memory fault is the kernel's own access out of bounds, with status 1.
class KernelRunning {
 public:
  explicit KernelRunning(const Span& kernel);
  ~KernelRunning();
  KernelRunning(const KernelRunning&) = delete;
  KernelRunning& operator=(const KernelRunning&) = delete;
};

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_CRASH_GUARD_H_
