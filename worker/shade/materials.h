#pragma once

#include "worker/kernel/records.h"
#include "worker/shade/material_records.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A material record in each lane, unpacked. material_records.h has a diagram of the record.
struct MaterialLanes {
  Float3 ambient;
  Float diffuse;
  Float3 specular;
  Float shininess;
  Float reflect;
  Float transmit;
  Float ior;
  Float emit;
  Float3 emission;
  // These lanes receive shadows.
  Mask shadowed;
};

HWY_INLINE void read_materials(const Vec4f* table, Uint numbers, Mask lanes, MaterialLanes& out) {
  // The shift also discards the appearance's flags from the numbers' top bits.
  const Uint refs = shift_left<kKindBits + kMaterialFieldsLog2>(numbers);
  with_records(table, refs, lanes, [&](const auto& record) MPITRACE_INLINE_LAMBDA {
    const auto [ambient, diffuse] = record.field(0);
    const auto [specular, shininess] = record.field(1);
    const auto [transport, emit] = record.field(2);
    const auto [emission, shadowed] = record.field(3);
    out = {ambient,     diffuse,     specular, shininess, transport.x,
           transport.y, transport.z, emit,     emission,  shadowed > 0.0F};
  });
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
