// The differential fuzzer: fuzz cpu|vulkan|large FIRST_SEED CASES [SHRINK_ATTEMPTS
// [COMPILE_SECONDS]]
//
// Cases run in a child process, so that a crash or a hang is a finding like any other.

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "tenon/tests/fuzz/choices.h"
#include "tenon/tests/fuzz/fuzz_case.h"
#include "tenon/tests/fuzz/pipeline_case.h"
#include "tenon/tests/fuzz/steps.h"

namespace tenon::fuzz {
namespace {

// Room for a sanitizer on a busy machine.
constexpr int kSecondsPerCase = 300;
constexpr int kCasesPerChild = 500;
constexpr int kMaxFindings = 20;

// What a child leaves for its parent, even if it dies.
struct Board {
  StepCounts counts;
  PipelineCounts pipelines;
  uint64_t seed = 0;
  int64_t too_large = 0;
  size_t choices_made = 0;
  std::array<char, 1 << 16> description{};
  std::array<char, 1 << 13> fault{};
};

template <size_t kSize>
void Append(std::array<char, kSize>& text, const std::string& more) {
  const size_t used = std::strlen(text.data());
  std::snprintf(text.data() + used, kSize - used, "%s\n", more.c_str());
}

class Fuzzer {
 public:
  Fuzzer(std::string_view mode, double compile_seconds)
      : mode_(mode),
        compile_seconds_(compile_seconds),
        board_(new (mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                         -1, 0)) Board) {}

  // Returns whether every case passed.
  bool Run(uint64_t first, uint64_t count, int shrink_attempts) {
    int findings = 0;
    for (board_->seed = first; board_->seed < first + count && findings < kMaxFindings;) {
      const uint64_t end = std::min(first + count, board_->seed + kCasesPerChild);
      const std::string fault = InChild([&](CaseRunner& runner) {
        while (board_->seed < end && RunCase(runner, Choices::FromSeed(board_->seed)))
          ++board_->seed;
      });
      if (fault.empty()) continue;
      ++findings;
      Report(fault, shrink_attempts);
      ++board_->seed;
    }
    std::cout << (mode_ == "large" ? board_->pipelines.Report() : board_->counts.Report())
              << board_->seed - first << " cases, " << board_->too_large
              << " too large for the device, " << findings << " faults\n";
    return findings == 0;
  }

 private:
  bool RunCase(CaseRunner& runner, Choices::Tape tape) {
    alarm(kSecondsPerCase);
    board_->description[0] = '\0';
    Choices choices(std::move(tape));
    const auto describe = [&](const std::string& text) {
      Append(board_->description, text);
      board_->choices_made = choices.made().size();
    };
    const absl::Status status =
        mode_ == "large" ? RunPipeline(choices, compile_seconds_, board_->pipelines, describe)
                         : runner.Run(choices, board_->counts, describe);
    board_->choices_made = choices.made().size();
    board_->too_large += absl::IsResourceExhausted(status);
    if (status.ok() || absl::IsResourceExhausted(status)) return true;
    Append(board_->fault, std::string(status.message()));
    return false;
  }

  // Returns the fault, or nothing.
  std::string InChild(absl::FunctionRef<void(CaseRunner&)> work) {
    board_->fault[0] = '\0';
    std::cout.flush();
    const pid_t child = fork();
    if (child == 0) {
      CaseRunner runner(mode_ == "vulkan");
      work(runner);
      std::_Exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (status == 0) return board_->fault.data();
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "a hang\n" : "a crash\n";
  }

  void Report(std::string fault, int shrink_attempts) {
    const Board found = *board_;
    std::string description = found.description.data();
    const std::string kind = fault.substr(0, fault.find('\n'));
    Choices::Tape tape = Choices::FromSeed(found.seed);
    if (kind != "a crash") tape.resize(found.choices_made);
    Shrink(
        tape,
        [&](const Choices::Tape& smaller) {
          const std::string again = InChild([&](CaseRunner& runner) { RunCase(runner, smaller); });
          if (!again.starts_with(kind)) return false;
          fault = again;
          description = board_->description.data();
          return true;
        },
        kind == "a hang" ? 0 : shrink_attempts);
    *board_ = found;
    std::cout << "=== Seed " << found.seed << ": " << fault << "\n" << description;
  }

  std::string_view mode_;
  double compile_seconds_;
  Board* board_;
};

}  // namespace
}  // namespace tenon::fuzz

int main(int argc, char** argv) {
  const std::vector<std::string_view> words(argv + 1, argv + argc);
  uint64_t first = 0;
  uint64_t count = 0;
  int shrink_attempts = 600;
  double compile_seconds = 5;
  if (words.size() < 3 || words.size() > 5 ||
      (words[0] != "cpu" && words[0] != "vulkan" && words[0] != "large") ||
      !absl::SimpleAtoi(words[1], &first) || !absl::SimpleAtoi(words[2], &count) ||
      (words.size() > 3 && !absl::SimpleAtoi(words[3], &shrink_attempts)) ||
      (words.size() > 4 && !absl::SimpleAtod(words[4], &compile_seconds))) {
    std::cerr
        << "usage: fuzz cpu|vulkan|large FIRST_SEED CASES [SHRINK_ATTEMPTS [COMPILE_SECONDS]]\n";
    return 2;
  }
  return tenon::fuzz::Fuzzer(words[0], compile_seconds).Run(first, count, shrink_attempts) ? 0 : 1;
}
