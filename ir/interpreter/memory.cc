#include "tenon/ir/interpreter/memory.h"

#include <cstring>

#include "tenon/ir/scalar.h"

namespace tenon::interpreter {

std::shared_ptr<Memory> Memory::Reserve(int64_t size) {
  auto memory = std::make_shared<Memory>(std::calloc(size + 1, 2), size);
  memory->owned_.reset(memory->data_);
  return memory->owned_ ? memory : nullptr;
}

std::optional<RunningSum> Memory::TakeSum(int64_t offset) {
  auto sum = sums_.extract(offset);
  return sum ? std::optional(std::move(sum.mapped())) : std::nullopt;
}

std::optional<Lane> Memory::Read(int64_t offset, DataType type) {
  sums_.erase(offset);
  if (owned_ && std::memchr(data_ + size_ + offset, 0, type.bytes()) != nullptr)
    return std::nullopt;
  const Scalar value = Scalar::Read(type, data_ + offset);
  const auto found = inexact_.find(offset);
  return found != inexact_.end() && found->second.value == value ? found->second : Lane{value};
}

char* Memory::Expose() {
  sums_.clear();
  if (owned_ && !std::exchange(is_exposed_, true)) std::memset(data_ + size_, 1, size_);
  return data_;
}

void Memory::Write(int64_t offset, const Lane& lane) {
  sums_.erase(offset);
  lane.value.Write(data_ + offset);
  if (owned_) std::memset(data_ + size_ + offset, 1, lane.value.type().bytes());
  if (lane.tolerance > 0) {
    inexact_[offset] = lane;
  } else {
    inexact_.erase(offset);
  }
}

}  // namespace tenon::interpreter
