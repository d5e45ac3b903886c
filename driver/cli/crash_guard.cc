#include "tenon/driver/cli/crash_guard.h"

#include <signal.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <string>

namespace tenon::cli {

namespace {

// A global, because a signal handler takes no argument of the program's own.
std::atomic<const char*> kernel_fault_message = nullptr;
// Not on the heap, which a wild kernel is likely to have overwritten.
char kernel_fault_text[2048];

void Report(int /*signal*/) {
  const char* kernel_fault = kernel_fault_message;
  const char* message = kernel_fault != nullptr
                            ? kernel_fault
                            : "tenon: internal error; please report it with your script\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message, std::strlen(message));
  _exit(kernel_fault != nullptr ? 1 : 3);
}

}  // namespace

void InstallCrashGuard() {
  // A stack of its own, in case the real one is what ran out.
  static char stack[1 << 16];
  const stack_t alternate{.ss_sp = stack, .ss_flags = 0, .ss_size = sizeof(stack)};
  sigaltstack(&alternate, nullptr);
  struct sigaction action = {};
  action.sa_handler = Report;
  action.sa_flags = SA_ONSTACK;
  for (const int fatal : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE})
    sigaction(fatal, &action, nullptr);
  // A write past the limit on file sizes then fails with an error, and its file is cleaned up.
  signal(SIGXFSZ, SIG_IGN);
}

KernelRunning::KernelRunning(const Span& kernel) {
  const std::string message =
      FormatDiagnostic(kernel, "error", "the kernel went outside its buffers",
                       "--target interp shows which access does");
  std::snprintf(kernel_fault_text, sizeof(kernel_fault_text), "%s\n", message.c_str());
  kernel_fault_message = kernel_fault_text;
}

KernelRunning::~KernelRunning() { kernel_fault_message = nullptr; }

}  // namespace tenon::cli
