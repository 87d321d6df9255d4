#include "firesight/media/image_io.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <span>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/image_header.hpp"
#include "firesight/base/samples.hpp"
#include "media/jpeg.hpp"
#include "media/mat.hpp"
#include "media/tiff.hpp"

namespace firesight {
namespace {

template <class Sample>
Image from_mat(cv::Mat& pixels) {
  if (pixels.channels() >= 3)
    cv::cvtColor(pixels, pixels, pixels.channels() == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGBA);
  return to_image(std::span<const Sample>(pixels.ptr<Sample>(), pixels.total() * pixels.channels()),
                  {{pixels.cols, pixels.rows}, pixels.channels()});
}

Image decode_with_opencv(std::string_view bytes, ImageFormat format) {
  const cv::_InputArray encoded(reinterpret_cast<const uint8_t*>(bytes.data()),
                                static_cast<int>(bytes.size()));
  // A BMP's fourth byte is usually padding, which viewers do not take for transparency.
  cv::Mat pixels =
      cv::imdecode(encoded, format == ImageFormat::kBmp ? cv::IMREAD_COLOR : cv::IMREAD_UNCHANGED);
  if (pixels.empty()) fail("the picture is damaged or cut short");
  if (pixels.depth() == CV_16U) return from_mat<uint16_t>(pixels);
  if (pixels.depth() != CV_8U) fail("only pictures of 8 or 16 unsigned bits can be read");
  if (pixels.channels() == 4) return from_mat<uint8_t>(pixels);

  Image image({pixels.cols, pixels.rows});
  cv::cvtColor(pixels, as_mat(image),
               pixels.channels() == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_BGR2RGB);
  return image;
}

std::string encode_png(const ImageView& image) {
  std::vector<uint8_t> bytes;
  try {
    cv::Mat bgr;
    cv::cvtColor(as_mat(image), bgr, cv::COLOR_RGB2BGR);
    if (!cv::imencode(".png", bgr, bytes)) fail("cannot encode");
  } catch (const cv::Exception& error) {
    fail("cannot encode: {}", error.err);
  }
  return {bytes.begin(), bytes.end()};
}

}  // namespace

DecodedImage decode_image(std::string_view bytes, const std::function<Size(Size)>& needed) {
  if (bytes.empty()) fail("the file is empty");
  if (std::ssize(bytes) > kMaxImageBytes) {
    fail("the file is too large: the limit is {} MiB", kMaxImageBytes >> 20);
  }
  const ImageFormat format = image_format(bytes);
  if (format == ImageFormat::kJpeg) return decode_jpeg(bytes, needed);
  if (format == ImageFormat::kHeif) fail("HEIC and AVIF are not supported; convert it to JPEG");
  if (format == ImageFormat::kUnknown) fail("not a JPEG, PNG, WebP, TIFF or BMP picture");
  const ImageHeader header = read_image_header(bytes, format);
  check_image_size(header.width, header.height);
  const Size stored{static_cast<int>(header.width), static_cast<int>(header.height)};
  if (needed) needed(upright_size(stored, header.orientation));
  try {
    std::optional<Image> image = format == ImageFormat::kTiff ? decode_tiff(bytes) : std::nullopt;
    if (!image) image = upright(decode_with_opencv(bytes, format), header.orientation);
    return {*image, image->size()};
  } catch (const cv::Exception& error) {
    fail("the picture is damaged or of a kind that cannot be read: {}", error.err);
  }
}

Image read_image(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, kMaxImageBytes);
  return naming(path.string(), [&] { return decode_image(bytes).pixels; });
}

bool looks_like_image(std::string_view head) { return image_format(head) != ImageFormat::kUnknown; }

void write_image(const std::filesystem::path& path, const ImageView& image, OutputKind kind) {
  const bool png = lower(path.extension().string()) == ".png";
  const std::string bytes =
      naming(path.string(), [&] { return png ? encode_png(image) : encode_jpeg(image, 95); });
  write_file(path, bytes, kind);
}

std::string encode_thumbnail(const ImageView& image, int side) {
  image.check();
  check_range("side", side, 1, 65'000);
  const auto [width, height] = image.size;
  const double scale = std::min(1.0, 1.0 * side / std::max(width, height));
  const Image small({std::max(1, cvRound(width * scale)), std::max(1, cvRound(height * scale))});
  const cv::Mat target = as_mat(small);
  cv::resize(as_mat(image), target, target.size(), 0, 0, cv::INTER_AREA);
  return encode_jpeg(small, 80);
}

}  // namespace firesight
