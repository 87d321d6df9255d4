/// Motion JPEG over HTTP.
#pragma once

#include <optional>

#include "net/http_stream.hpp"

namespace firesight {

/// Finds the pictures in a stream by JPEG's own markers. Cameras get boundaries, types and lengths
/// wrong in many ways, so what stands between the pictures is not read.
class FIRESIGHT_API JpegSplitter {
 public:
  /// Takes the first picture, and all before it, out of `bytes`. Gives nothing until it has come
  /// whole; `bytes` may only grow in the meantime.
  std::optional<std::string> take(std::string& bytes);

 private:
  size_t read_until_ = 0;  ///< In the picture at the start of the bytes; 0 where there is none.
  bool in_scan_ = false;
};

/// For one thread at a time.
class FIRESIGHT_API MjpegStream {
 public:
  /// Whether this answer is such a stream. It may wait for the first bytes.
  static bool is_at(HttpStream& stream);

  MjpegStream(HttpStream stream, double timeout_seconds);

  /// The next JPEG file, or nothing at the end. Throws Error where none comes within the timeout.
  std::optional<std::string> next();

 private:
  HttpStream stream_;
  double timeout_;
  JpegSplitter splitter_;
};

}  // namespace firesight
