#include "media/tiff.hpp"

#include <tiffio.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "base/fail.hpp"
#include "firesight/base/samples.hpp"
#include "media/mat.hpp"

namespace firesight {
namespace {

/// The largest picture as one strip of 16-bit RGBA.
constexpr int64_t kMaxBlockBytes = 8 * kMaxImagePixels;

[[noreturn]] void damaged() { fail("the picture is damaged or cut short"); }

/// libtiff, reading from memory and printing nothing.
class TiffFile {
 public:
  explicit TiffFile(std::string_view bytes) : bytes_(bytes) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    const auto silent = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), silent, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), silent, nullptr);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxBlockBytes);
    tiff_.reset(TIFFClientOpenExt(
        "", "rm", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; }, seek,
        [](thandle_t) { return 0; }, size, nullptr, nullptr, options.get()));
    if (!tiff_) damaged();
  }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  /// `Value` must be the type that libtiff gives for this tag.
  template <class Value = uint16_t>
  [[nodiscard]] Value tag(uint32_t number) const {
    Value value{};
    TIFFGetFieldDefaulted(get(), number, &value);
    return value;
  }

  /// What the first channel after the colours is. It may be infrared as well as alpha.
  [[nodiscard]] int extra_sample() const {
    uint16_t count = 0;
    const uint16_t* kinds = nullptr;
    TIFFGetField(get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count > 0 ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
  }

 private:
  static TiffFile& self(thandle_t handle) { return *static_cast<TiffFile*>(handle); }
  static toff_t size(thandle_t handle) { return self(handle).bytes_.size(); }

  static tmsize_t read(thandle_t handle, void* to, tmsize_t count) {
    TiffFile& file = self(handle);
    if (file.at_ >= file.bytes_.size()) return 0;
    const size_t copied = file.bytes_.copy(static_cast<char*>(to), count, file.at_);
    file.at_ += copied;
    return static_cast<tmsize_t>(copied);
  }

  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    toff_t& at = self(handle).at_;
    at = offset + (from == SEEK_SET ? 0 : from == SEEK_CUR ? at : size(handle));
    return at;
  }

  std::string_view bytes_;
  toff_t at_ = 0;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// Gathers the layout's channels from strips or tiles, which hold whole pixels or one plane each.
template <class Sample>
Image read_samples(const TiffFile& file, const SampleLayout& layout) {
  TIFF* tiff = file.get();
  const int64_t width = layout.size.width, height = layout.size.height;
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const int64_t across = tiled ? file.tag<uint32_t>(TIFFTAG_TILEWIDTH) : width;
  const int64_t down = tiled ? file.tag<uint32_t>(TIFFTAG_TILELENGTH)
                             : std::min<int64_t>(file.tag<uint32_t>(TIFFTAG_ROWSPERSTRIP), height);
  check_image_size(across, down);
  const bool planar = file.tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const int64_t step = planar ? 1 : file.tag(TIFFTAG_SAMPLESPERPIXEL);
  const int64_t row_bytes = across * step * int64_t{sizeof(Sample)};
  if (row_bytes * down > kMaxBlockBytes) fail("the picture has too many channels for its size");

  const auto block = std::make_unique_for_overwrite<Sample[]>(across * down * step);
  const size_t count = width * height * layout.channels;
  const auto samples = std::make_unique_for_overwrite<Sample[]>(count);
  const auto copy_block = [&](int64_t left, int64_t top, uint16_t plane) {
    const int64_t rows = std::min(down, height - top), columns = std::min(across, width - left);
    const auto x = static_cast<uint32_t>(left), y = static_cast<uint32_t>(top);
    const int64_t bytes = row_bytes * (tiled ? down : rows);
    const tmsize_t got =
        tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, plane), block.get(), bytes)
              : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), block.get(), bytes);
    if (got != bytes) damaged();
    for (int64_t row = 0; row < rows; ++row) {
      const Sample* from = block.get() + row * across * step;
      Sample* to = samples.get() + ((top + row) * width + left) * layout.channels + plane;
      for (int64_t i = 0; i < columns; ++i)
        std::copy_n(from + i * step, planar ? 1 : layout.channels, to + i * layout.channels);
    }
  };
  for (int plane = 0; plane < (planar ? layout.channels : 1); ++plane) {
    for (int64_t top = 0; top < height; top += down) {
      for (int64_t left = 0; left < width; left += across)
        copy_block(left, top, static_cast<uint16_t>(plane));
    }
  }
  return to_image(std::span<const Sample>(samples.get(), count), layout);
}

}  // namespace

std::optional<Image> decode_tiff(std::string_view bytes) {
  const TiffFile file(bytes);
  if ((file.tag<uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0) {
    fail("its first page is only a preview, as in a camera's raw file; convert it to JPEG");
  }
  const int bits = file.tag(TIFFTAG_BITSPERSAMPLE);
  const int format = file.tag(TIFFTAG_SAMPLEFORMAT);
  if (bits > 16 || (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID))
    fail("only pictures of 8 or 16 unsigned bits can be read");

  const int photometric = file.tag(TIFFTAG_PHOTOMETRIC);
  const bool inverted = photometric == PHOTOMETRIC_MINISWHITE;
  const bool grey = inverted || photometric == PHOTOMETRIC_MINISBLACK;
  const bool plain = grey || photometric == PHOTOMETRIC_RGB;
  const int colours = grey ? 1 : 3;
  const int stored = file.tag(TIFFTAG_SAMPLESPERPIXEL);
  if (bits <= 8 && !(plain && bits == 8 && stored > colours)) return std::nullopt;
  if (!plain) fail("a TIFF of more than 8 bits must be grey or RGB; convert it");
  if (stored < colours) damaged();
  if (bits % 8 != 0) {
    const bool planes = stored > 1 && file.tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    if (!planes && !inverted && stored == colours) return std::nullopt;
    fail("this kind of {}-bit TIFF cannot be read; convert it to 16 bits", bits);
  }

  const auto width = file.tag<uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto height = file.tag<uint32_t>(TIFFTAG_IMAGELENGTH);
  check_image_size(width, height);
  const int extra = stored > colours ? file.extra_sample() : EXTRASAMPLE_UNSPECIFIED;
  const SampleLayout layout{.size = {static_cast<int>(width), static_cast<int>(height)},
                            .channels = colours + (extra == EXTRASAMPLE_UNSPECIFIED ? 0 : 1),
                            .premultiplied = extra == EXTRASAMPLE_ASSOCALPHA,
                            .inverted = inverted};
  return upright(
      bits == 8 ? read_samples<uint8_t>(file, layout) : read_samples<uint16_t>(file, layout),
      exif_orientation(bytes));
}

}  // namespace firesight
