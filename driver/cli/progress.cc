#include "tenon/driver/cli/progress.h"

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <string_view>

#include "absl/strings/str_format.h"

namespace tenon::cli {
namespace {

constexpr int kBarWidth = 24;
constexpr double kQuietSeconds = 1;
constexpr auto kRedrawTime = std::chrono::milliseconds(100);
constexpr std::string_view kWipe = "\x1b[K";

}  // namespace

bool IsTerminal(const std::ostream& err) {
  return &err == &std::cerr && isatty(STDERR_FILENO) != 0;
}

std::string BarOf(double fraction) {
  return absl::StrFormat("[%-*s]", kBarWidth,
                         std::string(static_cast<int>(fraction * kBarWidth), '#'));
}

Progress::Progress(std::ostream* terminal, const CompileLog& log) {
  if (terminal != nullptr)
    drawer_ = std::thread(&Progress::Draw, this, std::ref(*terminal), log.times.total() / 1000);
}

Progress::~Progress() {
  done_.set_value();
  if (drawer_.joinable()) drawer_.join();
}

LowerOptions Progress::Watching(LowerOptions options) {
  options.on_progress = [this](double fraction) { fraction_lowered_ = fraction; };
  return options;
}

void Progress::Draw(std::ostream& terminal, double seconds_before) {
  const auto start = std::chrono::steady_clock::now();
  const std::future<void> done = done_.get_future();
  bool has_drawn = false;
  while (done.wait_for(kRedrawTime) == std::future_status::timeout) {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    const double seconds = seconds_before + spent.count();
    if (seconds < kQuietSeconds) continue;
    const double lowered = fraction_lowered_;
    // Generating code takes about as long as lowering, and does not say how far it is.
    terminal << absl::StrFormat("%s %s, %.1f s%s\r", BarOf(lowered / 2),
                                lowered < 1 ? "compiling" : "generating code", seconds, kWipe)
             << std::flush;
    has_drawn = true;
  }
  if (has_drawn) terminal << kWipe << std::flush;
}

}  // namespace tenon::cli
