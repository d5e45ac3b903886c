#include "tenon/support/held_signals.h"

#include <pthread.h>

#include <array>

namespace tenon {

HeldSignals::HeldSignals() {
  sigemptyset(&held_);
  pthread_sigmask(SIG_BLOCK, nullptr, &earlier_);
  for (const int signal : std::array{SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_DFL && sigismember(&earlier_, signal) == 0)
      sigaddset(&held_, signal);
  }
  pthread_sigmask(SIG_BLOCK, &held_, nullptr);
}

HeldSignals::~HeldSignals() { pthread_sigmask(SIG_UNBLOCK, &held_, nullptr); }

bool HeldSignals::is_one_waiting() const {
  sigset_t waiting;
  sigpending(&waiting);
  sigandset(&waiting, &waiting, &held_);
  return sigisemptyset(&waiting) == 0;
}

}  // namespace tenon
