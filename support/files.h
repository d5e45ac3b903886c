#ifndef TENON_SUPPORT_FILES_H_
#define TENON_SUPPORT_FILES_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tenon {

// Stops reading once there is more than `max_bytes`, so that the caller can refuse it quickly.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// A file's bytes, which are read only as they are used, and stay valid while `owner` lives.
struct MappedFile {
  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

// Refuses anything but a plain file.
absl::StatusOr<MappedFile> MapFile(const std::string& path);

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
