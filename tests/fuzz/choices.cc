#include "tenon/tests/fuzz/choices.h"

#include <bit>
#include <random>

namespace tenon::fuzz {

Choices::Tape Choices::FromSeed(uint64_t seed) {
  std::mt19937_64 random(seed);
  Tape tape(2048);
  for (uint32_t& choice : tape) choice = random();
  return tape;
}

int Choices::Below(size_t limit) {
  return made_.emplace_back(made_.size() < tape_.size() ? tape_[made_.size()] % limit : 0);
}

Choices::Tape Shrink(Choices::Tape tape, absl::FunctionRef<bool(const Choices::Tape&)> still_fails,
                     int max_attempts) {
  const auto accept = [&](const Choices::Tape& smaller) {
    const bool is_better = smaller != tape && max_attempts-- > 0 && still_fails(smaller);
    if (is_better) tape = smaller;
    return is_better;
  };
  for (Choices::Tape before; before != tape && max_attempts > 0;) {
    before = tape;
    for (size_t run = std::bit_floor(tape.size()); run > 0; run /= 2) {
      for (size_t at = 0; at + run <= tape.size();) {
        Choices::Tape zeroed = tape;
        std::fill_n(zeroed.begin() + at, run, 0);
        Choices::Tape cut = tape;
        cut.erase(cut.begin() + at, cut.begin() + at + run);
        if (accept(cut)) continue;
        accept(zeroed);
        at += run;
      }
    }
  }
  return tape;
}

}  // namespace tenon::fuzz
