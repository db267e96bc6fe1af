#pragma once

#include <cstddef>
#include <cstdint>

// Input that exceeds one of these limits is refused. docs/command-line.md lists them.
namespace mpitrace {

inline constexpr int kMaxPictureSide = 65536;
// A JPEG file holds no more.
inline constexpr int kMaxDpi = 65535;
inline constexpr int kMaxDepth = 256;
inline constexpr int kMaxSamplesAcross = 64;
inline constexpr int kMaxSamples = 65536;
// This limits the rays from one surface point toward one light, or toward the sky.
inline constexpr int kMaxRaysPerSample = 4096;
inline constexpr int kMaxFrameNumber = 9'999'999;
// This limits an animation's frames, and a movie's scenes, in one run.
inline constexpr int kMaxFrames = 100'000;
// This limits the number of frames times their height, in one run.
inline constexpr int kMaxAnimationRows = 1 << 29;
// An image is a file that the scene reads, as a texture or a background.
inline constexpr int kMaxImageSide = 32768;
// These limit one image, in which the kernel's offsets have 32 bits, and all of a scene's.
inline constexpr std::size_t kMaxImageTexels = 250'000'000;
inline constexpr std::size_t kMaxTexels = 1'000'000'000;
// This limits the scene's shapes outside instanced meshes.
inline constexpr std::size_t kMaxShapes = 1'000'000'000'000;
// The id channel has 32 bits, so this limits shapes plus instances in a scene that has one.
inline constexpr std::size_t kMaxIds = 0xffff'fffe;
inline constexpr std::size_t kMaxInstances = 10'000'000;
// This limits one vertex array, triangle strip or chain of cylinders.
inline constexpr int kMaxListLength = 2'000'000'000;
inline constexpr int kMaxClipPlanes = 64;
inline constexpr int kMaxThreads = 1024;
inline constexpr int kMaxTeamSize = 1'000'000;
// This limits the absolute value of the numbers in a scene.
inline constexpr double kMaxMagnitude = 1e15;
inline constexpr std::uintmax_t kMaxSceneBytes = std::uintmax_t{1} << 50U;
// A gzip file may unpack to this many bytes, or to this many times its size if that is more.
inline constexpr std::uintmax_t kAlwaysUnpackedBytes = std::uintmax_t{1} << 30U;
inline constexpr std::uintmax_t kMaxGzipRatio = 100;
// This limits each image, glTF or .mtl file.
inline constexpr std::uintmax_t kMaxAssetBytes = std::uintmax_t{4} << 30U;
// A word is the text between two blanks, commas or line ends.
inline constexpr std::size_t kMaxWordBytes = 65'536;
// This limits a model's triangles, and also its vertices.
inline constexpr std::uint64_t kMaxModelSize = UINT32_MAX;
// This limits the depth of a glTF file's node hierarchy, and of its JSON.
inline constexpr std::size_t kMaxModelNesting = 1000;
inline constexpr std::size_t kMaxIncludeNesting = 32;
// These limit the inclusion of files that were included before, so that a scene grows no faster
// than its files do.
inline constexpr std::size_t kMaxRepeatedIncludes = 20'000;
inline constexpr std::size_t kMaxRepeatedBytes = std::size_t{16} << 20U;
// These limit one frame of a particle file, a line's length, and the values of a type or a name.
inline constexpr std::uint64_t kMaxParticles = 1'000'000'000'000;
inline constexpr std::size_t kMaxColumns = 4096;
inline constexpr std::size_t kMaxParticleLineBytes = std::size_t{1} << 20U;
inline constexpr std::size_t kMaxLabels = 100'000;
// This limits the columns of all the frames that one run shows.
inline constexpr std::size_t kMaxColumnsOfFrames = 10'000'000;
// This limits a packed file's description, and a picture's manifest.
inline constexpr std::size_t kMaxDescriptionBytes = std::size_t{256} << 20U;
inline constexpr std::size_t kMaxParticlesLines = 100'000;
// The kernel numbers a packed file's bricks in 28 bits, and its tree must fit beside them.
inline constexpr std::uint64_t kMaxPackedBricks = 1U << 25U;

inline constexpr int kMaxPolygonCorners = 10'000;
inline constexpr int kMaxPolyhedronCorners = 256;

}  // namespace mpitrace
