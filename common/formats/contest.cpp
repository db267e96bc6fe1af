// Reads the ray.h header of Paul Heckbert's 1987 minimal ray tracer contest (docs/contest.md).

#include <algorithm>
#include <map>
#include <span>

#include "common/formats/camera_basis.h"
#include "common/formats/fields.h"
#include "common/formats/limits.h"
#include "common/formats/readers.h"
#include "common/formats/text/words.h"
#include "common/formats/tokenizer.h"

namespace mpitrace {
namespace {

constexpr Syntax kSyntax{.hash_comments = false, .block_comments = true, .punctuation = "#{}(),;="};
constexpr std::array<std::string_view, 4> kMacros = {"DEPTH", "SIZE", "AOV", "NSPHERE"};
constexpr std::size_t kNumbersPerSphere = 12;

// C allows a suffix on a floating constant.
SourceSpan without_suffix(SourceSpan token) {
  const bool suffixed =
      token.size() > 1 && SourceSpan("fFlL").find(token.back()) != SourceSpan::npos;
  return suffixed && looks_numeric(token) ? token.substr(0, token.size() - 1) : token;
}

class ContestReader {
 public:
  ContestReader(const SourceFile& file, ReadContext& context)
      : context_(context), tokens_(file.text, kSyntax), start_(file.text.data(), 0) {}

  void read() {
    for (SourceSpan word = tokens_.next(); !word.empty() && !context_.diagnostics.is_full();
         word = tokens_.next()) {
      if (!context_.try_read([&] { read_statement(word); })) tokens_.skip_line();
    }
    if (context_.diagnostics.has_errors()) return;
    context_.try_read([&] { set_ambient(); });
    context_.try_read([&] { add_spheres(); });
    context_.try_read([&] { make_camera(); });
  }

 private:
  // A macro or an initializer, with the tokens of its numbers.
  struct Definition {
    SourceSpan name;
    std::vector<SourceSpan> values;
  };

  void read_statement(SourceSpan word) {
    if (word == "#") return read_preprocessor_line();
    if (word == ";") return;
    if (word.starts_with("/*")) {
      while (!tokens_.next().empty()) continue;
      throw SyntaxError(word, "the comment is never closed");
    }
    const bool known = equal_ignoring_case(word, "AMBIENT") || equal_ignoring_case(word, "SPHERE");
    if (!known) {
      tokens_.peek() == "=" ? static_cast<void>(read_initializer()) : tokens_.skip_line();
      return context_.report_unknown(word, "name", {"AMBIENT", "SPHERE", "#define"});
    }
    define(word, read_initializer());
  }

  // Only a #define of one of kMacros matters. Include guards and other lines are skipped.
  void read_preprocessor_line() {
    const bool defines = equal_ignoring_case(tokens_.next_on_line(), "define");
    const SourceSpan name = tokens_.next_on_line();
    const auto is_name = [&](std::string_view macro) { return equal_ignoring_case(macro, name); };
    if (!defines || std::ranges::none_of(kMacros, is_name)) return tokens_.skip_line();

    std::vector<SourceSpan> values;
    for (SourceSpan token = tokens_.next_on_line(); !token.empty();
         token = tokens_.next_on_line()) {
      if (token != "(" && token != ")") values.push_back(token);
    }
    if (values.empty()) throw_expected(tokens_.here(), name, "a number");
    if (values.size() > 1) throw SyntaxError(values[1], fmt::format("{} must be one number", name));
    define(name, values);
  }

  // Reads `= { ... }`, ignoring inner braces. A comma error is recorded, and reading continues to
  // the closing brace.
  std::vector<SourceSpan> read_initializer() {
    for (const SourceSpan sign : {"=", "{"}) {
      if (tokens_.peek() != sign) throw_expected(tokens_.peek(), "the next sign", in_quotes(sign));
      tokens_.next();
    }
    std::vector<SourceSpan> values;
    SourceSpan previous = "{";
    for (int open = 1; open > 0;) {
      const SourceSpan token = tokens_.next();
      if (token.empty() || token == ";") throw SyntaxError(token, "a '}' is missing");
      open += static_cast<int>(token == "{") - static_cast<int>(token == "}");
      const bool separated = previous == "," || previous == "{";
      if (token == ",") {
        if (separated) context_.diagnostics.error(token, "a number is missing before this comma");
      } else if (token != "{" && token != "}") {
        if (!separated) context_.diagnostics.error(token, "a comma is missing before this");
        values.push_back(token);
      }
      previous = token;
    }
    return values;
  }

