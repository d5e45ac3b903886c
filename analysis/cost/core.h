#ifndef TENON_ANALYSIS_COST_CORE_H_
#define TENON_ANALYSIS_COST_CORE_H_

#include <array>
#include <cstdint>

namespace tenon::core {

// A typical out-of-order core, which is all that the cost model knows of one besides its
// CpuDescription. Recent x86 and Arm cores are within a third of these figures.

enum Port : uint8_t { kVector, kInteger, kShuffle, kDivider, kLoad, kStore, kPorts };

// How many operations each kind of port starts in a cycle, and how many all do together. Floats use
// the vector ports, even one at a time.
inline constexpr std::array<double, kPorts> kPerCycle = {2.5, 4, 1.5, 0.25, 2, 1};
inline constexpr double kIssueWidth = 4.5;
inline constexpr double kMultiplyAddsPerCycle = 2;
// An operation that is not on the busiest port still delays others by this share of its time.
inline constexpr double kContention = 0.4;
// How many operations the core looks ahead, so that it can overlap short loops.
inline constexpr double kWindow = 160;

// SSE and AVX2 have this many vector registers, and AVX-512 and NEON twice as many.
inline constexpr int kFewRegisters = 16;

// Cycles until a result is ready.
inline constexpr double kFloatLatency = 4;
inline constexpr double kDividerLatency = 12;
inline constexpr double kForwardingLatency = 6;  // From a store to a load of the same element.

// How many operations can wait for their operands, so that the core can overlap long formulas.
inline constexpr double kWaitingOperations = 100;

// A maths function's formula, such as that of `exp`.
inline constexpr double kFormulaOperations = 20;
inline constexpr double kFormulaLatency = 50;
// The cycles of that latency which later iterations do not hide, however many vectors go together.
inline constexpr double kFormulaStall = 4;

// A float that becomes an integer is clamped first, and tested for NaN.
inline constexpr double kSaturationOperations = 5;

// The cycles that a wrong guess of a branch costs.
inline constexpr double kMisprediction = 14;
// The cycles that it takes to wake the other threads and to wait for them.
inline constexpr double kThreadStart = 3000;

// Up to this stride, whole vectors and shuffles cost less than an access for each lane.
inline constexpr int kMaxDenseStep = 4;

// The hardware's prefetcher stops at the end of each page.
inline constexpr int kPageBytes = 4096;

// What one core can stream from L2, and from further out.
inline constexpr double kL2BytesPerCycle = 18;
inline constexpr double kFarBytesPerCycle = 9;

// The hardware prefetches along this many streams. Without that, a line takes this many times as
// long.
inline constexpr double kPrefetchedStreams = 16;
inline constexpr double kUnprefetchedCost = 2;

// The model is rough, so a plan replaces a simpler one only if it takes under this share of its
// time.
inline constexpr double kClearGain = 0.9;

}  // namespace tenon::core

#endif  // TENON_ANALYSIS_COST_CORE_H_
