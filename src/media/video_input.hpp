/// Opens a video file or stream, and reads its packets.
#pragma once

#include <exception>

#include "base/wait.hpp"
#include "firesight/media/video.hpp"
#include "media/ffmpeg.hpp"

namespace firesight {

class VideoInput {
 public:
  /// Throws LoginError for a refused login, and otherwise Error.
  VideoInput(VideoRoute route, NetworkOptions options);
  VideoInput(const VideoInput&) = delete;
  VideoInput& operator=(const VideoInput&) = delete;

  [[nodiscard]] AVFormatContext& format() const { return *format_; }
  [[nodiscard]] bool remote() const { return remote_; }

  /// The timeout runs from now.
  void start_waiting() { waiting_since_ = steady_seconds(); }
  /// Throws Error for a negative status of FFmpeg's, with the real cause where that is known.
  void check(int status, std::string_view doing) const;

 private:
  static int should_stop(void* self);
  static int read_mjpeg(void* self, uint8_t* buffer, int size);
  static int open_nested(AVFormatContext* format, AVIOContext** io, const char* url, int flags,
                         AVDictionary** settings);

  /// These give FFmpeg's status.
  int open_url();
  int open_mjpeg();
  int open(const std::string& address, const char* rtsp_transport = "tcp");

  void set_network_settings(AVDictionary** settings) const;

  VideoRoute route_;
  NetworkOptions options_;
  bool remote_, timed_out_ = false;
  double waiting_since_ = steady_seconds();
  std::string mjpeg_part_;  ///< What FFmpeg has yet to read of the current picture.
  std::exception_ptr mjpeg_error_;
  ffmpeg::Owned<AVIOContext> mjpeg_io_;
  decltype(AVFormatContext::io_open) usual_open_ = nullptr;
  ffmpeg::Owned<AVFormatContext> format_;
};

}  // namespace firesight
