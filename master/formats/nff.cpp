#include <algorithm>
#include <optional>

#include "master/formats/fields.h"
#include "master/formats/readers.h"
#include "master/formats/tokenizer.h"
#include "master/formats/view.h"
#include "master/limits.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

// Eric Haines' Neutral File Format, under the rules of his benchmark.
class NffReader {
 public:
  NffReader(const SourceFile& file, Reading& reading)
      : reading_(reading),
        builder_(reading.builder),
        tokens_(file.text, {}),
        start_(file.text.data(), 0) {
    reading.settings.resolution = {512, 512};
    reading.settings.rules.glass = GlassRule::kAlwaysReflects;
    style_.paint = {Rgb::grey(1), builder_.add_material({})};
  }

  void read() {
    for (Place keyword = tokens_.next(); !keyword.empty() && !reading_.diagnostics.is_full();
         keyword = tokens_.next()) {
      if (!reading_.attempt([&] { read_record(keyword); })) skip_record();
    }
    reading_.settle();
    light_scene();
    if (!reading_.diagnostics.has_errors()) reading_.attempt([&] { make_camera(); });
  }

 private:
  struct Record {
    std::string_view keyword;
    void (NffReader::*read)();
  };

  static const std::array<Record, 14> kRecords;

  void read_record(Place keyword) {
    style_.place = keyword;
    if (const Record* record = find_keyword(kRecords, keyword)) return (this->*record->read)();
    if (looks_numeric(keyword))
      throw SyntaxError(keyword, "the record before has too many numbers");
    tokens_.skip_line();
    reading_.meet_unknown(keyword, "record", keywords_of(kRecords));
    skip_record();
  }

  void skip_record() {
    while (looks_numeric(tokens_.peek())) tokens_.next();
  }

  // A keyword where a number should be is left for the next record, and the number is missing.
  Place field() {
    const Place end_of_last = tokens_.here();
    const Place token = tokens_.next();
    if (token.empty() || looks_numeric(token) || find_keyword(kRecords, token) == nullptr)
      return token;
    tokens_.return_to(token);
    return end_of_last;
  }

  double number(std::string_view what) { return number_field(field(), what); }
  float share(std::string_view what) {
    return static_cast<float>(non_negative_field(field(), what));
  }
  Vec3 vector(std::string_view what) { return {number(what), number(what), number(what)}; }
  Rgb colour() { return {share("red"), share("green"), share("blue")}; }

  void viewpoint() {
    if (!view_place_.empty())
      throw SyntaxError(style_.place, "a second viewpoint; a scene has one");
    view_place_ = style_.place;
  }

  void from() { from_ = vector("a coordinate of 'from'"); }
  void at() { at_ = vector("a coordinate of 'at'"); }
  void up() { up_ = vector("a coordinate of 'up'"); }
  void hither() { hither_ = std::max(0.0, number("the hither distance")); }
  void background() { reading_.settings.rules.background.colour = colour(); }

  void angle() {
    const Place token = field();
    degrees_ = number_field(token, "the angle");
    if (degrees_ <= 0 || degrees_ >= 180) throw_expected(token, "the angle", "between 0 and 180");
  }

  void resolution() {
    reading_.resolution_place = style_.place;
    reading_.settings.resolution = {whole_field(field(), "the width", 1),
                                    whole_field(field(), "the height", 1)};
  }

  void light() {
    const Vec3 position = vector("a coordinate of the light");
    const bool coloured = looks_numeric(tokens_.peek());
    const Light light = Light::point(position, coloured ? colour() : Rgb{});
    if (!coloured) plain_lights_.push_back(builder_.scene.lights.size());
    builder_.add_light(light, style_.place);
  }

  void fill() {
    const Rgb surface = colour();
    Material material;
    material.ambient = material.diffuse = share("Kd");
    material.reflect = share("Ks");
    material.specular = Rgb::grey(material.reflect);
    material.shininess = share("Shine");
    material.transmit = share("T");
    const Place index = field();
    material.ior = static_cast<float>(non_negative_field(index, "the index of refraction"));
    if (material.ior == 0 && material.transmit > 0) {
      throw_expected(index, "the index of refraction", "positive where T is");
    }
    if (material.transmit == 0) material.ior = 1;
    style_.paint = {surface, builder_.add_material(material)};
  }

  void cone() {
    Vec3 base = vector("a coordinate of the base");
    double base_radius = std::abs(number("the base's radius"));
    Vec3 apex = vector("a coordinate of the apex");
    double apex_radius = std::abs(number("the apex's radius"));
    if (apex_radius > base_radius) {
      std::swap(base, apex);
      std::swap(base_radius, apex_radius);
    }
    builder_.add_cone(round_placement(base, apex - base, base_radius), apex_radius / base_radius,
                      Ends::kOpen, style_);
  }

  void sphere() {
    const Vec3 centre = vector("a coordinate of the centre");
    builder_.add_sphere(centre, std::abs(number("the radius")), style_);
  }

  template <bool kWithNormals>
  void polygon() {
    const int count = whole_field(field(), "the number of vertices", 3, kMaxPolygonCorners);
    corners_.clear();
    normals_.clear();
    for (int i = 0; i < count; ++i) {
      corners_.push_back(vector("a coordinate of a vertex"));
      if (kWithNormals) normals_.push_back(vector("a coordinate of a normal"));
    }
    builder_.add_polygon(corners_, normals_, style_);
  }

  void light_scene() {
    std::vector<Light>& lights = builder_.scene.lights;
    const auto count = static_cast<double>(std::max<std::size_t>(1, lights.size()));
    const Rgb intensity = Rgb::grey(static_cast<float>(std::sqrt(count) / (2 * count)));
    reading_.settings.rules.ambient = intensity;
    for (const std::size_t i : plain_lights_)
      lights[i] = Light::point(lights[i].position, intensity);
  }

  void make_camera() {
    if (view_place_.empty())
      throw SyntaxError(start_, "the scene has no viewpoint (no 'v' record)");
    const auto given = [&](const auto& part, std::string_view name) {
      if (!part) throw SyntaxError(view_place_, fmt::format("the viewpoint has no '{}'", name));
      return *part;
    };
    const Vec3 eye = given(from_, "from");
    const Vec3 target = given(at_, "at");
    const View view = look_at(eye, target, given(up_, "up"), view_place_);
    reading_.up = unit(given(up_, "up"));
    const Resolution size = reading_.settings.resolution;
    const double pixel =
        span_of_angle(radians(given(degrees_, "angle"))) / std::max(1, size.height - 1);
    Camera camera = centred_camera(view, pixel, pixel, size);
    camera.near = hither_;
    builder_.add_camera(camera, view_place_);
    if (builder_.scene.lights.empty()) reading_.diagnostics.warn(start_, "the scene has no light");
  }

  Reading& reading_;
  SceneBuilder& builder_;
  Tokenizer tokens_;
  Place start_;
  // The current fill, and the current record's keyword.
  Styled style_;
  std::vector<Vec3> corners_;
  std::vector<Vec3> normals_;
  std::vector<std::size_t> plain_lights_;

  Place view_place_;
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

void read_nff(const SourceFile& file, Reading& reading) { NffReader(file, reading).read(); }

}  // namespace mpitrace
