#pragma once

#include "worker/kernel/records.h"
#include "worker/shade/material_rows.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// What pack_materials() made of a Material.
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

HWY_INLINE void read_materials(const Row* table, Uint numbers, Mask lanes, MaterialLanes& out) {
  const Uint refs = shift_left<kKindBits + kMaterialRowsLog2>(numbers);
  with_records(table, refs, lanes, [&](const auto& record) MPITRACE_INLINE_LAMBDA {
    const auto [ambient, diffuse] = record.row(0);
    const auto [specular, shininess] = record.row(1);
    const auto [onward, emit] = record.row(2);
    const auto [glow, shadowed] = record.row(3);
    out = {ambient,  diffuse,  specular, shininess, onward.x,
           onward.y, onward.z, emit,     glow,      shadowed > 0.0F};
  });
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
