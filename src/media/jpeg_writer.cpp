#include <csetjmp>
#include <cstdio>
#include <cstdlib>

// clang-format off: jpeglib.h needs FILE first
#include <jpeglib.h>
// clang-format on

#include "base/fail.hpp"
#include "media/jpeg.hpp"

namespace firesight {
namespace {

struct Encoder {
  Encoder() {
    info.err = jpeg_std_error(&errors);
    info.client_data = this;
    errors.error_exit = [](j_common_ptr common) {
      std::longjmp(static_cast<Encoder*>(common->client_data)->escape, 1);
    };
  }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() {
    if (info.dest != nullptr)
      info.dest->term_destination(&info);  // gives `bytes` after an error too
    jpeg_destroy_compress(&info);
    std::free(bytes);
  }

  jpeg_compress_struct info{};
  jpeg_error_mgr errors{};
  std::jmp_buf escape{};
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
};

}  // namespace

std::string encode_jpeg(const ImageView& image, int quality) {
  image.check();
  if (std::max(image.size.width, image.size.height) > JPEG_MAX_DIMENSION)
    fail("cannot encode: a JPEG has at most {} pixels a side", JPEG_MAX_DIMENSION);
  const auto encoder = std::make_unique<Encoder>();
  jpeg_compress_struct& info = encoder->info;
  if (setjmp(encoder->escape) != 0) fail("cannot encode: out of memory");
  jpeg_create_compress(&info);
  jpeg_mem_dest(&info, &encoder->bytes, &encoder->size);
  info.image_width = image.size.width;
  info.image_height = image.size.height;
  info.input_components = 3;
  info.in_color_space = JCS_RGB;
  jpeg_set_defaults(&info);
  jpeg_set_quality(&info, quality, TRUE);
  jpeg_start_compress(&info, TRUE);
  for (int y = 0; y < image.size.height; ++y) {
    auto* row = const_cast<uint8_t*>(image.row(y));
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  return {reinterpret_cast<const char*>(encoder->bytes), encoder->size};
}

}  // namespace firesight
