#ifndef TENON_SUPPORT_HELD_SIGNALS_H_
#define TENON_SUPPORT_HELD_SIGNALS_H_

#include <csignal>

namespace tenon {

// While one lives, a signal that would end the process waits, so that temporary files can be
// removed first. It holds back only this thread's, and none that the program handles or ignores.
class HeldSignals {
 public:
  HeldSignals();
  ~HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  bool is_one_waiting() const;
  // The mask that a child process should start with.
  const sigset_t& earlier_mask() const { return earlier_; }

 private:
  sigset_t held_{};
  sigset_t earlier_{};
};

}  // namespace tenon

#endif  // TENON_SUPPORT_HELD_SIGNALS_H_
