#include "tenon/driver/data/npy.h"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxRank = 64;
constexpr std::pair<char, TypeKind> kKinds[] = {
    {'b', TypeKind::kBool},  {'i', TypeKind::kInt},    {'u', TypeKind::kUInt},
    {'f', TypeKind::kFloat}, {'V', TypeKind::kBFloat},
};

// The Python dict at the start of the file.
struct NpyHeader {
  std::optional<std::string_view> descr;
  std::optional<bool> fortran_order;
  std::optional<std::vector<int64_t>> shape;
};

class HeaderReader {
 public:
  explicit HeaderReader(std::string_view text) : text_(text) {}

  std::optional<NpyHeader> Read() {
    NpyHeader header;
    if (!Accept("{")) return std::nullopt;
    while (!Accept("}")) {
      const std::optional<std::string_view> key = String();
      if (!Accept(":")) return std::nullopt;
      if (key == "descr") {
        if (At('[')) return NpyHeader{"a structured type"};
        header.descr = String();
      } else if (key == "shape") {
        header.shape = Shape();
      } else if (key == "fortran_order" && (At('T') || At('F'))) {
        header.fortran_order = Accept("True");
        Accept("False");
      }
      if (!Accept(",") && !At('}')) return std::nullopt;
    }
    return header.descr && header.fortran_order && header.shape ? std::optional(header)
                                                                : std::nullopt;
  }

 private:
  bool At(char c) { return (text_ = absl::StripLeadingAsciiWhitespace(text_)).starts_with(c); }
  bool Accept(std::string_view word) {
    return At(word.front()) && absl::ConsumePrefix(&text_, word);
  }

  std::optional<std::string_view> String() {
    const size_t end = At('\'') || At('"') ? text_.find(text_.front(), 1) : text_.npos;
    if (end == text_.npos) return std::nullopt;
    return std::exchange(text_, text_.substr(end + 1)).substr(1, end - 1);
  }

  std::optional<std::vector<int64_t>> Shape() {
    std::vector<int64_t> shape;
    if (!Accept("(")) return std::nullopt;
    while (!Accept(")")) {
      const auto [end, error] = std::from_chars(text_.begin(), text_.end(), shape.emplace_back());
      if (error != std::errc() || shape.back() < 0 || shape.size() > kMaxRank) return std::nullopt;
      text_ = {end, text_.end()};
      Accept("L");  // As Python 2 wrote it.
      if (!Accept(",") && !At(')')) return std::nullopt;
    }
    return shape;
  }

  std::string_view text_;
};

std::optional<DataType> TypeOfDescr(std::string_view descr) {
  if (descr.find_first_of("<>|=") == 0) descr.remove_prefix(1);
  for (const auto& [letter, kind] : kKinds) {
    if (descr.size() != 2 || descr[0] != letter) continue;
    const int bytes = descr[1] - '0';
    const bool exists = kind == TypeKind::kBool     ? bytes == 1
                        : kind == TypeKind::kBFloat ? bytes == 2
                                                    : bytes == 2 || bytes == 4 || bytes == 8 ||
                                                          (bytes == 1 && kind != TypeKind::kFloat);
    if (exists) return DataType{kind, static_cast<uint8_t>(bytes * 8)};
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<Tensor> ParseNpy(std::string_view bytes, std::string_view name) {
  const auto refuse = [&](const auto&... reason) {
    return Diagnostic{.message = absl::StrCat(reason...), .place = {std::string(name)}}.ToStatus();
  };
  if (bytes.starts_with("PK")) return refuse("this is an archive; save one array with numpy.save");
  if (!absl::ConsumePrefix(&bytes, kMagic) || bytes.size() < 6)
    return refuse("this is not a .npy file");
  const int version = static_cast<unsigned char>(bytes[0]);
  if (version < 1 || version > 3)
    return refuse("version ", version, " of the .npy format is unknown");
  const DataType length_type = version == 1 ? kUInt16 : kUInt32;
  const size_t length = Scalar::Read(length_type, &bytes[2]).bits();
  bytes.remove_prefix(2 + length_type.bytes());
  const std::optional<NpyHeader> header =
      length <= bytes.size() ? HeaderReader(bytes.substr(0, length)).Read() : std::nullopt;
  if (!header) return refuse("the .npy header is damaged");
  bytes.remove_prefix(length);
  const std::optional<DataType> dtype = TypeOfDescr(*header->descr);
  if (!dtype)
    return refuse("the elements are '", absl::CEscape(header->descr->substr(0, 40)),
                  "', not bools, integers or floats");

  const std::vector<int64_t>& shape = *header->shape;
  const double needed = absl::c_linear_search(shape, 0)
                            ? 0
                            : absl::c_accumulate(shape, 1.0 * dtype->bytes(), std::multiplies<>());
  if (needed != bytes.size()) {
    return refuse(DescribeArray(*dtype, shape), " takes ", absl::StrFormat("%.0f", needed),
                  " bytes, but the file holds ", bytes.size());
  }
  std::vector<int64_t> strides;
  for (size_t d = 0; *header->fortran_order && needed > 0 && d < shape.size(); ++d)
    strides.push_back(d == 0 ? 1 : strides.back() * shape[d - 1]);
  absl::StatusOr<Tensor> tensor = Tensor::Zeros(*dtype, shape, strides);
  if (!tensor.ok()) return refuse(tensor.status().message());
  absl::c_copy(bytes, tensor->data());
  for (size_t at = 0; header->descr->starts_with('>') && at < bytes.size(); at += dtype->bytes()) {
    std::reverse(tensor->data() + at, tensor->data() + at + dtype->bytes());
  }
  if (strides.empty()) return tensor;
  return tensor->WithStrides({});
}

absl::StatusOr<std::string> ToNpy(const Tensor& tensor) {
  const DataType element = tensor.dtype().element();
  std::vector<int64_t> shape = tensor.shape();
  if (tensor.dtype().is_vector()) shape.push_back(tensor.dtype().lanes);
  if (shape.size() > kMaxRank)
    return ErrorAt({}, absl::StrCat("a .npy file has at most ", kMaxRank, " dimensions"));
  const char letter = absl::c_find_if(kKinds, [&](const auto& entry) {
                        return entry.second == element.kind;
                      })->first;
  std::string header =
      absl::StrFormat("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s%s), }",
                      element.bytes() == 1 ? '|' : '<', letter, element.bytes(),
                      absl::StrJoin(shape, ", "), shape.size() == 1 ? "," : "");
  std::string bytes = absl::StrCat(kMagic, std::string_view("\1\0\0\0", 4));
  // The data starts at a multiple of 64.
  header.resize(((bytes.size() + header.size()) | 63) - bytes.size(), ' ');
  header += '\n';
  Scalar::FromInt(kUInt16, header.size()).Write(&bytes[bytes.size() - 2]);
  const Tensor compact = TENON_TRY(tensor.WithStrides({}));
  absl::StrAppend(&bytes, header,
                  std::string_view(compact.data(), compact.size() * element.bytes()));
  return bytes;
}

}  // namespace tenon
