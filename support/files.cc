#include "tenon/support/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/held_signals.h"
#include "tenon/support/try.h"

namespace tenon {

namespace {

namespace fs = std::filesystem;

absl::Status FileError(std::string_view path, std::string_view verb, int error = errno) {
  return Diagnostic{.message = absl::StrCat("cannot ", verb, " it: ", std::strerror(error)),
                    .place = {std::string(path)}}
      .ToStatus();
}

bool IsStream(const std::string& path) {
  std::error_code error;
  return fs::is_other(path, error);
}

absl::Status WriteAndClose(int descriptor, const OutputFile& file) {
  if (descriptor < 0) return FileError(file.path, "write");
  absl::Status status;
  for (std::string_view rest = file.bytes; !rest.empty() && status.ok();) {
    const ssize_t written = write(descriptor, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) status = FileError(file.path, "write");
    if (written > 0) rest.remove_prefix(written);
  }
  if (close(descriptor) != 0) status.Update(FileError(file.path, "write"));
  return status;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError(path, "read");
  const absl::Cleanup closer = [&] { close(descriptor); };
  std::string bytes;
  // Growing would hold a large file twice for a moment.
  if (struct stat status{}; fstat(descriptor, &status) == 0)
    bytes.reserve(std::min<size_t>(status.st_size, max_bytes));
  for (std::vector<char> chunk(1 << 20); bytes.size() <= max_bytes;) {
    const ssize_t count = read(descriptor, chunk.data(), chunk.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return FileError(path, "read");
    if (count > 0) bytes.append(chunk.data(), count);
  }
  return bytes;
}

absl::StatusOr<MappedFile> MapFile(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for its writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return FileError(path, "read");
  const absl::Cleanup closer = [&] { close(descriptor); };
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return FileError(path, "read");
  if (!S_ISREG(status.st_mode))
    return FileError(path, "read", S_ISDIR(status.st_mode) ? EISDIR : ESPIPE);
  const size_t size = status.st_size;
  if (size == 0) return MappedFile();
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) return FileError(path, "read");
  return MappedFile{std::shared_ptr<void>(start, [size](void* memory) { munmap(memory, size); }),
                    {static_cast<const char*>(start), size}};
}

bool AreSameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  return fs::equivalent(a, b, error) || (!resolved(a).empty() && resolved(a) == resolved(b));
}

absl::Status WriteFiles(const std::vector<OutputFile>& files) {
  // A pipe may wait for its reader for ever, and Ctrl-C must still end that.
  std::optional<HeldSignals> held;
  if (absl::c_none_of(files, [](const OutputFile& file) { return IsStream(file.path); }))
    held.emplace();
  std::vector<std::pair<std::string, fs::path>> moves;
  const absl::Cleanup remover = [&] {
    for (const auto& [temporary, destination] : moves) unlink(temporary.c_str());
  };
  std::vector<const OutputFile*> streams;
  for (const OutputFile& file : files) {
    std::error_code error;
    const fs::file_status status = fs::status(file.path, error);
    if (fs::is_directory(status)) return FileError(file.path, "write", EISDIR);
    if (IsStream(file.path)) {
      streams.push_back(&file);
      continue;
    }
    // Through a symbolic link, and not over it.
    const fs::path destination =
        fs::exists(status) ? fs::canonical(file.path, error) : fs::path(file.path);
    const std::string temporary =
        destination.parent_path() / absl::StrCat(".tenon-", getpid(), "-", moves.size());
    const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                file.is_executable ? 0777 : 0666);
    if (descriptor >= 0) moves.emplace_back(temporary, destination);
    TENON_TRY(WriteAndClose(descriptor, file));
    if (fs::exists(status)) fs::permissions(temporary, status.permissions(), error);
  }
  for (const OutputFile* file : streams)
    TENON_TRY(WriteAndClose(open(file->path.c_str(), O_WRONLY | O_CLOEXEC), *file));
  for (const auto& [temporary, destination] : moves) {
    if (std::rename(temporary.c_str(), destination.c_str()) != 0)
      return FileError(destination.string(), "write");
  }
  return absl::OkStatus();
}

}  // namespace tenon
