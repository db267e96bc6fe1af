#include "common/formats/particles/load_particles.h"

#include "common/formats/particles/particle_frame.h"

namespace mpitrace {
namespace {

// The cell's edges are this thick beside the sum of the three.
constexpr double kEdgeRadiusToLength = 0.001;
constexpr Rgb kEdgeColour = Rgb::grey(0.7F);

Vec3 cell_corner(const Affine& cell, unsigned corner) {
  return cell.point({1.0 * (corner & 1U), 1.0 * (corner >> 1U & 1U), 1.0 * (corner >> 2U)});
}

// Returns the largest radius in a frame that has these columns.
double largest_radius(const ParticleStyle& style, const Columns& columns) {
  std::vector<ValueRange> ranges;
  for (const Column& column : columns) ranges.push_back(column.range);
  return style.max_radius(ranges);
}

// Returns a box around all the frame's spheres, shown or not, less its origin.
Box box_of_frame(const Columns& columns, double radius) {
  if (columns[0].range.empty()) return Box::around({}, {1, 1, 1});
  const Vec3 origin = origin_of(columns);
  const Vec3 low = Vec3{columns[0].range.low, columns[1].range.low, columns[2].range.low} - origin;
  const Vec3 high =
      Vec3{columns[0].range.high, columns[1].range.high, columns[2].range.high} - origin;
  // Rays are rounded on their way into the particles' space, by more the farther its origin is.
  const double margin = std::max(radius + std::max(max_abs(low), max_abs(high)) * 0x1p-20, 1e-30);
  return {low - Vec3{1, 1, 1} * margin, high + Vec3{1, 1, 1} * margin};
}

void set_framing(LoadedParticles& loaded, const FirstFrame& first, const Looks& looks) {
  const double radius =
      std::max(largest_radius(make_style(looks, first, first.columns).style, first.columns), 1e-30);
  const std::optional<Affine> cell = looks.cell == Toggle::kOn ? first.cell : std::nullopt;
  const Vec3 origin = origin_of(first.columns);
  loaded.reach = [=,
                  outline = first.selected.empty() ? first.all : first.selected](Vec3 direction) {
    double reach = outline.reach(direction) + dot(origin, direction) + radius * length(direction);
    for (unsigned corner = 0; cell && corner < 8; ++corner)
      reach = std::max(reach, dot(cell_corner(*cell, corner), direction));
    return reach;
  };
  const auto corner = [&](double side) {
    return Vec3{loaded.reach({side, 0, 0}), loaded.reach({0, side, 0}),
                loaded.reach({0, 0, side})} *
           side;
  };
  loaded.first_box = {corner(-1), corner(1)};

  ParticleSet& set = loaded.mesh.particles.value();
  set.first_box = {loaded.first_box.low - loaded.origin, loaded.first_box.high - loaded.origin};
  set.core = Box::around(first.core.centre() + (origin - loaded.origin),
                         first.core.size() + Vec3{1, 1, 1} * radius);
}

void add_cell(const Affine& cell, double radius, const ShapeStyle& style, SceneBuilder& builder) {
  const ShapeId first = builder.scene.count();
  for (unsigned corner = 0; corner < 8; ++corner) {
    const Vec3 start = cell_corner(cell, corner);
    builder.add_sphere(start, radius, style);
    for (const unsigned axis : {1U, 2U, 4U}) {
      const Vec3 edge = cell_corner(cell, corner | axis) - start;
      if (edge != Vec3{}) builder.add_cylinder({start, edge, radius, Ends::kOpen}, style);
    }
  }
  builder.make_object_from(first);
}

}  // namespace

LoadedParticles load_particles(const ParticleFile& file, const Looks& looks, ReadContext& context,
                               SourceSpan place) try {
  context.sources.register_binary(file.path);
  if (!file.coordinates.empty()) context.sources.register_binary(file.coordinates);
  std::vector<FrameGuide>& guides = context.frame_guides;
  const std::size_t number = context.particle_sources.size();
  if (number == 0) {
    for (const InputFile& input : context.options.frame_inputs) context.sources.add_input(input);
    guides = decode_guides(context.options.frame_guides);
  }
  const FrameGuide* const guide = number < guides.size() ? &guides[number] : nullptr;
  ParticleFrame frame = file.format == ParticleFormat::kBricks
                            ? read_packed_frame(file, looks, guide, context)
                            : read_source_frame(file, looks, guide, context, place);

  const FirstFrame& first = frame.source.first;
  const bool shows_none = frame.set.bricks.empty() && frame.set.count > 0 &&
                          std::ranges::all_of(frame.set.chunks, std::ranges::empty);
  LoadedParticles loaded;
  loaded.origin = origin_of(frame.columns);
  loaded.mesh.particles = std::move(frame.set);
  loaded.mesh.materials = 1;
  loaded.mesh.box = box_of_frame(frame.columns, largest_radius(frame.looks.style, frame.columns));
  set_framing(loaded, first, looks);
  if (looks.cell == Toggle::kOn && frame.cell) {
    const Affine& cell = first.cell ? *first.cell : *frame.cell;
    loaded.cell = frame.cell;
    loaded.edge_radius = kEdgeRadiusToLength * (length(cell.x) + length(cell.y) + length(cell.z));
  } else if (looks.cell == Toggle::kOn) {
    context.diagnostics.warn(place, "the cell is not drawn, since the file gives none");
  }
  if (guide == nullptr && (shows_none || first.selected.empty())) {
    context.diagnostics.warn(
        place, shows_none ? "no particle is shown: none is selected, or all have a radius of 0"
                          : "no particle of the first frame is selected");
  }
  for (const std::string& note : frame.looks.notes) context.diagnostics.note(note);
  frame.source.legend = std::move(frame.looks.legend);
  context.particle_sources.push_back(std::move(frame.source));
  return loaded;
} catch (const InputError& error) {
  throw SyntaxError(place, error.what());
}

void add_particles(LoadedParticles particles, std::vector<InstanceDeclaration> instances,
                   std::uint32_t cell_material, ReadContext& context) {
  for (InstanceDeclaration& declaration : instances) {
    const auto& [instance, place] = declaration;
    if (particles.cell) {
      add_cell(instance.map * *particles.cell, particles.edge_radius * length(instance.map.x),
               {{kEdgeColour, cell_material}, place}, context.builder);
    }
    declaration.instance.map.origin = instance.map.point(particles.origin);
  }
  context.builder.add_mesh(std::move(particles.mesh), instances, context.options.threads);
}

}  // namespace mpitrace
