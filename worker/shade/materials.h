#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/records.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Material in lanes, with the scene's ambient light and its renderer folded in.
struct MaterialLanes {
  Float3 ambient;
  Float diffuse;
  Float3 specular;
  Float shininess;
  Float reflect;
  Float transmit;
  Float ior;
  Float emit;
  Float3 glow;
  Mask shadowed;
};

class MaterialTable {
 public:
  explicit MaterialTable(const Scene& scene) {
    for (const Material& typed : scene.materials) {
      const Material material = as_rendered(typed, scene.rules.renderer);
      rows_.push_back(make_row(scene.rules.ambient * material.ambient, material.diffuse));
      rows_.push_back(make_row(material.specular, material.shininess));
      rows_.push_back({material.reflect, material.transmit, material.ior, material.emit});
      rows_.push_back(make_row(material.glow, material.shadows == Toggle::kOn ? 1 : 0));
    }
  }

  HWY_INLINE void read(Uint numbers, Mask lanes, MaterialLanes& out) const {
    const Uint refs = shift_left<kKindBits + kRowsLog2>(numbers);
    with_records(rows_.data(), refs, lanes, [&](const auto& record) MPITRACE_INLINE_LAMBDA {
      const auto [ambient, diffuse] = record.row(0);
      const auto [specular, shininess] = record.row(1);
      const auto [onward, emit] = record.row(2);
      const auto [glow, shadowed] = record.row(3);
      out = {ambient,  diffuse,  specular, shininess, onward.x,
             onward.y, onward.z, emit,     glow,      shadowed > 0.0F};
    });
  }

 private:
  static constexpr int kRowsLog2 = 2;

  static Material as_rendered(Material material, Renderer renderer) {
    if (renderer == Renderer::kWhitted) return material;
    if (renderer == Renderer::kFlat) material = {.ambient = 0, .diffuse = 0, .emit = 1};
    material.shadows = Toggle::kOff;
    material.reflect = material.transmit = 0;
    return material;
  }

  std::vector<Row> rows_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
