// What nearly every test includes.
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"
#include "tools/prefix/compiler.h"
