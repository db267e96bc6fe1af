#pragma once

#include <cstddef>
#include <cstdint>

// Input past any of these is refused. docs/command-line.md lists them.
namespace mpitrace {

inline constexpr int kMaxPictureSide = 65536;
inline constexpr int kMaxDepth = 256;
inline constexpr int kMaxSamplesAcross = 64;
inline constexpr int kMaxSamples = 65536;
// Toward one light, or the sky, from one surface.
inline constexpr int kMaxRaysOfASample = 4096;
inline constexpr int kMaxFrameNumber = 9'999'999;
inline constexpr int kMaxFrames = 100'000;
// Frames times their height, in one run.
inline constexpr int kMaxAnimationRows = 1 << 26;
inline constexpr int kMaxImageSide = 32768;
// In all of a scene's images.
inline constexpr std::size_t kMaxTexels = 250'000'000;
// A model that is kept once counts once.
inline constexpr std::size_t kMaxShapes = 100'000'000;
inline constexpr std::size_t kMaxInstances = 10'000'000;
// In one vertex array, strip or chain of cylinders.
inline constexpr int kMaxListed = 100'000'000;
inline constexpr int kMaxClipPlanes = 64;
inline constexpr int kMaxThreads = 1024;
inline constexpr double kMaxMagnitude = 1e15;
inline constexpr std::uintmax_t kMaxSceneBytes = std::uintmax_t{16} << 30U;
// Of a model's file, or an image's.
inline constexpr std::uintmax_t kMaxAssetBytes = std::uintmax_t{4} << 30U;
// Between one blank, comma or line end and the next.
inline constexpr std::size_t kMaxWordBytes = 65'536;
// Of a glTF file's nodes, and of its JSON.
inline constexpr std::size_t kMaxModelNesting = 1000;
inline constexpr std::size_t kMaxIncludeNesting = 32;
// Of files that were included before. With these, a scene grows no faster than its files do.
inline constexpr std::size_t kMaxRepeatedIncludes = 20'000;
inline constexpr std::size_t kMaxRepeatedBytes = std::size_t{16} << 20U;
inline constexpr int kMaxPolygonCorners = 10'000;
inline constexpr int kMaxPolyhedronCorners = 256;

}  // namespace mpitrace
