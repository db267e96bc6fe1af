#include "worker/kernel/build/choose_spaces.h"

#include <map>
#include <mutex>

#include "common/base/parallel_for.h"
#include "common/scene/bounds.h"
#include "worker/kernel/build/remote_shapes.h"

namespace mpitrace {
namespace {

double reach_of(const Box& box, Vec3 origin) {
  return std::max(max_abs(box.low - origin), max_abs(box.high - origin));
}

double median_of(std::span<const Box> boxes, const auto& value_of) {
  std::vector<double> values(boxes.size());
  std::ranges::transform(boxes, values.begin(), value_of);
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Box box_of(const Scene& scene, const Instance& instance) {
  return bounds(scene.meshes[instance.mesh].core(), instance.map);
}

// Returns the boxes of a sample of the shapes and instances, from the smallest.
std::vector<Box> sample_boxes(const Scene& scene) {
  constexpr std::size_t kInstanceSamples = 1000;
  std::vector<Box> boxes;
  for (const ShapePlace& each : sample_shapes(scene.blocks)) boxes.push_back(each.box);
  for (std::size_t i = 0; i < scene.instances.size();
       i += scene.instances.size() / kInstanceSamples + 1)
    boxes.push_back(box_of(scene, scene.instances[i]));
  std::ranges::stable_sort(boxes, {}, size_of);
  return boxes;
}

KernelSpace choose_main_space(const Scene& scene, std::span<const Box> small, double loose_extent) {
  KernelSpace space{scene.cameras[0].eye};
  double extent = loose_extent;
  if (!small.empty()) {
    const auto median_along = [&](int axis) {
      return median_of(small, [&](const Box& box) { return box.centre()[axis]; });
    };
    space.origin = {median_along(0), median_along(1), median_along(2)};
    extent = median_of(small, [&](const Box& box) { return reach_of(box, space.origin); });
  }
  // The scale must not make the squared distance of an eye or a light overflow.
  constexpr double kMaxFarToExtent = 0x1p40;
  for (const Camera& camera : scene.cameras)
    extent = std::max(extent, max_abs(camera.eye - space.origin) / kMaxFarToExtent);
  for (const Light& light : scene.lights) {
    if (light.kind != Light::Kind::kDirectional)
      extent = std::max(extent, max_abs(light.position - space.origin) / kMaxFarToExtent);
  }
  // A power of two adds no rounding error, and a round origin keeps round numbers exact.
  if (extent > 0) space.scale = std::ldexp(1, -std::ilogb(extent));
  const auto rounded = [&](double value) { return std::round(value * space.scale) / space.scale; };
  space.origin = {rounded(space.origin.x), rounded(space.origin.y), rounded(space.origin.z)};
  return space;
}

// What a pass over the shapes finds.
struct Survey {
  RemoteCells remote;
  CloseUps close_ups;
  double smallest_size = std::numeric_limits<double>::infinity();

  void note(const Box& box) {
    close_ups.add(box);
    smallest_size = std::min(smallest_size, size_of(box));
  }
};

struct BlockSurvey {
  // This box holds the block's indexed triangles.
  Box model = Box::empty();
  bool has_remote_shapes = false;
};

// Surveys the shapes in tasks of up to a block's worth, which a large model has many of.
Survey survey_shapes(const Scene& scene, const Survey& empty, std::vector<BlockSurvey>& found,
                     int threads) {
  struct Task {
    std::size_t block;
    std::size_t first_face;
  };
  std::vector<Task> tasks;
  for (std::size_t i = 0; i < scene.blocks.size(); ++i) {
    for (std::size_t face = 0; face == 0 || face < scene.blocks[i].indexed.faces.size();
         face += ShapeBlock::kMaxIds)
      tasks.push_back({i, face});
  }
  found.assign(scene.blocks.size(), {});
  Survey all = empty;
  std::mutex mutex;
  parallel_for(threads, tasks.size(), 1, [&](std::size_t i) {
    const ShapeBlock& block = scene.blocks[tasks[i].block];
    Survey survey = empty;
    BlockSurvey own;
    block.for_each_list([&]<class Shape>(const ShapeList<Shape>& list) {
      if constexpr (Bounded<Shape>) {
        for (std::size_t k = 0; k < list.shapes.size(); ++k) {
          const Box box = bounds(list.shapes[k]);
          survey.note(box);
          own.has_remote_shapes |=
              survey.remote.add({box, block.first_id + list.tags[k].id, kClassOf<Shape>});
        }
      }
    });
    const auto faces = std::span(block.indexed.faces).subspan(tasks[i].first_face);
    for (const auto& face : faces.first(std::min<std::size_t>(faces.size(), ShapeBlock::kMaxIds))) {
      const Box box = bounds(block.indexed.triangle(face));
      survey.note(box);
      own.model = merge(own.model, box);
    }
    const std::scoped_lock lock(mutex);
    all.remote.add(survey.remote);
    all.close_ups.add(survey.close_ups);
    all.smallest_size = std::min(all.smallest_size, survey.smallest_size);
    BlockSurvey& whole = found[tasks[i].block];
    whole = {merge(whole.model, own.model), whole.has_remote_shapes || own.has_remote_shapes};
  });

  for (std::size_t i = 0; i < found.size(); ++i) {
    const ShapeBlock& block = scene.blocks[i];
    if (block.indexed.faces.empty()) continue;
    found[i].has_remote_shapes |= all.remote.add(
        {found[i].model, block.first_id + block.indexed.faces[0].id, ShapeClass::kModel});
  }
  // An instance needs no space for its own sake, but the rays around it do.
  for (ShapeId id = scene.count(); const Instance& instance : scene.instances) {
    const Box box = box_of(scene, instance);
    all.note(box);
    all.remote.add({box, id++, ShapeClass::kModel});
  }
  return all;
}

}  // namespace

ShapesInSpaces choose_spaces(Scene& scene, const Viewpoints& viewpoints, double loose_extent,
                             int threads) {
  const std::vector<Box> sample = sample_boxes(scene);
  const KernelSpace main =
      choose_main_space(scene, std::span(sample).first((sample.size() + 1) / 2), loose_extent);
  const double typical_size = sample.empty() ? 0 : size_of(sample[(sample.size() - 1) / 2]);

  std::vector<BlockSurvey> found;
  Survey survey = survey_shapes(scene, {{main.origin, typical_size}, {main.origin, viewpoints}},
                                found, threads);
  while (survey.remote.are_too_many())
    survey = survey_shapes(scene, {survey.remote.coarser(), survey.close_ups}, found, threads);

  ShapesInSpaces chosen{{{main}, survey.smallest_size}, {}};
  const auto add_space = [&](Vec3 origin) {
    chosen.spaces.push_back({origin, main.scale});
    return chosen.spaces.size() - 1;
  };
  std::map<std::size_t, std::size_t> of_close_ups;
  for (std::size_t i = 0; i < viewpoints.all().size(); ++i) {
    if (survey.close_ups.has(i)) of_close_ups[i] = add_space(viewpoints.all()[i]);
  }
  std::map<RemoteCells::Cell, std::size_t> of_cells;
  for (const auto& [cell, first] : survey.remote.cells) of_cells[cell] = add_space(first.centre);

  const auto space_of = [&](std::size_t block, const ShapePlace& shape) {
    if (const auto close_up = survey.close_ups.owner_of(shape.box))
      return of_close_ups.at(*close_up);
    const bool is_model = shape.shape_class == ShapeClass::kModel;
    const auto cell =
        survey.remote.cell_of(is_model ? found[block].model : shape.box, shape.shape_class);
    return cell ? of_cells.at(*cell) : 0;
  };
  chosen.blocks = split_blocks(
      std::move(scene.blocks), chosen.spaces.size(), threads,
      [&](std::size_t block) { return of_close_ups.empty() && !found[block].has_remote_shapes; },
      space_of);
  return chosen;
}

}  // namespace mpitrace
