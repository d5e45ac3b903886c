#include "tenon/runtime/ffi.h"

#include <alloca.h>
#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>

// The caller's tvm-ffi defines this. It is weak, so that a library also loads without tvm-ffi.
extern "C" [[gnu::weak]] void TVMFFIErrorSetRaisedFromCStr(const char* kind, const char* message);

namespace tenon {

namespace {

int Raise(const char* kind, const char* message) {
  if (TVMFFIErrorSetRaisedFromCStr != nullptr) TVMFFIErrorSetRaisedFromCStr(kind, message);
  return -1;
}

// Rounds once, to a 16-bit float.
uint64_t Narrowed(double value, int mantissa_bits) {
  const int bias = (1 << (14 - mantissa_bits)) - 1;
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  const uint64_t infinity = static_cast<uint64_t>(2 * bias + 1) << mantissa_bits;
  if (std::isnan(value)) return 0x7FFF;
  if (std::isinf(value)) return sign | infinity;
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  const auto digits =
      static_cast<uint64_t>(std::nearbyint(std::ldexp(std::fabs(value), mantissa_bits - exponent)));
  return sign |
         std::min(infinity, (static_cast<uint64_t>(exponent + bias - 1) << mantissa_bits) + digits);
}

// The bits that the packed entry reads, or null for a value of another type or range.
std::optional<uint64_t> Convert(const FfiValue& value, const FfiParameter& parameter) {
  const bool is_whole = value.kind == FfiValue::kInt || value.kind == FfiValue::kBool;
  const auto whole = static_cast<int64_t>(value.bits);
  const auto bits_if = [&](bool fits) { return fits ? std::optional(value.bits) : std::nullopt; };
  switch (parameter.code) {
    case FfiParameter::kTensor:
      if (value.kind == FfiValue::kTensorObject) return value.bits + FfiValue::kObjectHeaderBytes;
      return bits_if(value.kind == FfiValue::kDLTensor);
    case FfiParameter::kHandle:
      return bits_if(value.kind == FfiValue::kPointer || value.kind == FfiValue::kNone);
    case FfiParameter::kBool:
      return bits_if(is_whole && value.bits <= 1);
    case FfiParameter::kInt:
      return bits_if(is_whole && whole >> (parameter.bits - 1) == whole >> 63);
    case FfiParameter::kUInt:
      return bits_if(is_whole && whole >= 0 && whole >> (parameter.bits - 1) <= 1);
    default:
      break;
  }
  if (!is_whole && value.kind != FfiValue::kFloat) return std::nullopt;
  const double real = is_whole ? static_cast<double>(whole) : std::bit_cast<double>(value.bits);
  if (parameter.bits == 64) return std::bit_cast<uint64_t>(real);
  if (parameter.bits == 32) return std::bit_cast<uint32_t>(static_cast<float>(real));
  return Narrowed(real, parameter.code == FfiParameter::kBFloat ? 7 : 10);
}

// Shares the threads and the memory of all calls, but has an error text of its own.
TenonContext ContextForOneCall() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static TenonContext* shared = nullptr;
  pthread_once(&once, [] { shared = TenonContextCreate(0); });
  if (shared == nullptr) return {};
  return {.parallel_for =
              [](TenonContext*, TenonTask task, void* closure, int64_t count, int64_t work) {
                return shared->parallel_for(shared, task, closure, count, work);
              },
          .allocate = [](TenonContext*, size_t bytes) { return shared->allocate(shared, bytes); },
          .release = [](TenonContext*, void* memory) { shared->release(shared, memory); }};
}

}  // namespace

extern "C" int TenonCallFromFfi(const FfiKernel* kernel, const FfiValue* arguments, int32_t count,
                                FfiValue* result) {
  TenonContext context = ContextForOneCall();
  if (count != kernel->count) {
    std::snprintf(context.error, sizeof(context.error),
                  "the kernel takes %d argument(s), outputs included, but got %d", kernel->count,
                  count);
    return Raise("TypeError", context.error);
  }
  auto* values = static_cast<uint64_t*>(alloca(count * sizeof(uint64_t)));
  auto* addresses = static_cast<void**>(alloca(count * sizeof(void*)));
  for (int i = 0; i < count; ++i) {
    const FfiParameter& parameter = kernel->parameters[i];
    const std::optional<uint64_t> bits = Convert(arguments[i], parameter);
    if (!bits) {
      std::snprintf(context.error, sizeof(context.error), "'%s' takes %s", parameter.name,
                    parameter.code == FfiParameter::kTensor   ? "a tensor"
                    : parameter.code == FfiParameter::kHandle ? "a pointer"
                                                              : "a number that fits its type");
      return Raise("TypeError", context.error);
    }
    values[i] = *bits;
    addresses[i] = &values[i];
  }
  *result = {FfiValue::kNone};
  return kernel->packed_entry(&context, addresses) == TENON_OK ? 0
                                                               : Raise("ValueError", context.error);
}

}  // namespace tenon
