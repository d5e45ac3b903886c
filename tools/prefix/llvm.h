// What nearly every file of the LLVM generator includes.
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "tools/prefix/compiler.h"
