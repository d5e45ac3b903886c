#ifndef TENON_RUNTIME_FFI_H_
#define TENON_RUNTIME_FFI_H_

#include <cstdint>

#include "tenon/runtime/abi.h"

namespace tenon {

// What a library from `tenon build` needs to answer calls in the convention of apache-tvm-ffi.

// One argument or result.
struct FfiValue {
  enum Kind : int32_t {
    kNone = 0,
    kInt = 1,
    kBool = 2,
    kFloat = 3,
    kPointer = 4,
    kDLTensor = 7,
    kTensorObject = 70,
  };
  // A tensor object is a DLTensor behind this much bookkeeping.
  static constexpr int kObjectHeaderBytes = 24;

  Kind kind;
  uint32_t padding;
  uint64_t bits;
};

// driver/aot/ffi_exports.cc writes these in C.
struct FfiParameter {
  const char* name;
  int32_t code;  // A DLDataTypeCode, or kTensor.
  int32_t bits;

  enum : int32_t {
    kTensor = -1,
    kInt = 0,
    kUInt = 1,
    kFloat = 2,
    kHandle = 3,
    kBFloat = 4,
    kBool = 6
  };
};

struct FfiKernel {
  int32_t (*packed_entry)(TenonContext* context, void* const* arguments);
  const FfiParameter* parameters;
  int32_t count;
};

// Runs the kernel on a thread pool that lasts as long as the process. Returns 0, or raises an error
// in the caller's tvm-ffi and returns -1.
extern "C" int TenonCallFromFfi(const FfiKernel* kernel, const FfiValue* arguments, int32_t count,
                                FfiValue* result);

}  // namespace tenon

#endif  // TENON_RUNTIME_FFI_H_
