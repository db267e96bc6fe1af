#pragma once

#include <vector>

#include "common/image/pixel_rows.h"
#include "common/math/box.h"
#include "common/scene/camera.h"
#include "common/scene/light.h"
#include "common/scene/material.h"
#include "common/scene/particles/particle_set.h"
#include "common/scene/render_params.h"
#include "common/scene/shape_blocks.h"
#include "common/scene/textures.h"

namespace mpitrace {

struct Resolution {
  int width = 1920;
  int height = 1080;

  // Returns the resolution that matches Camera::coarsened().
  Resolution coarsened(int across) const {
    return {(width - 1) / across + 1, (height - 1) / across + 1};
  }
};

// Returns the part of a picture that is rendered. A crop of width 0 means the whole picture.
inline Rect window_of(Resolution size, const Rect& crop) {
  return crop.width > 0 ? crop : Rect{0, size.width, {0, size.height}};
}

// Indexed triangles or else particles, in object space, which are stored once however often they
// are instanced.
struct Mesh : Shapes {
  std::optional<ParticleSet> particles;
  Box box;
  // The mesh uses this many materials. Their numbers are relative to Instance::first_material.
  std::uint32_t materials = 0;

  // Returns a box amid the shapes.
  const Box& core() const { return particles ? particles->core : box; }
};

struct Instance {
  // The map's axes are orthogonal.
  Affine map{};
  std::uint32_t mesh = 0;
  // This chooses among IndexedTriangles::normal_sets.
  std::uint32_t normal_set = 0;
  std::uint32_t first_material = 0;
  // This colour multiplies the mesh's colours.
  Rgb colour;
};

struct IdRange {
  ShapeId first = 0;
  ShapeId end = 0;
};

// How one picture sees the scene: a still through one of its cameras, or a frame of an animation.
// A picture's pixels depend on its own view alone, whichever others the run renders.
struct View {
  static constexpr std::int32_t kStill = -1;

  Camera camera;
  // This indexes Scene::cameras: the camera that a still uses, or that an animation moves.
  std::int32_t camera_index = 0;
  // This is the frame number that the user sees, or kStill.
  std::int32_t frame = kStill;
  // This rigid motion takes Scene::lights to their places in this view.
  Affine light_motion{};

  bool is_frame() const { return frame != kStill; }
  bool moves_lights() const { return light_motion != Affine{}; }
};

// All that decides a pixel's value.
struct Scene : Shapes {
  Resolution resolution;
  // Only this part of the picture is rendered. A width of 0 means the whole picture.
  Rect crop;
  RenderParams params;
  // These are the cameras as the file declares them, before an animation moves them.
  std::vector<Camera> cameras;
  // These are the eyes of all the keyframes, whichever frames are rendered.
  std::vector<Vec3> keyframe_eyes;
  // There is one view for each picture that the settings ask for, in order.
  std::vector<View> views;
  std::vector<Light> lights;
  std::vector<Material> materials;
  std::vector<Mesh> meshes;
  std::vector<Instance> instances;
  std::vector<Texture> textures;
  UninitializedVector<Texel> texels;
  std::vector<ImageMap> image_maps;
  std::vector<ProjectedTexture> projected_textures;
  std::vector<Plane> clips;
  // These are the objects that have several shapes, as a pyramid does, in ascending order. Any
  // other shape is an object by itself.
  std::vector<IdRange> compound_objects;

  View still_view(int camera_index) const { return {cameras.at(camera_index), camera_index}; }

  Rect window() const { return window_of(resolution, crop); }
};

}  // namespace mpitrace
