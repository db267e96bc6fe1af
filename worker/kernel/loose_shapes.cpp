#include "worker/kernel/loose_shapes.h"

#include <mutex>

#include "common/base/overloaded.h"
#include "common/base/parallel_for.h"
#include "worker/kernel/build/split_blocks.h"
#include "worker/kernel/build/write_record.h"
#include "worker/kernel/shapes/kinds.h"

namespace mpitrace {
namespace {

using namespace HWY_NAMESPACE;

// Every ray tests the loose spheres, so only the largest few become loose.
constexpr std::size_t kMaxLooseSpheres = 8;
constexpr double kRadiusToSmallSize = 256;

// Returns the radius beyond which a sphere dwarfs the scene's small shapes. Among very few shapes,
// all may be planets.
double min_loose_radius(const std::vector<ShapeBlock>& blocks) {
  constexpr std::size_t kVeryFew = 3;
  std::vector<double> sizes;
  for (const ShapePlace& each : sample_shapes(blocks)) sizes.push_back(max_abs(each.box.size()));
  if (sizes.size() <= kVeryFew) return 0;
  std::ranges::sort(sizes);
  return kRadiusToSmallSize * sizes[sizes.size() / 10];
}

bool has_eye_near_surface(const Sphere& sphere, const Viewpoints& viewpoints) {
  const double max_gap = sphere.radius / kRadiusToSmallSize;
  return std::ranges::any_of(viewpoints.near(bounds(sphere), max_gap), [&](Vec3 eye) {
    return std::abs(length(eye - sphere.centre) - sphere.radius) < max_gap;
  });
}

void keep_largest(std::vector<LooseShape>& spheres, const Viewpoints& viewpoints) {
  std::ranges::sort(spheres, {}, [&](const LooseShape& each) {
    const auto& sphere = std::get<Sphere>(each.shape);
    return std::tuple(!has_eye_near_surface(sphere, viewpoints), -sphere.radius, each.id);
  });
  spheres.resize(std::min(spheres.size(), kMaxLooseSpheres));
}

template <class Shape>
void copy_loose(const ShapeBlock& block, std::vector<LooseShape>& loose, const auto& is_loose) {
  const auto& [shapes, tags] = block.list<Shape>();
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (is_loose(shapes[i]))
      loose.push_back({shapes[i], block.palette[tags[i].appearance], block.first_id + tags[i].id});
  }
}

}  // namespace

double LooseShape::distance_from(Vec3 point) const {
  return std::abs(std::visit(
      Overloaded{
          [&](const Plane& plane) { return dot(point - plane.point, plane.normal); },
          [&](const Sphere& sphere) { return length(point - sphere.centre) - sphere.radius; },
          [&](const InfiniteCylinder& cylinder) {
            return length(cross(point - cylinder.point, cylinder.axis)) - cylinder.radius;
          }},
      shape));
}

std::vector<LooseShape> take_loose_shapes(std::vector<ShapeBlock>& blocks,
                                          const Viewpoints& viewpoints, int threads) {
  const double min_radius = min_loose_radius(blocks);
  std::vector<LooseShape> loose;
  std::mutex mutex;
  parallel_for(threads, blocks.size(), 4, [&](std::size_t i) {
    std::vector<LooseShape> large;
    copy_loose<Sphere>(blocks[i], large, [&](const Sphere& each) {
      return each.radius > min_radius || has_eye_near_surface(each, viewpoints);
    });
    keep_largest(large, viewpoints);
    const std::scoped_lock lock(mutex);
    loose.insert(loose.end(), large.begin(), large.end());
  });
  keep_largest(loose, viewpoints);
  for (const LooseShape& sphere : loose) {
    const auto after = std::ranges::upper_bound(blocks, sphere.id, {}, &ShapeBlock::first_id);
    std::prev(after)->erase_if<Sphere>([&](const Sphere&, ShapeId id) { return id == sphere.id; });
  }
  for (ShapeBlock& block : blocks) {
    const auto always = [](const auto&) { return true; };
    copy_loose<Plane>(block, loose, always);
    copy_loose<InfiniteCylinder>(block, loose, always);
    block.list<Plane>() = {};
    block.list<InfiniteCylinder>() = {};
  }
  std::ranges::sort(loose, {}, &LooseShape::id);
  return loose;
}

Ref pack_loose_shape(const LooseShape& loose, const KernelSpace& space, double reach,
                     std::vector<Vec4f>& table) {
  const std::uint32_t appearance = table.size() << kKindBits;
  table.push_back(pack_appearance(loose.appearance));
  const std::size_t first = table.size() - kUvMapField;
  const auto pack = [&]<class Shape>(Shape, const auto& source, auto... more) -> Ref {
    const auto fields = Shape::pack(source, space, more...);
    table.resize(first + fields.size());
    write_tag(&table[first], loose.id, appearance);
    write_uv_mapping(&table[first], uv_mapping_of(source), space);
    std::ranges::copy(fields, &table[first]);
    return first << kKindBits | kind_of<Shape>();
  };
  return std::visit(
      Overloaded{[&](const Plane& plane) { return pack(PlaneShape(), plane); },
                 [&](const Sphere& sphere) { return pack(LooseSphereShape(), sphere, reach); },
                 [&](const InfiniteCylinder& cylinder) {
                   return pack(InfiniteCylinderShape(), cylinder);
                 }},
      loose.shape);
}

}  // namespace mpitrace
