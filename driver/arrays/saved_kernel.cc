#include "tenon/driver/arrays/saved_kernel.h"

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/crc/crc32c.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/script/printer.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

constexpr std::string_view kMagic = "tenon kernel\n";
constexpr uint32_t kFormat = 1;

// The first fields. The name of each parameter follows them, and then each constant.
enum Field : uint8_t {
  kKind,
  kTarget,
  kCpuName,
  kCpuFeatures,
  kScript,
  kWritten,
  kReturned,
  kCode,
  kFixedFields
};

// Tenon runs only on little-endian machines, so a number is stored as it is in memory.
template <class Number>
std::string_view BytesOf(const Number& number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

template <class Number>
std::optional<Number> Take(std::string_view& bytes) {
  Number number;
  if (bytes.size() < sizeof(number)) return std::nullopt;
  bytes.copy(reinterpret_cast<char*>(&number), sizeof(number));
  bytes.remove_prefix(sizeof(number));
  return number;
}

uint32_t ChecksumOf(std::string_view bytes) {
  return static_cast<uint32_t>(absl::ComputeCrc32c(bytes));
}

absl::Status Damaged() { return Refusal("the file is damaged"); }

absl::StatusOr<std::vector<std::string_view>> FieldsOf(std::string_view bytes) {
  if (!absl::ConsumePrefix(&bytes, kMagic)) return Refusal("this is not a file that Tenon saved");
  const std::optional<uint32_t> format = Take<uint32_t>(bytes);
  if (format && format != kFormat)
    return Refusal("the file has format ", *format, ", but this Tenon reads format ", kFormat);
  const std::optional<uint32_t> checksum = Take<uint32_t>(bytes);
  if (checksum != ChecksumOf(bytes)) return Damaged();
  std::vector<std::string_view> fields;
  while (!bytes.empty()) {
    const std::optional<uint64_t> size = Take<uint64_t>(bytes);
    if (!size || *size > bytes.size()) return Damaged();
    fields.push_back(bytes.substr(0, *size));
    bytes.remove_prefix(*size);
  }
  if (fields.size() < kFixedFields) return Damaged();
  return fields;
}

absl::StatusOr<SavedKernel> Parse(std::string_view bytes) {
  const std::vector<std::string_view> fields = TENON_TRY(FieldsOf(bytes));
  SavedKernel kernel{.is_for_vulkan = fields[kTarget] == "vulkan",
                     .is_model = fields[kKind] == "model"};
  kernel.cpu.name = fields[kCpuName];
  kernel.cpu.features = fields[kCpuFeatures];
  TENON_TRY(CheckRunsHere(kernel.cpu));

  const Module module = TENON_TRY(ParseScript(fields[kScript]));
  PrimFunc& func = kernel.prototype.func = module.functions.front();
  const size_t count = func.params.size();
  if (fields[kWritten].size() != count || fields.size() < kFixedFields + count ||
      !absl::SimpleAtoi(fields[kReturned], &kernel.returned) || kernel.returned > count)
    return Damaged();
  for (size_t i = 0; i < count; ++i) {
    kernel.prototype.is_written.push_back(fields[kWritten][i] == 'w');
    // A script cannot spell every name that a model can.
    if (Buffer& buffer = func.params[i].buffer) {
      buffer = Edit(buffer, [&](BufferNode& copy) {
        copy.name = fields[kFixedFields + i];
        copy.span = {};
      });
    }
  }
  kernel.image.code = fields[kCode];
  for (const std::string_view constant : std::span(fields).subspan(kFixedFields + count))
    kernel.image.constants.push_back(TENON_TRY(OwnCopyOf(Table(nullptr, constant))));
  return kernel;
}

}  // namespace

std::string ToBytes(const SavedKernel& kernel) {
  const std::string script = ToScript(kernel.prototype.func);
  const std::string returned = absl::StrCat(kernel.returned);
  std::string written;
  for (const bool is_written : kernel.prototype.is_written) written += is_written ? 'w' : 'r';
  std::vector<std::string_view> fields = {kernel.is_model ? "model" : "kernel",
                                          kernel.is_for_vulkan ? "vulkan" : "cpu",
                                          kernel.cpu.name,
                                          kernel.cpu.features,
                                          script,
                                          written,
                                          returned,
                                          kernel.image.code};
  for (const Param& param : kernel.prototype.func.params) fields.push_back(param.name());
  for (const Table& constant : kernel.image.constants) fields.push_back(constant.bytes());

  std::string bytes = absl::StrCat(kMagic, BytesOf(kFormat), BytesOf(uint32_t{0}));
  const size_t header = bytes.size();
  size_t total = header;
  for (const std::string_view field : fields) total += sizeof(uint64_t) + field.size();
  bytes.reserve(total);
  for (const std::string_view field : fields)
    absl::StrAppend(&bytes, BytesOf(uint64_t{field.size()}), field);
  const uint32_t checksum = ChecksumOf(std::string_view(bytes).substr(header));
  bytes.replace(header - sizeof(checksum), sizeof(checksum), BytesOf(checksum));
  return bytes;
}

absl::StatusOr<SavedKernel> ParseSavedKernel(std::string_view bytes, const std::string& name) {
  absl::StatusOr<SavedKernel> kernel = Parse(bytes);
  if (kernel.ok()) return kernel;
  return EditDiagnostics(kernel.status(), [&](Diagnostic& each) { each.place = {name}; });
}

}  // namespace tenon
