// FFmpeg is called directly because OpenCV reports a cut file, a damaged frame and the end alike.
#include <cmath>

#include "firesight/media/video.hpp"
#include "media/frame_clock.hpp"
#include "media/mat.hpp"
#include "media/video_colours.hpp"
#include "media/video_decoder.hpp"
#include "media/video_input.hpp"

namespace firesight {
namespace {

using ffmpeg::own;
using ffmpeg::Owned;

constexpr auto kDamaged = "the frame is damaged";
constexpr auto kLacksEarlier = "the frame is built on earlier ones that are missing";

/// As an EXIF orientation.
int orientation_of(const AVStream& stream) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
  const AVPacketSideData* side =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  const uint8_t* matrix = side != nullptr ? side->data : nullptr;
#else
  const uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  if (matrix == nullptr) return 1;
  // The stored point (x, y) is shown at (a x + c y, b x + d y).
  const auto* values = reinterpret_cast<const int32_t*>(matrix);
  const double a = values[0], b = values[1], c = values[3], d = values[4];
  if (std::abs(a) + std::abs(d) >= std::abs(b) + std::abs(c))
    return d >= 0 ? (a >= 0 ? 1 : 2) : (a < 0 ? 3 : 4);
  return b >= 0 ? (c >= 0 ? 5 : 6) : (c < 0 ? 7 : 8);
}

/// The video stream of a file, with its decoder in `codec`.
AVStream& find_video(AVFormatContext& format, const AVCodec*& codec) {
  const int index = av_find_best_stream(&format, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0);
  AVStream& stream = *format.streams[ffmpeg::check(index, "find video in it")];
  if (stream.codecpar->width > 0) check_image_size(stream.codecpar->width, stream.codecpar->height);
  return stream;
}

double period_of(AVFormatContext& format, AVStream& stream) {
  const AVRational rate = av_guess_frame_rate(&format, &stream, nullptr);
  return rate.num > 0 && rate.den > 0 ? 1 / av_q2d(rate) : 1.0 / 25;
}

}  // namespace

class VideoReader::State {
 public:
  State(VideoRoute route, const NetworkOptions& options)
      : input_(std::move(route), options),
        format_(&input_.format()),
        stream_(&find_video(*format_, codec_)),
        decoder_(codec_, *stream_->codecpar),
        period_(period_of(*format_, *stream_)),
        clock_(period_, input_.remote() || (format_->iformat->flags & AVFMT_TS_DISCONT) != 0) {}

  std::optional<VideoFrame> next() {
    input_.start_waiting();
    while (true) {
      const int status = decoder_.receive(*frame_);
      if (status == AVERROR_EOF) break;
      if (status >= 0) return take_frame();
      const Packet packet = status == AVERROR(EAGAIN) ? feed() : Packet::kDamaged;
      if (packet == Packet::kLacksEarlier) return failed_frame(kLacksEarlier);
      if (packet == Packet::kDamaged) return failed_frame(taint_ = kDamaged);
    }
    check_end();
    return std::nullopt;
  }

  Image pixels() {
    return upright(to_srgb(*frame_, *stream_->codecpar, scaler_), orientation_of(*stream_));
  }

  [[nodiscard]] int64_t estimated_frames() const {
    return stream_->nb_frames > 0 ? stream_->nb_frames : std::llround(promised_seconds() / period_);
  }

 private:
  using Packet = VideoDecoder::Packet;

  /// Gives the decoder one more packet, or tells it of the end.
  Packet feed() {
    while ((read_status_ = av_read_frame(format_, packet_.get())) >= 0) {
      const AVStream* stream = format_->streams[packet_->stream_index];
      const int64_t time = packet_->pts != AV_NOPTS_VALUE ? packet_->pts : packet_->dts;
      if (time != AV_NOPTS_VALUE) {
        const double end = static_cast<double>(time) + static_cast<double>(packet_->duration);
        read_until_ = std::max(read_until_, end * av_q2d(stream->time_base));
      }
      const bool ours = stream == stream_ && packet_->size > 0;
      const Packet sent = ours ? decoder_.send(*packet_) : Packet::kTaken;
      av_packet_unref(packet_.get());
      if (ours) return sent;
    }
    decoder_.send_end();
    return Packet::kTaken;
  }

  VideoFrame failed_frame(const char* error) { return {frames_++, clock_.seconds(), {}, error}; }

  VideoFrame take_frame() {
    const AVFrame& frame = *frame_;
    std::optional<double> timestamp;
    if (frame.best_effort_timestamp != AV_NOPTS_VALUE)
      timestamp = static_cast<double>(frame.best_effort_timestamp) * av_q2d(stream_->time_base);
    const double seconds = clock_.advance(frames_, timestamp);
    if (frames_ == 0 && frame.pict_type == AV_PICTURE_TYPE_P && !decoder_.starts_whole())
      taint_ = kLacksEarlier;
    if (frame.pict_type == AV_PICTURE_TYPE_I) taint_ = nullptr;
    if (frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0)
      taint_ = kDamaged;
    if (taint_ != nullptr) return failed_frame(taint_);
    return {frames_++, seconds, {}, {}};
  }

  /// The length that the header states; 0 where it is a guess.
  [[nodiscard]] double promised_seconds() const {
    // For a cut AVI, FFmpeg shortens the duration to fit but leaves the count.
    if (std::string_view(format_->iformat->name) == "avi") {
      return static_cast<double>(stream_->nb_frames) * av_q2d(stream_->time_base);
    }
    const bool stated = format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
    return stated && format_->duration > 0 ? static_cast<double>(format_->duration) / AV_TIME_BASE
                                           : 0;
  }

  void check_end() const {
    input_.check(read_status_ == AVERROR_EOF ? 0 : read_status_, "read the rest of the video");
    const double promised = promised_seconds();
    if (read_until_ < promised - 2 * period_ - 0.1) {
      fail("the video is cut short: it ends after {:.1f} of {:.1f} s", read_until_, promised);
    }
    if (frames_ == 0) fail("the video has no frames");
  }

  VideoInput input_;
  AVFormatContext* format_;
  const AVCodec* codec_ = nullptr;
  AVStream* stream_;
  VideoDecoder decoder_;
  double period_;
  FrameClock clock_;
  Owned<AVPacket> packet_ = own(av_packet_alloc());
  Owned<AVFrame> frame_ = own(av_frame_alloc());
  Owned<SwsContext> scaler_;
  int read_status_ = 0;
  int64_t frames_ = 0;
  double read_until_ = 0;
  /// Why frames are bad until the next whole picture, if they are.
  const char* taint_ = nullptr;
};

VideoReader::VideoReader(const std::string& source, const NetworkOptions& options)
    : VideoReader(VideoRoute{.source = source}, options) {}

VideoReader::VideoReader(VideoRoute route, const NetworkOptions& options)
    : state_(std::make_unique<State>(std::move(route), options)) {}

VideoReader::VideoReader(VideoReader&&) noexcept = default;
VideoReader::~VideoReader() = default;

std::optional<VideoFrame> VideoReader::next(bool pixels) {
  std::optional<VideoFrame> frame = state_->next();
  if (pixels && frame && frame->error.empty()) frame->image = state_->pixels();
  return frame;
}

Image VideoReader::pixels() { return state_->pixels(); }

int64_t VideoReader::estimated_frames() const { return state_->estimated_frames(); }

}  // namespace firesight
