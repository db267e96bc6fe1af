#include "master/output/exr_writer.h"

#include <fmt/core.h>
#include <openexr.h>

#include <array>
#include <exception>

namespace mpitrace {
namespace {

// By ExrCompression.
constexpr std::array kCompressions = {EXR_COMPRESSION_NONE, EXR_COMPRESSION_ZIPS,
                                      EXR_COMPRESSION_ZIP, EXR_COMPRESSION_PIZ};

// OpenEXR's C core, which alone takes chunks that are compressed already.
class ExrWriter final : public ImageWriter {
 public:
  explicit ExrWriter(OutputFile& file) : file_(file) {
    exr_context_initializer_t setup{};
    setup.size = sizeof setup;
    setup.user_data = this;
    setup.write_fn = write;
    setup.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
    check(exr_start_write(&context_, file.target().c_str(), EXR_WRITE_FILE_DIRECTLY, &setup));
  }

  ~ExrWriter() override { exr_finish(&context_); }
  ExrWriter(const ExrWriter&) = delete;
  ExrWriter& operator=(const ExrWriter&) = delete;

  void write_header(Resolution size, const Encoding& encoding) {
    check(exr_add_part(context_, nullptr, EXR_STORAGE_SCANLINE, &part_));
    check(exr_initialize_required_attr_simple(
        context_, part_, size.width, size.height,
        kCompressions[static_cast<std::size_t>(encoding.exr_compression)]));
    const auto type = encoding.exr_type == ExrType::kHalf ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT;
    for (const char* name : {"B", "G", "R"}) {
      check(exr_add_channel(context_, part_, name, type, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
    }
    check(exr_write_header(context_));
  }

  void append(const Chunk& chunk) override {
    check(exr_write_scanline_chunk(context_, part_, chunk.rows.first, chunk.bytes.data(),
                                   chunk.bytes.size()));
  }

  void finish() override { check(exr_finish(&context_)); }

 private:
  // An exception must not pass through C, so it waits in failure_.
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
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<ImageWriter> make_exr_writer(OutputFile& file, Resolution size,
                                             const Encoding& encoding) {
  auto writer = std::make_unique<ExrWriter>(file);
  writer->write_header(size, encoding);
  return writer;
}

}  // namespace mpitrace
