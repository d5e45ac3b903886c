#ifndef TENON_DRIVER_CLI_PROGRESS_H_
#define TENON_DRIVER_CLI_PROGRESS_H_

#include <atomic>
#include <future>
#include <ostream>
#include <string>
#include <thread>

#include "tenon/driver/lower.h"

namespace tenon::cli {

// Whether `err` is a terminal, on which a line can be drawn again.
bool IsTerminal(const std::ostream& err);

// Such as "[####        ]".
std::string BarOf(double fraction);

// A line that says how far a compilation has come. It appears once that has taken a second, and is
// wiped when the work is done. Nothing else may write to the terminal meanwhile.
class Progress {
 public:
  // `terminal` may be null, and nothing is then shown. `log` has the time that is spent already.
  Progress(std::ostream* terminal, const CompileLog& log);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // The options of a compilation that reports to this.
  LowerOptions Watching(LowerOptions options);

 private:
  void Draw(std::ostream& terminal, double seconds_before);

  std::atomic<double> fraction_lowered_ = 0;
  std::promise<void> done_;
  std::thread drawer_;
};

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_PROGRESS_H_
