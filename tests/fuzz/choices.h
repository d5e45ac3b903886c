#ifndef TENON_TESTS_FUZZ_CHOICES_H_
#define TENON_TESTS_FUZZ_CHOICES_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

namespace tenon::fuzz {

// The source of every decision in a fuzzer case. It keeps them on a tape, so that a case can be
// replayed, and shrunk by editing the tape. By convention 0 is the simplest choice.
class Choices {
 public:
  using Tape = std::vector<uint32_t>;

  // The tape that a seed stands for.
  static Tape FromSeed(uint64_t seed);
  // Past the end of the tape, every choice is 0.
  explicit Choices(Tape tape) : tape_(std::move(tape)) {}

  int Below(size_t limit);
  // False is the simpler answer.
  bool OneIn(int odds) { return Below(odds) == odds - 1; }
  template <class Items>
  auto From(const Items& items) {
    return *(std::begin(items) + Below(std::size(items)));
  }
  template <class T>
  T From(std::initializer_list<T> items) {
    return items.begin()[Below(items.size())];
  }

  // The choices so far.
  const Tape& made() const { return made_; }

 private:
  Tape tape_;
  Tape made_;
};

// The shortest and smallest tape that it finds on which `still_fails` holds.
Choices::Tape Shrink(Choices::Tape tape, absl::FunctionRef<bool(const Choices::Tape&)> still_fails,
                     int max_attempts);

}  // namespace tenon::fuzz

#endif  // TENON_TESTS_FUZZ_CHOICES_H_
