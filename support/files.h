#ifndef TENON_SUPPORT_FILES_H_
#define TENON_SUPPORT_FILES_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tenon {

// Stops reading once there is more than `max_bytes`, so that the caller can refuse it quickly.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Through links and other spellings of a path too. The file need not exist yet.
bool AreSameFile(const std::string& a, const std::string& b);

struct OutputFile {
  std::string path;
  std::string bytes;
  bool is_executable = false;
};

// Writes each beside its destination, and moves them into place only once all are
// whole. A failure leaves what was there before, and an interruption leaves nothing half-written.
absl::Status WriteFiles(const std::vector<OutputFile>& files);

}  // namespace tenon

#endif  // TENON_SUPPORT_FILES_H_
