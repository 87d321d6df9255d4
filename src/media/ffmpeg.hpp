/// FFmpeg's objects with owners, and its status codes as errors.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <memory>
#include <mutex>
#include <new>

#include "base/fail.hpp"
#include "firesight/base/image.hpp"

namespace firesight::ffmpeg {

struct Free {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVIOContext* io) const {
    av_freep(static_cast<void*>(&io->buffer));
    avio_context_free(&io);
  }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVFormatContext* format) const {
    if (format->oformat == nullptr) {
      avformat_close_input(&format);
    } else {
      avio_closep(&format->pb);
      avformat_free_context(format);
    }
  }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

template <class T>
Owned<T> own(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return Owned<T>(object);
}

inline int check(int status, std::string_view doing) {
  if (status >= 0) return status;
  std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
  av_strerror(status, cause.data(), cause.size());
  fail("cannot {}: {}", doing, cause.data());
}

inline void silence() {
  static std::once_flag once;
  std::call_once(once, av_log_set_level, AV_LOG_QUIET);
}

/// Points `scaler` at a conversion, keeping the one it has where that fits.
inline void set_conversion(Owned<SwsContext>& scaler, Size from, int from_format, Size to,
                           int to_format) {
  scaler.reset(sws_getCachedContext(
      scaler.release(), from.width, from.height, static_cast<AVPixelFormat>(from_format), to.width,
      to.height, static_cast<AVPixelFormat>(to_format), SWS_BILINEAR, nullptr, nullptr, nullptr));
  if (!scaler) fail("cannot convert the video's pixel format");
}

}  // namespace firesight::ffmpeg
