#pragma once

#include <cstddef>
#include <cstdint>

// Input past any of these is refused. docs/command-line.md lists them.
namespace mpitrace {

inline constexpr int kMaxPictureSide = 65536;
inline constexpr int kMaxDepth = 256;
inline constexpr int kMaxSamplesAcross = 64;
inline constexpr int kMaxThreads = 1024;
inline constexpr double kMaxMagnitude = 1e15;
inline constexpr std::uintmax_t kMaxSceneBytes = std::uintmax_t{16} << 30U;
inline constexpr std::size_t kMaxIncludeNesting = 32;
inline constexpr std::size_t kMaxIncludes = 100'000;
inline constexpr int kMaxPolygonCorners = 10'000;
inline constexpr int kMaxPolyhedronCorners = 256;

}  // namespace mpitrace
