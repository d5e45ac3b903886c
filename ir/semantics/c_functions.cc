#include "tenon/ir/semantics/c_functions.h"

#include <dlfcn.h>

#include <array>
#include <bit>
#include <cstdint>

#include "absl/strings/str_cat.h"

namespace tenon {
namespace {

// The 64-bit calling conventions assign integers and floats their registers apart, and only the
// integers overflow onto the stack here. So one prototype serves every function.
template <class Result>
Result Invoke(void* function, const std::array<uint64_t, kMaxCIntegers>& integers,
              const std::array<double, kMaxCFloats>& floats) {
  return std::apply(reinterpret_cast<Result (*)(uint64_t, ...)>(function),
                    std::tuple_cat(integers, floats));
}

}  // namespace

absl::Status LoadCLibrary(const std::string& path) {
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL) != nullptr) return absl::OkStatus();
  return ErrorAt({}, absl::StrCat("cannot load a library: ", dlerror()));
}

absl::StatusOr<void*> FindCFunction(const std::string& name, const Span& span) {
  if (void* function = dlsym(RTLD_DEFAULT, name.c_str())) return function;
  return ErrorAt(span, absl::StrCat("there is no C function '", name, "'"),
                 "name the shared library that has it with --link");
}

Scalar CallCFunction(void* function, std::span<const Scalar> arguments, DataType result) {
  std::array<uint64_t, kMaxCIntegers> integers{};
  std::array<double, kMaxCFloats> floats{};
  size_t next_integer = 0;
  size_t next_float = 0;
  for (const Scalar& argument : arguments) {
    if (argument.type().is_float()) {
      floats.at(next_float++) = std::bit_cast<double>(argument.bits());
    } else {
      integers.at(next_integer++) = argument.ToInt();
    }
  }
  const uint64_t bits = result.is_float()
                            ? std::bit_cast<uint64_t>(Invoke<double>(function, integers, floats))
                            : Invoke<uint64_t>(function, integers, floats);
  return Scalar::FromBits(result == kVoid ? kInt32 : result, bits);
}

}  // namespace tenon
