#include "firesight/base/image_header.hpp"

#include "fuzz.hpp"

using namespace firesight;

void fuzz(std::string_view input) {
  const int orientation = exif_orientation(input);
  require(orientation >= 1 && orientation <= 8, "an orientation is from 1 to 8");
  refusable([&] {
    const ImageHeader header = read_image_header(input, image_format(input));
    check_image_size(header.width, header.height);
    require(header.width > 0 && header.width * header.height <= kMaxImagePixels,
            "a checked size is within the limit");
  });
}
