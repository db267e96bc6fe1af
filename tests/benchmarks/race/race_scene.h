#pragma once

#include <ImathVec.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <vector>

#include "tests/benchmarks/processor_seconds.h"

// What the two peers of the race share: the scene, and the way that the benchmark drives them.
namespace mpitrace {

using Imath::V3f;
using Imath::V4f;

// The arrays that race_scenes.py writes, each to a file of its name.
struct RaceScene {
  struct View {
    V3f eye, forward;
    float degrees;
    // These point toward the two lights.
    std::array<V3f, 2> lights;
    float light_strength, ambient;
    V3f background;
    V3f mesh_colour;
    float mesh_opacity;
  };

  // This is a column-major affine map.
  using Instance = std::array<V3f, 4>;

  explicit RaceScene(const std::filesystem::path& folder) {
    const auto read = [&]<class Element>(const char* name, std::vector<Element>& array) {
      const std::size_t bytes = std::filesystem::file_size(folder / name);
      array.resize(bytes / sizeof(Element));
      std::ifstream(folder / name, std::ios::binary)
          .read(reinterpret_cast<char*>(array.data()), static_cast<std::streamsize>(bytes));
    };
    std::vector<View> views;
    read("view", views);
    view = views.at(0);
    read("palette", palette);
    read("spheres", spheres);
    read("sphere_colours", sphere_colours);
    read("sticks", stick_ends);
    read("stick_colours", stick_colours);
    read("vertices", vertices);
    read("normals", normals);
    read("triangles", triangles);
    read("instances", instances);
    for (std::uint32_t end = 0; end < stick_ends.size(); end += 2) sticks.push_back(end);
    // Embree reads 16 bytes at each vertex.
    vertices.reserve(vertices.size() + 1);
  }

  View view{};
  std::vector<V3f> palette;
  // Spheres and the ends of sticks have their radius in w. A stick is the index of its first end.
  std::vector<V4f> spheres, stick_ends;
  std::vector<std::uint32_t> sticks;
  std::vector<std::uint8_t> sphere_colours, stick_colours;
  std::vector<V3f> vertices, normals;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  // Without any, the mesh stands in the scene as it is.
  std::vector<Instance> instances;
};

struct Frame {
  int side = 0;
  int occlusion_rays = 0;
  // These are RGB bytes, from the top row down.
  std::string pixels;
  // This stays 0 if the peer does not count its rays.
  std::uint64_t rays = 0;
};

// Runs `PROGRAM FOLDER OUT.ppm`. For each line "SIDE OCCLUSION_RAYS" on standard input, this
// renders a frame, and prints its processor time and its rays.
template <class Renderer>
int serve_frames(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("the arguments are FOLDER OUT.ppm");
  const RaceScene scene(argv[1]);
  Renderer renderer(scene);
  for (Frame frame; std::cin >> frame.side >> frame.occlusion_rays;) {
    frame.pixels.assign(std::size_t{3} * frame.side * frame.side, '\0');
    renderer.prepare(frame);
    frame.rays = 0;
    const double start = processor_seconds();
    renderer.render(frame);
    const double seconds = processor_seconds() - start;
    std::ofstream(argv[2], std::ios::binary) << "P6\n"
                                             << frame.side << ' ' << frame.side << "\n255\n"
                                             << frame.pixels;
    std::cout << seconds << ' ' << frame.rays << std::endl;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace mpitrace
