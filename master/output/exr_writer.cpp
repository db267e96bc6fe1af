#include "master/output/exr_writer.h"

#include <fmt/format.h>
#include <openexr.h>

#include <array>
#include <exception>

#include "common/image/exr_channels.h"
#include "master/output/camera_matrices.h"

namespace mpitrace {
namespace {

// ExrCompression indexes this table.
constexpr std::array kCompressions = {EXR_COMPRESSION_NONE, EXR_COMPRESSION_ZIPS,
                                      EXR_COMPRESSION_ZIP, EXR_COMPRESSION_PIZ};

// Writes through OpenEXR's C core library, its only interface that accepts compressed chunks.
class ExrWriter final : public ImageWriter {
 public:
  explicit ExrWriter(OutputFile& file) : file_(file) {
    exr_context_initializer_t setup{};
    setup.size = sizeof setup;
    setup.user_data = this;
    setup.write_fn = write;
    // The default handler would print each error, which check() reports already.
    setup.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
    check(exr_start_write(&context_, file.target().c_str(), EXR_WRITE_FILE_DIRECTLY, &setup));
  }

  ~ExrWriter() override { exr_finish(&context_); }
  ExrWriter(const ExrWriter&) = delete;
  ExrWriter& operator=(const ExrWriter&) = delete;

  void write_header(const ImageMetadata& metadata, const Encoding& encoding) {
    const auto box = [](const Rect& rect) {
      exr_attr_box2i_t corners{};
      corners.min.x = rect.left;
      corners.min.y = rect.rows.first;
      corners.max.x = rect.left + rect.width - 1;
      corners.max.y = rect.rows.end() - 1;
      return corners;
    };
    const exr_attr_box2i_t display = box({0, metadata.size.width, {0, metadata.size.height}});
    const exr_attr_box2i_t data = box(metadata.window);
    const exr_attr_v2f_t screen_window_centre{};
    next_row_ = metadata.window.rows.first;
    check(exr_add_part(context_, nullptr, EXR_STORAGE_SCANLINE, &part_));
    check(exr_initialize_required_attr(
        context_, part_, &display, &data, 1, &screen_window_centre, 1, EXR_LINEORDER_INCREASING_Y,
        kCompressions[static_cast<std::size_t>(encoding.exr_compression)]));
    for (const auto& [name, type] : exr_channels(encoding)) {
      check(exr_add_channel(context_, part_, name, static_cast<exr_pixel_type_t>(type),
                            EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
    }
    add_text("software", "mpitrace");
    // The stamp is sought near the file's start, and the settings may be long.
    if (!metadata.stamp.empty()) add_text("comments", metadata.stamp);
    for (const auto& [name, value] : metadata.notes) add_text("mpitrace:" + name, value);
    if (encoding.dpi > 0)
      check(exr_attr_set_float(context_, part_, "xDensity", static_cast<float>(encoding.dpi)));
    add_matrix("worldToCamera", world_to_camera(metadata.camera));
    add_matrix("worldToNDC", world_to_ndc(metadata.camera, metadata.size));
    check(exr_write_header(context_));
  }

  std::uint64_t append(const Chunk& chunk) override {
    check(exr_write_scanline_chunk(context_, part_, next_row_, chunk.bytes.data(),
                                   chunk.bytes.size()));
    next_row_ += chunk.rows.count;
    return file_.size() - chunk.bytes.size();
  }

  void finish() override { check(exr_finish(&context_)); }

 private:
  void add_text(const std::string& name, const std::string& text) {
    check(exr_attr_set_string(context_, part_, name.c_str(), text.c_str()));
  }

  // OpenEXR multiplies row vectors, so each output coordinate is a column.
  void add_matrix(const char* name, const ProjectiveTransform& map) {
    exr_attr_m44f_t matrix{};
    for (int column = 0; column < 4; ++column) {
      const auto& [gradient, offset] = map[column];
      for (int row = 0; row < 4; ++row)
        matrix.m[4 * row + column] = static_cast<float>(row < 3 ? gradient[row] : offset);
    }
    check(exr_attr_set_m44f(context_, part_, name, &matrix));
  }

  // An exception must not unwind through C code, so failure_ holds it until check() rethrows it.
  static std::int64_t write(exr_const_context_t /*context*/, void* user_data, const void* bytes,
                            std::uint64_t size, std::uint64_t offset,
                            exr_stream_error_func_ptr_t /*report*/) {
    auto& self = *static_cast<ExrWriter*>(user_data);
    try {
      self.file_.write_at(offset, {static_cast<const char*>(bytes), size});
      return static_cast<std::int64_t>(size);
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

  void check(exr_result_t result) const {
    if (failure_) std::rethrow_exception(failure_);
    if (result == EXR_ERR_SUCCESS) return;
    throw std::runtime_error(fmt::format("OpenEXR: {}", exr_get_default_error_message(result)));
  }

  OutputFile& file_;
  exr_context_t context_ = nullptr;
  int part_ = 0;
  int next_row_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<ImageWriter> make_exr_writer(OutputFile& file, const ImageMetadata& metadata,
                                             const Encoding& encoding) {
  auto writer = std::make_unique<ExrWriter>(file);
  writer->write_header(metadata, encoding);
  return writer;
}

}  // namespace mpitrace
