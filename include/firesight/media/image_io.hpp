/// Reading and writing pictures. Link `firesight::media`.
///
/// JPEG, PNG, WebP, TIFF and BMP are told by their content, whatever their name, and come out as a
/// viewer shows them: upright, 8-bit RGB, transparent parts over white. Colour profiles are not
/// applied, and samples.hpp says how 16 bits become 8. A cut or damaged picture is an Error, never
/// a partly grey image.
///
/// Any thread may call these functions.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "firesight/base/file.hpp"
#include "firesight/base/image_header.hpp"
#include "firesight/export.hpp"

namespace firesight {

FIRESIGHT_API Image read_image(const std::filesystem::path& path);

struct DecodedImage {
  Image pixels;
  Size full_size;  ///< Of the upright picture; `pixels` may be smaller.
};

/// `needed` is called before any pixel is decoded, and maps the picture's size to the least size
/// that will do. A JPEG is then decoded at a half, a quarter or an eighth where that is enough,
/// which is several times faster.
FIRESIGHT_API DecodedImage decode_image(std::string_view bytes,
                                        const std::function<Size(Size)>& needed = {});

/// Whether a file that starts with these bytes (32 are enough) is a picture, readable or not.
FIRESIGHT_API bool looks_like_image(std::string_view head);

/// A JPEG file's bytes, shrunk to at most `side` pixels along the longer side.
FIRESIGHT_API std::string encode_thumbnail(const ImageView& image, int side);

/// PNG if the name ends in .png, and JPEG otherwise. The file appears whole or not at all.
/// Throws UsageError if an earlier file has to be spared (output.hpp).
FIRESIGHT_API void write_image(const std::filesystem::path& path, const ImageView& image,
                               OutputKind kind = OutputKind::kPicture);

}  // namespace firesight
