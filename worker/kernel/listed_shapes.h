#pragma once

#include <algorithm>
#include <numeric>

#include "common/scene/scene.h"

namespace mpitrace {

struct SmoothTriangle : Triangle {
  std::array<Vec3, 3> normals;
};

// The shapes of all blocks, in one list for each type that the kernel packs.
struct ListedShapes {
  template <class Shape>
  struct Numbered : Shape {
    ShapeId id;
  };
  struct Attribute {
    Affine map;
    ShapeId id;
  };

  explicit ListedShapes(const Shapes& shapes) : first_of(shapes.count() + 1, 1) {
    shapes.for_each([&]<class Shape>(const Shape&, ShapeId id, const Appearance&) {
      if (std::is_same_v<Shape, Cuboid>) first_of[id] = 6;
    });
    std::exclusive_scan(first_of.begin(), first_of.end(), first_of.begin(), ShapeId{0});
    appearances.resize(first_of.back());
    for (const ShapeBlock& block : shapes.blocks) {
      block.for_each_list([&](const auto& list) {
        for (std::size_t i = 0; i < list.shapes.size(); ++i)
          add(list.shapes[i], first_of[block.first_id + list.tags[i].id],
              block.palette[list.tags[i].appearance]);
      });
      const IndexedTriangles& indexed = block.indexed;
      for (std::size_t i = 0; i < indexed.faces.size(); ++i) {
        const auto& face = indexed.faces[i];
        const Triangle triangle = indexed.triangle(face);
        const ShapeId id = first_of[block.first_id + face.id];
        const auto map = [&](const auto& value_at) {
          const auto& [a, b, c] = triangle.corners;
          const Vec3 first = value_at(face.vertices[0]);
          return Affine{value_at(face.vertices[1]) - first,
                        value_at(face.vertices[2]) - first,
                        {},
                        first} *
                 inverse({b - a, c - a, unit(triangle.area_vector()) * length(b - a), a});
        };
        if (!indexed.colours.empty())
          vertex_colours.push_back(
              {map([&](unsigned at) {
                 return Vec3{indexed.colours[at].r, indexed.colours[at].g, indexed.colours[at].b};
               }),
               id});
        if (!indexed.uvs.empty() && !std::isnan(indexed.uvs[face.vertices[0]].u))
          uv_maps.push_back({map([&](unsigned at) {
                               return Vec3{indexed.uvs[at].u, indexed.uvs[at].v, 0};
                             }),
                             id});
        const CornerNormals n =
            indexed.normal_sets[0].empty() ? CornerNormals{} : indexed.normal_sets[0][i];
        if (n == CornerNormals{}) {
          add(triangle, id, block.palette[face.appearance]);
        } else {
          add(SmoothTriangle{triangle, {n[0].direction(), n[1].direction(), n[2].direction()}}, id,
              block.palette[face.appearance]);
        }
      }
    }
  }

  template <class Shape>
  const auto& all() const {
    return std::get<std::vector<Numbered<Shape>>>(lists);
  }

  template <class Shape>
  void add(const Shape& shape, ShapeId id, const Appearance& appearance) {
    appearances[id] = appearance;
    std::get<std::vector<Numbered<Shape>>>(lists).push_back({shape, id});
  }
  void add(const Cylinder& rod, ShapeId id, const Appearance& appearance) {
    add(Cone{cone_to_world(rod.base, rod.axis, rod.radius), 1, rod.ends}, id, appearance);
  }
  void add(const Cuboid& cuboid, ShapeId id, const Appearance& appearance) {
    for (const Quad& face : faces_of(cuboid)) add(face, id++, appearance);
  }

  template <class... Shape>
  using Lists = std::tuple<std::vector<Numbered<Shape>>...>;
  Lists<Sphere, Ellipsoid, Plane, Disc, Cone, Triangle, Quad, SmoothTriangle, InfiniteCylinder>
      lists;
  std::vector<ShapeId> first_of;
  std::vector<Appearance> appearances;
  std::vector<Attribute> uv_maps;
  std::vector<Attribute> vertex_colours;
};

}  // namespace mpitrace