  void define(SourceSpan name, std::vector<SourceSpan> values) {
    std::ranges::transform(values, values.begin(), without_suffix);
    if (!definitions_.try_emplace(lower_case(name), Definition{name, std::move(values)}).second) {
      throw SyntaxError(name, fmt::format("{} is defined twice", name));
    }
  }

  const Definition& find(std::string_view name) const {
    const auto found = definitions_.find(lower_case(name));
    if (found == definitions_.end())
      throw SyntaxError(start_, fmt::format("{} is not defined", name));
    return found->second;
  }

  static Rgb colour_of(std::span<const SourceSpan> values) {
    return to_rgb({non_negative_field(values[0], "red"), non_negative_field(values[1], "green"),
                   non_negative_field(values[2], "blue")});
  }

  void set_ambient() {
    const auto& [name, values] = find("AMBIENT");
    if (values.size() != 3) throw SyntaxError(name, "AMBIENT must have three numbers");
    RenderParams& params = context_.settings.params;
    params.background.colour = params.ambient = colour_of(values);
    params.glass = GlassModel::kDropsTir;
  }

  void add_spheres() {
    const auto& [name, values] = find("SPHERE");
    const SourceSpan count = find("NSPHERE").values[0];
    const std::size_t expected = kNumbersPerSphere * integer_field(count, "NSPHERE", 0);
    if (values.size() != expected) {
      throw SyntaxError(name,
                        fmt::format("SPHERE has {} numbers, but NSPHERE is {}, which takes {}",
                                    values.size(), printable(count), expected));
    }
    for (std::size_t i = 0; i < values.size(); i += kNumbersPerSphere) {
      context_.try_read([&, all = std::span(values)] { add_sphere(all.subspan(i)); });
    }
  }

  void add_sphere(std::span<const SourceSpan> values) {
    const Vec3 centre{number_field(values[0], "x"), number_field(values[1], "y"),
                      number_field(values[2], "z")};
    const Rgb colour = colour_of(values.subspan(3));
    const double radius = non_negative_field(values[6], "the radius");
    const auto coefficient = [&](std::size_t i, std::string_view what) {
      return static_cast<float>(number_field(values[i], what));
    };
    Material material;
    material.ambient = material.diffuse = coefficient(7, "kd");
    material.reflect = static_cast<float>(non_negative_field(values[8], "ks"));
    material.transmit = static_cast<float>(non_negative_field(values[9], "kt"));
    material.emit = coefficient(10, "kl");
    const float ior = coefficient(11, "ir");
    if (material.transmit > 0) {
      if (ior <= 0) throw_expected(values[11], "ir", "positive where kt is");
      material.ior = ior;
    }

    SceneBuilder& builder = context_.builder;
    builder.add_sphere(centre, radius, {{colour, builder.add_material(material)}, values[0]});
    if (material.emit == 0) return;
    Light light = Light::point(centre, colour * material.emit);
    light.radius = radius;
    builder.add_light(light, values[0]);
  }

  void make_camera() {
    Settings& settings = context_.settings;
    settings.params.depth = integer_field(find("DEPTH").values[0], "DEPTH", 0, kMaxDepth);
    context_.resolution_place = find("SIZE").values[0];
    const int side = integer_field(context_.resolution_place, "SIZE", 1);
    settings.resolution = {side, side};
    const SourceSpan angle = find("AOV").values[0];
    const double degrees = number_field(angle, "AOV");
    if (degrees <= 0 || degrees >= 180) throw_expected(angle, "AOV", "between 0 and 180");
    context_.apply_settings();

    // The contest's rules halve the size by integer division, and aim rays at the pixels' corners.
    const int half_width = settings.resolution.width / 2;
    const int half_height = settings.resolution.height / 2;
    const double pixel = span_of_angle(radians(degrees)) / std::max(1, 2 * half_width);
    Camera camera = centred_camera({{}, {0, 1, 0}, {1, 0, 0}, {0, 0, 1}}, pixel, pixel, {});
    camera.centre_x = half_width;
    camera.centre_y = half_height;
    context_.builder.add_camera(camera, angle);
  }

  ReadContext& context_;
  Tokenizer tokens_;
  SourceSpan start_;
  // The keys are the names in lower case.
  std::map<std::string, Definition> definitions_;
};

}  // namespace

void read_contest(const SourceFile& file, ReadContext& context) {
  ContestReader(file, context).read();
}

}  // namespace mpitrace
