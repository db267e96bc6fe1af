// Reads Eric Haines' Neutral File Format, under the rules of his SPD benchmark (docs/nff.md).

#include <algorithm>
#include <optional>

#include "common/formats/camera_basis.h"
#include "common/formats/fields.h"
#include "common/formats/limits.h"
#include "common/formats/readers.h"
#include "common/formats/text/words.h"
#include "common/formats/tokenizer.h"

namespace mpitrace {
namespace {

class NffReader {
 public:
  NffReader(const SourceFile& file, ReadContext& context)
      : context_(context),
        builder_(context.builder),
        tokens_(file.text, {}),
        start_(file.text.data(), 0) {
    context.settings.resolution = {512, 512};
    context.settings.params.glass = GlassModel::kAlwaysReflects;
    style_.appearance = {Rgb::grey(1), builder_.add_material({})};
  }

  void read() {
    for (SourceSpan keyword = tokens_.next(); !keyword.empty() && !context_.diagnostics.is_full();
         keyword = tokens_.next()) {
      if (!context_.try_read([&] { read_record(keyword); })) skip_record();
    }
    context_.apply_settings();
    set_default_intensities();
    if (!context_.diagnostics.has_errors()) context_.try_read([&] { make_camera(); });
  }

 private:
  struct Record {
    std::string_view keyword;
    void (NffReader::*read)();
  };

  static const std::array<Record, 14> kRecords;

  void read_record(SourceSpan keyword) {
    style_.place = keyword;
    if (const Record* record = find_keyword(kRecords, keyword)) return (this->*record->read)();
    if (looks_numeric(keyword))
      throw SyntaxError(keyword, "the record before has too many numbers");
    tokens_.skip_line();
    context_.report_unknown(keyword, "record", keywords_of(kRecords));
    skip_record();
  }

  void skip_record() {
    while (looks_numeric(tokens_.peek())) tokens_.next();
  }

  // Returns the next token. A keyword is left for the next record, and an empty span is returned,
  // so that the number is reported as missing.
  SourceSpan field() {
    const SourceSpan end_of_last = tokens_.here();
    const SourceSpan token = tokens_.next();
    if (token.empty() || looks_numeric(token) || find_keyword(kRecords, token) == nullptr)
      return token;
    tokens_.return_to(token);
    return end_of_last;
  }

  double number(std::string_view what) { return number_field(field(), what); }
  float non_negative(std::string_view what) {
    return static_cast<float>(non_negative_field(field(), what));
  }
  Vec3 vector(std::string_view what) { return {number(what), number(what), number(what)}; }
  Rgb colour() { return {non_negative("red"), non_negative("green"), non_negative("blue")}; }

  void viewpoint() {
    if (!viewpoint_place_.empty())
      throw SyntaxError(style_.place, "a second viewpoint; a scene has one");
    viewpoint_place_ = style_.place;
  }

  void from() { from_ = vector("a coordinate of 'from'"); }
  void at() { at_ = vector("a coordinate of 'at'"); }
  void up() { up_ = vector("a coordinate of 'up'"); }
  void hither() { hither_ = std::max(0.0, number("the hither distance")); }
  void background() { context_.settings.params.background.colour = colour(); }

  void angle() {
    const SourceSpan token = field();
    degrees_ = number_field(token, "the angle");
    if (degrees_ <= 0 || degrees_ >= 180) throw_expected(token, "the angle", "between 0 and 180");
  }

  void resolution() {
    context_.resolution_place = style_.place;
    context_.settings.resolution = {integer_field(field(), "the width", 1),
                                    integer_field(field(), "the height", 1)};
  }

  void light() {
    const Vec3 position = vector("a coordinate of the light");
    const bool coloured = looks_numeric(tokens_.peek());
    const Light light = Light::point(position, coloured ? colour() : Rgb{});
    if (!coloured) uncoloured_lights_.push_back(builder_.scene.lights.size());
    builder_.add_light(light, style_.place);
  }

  void fill() {
    const Rgb surface = colour();
    Material material;
    material.ambient = material.diffuse = non_negative("Kd");
    material.reflect = non_negative("Ks");
    material.specular = Rgb::grey(material.reflect);
    material.shininess = non_negative("Shine");
    material.transmit = non_negative("T");
    const SourceSpan index = field();
    material.ior = static_cast<float>(non_negative_field(index, "the index of refraction"));
    if (material.ior == 0 && material.transmit > 0) {
      throw_expected(index, "the index of refraction", "positive where T is");
    }
    if (material.transmit == 0) material.ior = 1;
    style_.appearance = {surface, builder_.add_material(material)};
  }

