#include <algorithm>

#include "master/formats/readers.h"
#include "master/formats/rt/shapes.h"
#include "master/formats/rt/stagecraft.h"
#include "master/limits.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

constexpr Syntax kSyntax{.remarks = true, .joiners = ",="};

class RtReader {
 public:
  explicit RtReader(Reading& reading)
      : reading_(reading), shapes_(reading.builder, materials_), stagecraft_(reading) {}

  void read(const SourceFile& file) {
    read_lines(file);
    stagecraft_.finish(Place(file.text).substr(0, 0));
    shapes_.apply_conventions(reading_.settings);
    reading_.builder.scene.materials = materials_.resolve(reading_.diagnostics);
  }

 private:
  struct Element {
    std::string_view keyword;
    void (*read)(RtReader&, RtLine&);
  };

  template <void (RtShapes::*kRead)(RtLine&)>
  static void shape(RtReader& self, RtLine& line) {
    (self.shapes_.*kRead)(line);
  }

  template <void (RtStagecraft::*kRead)(RtLine&)>
  static void stage(RtReader& self, RtLine& line) {
    (self.stagecraft_.*kRead)(line);
  }

  static void material(RtReader& self, RtLine& line) { self.materials_.define(line); }
  static void inclusion(RtReader& self, RtLine& line) { self.include(line); }

  // Those that files have by the million come first.
  static constexpr std::array<Element, 23> kElements = {{
      {"sp", shape<&RtShapes::sphere>},
      {"tr", shape<&RtShapes::triangle>},
      {"cy", shape<&RtShapes::cylinder>},
      {"tri", shape<&RtShapes::triangle>},
      {"pl", shape<&RtShapes::plane>},
      {"sq", shape<&RtShapes::square>},
      {"cu", shape<&RtShapes::cube>},
      {"cb", shape<&RtShapes::cube>},
      {"py", shape<&RtShapes::pyramid>},
      {"co", shape<&RtShapes::cone>},
      {"cn", shape<&RtShapes::cone>},
      {"di", shape<&RtShapes::disc>},
      {"polyhedron", shape<&RtShapes::polyhedron>},
      {"R", stage<&RtStagecraft::resolution>},
      {"A", stage<&RtStagecraft::ambient>},
      {"C", stage<&RtStagecraft::camera>},
      {"L", stage<&RtStagecraft::point_light>},
      {"dl", stage<&RtStagecraft::directional_light>},
      {"spot", stage<&RtStagecraft::spot_light>},
      {"bg", stage<&RtStagecraft::background>},
      {"set", stage<&RtStagecraft::set>},
      {"material", material},
      {"include", inclusion},
  }};

  void read_lines(const SourceFile& file) {
    open_files_.push_back(&file);
    Tokenizer tokens(file.text, kSyntax);
    for (Place keyword = tokens.next(); !keyword.empty() && !reading_.diagnostics.is_full();
         keyword = tokens.next()) {
      RtLine line(tokens, keyword, reading_.diagnostics);
      reading_.attempt([&] { read_line(line); });
      tokens.skip_line();
    }
    open_files_.pop_back();
  }

  void read_line(RtLine& line) {
    for (const Element& element : kElements) {
      if (!equal_ignoring_case(element.keyword, line.keyword())) continue;
      element.read(*this, line);
      return line.finish();
    }
    std::vector<std::string_view> keywords;
    std::ranges::transform(kElements, std::back_inserter(keywords), &Element::keyword);
    reading_.meet_unknown(line.keyword(), "identifier", keywords);
  }

  void include(RtLine& line) {
    const Place field = line.take();
    Place name = field;
    if (name.starts_with('"')) {
      if (name.size() < 2 || !name.ends_with('"'))
        throw SyntaxError(field, "the quote is never closed");
      name = name.substr(1, name.size() - 2);
    }
    if (name.empty()) throw_expected(name, "the file to include", "a path");
    const std::filesystem::path path = open_files_.back()->path.parent_path() / name;
    check_inclusion(path, field);
    const SourceFile* file = nullptr;
    try {
      file = &reading_.sources.load(path);
    } catch (const InputError& error) {
      const bool may_be_cut = name == field && !line.peek().empty();
      throw SyntaxError(field,
                        error.what() + std::string(may_be_cut ? "; quote a path with spaces" : ""));
    }
    read_lines(*file);
  }

  void check_inclusion(const std::filesystem::path& path, Place field) {
    const auto is_same = [&](const SourceFile* open) {
      std::error_code missing;
      return std::filesystem::equivalent(open->path, path, missing);
    };
    if (std::ranges::any_of(open_files_, is_same)) {
      throw SyntaxError(field,
                        fmt::format("{} includes itself", in_quotes(path.filename().string())));
    }
    if (open_files_.size() > kMaxIncludeNesting) {
      throw SyntaxError(field,
                        fmt::format("includes nest beyond the limit of {}", kMaxIncludeNesting));
    }
    if (++includes_ > kMaxIncludes) {
      throw SyntaxError(field,
                        fmt::format("the scene is beyond the limit of {} includes", kMaxIncludes));
    }
  }

  Reading& reading_;
  RtMaterials materials_;
  RtShapes shapes_;
  RtStagecraft stagecraft_;
  std::vector<const SourceFile*> open_files_;
  std::size_t includes_ = 0;
};

}  // namespace

void read_rt(const SourceFile& file, Reading& reading) { RtReader(reading).read(file); }

}  // namespace mpitrace
