#include "tenon/driver/arrays/strided.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <span>

#include "absl/algorithm/container.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

int64_t ElementBytesOf(const DLTensor& array) {
  return (array.dtype.bits + 7) / 8 * array.dtype.lanes;
}

char* FirstElementOf(const DLTensor& array) {
  return static_cast<char*>(array.data) + array.byte_offset;
}

bool IsEmpty(const DLTensor& array) {
  return absl::c_linear_search(std::span(array.shape, array.ndim), 0);
}

std::vector<int64_t> StridesOf(const DLTensor& array) {
  if (array.strides != nullptr) return {array.strides, array.strides + array.ndim};
  std::vector<int64_t> strides(array.ndim, 1);
  for (int d = array.ndim - 1; d > 0; --d) strides[d - 1] = strides[d] * array.shape[d];
  return strides;
}

// The largest stride comes first, after any that is zero. A dimension of 1 keeps its place.
std::vector<int> OrderInMemory(const DLTensor& array, const std::vector<int64_t>& strides) {
  std::vector<int> moving;
  for (int d = 0; d < array.ndim; ++d) {
    if (array.shape[d] > 1) moving.push_back(d);
  }
  const auto rank = [&](int d) { return strides[d] == 0 ? INT64_MAX : std::abs(strides[d]); };
  absl::c_stable_sort(moving, [&](int a, int b) { return rank(a) > rank(b); });
  std::vector<int> order(array.ndim);
  for (int d = 0, next = 0; d < array.ndim; ++d) order[d] = array.shape[d] > 1 ? moving[next++] : d;
  return order;
}

// One dimension of a copy, with its strides in bytes.
struct CopyAxis {
  int64_t extent;
  int64_t from;
  int64_t to;
};

// With a size that is known, each element is one load and one store.
template <size_t kBytes>
void CopyRow(const char* from, char* to, const CopyAxis& axis) {
  for (int64_t i = 0; i < axis.extent; ++i)
    std::memcpy(to + i * axis.to, from + i * axis.from, kBytes);
}

void CopyAlong(std::span<const CopyAxis> axes, const char* from, char* to, int64_t bytes) {
  if (axes.empty()) {
    std::memcpy(to, from, bytes);
    return;
  }
  if (axes.size() == 1 && bytes == 1) return CopyRow<1>(from, to, axes[0]);
  if (axes.size() == 1 && bytes == 4) return CopyRow<4>(from, to, axes[0]);
  for (int64_t i = 0; i < axes[0].extent; ++i)
    CopyAlong(axes.subspan(1), from + i * axes[0].from, to + i * axes[0].to, bytes);
}

}  // namespace

bool IsCompact(const DLTensor& array) {
  uint64_t compact = 1;
  for (int d = array.ndim - 1; d >= 0 && array.strides != nullptr; --d) {
    if (array.shape[d] != 1 && array.strides[d] != compact) return IsEmpty(array);
    compact *= array.shape[d];
  }
  return true;
}

bool IsAligned(const DLTensor& array) {
  const uintptr_t bytes = (array.dtype.bits + 7) / 8;
  return (std::bit_cast<uintptr_t>(FirstElementOf(array)) & (bytes - 1)) == 0;
}

StoredView::StoredView(const DLTensor& array)
    : tensor_(array), element_bytes_(ElementBytesOf(array)) {
  const std::vector<int64_t> strides = StridesOf(array);
  char* first = FirstElementOf(array);
  for (const int d : OrderInMemory(array, strides)) {
    const bool is_reversed = strides[d] < 0 && array.shape[d] > 1;
    if (is_reversed) first += (array.shape[d] - 1) * strides[d] * element_bytes_;
    layout_.axes.push_back({d, is_reversed});
    shape_.push_back(array.shape[d]);
    strides_.push_back(std::abs(strides[d]));
  }
  tensor_.data = first;
  tensor_.byte_offset = 0;
  if (IsCompact(*get())) return;
  layout_.gaps = strides_.back() == 1 || shape_.back() == 1 ? ArgumentLayout::Gaps::kBetweenRows
                                                            : ArgumentLayout::Gaps::kAnywhere;
}

DLTensor* StoredView::get() {
  tensor_.shape = shape_.data();
  tensor_.strides = strides_.data();
  return &tensor_;
}

bool StoredView::has_reversed_axis() const {
  return absl::c_any_of(layout_.axes, [](const auto& axis) { return axis.is_reversed; });
}

int64_t StoredView::SpanWithin(int64_t period) const {
  if (absl::c_linear_search(shape_, 0)) return 0;
  int64_t span = element_bytes_;
  for (size_t d = 0; d < shape_.size(); ++d) {
    const int64_t stride = strides_[d] * element_bytes_;
    if (period == 0 || stride % period != 0) span += (shape_[d] - 1) * stride;
  }
  return span;
}

bool StoredView::SpanMeets(const StoredView& other) const {
  const auto begin = std::bit_cast<int64_t>(tensor_.data);
  const auto other_begin = std::bit_cast<int64_t>(other.tensor_.data);
  return std::max(begin, other_begin) <
         std::min(begin + SpanWithin(0), other_begin + other.SpanWithin(0));
}

bool StoredView::MayShareBytesWith(const StoredView& other) const {
  if (!SpanMeets(other)) return false;
  const int64_t distance =
      std::bit_cast<int64_t>(other.tensor_.data) - std::bit_cast<int64_t>(tensor_.data);
  // Modulo a stride, each array covers one interval. The two are apart if those intervals are.
  for (const StoredView* view : {this, &other}) {
    for (const int64_t stride : view->strides_) {
      const int64_t period = stride * view->element_bytes_;
      if (period == 0) continue;
      const int64_t start = (distance % period + period) % period;
      if (SpanWithin(period) <= start && start + other.SpanWithin(period) <= period) return false;
    }
  }
  return true;
}

bool StoredView::MayRepeatElements() const {
  int64_t covered = 1;
  for (size_t d = shape_.size(); d-- > 0 && SpanWithin(0) > 0;) {
    if (shape_[d] > 1 && strides_[d] < covered) return true;
    covered += (shape_[d] - 1) * strides_[d];
  }
  return false;
}

void CopyElements(const DLTensor& from, const DLTensor& to) {
  if (IsEmpty(from)) return;
  const std::vector<int64_t> from_strides = StridesOf(from);
  const std::vector<int64_t> to_strides = StridesOf(to);
  int64_t bytes = ElementBytesOf(from);
  std::vector<CopyAxis> axes;
  for (int d = 0; d < from.ndim; ++d) {
    if (from.shape[d] > 1)
      axes.push_back({from.shape[d], from_strides[d] * bytes, to_strides[d] * bytes});
  }
  // What is in one piece on both sides moves as one element.
  for (; !axes.empty() && axes.back().from == bytes && axes.back().to == bytes; axes.pop_back())
    bytes *= axes.back().extent;
  CopyAlong(axes, FirstElementOf(from), FirstElementOf(to), bytes);
}

absl::StatusOr<std::unique_ptr<ResidentTensor>> CompactCopyOf(const DLTensor& array) {
  DLTensor compact = array;
  compact.strides = nullptr;
  std::unique_ptr<ResidentTensor> copy = TENON_TRY(ResidentTensor::Like(compact, nullptr));
  CopyElements(array, *copy->get());
  return copy;
}

}  // namespace tenon
