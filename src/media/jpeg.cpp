#include "media/jpeg.hpp"

#include <array>
#include <csetjmp>
#include <cstdio>
#include <vector>

// clang-format off: jerror.h needs jpeglib.h first
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "base/fail.hpp"
#include "firesight/base/image_header.hpp"
#include "media/mat.hpp"

namespace firesight {
namespace {

constexpr int kMaxScans = 200;  // real progressive files have about ten, and each costs a pass

class Decoder {
 public:
  Decoder() {
    info.err = jpeg_std_error(&errors_);
    info.client_data = this;
    errors_.error_exit = stop;
    errors_.emit_message = warn;
    monitor_.progress_monitor = count_scans;
    run([&] { jpeg_create_decompress(&info); });
    info.progress = &monitor_;
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&info); }

  /// Runs libjpeg calls, which report errors by a long jump: `calls` must own no object.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(escape_) != 0) throw_error();
    calls();
  }

  jpeg_decompress_struct info{};
  /// Whether libjpeg notices missing pixels by itself, so that a lost end marker alone is harmless.
  bool notices_gaps = false;

 private:
  static Decoder& of(j_common_ptr common) { return *static_cast<Decoder*>(common->client_data); }

  [[noreturn]] static void stop(j_common_ptr common) { std::longjmp(of(common).escape_, 1); }

  /// Cameras often write stray bytes and odd headers; those warnings cost no pixel.
  static void warn(j_common_ptr common, int level) {
    if (level >= 0) return;
    const int code = common->err->msg_code;
    if (code == JWRN_JPEG_EOF) of(common).ran_out_ = true;
    const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                          code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL ||
                          (code == JWRN_JPEG_EOF && of(common).notices_gaps);
    if (!harmless) stop(common);
  }

  static void count_scans(j_common_ptr common) {
    if (of(common).info.input_scan_number > kMaxScans) stop(common);
  }

  [[noreturn]] void throw_error() {
    if (ran_out_) fail("the picture is cut short");
    if (info.input_scan_number > kMaxScans) fail("the JPEG has more than {} scans", kMaxScans);
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info), message.data());
    fail("the picture is damaged: {}", message.data());
  }

  jpeg_error_mgr errors_{};
  jpeg_progress_mgr monitor_{};
  std::jmp_buf escape_{};
  bool ran_out_ = false;
};

int orientation_of(const jpeg_decompress_struct& info) {
  for (const auto* marker = info.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with("Exif")) return exif_orientation(data);
  }
  return 1;
}

/// A broken download can leave zeros in place of the rest of the scans, and zeros decode.
bool ends_in_padding(std::string_view scans) {
  return scans.ends_with(std::string(4, '\0')) && scans.find("\xFF\xD9") == std::string::npos;
}

int largest_reduction(Size full, Size needed) {
  int by = 8;
  const auto reduced = [&](int side) { return (side + by - 1) / by; };
  while (by > 1 && (reduced(full.width) < needed.width || reduced(full.height) < needed.height)) {
    by /= 2;
  }
  return by;
}

/// JPEG files hold their inks inverted.
void inks_to_rgb(const std::vector<uint8_t>& inks, uint8_t* rgb) {
  for (size_t i = 0; i < inks.size(); i += 4) {
    for (size_t c = 0; c < 3; ++c) *rgb++ = (inks[i + c] * inks[i + 3] + 127) / 255;
  }
}

}  // namespace

DecodedImage decode_jpeg(std::string_view bytes, const std::function<Size(Size)>& needed) {
  Decoder decoder;
  jpeg_decompress_struct& info = decoder.info;
  decoder.run([&] {
    jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&info, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&info, TRUE);
    decoder.notices_gaps = jpeg_has_multiple_scans(&info) == FALSE && info.arith_code == FALSE;
  });
  check_image_size(info.image_width, info.image_height);
  if (ends_in_padding(bytes.substr(bytes.size() - info.src->bytes_in_buffer))) {
    fail("the picture is cut short");
  }
  const int orientation = orientation_of(info);
  const Size full = upright_size(
      {static_cast<int>(info.image_width), static_cast<int>(info.image_height)}, orientation);
  const bool cmyk = info.num_components == 4;
  info.out_color_space = cmyk ? JCS_CMYK : JCS_RGB;
  info.scale_num = 1;
  info.scale_denom = needed ? largest_reduction(full, needed(full)) : 1;
  decoder.run([&] { jpeg_start_decompress(&info); });

  Image image({static_cast<int>(info.output_width), static_cast<int>(info.output_height)});
  std::vector<uint8_t> inks(cmyk ? size_t{4} * info.output_width : 0);
  decoder.run([&] {
    for (int y = 0; y < image.size().height; ++y) {
      JSAMPROW row = cmyk ? inks.data() : image.row(y);
      jpeg_read_scanlines(&info, &row, 1);
      inks_to_rgb(inks, image.row(y));
    }
  });
  return {upright(image, orientation), full};
}

}  // namespace firesight
