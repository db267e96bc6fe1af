#pragma once

#include <tuple>
#include <vector>

#include "common/scene/camera.h"
#include "common/scene/light.h"
#include "common/scene/material.h"
#include "common/scene/rules.h"
#include "common/scene/shapes.h"

namespace mpitrace {

struct Resolution {
  int width = 1920;
  int height = 1080;

  // Goes with Camera::coarsened().
  Resolution coarsened(int across) const {
    return {(width - 1) / across + 1, (height - 1) / across + 1};
  }
};

// All that decides a pixel's value.
struct Scene {
  Resolution resolution;
  TraceRules rules;
  std::vector<Camera> cameras;
  std::vector<Light> lights;
  std::vector<Material> materials;
  std::vector<Paint> paints;
  ShapeLists shapes;

  template <class Shape>
  void add(Shape shape, Paint paint) {
    shape.id = paints.size();
    paints.push_back(paint);
    all<Shape>().push_back(shape);
  }

  template <class Shape>
  std::vector<Shape>& all() {
    return std::get<std::vector<Shape>>(shapes);
  }

  template <class Shape>
  const std::vector<Shape>& all() const {
    return std::get<std::vector<Shape>>(shapes);
  }

  // Calls visit(list) with the list of each kind of shape.
  template <class Visit>
  void for_each_list(const Visit& visit) const {
    std::apply([&](const auto&... lists) { (visit(lists), ...); }, shapes);
  }
};

}  // namespace mpitrace