  void cone() {
    Vec3 base = vector("a coordinate of the base");
    double base_radius = std::abs(number("the base's radius"));
    Vec3 apex = vector("a coordinate of the apex");
    double apex_radius = std::abs(number("the apex's radius"));
    // The top's radius is stored as a fraction of the base's, so the wider end becomes the base.
    if (apex_radius > base_radius) {
      std::swap(base, apex);
      std::swap(base_radius, apex_radius);
    }
    builder_.add_cone(cone_to_world(base, apex - base, base_radius), apex_radius / base_radius,
                      Ends::kOpen, style_);
  }

  void sphere() {
    const Vec3 centre = vector("a coordinate of the centre");
    builder_.add_sphere(centre, std::abs(number("the radius")), style_);
  }

  template <bool kWithNormals>
  void polygon() {
    const int count = integer_field(field(), "the number of vertices", 3, kMaxPolygonCorners);
    corners_.clear();
    normals_.clear();
    for (int i = 0; i < count; ++i) {
      corners_.push_back(vector("a coordinate of a vertex"));
      if (kWithNormals) normals_.push_back(vector("a coordinate of a normal"));
    }
    builder_.add_polygon(corners_, normals_, style_);
  }

  // The ambient light, and each light without a colour, gets sqrt(n) / 2n for n lights.
  void set_default_intensities() {
    std::vector<Light>& lights = builder_.scene.lights;
    const auto count = static_cast<double>(std::max<std::size_t>(1, lights.size()));
    const Rgb intensity = Rgb::grey(static_cast<float>(std::sqrt(count) / (2 * count)));
    context_.settings.params.ambient = intensity;
    for (const std::size_t i : uncoloured_lights_)
      lights[i] = Light::point(lights[i].position, intensity);
  }

  void make_camera() {
    if (viewpoint_place_.empty())
      throw SyntaxError(start_, "the scene has no viewpoint (no 'v' record)");
    const auto given = [&](const auto& part, std::string_view name) {
      if (!part)
        throw SyntaxError(viewpoint_place_, fmt::format("the viewpoint has no '{}'", name));
      return *part;
    };
    const Vec3 eye = given(from_, "from");
    const Vec3 target = given(at_, "at");
    const CameraBasis basis = look_at(eye, target, given(up_, "up"), viewpoint_place_);
    context_.up = unit(given(up_, "up"));
    const Resolution size = context_.settings.resolution;
    // NFF's angle lies between the centres of the top and bottom pixels.
    const double pixel =
        span_of_angle(radians(given(degrees_, "angle"))) / std::max(1, size.height - 1);
    Camera camera = centred_camera(basis, pixel, pixel, size);
    camera.near = hither_;
    builder_.add_camera(camera, viewpoint_place_);
    if (builder_.scene.lights.empty()) context_.diagnostics.warn(start_, "the scene has no light");
  }

  ReadContext& context_;
  SceneBuilder& builder_;
  Tokenizer tokens_;
  SourceSpan start_;
  // This holds the current fill, and the current record's keyword.
  ShapeStyle style_;
  std::vector<Vec3> corners_;
  std::vector<Vec3> normals_;
  std::vector<std::size_t> uncoloured_lights_;

  SourceSpan viewpoint_place_;
  std::optional<Vec3> from_;
  std::optional<Vec3> at_;
  std::optional<Vec3> up_;
  std::optional<double> degrees_;
  double hither_ = 0;
};

const std::array<NffReader::Record, 14> NffReader::kRecords = {{
    {"s", &NffReader::sphere},
    {"p", &NffReader::polygon<false>},
    {"pp", &NffReader::polygon<true>},
    {"c", &NffReader::cone},
    {"f", &NffReader::fill},
    {"l", &NffReader::light},
    {"b", &NffReader::background},
    {"v", &NffReader::viewpoint},
    {"from", &NffReader::from},
    {"at", &NffReader::at},
    {"up", &NffReader::up},
    {"angle", &NffReader::angle},
    {"hither", &NffReader::hither},
    {"resolution", &NffReader::resolution},
}};

}  // namespace

void read_nff(const SourceFile& file, ReadContext& context) { NffReader(file, context).read(); }

}  // namespace mpitrace
