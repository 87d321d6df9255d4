#include "firesight/base/image_header.hpp"

#include <cstdlib>
#include <optional>
#include <set>

#include "base/text.hpp"
#include "firesight/base/file.hpp"

namespace firesight {
namespace {

using namespace std::string_view_literals;

/// Reads that are checked against the end of the file.
struct Bytes {
  std::string_view data;
  bool big_endian;

  [[nodiscard]] std::string_view span(int64_t offset, int64_t count) const {
    if (offset + count > std::ssize(data)) fail("the picture is cut short");
    return data.substr(offset, count);
  }
  [[nodiscard]] int64_t number(int64_t offset, int count) const {
    const std::string_view digits = span(offset, count);
    int64_t value = 0;
    for (int i = 0; i < count; ++i) {
      value = value << 8 | static_cast<uint8_t>(digits[big_endian ? i : count - 1 - i]);
    }
    return value;
  }
};

/// A whole-number tag of the first directory of a TIFF file or EXIF block.
std::optional<int64_t> tiff_tag(std::string_view tiff, int tag) {
  constexpr int kShort = 3;
  const Bytes bytes{tiff, tiff.starts_with("MM")};
  const int64_t directory = bytes.number(4, 4);
  for (int64_t i = 0; i < bytes.number(directory, 2); ++i) {
    const int64_t entry = directory + 2 + 12 * i;
    if (bytes.number(entry, 2) != tag) continue;
    return bytes.number(entry + 8, bytes.number(entry + 2, 2) == kShort ? 2 : 4);
  }
  return std::nullopt;
}

ImageHeader png_header(const Bytes& bytes) {
  ImageHeader header{bytes.number(16, 4), bytes.number(20, 4)};
  check_image_size(header.width, header.height);
  for (int64_t at = 8; bytes.span(at + 4, 4) != "IEND"; at += 12 + bytes.number(at, 4)) {
    if (bytes.span(at + 4, 4) != "eXIf") continue;
    header.orientation = exif_orientation(bytes.span(at + 8, bytes.number(at, 4)));
  }
  return header;
}

ImageHeader webp_header(const Bytes& bytes) {
  constexpr int64_t kSide = 0x3FFF;
  const int64_t end = std::ssize(bytes.span(0, 8 + bytes.number(4, 4)));
  const std::string_view kind = bytes.span(12, 4);
  if (kind == "VP8 ") return {bytes.number(26, 2) & kSide, bytes.number(28, 2) & kSide};
  if (kind == "VP8L") {
    return {(bytes.number(21, 4) & kSide) + 1, (bytes.number(21, 4) >> 14 & kSide) + 1};
  }
  ImageHeader header{bytes.number(24, 3) + 1, bytes.number(27, 3) + 1};
  for (int64_t at = 12; at + 8 <= end; at += 8 + (bytes.number(at + 4, 4) + 1) / 2 * 2) {
    if (bytes.span(at, 4) == "ANIM") fail("animated WebP is not supported");
    if (bytes.span(at, 4) != "EXIF") continue;
    header.orientation = exif_orientation(bytes.span(at + 8, bytes.number(at + 4, 4)));
  }
  return header;
}

ImageHeader jpeg_header(const Bytes& bytes) {
  std::optional<int> orientation;
  for (int64_t at = 2;; at += 2 + bytes.number(at + 2, 2)) {
    while (bytes.number(at, 1) != 0xFF || bytes.number(at + 1, 1) == 0xFF) ++at;
    const int64_t marker = bytes.number(at + 1, 1);
    if (marker == 0xE1 && !orientation && bytes.span(at + 4, 4) == "Exif") {
      orientation = exif_orientation(bytes.span(at + 2, bytes.number(at + 2, 2))
                                         .substr(std::min<int64_t>(2, bytes.number(at + 2, 2))));
    }
    const bool frame =
        (marker & 0xF0) == 0xC0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
    if (frame) return {bytes.number(at + 7, 2), bytes.number(at + 5, 2), orientation.value_or(1)};
  }
}

ImageHeader bmp_header(const Bytes& bytes) {
  if (bytes.number(14, 4) == 12) return {bytes.number(18, 2), bytes.number(20, 2)};
  // Rows that run from the top have a negative height.
  return {bytes.number(18, 4), std::abs(int64_t{static_cast<int32_t>(bytes.number(22, 4))})};
}

}  // namespace

ImageFormat image_format(std::string_view head) {
  const auto has = [&](size_t offset, std::string_view mark) {
    return head.size() >= offset && head.substr(offset).starts_with(mark);
  };
  if (has(0, "\xFF\xD8\xFF")) return ImageFormat::kJpeg;
  if (has(0, "\x89PNG")) return ImageFormat::kPng;
  if (has(0, "RIFF") && has(8, "WEBP")) return ImageFormat::kWebp;
  if (has(0, "II*\0"sv) || has(0, "MM\0*"sv)) return ImageFormat::kTiff;
  if (has(0, "BM") && has(15, "\0\0\0"sv)) return ImageFormat::kBmp;
  if (has(4, "ftyphei") || has(4, "ftypmif1") || has(4, "ftypavif")) return ImageFormat::kHeif;
  return ImageFormat::kUnknown;
}

ImageHeader read_image_header(std::string_view bytes, ImageFormat format) {
  if (format == ImageFormat::kJpeg) return jpeg_header({bytes, true});
  if (format == ImageFormat::kPng) return png_header({bytes, true});
  if (format == ImageFormat::kWebp) return webp_header({bytes, false});
  if (format == ImageFormat::kBmp) return bmp_header({bytes, false});
  return {tiff_tag(bytes, 256).value_or(0), tiff_tag(bytes, 257).value_or(0)};
}

Size read_image_size(const std::filesystem::path& path) {
  constexpr int64_t kUsualHead = 1 << 13;
  const auto measure = [](std::string_view bytes) {
    const ImageFormat format = image_format(bytes);
    if (format == ImageFormat::kUnknown || format == ImageFormat::kHeif)
      fail("not a JPEG, PNG, WebP, TIFF or BMP picture");
    const ImageHeader header = read_image_header(bytes, format);
    check_image_size(header.width, header.height);
    const int orientation =
        format == ImageFormat::kTiff ? exif_orientation(bytes) : header.orientation;
    return upright_size({static_cast<int>(header.width), static_cast<int>(header.height)},
                        orientation);
  };
  try {
    return measure(read_head(path, kUsualHead));
  } catch (const Error&) {
    const std::string whole = read_file(path, kMaxImageBytes);
    return naming(path.string(), [&] { return measure(whole); });
  }
}

bool has_picture_name(const std::filesystem::path& path) {
  static const std::set<std::string> pictures{".jpg", ".jpeg", ".jpe", ".jfif", ".png",  ".webp",
                                              ".tif", ".tiff", ".bmp", ".heic", ".heif", ".avif",
                                              ".jxl", ".jp2",  ".ppm", ".pgm"};
  return pictures.contains(lower(path.extension().string()));
}

int exif_orientation(std::string_view exif) {
  if (exif.starts_with("Exif\0\0"sv)) exif.remove_prefix(6);
  try {
    const int64_t value = tiff_tag(exif, 274).value_or(1);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  } catch (const Error&) {
    return 1;
  }
}

}  // namespace firesight
