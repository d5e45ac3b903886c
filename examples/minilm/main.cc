// Prints sentence embeddings. README.md shows how to use it.

#include <chrono>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tenon/driver/profile.h"
#include "tenon/examples/minilm/checkpoint.h"
#include "tenon/examples/minilm/encoder.h"
#include "tenon/examples/minilm/machine.h"
#include "tenon/runtime/abi.h"

namespace minilm {
namespace {

constexpr std::string_view kUsage = R"(Usage: minilm FOLDER [--vulkan] [--time] [--profile]

FOLDER has config.json and model.safetensors. Each line of the input is a sentence's token ids, and
an empty line ends a batch. For each sentence it prints a line with its embedding.

  --vulkan   Run on Vulkan, and not on the CPU.
  --time     Print the milliseconds of the compilation, and after each batch those of a call.
  --profile  After each batch, print the time of each kernel on standard error.
)";
constexpr double kTimedMilliseconds = 200;
constexpr int kProfiledCalls = 9;

struct Flags {
  std::string folder;
  bool vulkan = false;
  bool time = false;
  bool profile = false;
};

double MillisecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// Empty at the end of the input.
absl::StatusOr<std::vector<Sentence>> ReadBatch(int& line_number) {
  std::vector<Sentence> batch;
  for (std::string line; std::getline(std::cin, line);) {
    ++line_number;
    Sentence sentence;
    for (const std::string_view word :
         absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty())) {
      if (!absl::SimpleAtoi(word, &sentence.emplace_back()))
        return absl::InvalidArgumentError(
            absl::StrCat("<input>:", line_number, ": error: '", word, "' is no token id"));
    }
    if (sentence.empty() && !batch.empty()) break;
    if (!sentence.empty()) batch.push_back(std::move(sentence));
  }
  return batch;
}

absl::Status Answer(const Encoder& encoder, const std::vector<Sentence>& batch, const Flags& flags,
                    TenonContext& context) {
  const absl::StatusOr<std::vector<Embedding>> embeddings = encoder.Encode(batch);
  if (!embeddings.ok()) return embeddings.status();
  for (const Embedding& embedding : *embeddings) std::cout << absl::StrJoin(embedding, " ") << "\n";
  const auto call = [&] { return encoder.Encode(batch).status(); };
  if (flags.time) {
    std::vector<double> times;
    while (times.size() < 3 || absl::c_accumulate(times, 0.0) < kTimedMilliseconds) {
      const auto start = std::chrono::steady_clock::now();
      if (absl::Status status = call(); !status.ok()) return status;
      times.push_back(MillisecondsSince(start));
    }
    absl::c_sort(times);
    std::cout << times[times.size() / 2] << " ms\n";
  }
  std::cout << std::flush;
  if (!flags.profile) return absl::OkStatus();
  const auto profile = tenon::ProfileCall(context, call, kProfiledCalls);
  if (profile.ok()) std::cerr << tenon::FormatProfile(*profile);
  return profile.status();
}

absl::Status Run(const Flags& flags) {
  absl::StatusOr<Checkpoint> checkpoint = Checkpoint::Read(flags.folder);
  if (!checkpoint.ok()) return checkpoint.status();
  const absl::StatusOr<std::unique_ptr<Machine>> opened = Machine::Open(flags.vulkan);
  if (!opened.ok()) return opened.status();
  Machine& machine = **opened;
  machine.options.profile = flags.profile;

  const auto start = std::chrono::steady_clock::now();
  const absl::StatusOr<Encoder> encoder =
      Encoder::Create(*checkpoint, machine.options, machine.context.get());
  if (!encoder.ok()) return encoder.status();
  if (flags.time) std::cout << MillisecondsSince(start) << " ms to compile\n" << std::flush;

  for (int line_number = 0;;) {
    const absl::StatusOr<std::vector<Sentence>> batch = ReadBatch(line_number);
    if (!batch.ok() || batch->empty()) return batch.status();
    if (absl::Status status = Answer(*encoder, *batch, flags, *machine.context); !status.ok())
      return status;
  }
}

}  // namespace

}  // namespace minilm

int main(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  minilm::Flags flags{.vulkan = std::erase(words, "--vulkan") > 0,
                      .time = std::erase(words, "--time") > 0,
                      .profile = std::erase(words, "--profile") > 0};
  if (words.size() != 1 || words[0].starts_with("-")) {
    std::cerr << minilm::kUsage;
    return 2;
  }
  flags.folder = words[0];
  const absl::Status status = minilm::Run(flags);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
