#ifndef TENON_BENCHMARKS_DEPTH_H_
#define TENON_BENCHMARKS_DEPTH_H_

namespace tenon {

// How the time to compile grows with a model's depth, through each of the three front ends.
void RegisterDepthBenchmarks();

}  // namespace tenon

#endif  // TENON_BENCHMARKS_DEPTH_H_
