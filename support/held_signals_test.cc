#include "tenon/support/held_signals.h"

#include <csignal>
#include <cstdio>

#include "gtest/gtest.h"

namespace tenon {
namespace {

void Interrupt() {
  const HeldSignals held;
  const bool was_waiting = held.is_one_waiting();
  std::raise(SIGTERM);
  if (!was_waiting && held.is_one_waiting()) std::fputs("cleaned up", stderr);
}

TEST(HeldSignalsDeathTest, ASignalEndsTheProcessOnlyAfterTheScope) {
  EXPECT_EXIT(Interrupt(), testing::KilledBySignal(SIGTERM), "cleaned up");
}

}  // namespace
}  // namespace tenon
