#include "tenon/codegen/llvm/c_names.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <gnu/lib-names.h>

#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/TargetParser/Triple.h"

namespace tenon::llvm_backend {
namespace {

// The keywords of C23, C++20 and their GNU dialects, the names that those predefine, and what the C
// standard defines as a macro in lower case. No library's symbols tell of these.
constexpr std::string_view kWords =
    "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char16_t "
    "char32_t char8_t class co_await co_return co_yield compl complex concept const const_cast "
    "consteval constexpr constinit continue decltype default delete do double dynamic_cast else "
    "enum errno explicit export extern false float for fpclassify friend goto if imaginary inline "
    "int isfinite isgreater isgreaterequal isless islessequal islessgreater isnormal isunordered "
    "linux long main math_errhandling mutable namespace new noexcept noreturn not not_eq nullptr "
    "offsetof operator or or_eq private protected public register reinterpret_cast requires "
    "restrict return short signbit signed sizeof static static_assert static_cast std struct "
    "switch template this thread_local throw true try typedef typeid typename typeof "
    "typeof_unqual union unix unreachable unsigned using va_arg va_copy va_end va_list va_start "
    "virtual void volatile while xor xor_eq";

// As a shell would match them: what is reserved, and the families of names in <stddef.h>,
// <stdint.h>, dlpack.h and runtime/abi.h. The C library links at_quick_exit and pthread_atfork into
// each program.
constexpr std::string_view kPatterns =
    "[0-9_]* NULL int*_t uint*_t size_t ptrdiff_t wchar_t max_align_t nullptr_t INT*_M[AI][XN] "
    "UINT*_MAX INT*_C UINT*_C INT*_WIDTH UINT*_WIDTH SIZE_MAX SIZE_WIDTH PTRDIFF_* SIG_ATOMIC_* "
    "WCHAR_* WINT_* DL[A-Z][a-z]* DLPACK_* kDL[A-Z]* Tenon[A-Z]* TENON_* TVMFFI* at_quick_exit "
    "pthread_*";

bool IsExported(const std::string& name, const char* library) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return false;
  const bool is_found = dlsym(handle, name.c_str()) != nullptr;
  dlclose(handle);
  return is_found;
}

}  // namespace

bool IsTakenInC(const std::string& name) {
  const std::vector<std::string_view> words = absl::StrSplit(kWords, ' ');
  const std::vector<std::string> patterns = absl::StrSplit(kPatterns, ' ');
  const auto matches = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  };
  // LLVM gives these their meaning in C, whether or not this machine's library has them.
  llvm::LibFunc known{};
  return name.empty() || absl::c_linear_search(words, name) || absl::c_any_of(patterns, matches) ||
         IsExported(name, LIBC_SO) || IsExported(name, LIBM_SO) ||
         llvm::TargetLibraryInfoImpl(llvm::Triple("x86_64-unknown-linux-gnu"))
             .getLibFunc(name, known);
}

}  // namespace tenon::llvm_backend
