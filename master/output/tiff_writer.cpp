#include "master/output/tiff_writer.h"

#include <tiffio.h>

#include <exception>

#include "common/image/tiff_chunks.h"
#include "master/output/colour_profile.h"

namespace mpitrace {
namespace {

using TiffHandle = std::unique_ptr<TIFF, void (*)(TIFF*)>;

// libtiff would print its errors, which the callers report.
void silence_libtiff() {
  TIFFSetErrorHandler(nullptr);
  TIFFSetWarningHandler(nullptr);
}

class TiffWriter final : public ImageWriter {
 public:
  TiffWriter(OutputFile& file, const ImageMetadata& metadata, const Encoding& encoding)
      : file_(file) {
    const Rect& window = metadata.window;
    const PixelLayout layout = encoding.layout_of(ImageFormat::kTiff);
    // Classic TIFF has 32-bit offsets, and the compressed size is not known yet.
    const bool is_big = layout.bytes(window.pixels()) > 4'000'000'000;
    silence_libtiff();
    tiff_.reset(TIFFClientOpen(
        file.target().c_str(), is_big ? "wb8" : "wb", this, read, write, seek,
        [](thandle_t) { return 0; }, [](thandle_t self) -> toff_t { return of(self).file_.size(); },
        nullptr, nullptr));
    check(tiff_ != nullptr);

    set(TIFFTAG_IMAGEWIDTH, window.width);
    set(TIFFTAG_IMAGELENGTH, window.rows.count);
    set(TIFFTAG_BITSPERSAMPLE, layout.sample_bits());
    set(TIFFTAG_SAMPLESPERPIXEL, layout.channels);
    set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_ROWSPERSTRIP, kTiffChunkRows);
    set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    const std::uint16_t straight_alpha = EXTRASAMPLE_UNASSALPHA;
    if (layout.has_alpha()) set(TIFFTAG_EXTRASAMPLES, 1, &straight_alpha);
    set(TIFFTAG_RESOLUTIONUNIT, encoding.dpi > 0 ? RESUNIT_INCH : RESUNIT_NONE);
    for (const std::uint32_t tag : {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION})
      set(tag, std::max<double>(encoding.dpi, 1));
    const std::string profile = icc_profile(encoding.gamma);
    set(TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(profile.size()), profile.data());
    set(TIFFTAG_SOFTWARE, "mpitrace");
    if (!metadata.stamp.empty()) set(TIFFTAG_IMAGEDESCRIPTION, metadata.stamp.c_str());
  }

  std::uint64_t append(const Chunk& chunk) override {
    const tmsize_t size = std::ssize(chunk.bytes);
    check(TIFFWriteRawStrip(tiff_.get(), strips_++, const_cast<char*>(chunk.bytes.data()), size) ==
          size);
    return file_.size() - size;
  }

  void finish() override {
    check(TIFFWriteDirectory(tiff_.get()) != 0);
    tiff_.reset();
  }

 private:
  static TiffWriter& of(thandle_t self) { return *static_cast<TiffWriter*>(self); }

  // A new file of one image is never read.
  static tmsize_t read(thandle_t /*self*/, void* /*bytes*/, tmsize_t /*size*/) { return 0; }

  // An exception must not unwind through C code, so failure_ holds it until check() rethrows it.
  static tmsize_t write(thandle_t handle, void* bytes, tmsize_t size) {
    TiffWriter& self = of(handle);
    try {
      self.file_.write_at(self.position_,
                          {static_cast<const char*>(bytes), static_cast<std::size_t>(size)});
      self.position_ += size;
      return size;
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    TiffWriter& self = of(handle);
    const toff_t origin = from == SEEK_END   ? self.file_.size()
                          : from == SEEK_CUR ? self.position_
                                             : 0;
    return self.position_ = origin + offset;
  }

  template <class... Values>
  void set(std::uint32_t tag, Values... values) {
    check(TIFFSetField(tiff_.get(), tag, values...) != 0);
  }

  void check(bool succeeded) const {
    if (failure_) std::rethrow_exception(failure_);
    if (!succeeded) throw std::runtime_error("libtiff could not write " + file_.target().string());
  }

  OutputFile& file_;
  toff_t position_ = 0;
  std::uint32_t strips_ = 0;
  std::exception_ptr failure_;
  // This member is declared last, since closing an unfinished file still writes to it.
  TiffHandle tiff_{nullptr, TIFFClose};
};

}  // namespace

std::unique_ptr<ImageWriter> make_tiff_writer(OutputFile& file, const ImageMetadata& metadata,
                                              const Encoding& encoding) {
  return std::make_unique<TiffWriter>(file, metadata, encoding);
}

std::string read_tiff_description(const std::filesystem::path& path) {
  silence_libtiff();
  const TiffHandle tiff(TIFFOpen(path.c_str(), "rm"), TIFFClose);
  const char* description = nullptr;
  std::uint32_t profile_size = 0;
  const void* profile = nullptr;
  // The profile is the last thing in the file.
  const bool is_whole =
      tiff && TIFFGetField(tiff.get(), TIFFTAG_ICCPROFILE, &profile_size, &profile) != 0 &&
      TIFFGetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, &description) != 0;
  return is_whole ? description : "";
}

}  // namespace mpitrace
