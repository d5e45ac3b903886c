// `--config=asan` links this into every program. The sanitizers look these up by name.

// The prebuilt Abseil does not lift the poison that its headers put on a table's free slots.
extern "C" const char* __asan_default_options() { return "allow_user_poisoning=0"; }

// Leaks inside lavapipe, its LLVM and the validation layer. The layer reports Tenon's own.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libLLVM.so\nleak:libvulkan_lvp.so\nleak:libVkLayer_khronos_validation.so\n";
}

extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
