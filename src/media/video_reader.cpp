// FFmpeg is called directly because OpenCV reports a cut file, a damaged frame and the end alike.
#include <chrono>
#include <cmath>

#include "firesight/video.hpp"
#include "media/ffmpeg.hpp"
#include "media/mat.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

namespace firesight {
namespace {

using Clock = std::chrono::steady_clock;
using ffmpeg::check;
using ffmpeg::own;
using ffmpeg::Owned;

// Containers that hold their own video. A playlist on disk could name any other file.
const std::string kContainers =
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,h264,hevc,mjpeg,mpjpeg,ivf,yuv4mpegpipe,dhav";
constexpr auto kNetworkProtocols = "http,https,httpproxy,tcp,tls,crypto,rtp,udp,rtmp,rtmps";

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
  const double anticlockwise = av_display_rotation_get(reinterpret_cast<const int32_t*>(matrix));
  constexpr std::array kByQuarterTurns{1, 8, 3, 6};
  return kByQuarterTurns[std::lround(anticlockwise / 90) & 3];
}

}  // namespace

class VideoReader::State {
 public:
  State(const std::string& source, NetworkOptions options) : options_(std::move(options)) {
    ffmpeg::silence();
    open(source);
    const AVCodec* codec = nullptr;
    const int index = av_find_best_stream(format_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0);
    stream_ = format_->streams[check(index, "find video in it")];
    const AVCodecParameters& parameters = *stream_->codecpar;
    if (parameters.width > 0) check_image_size(parameters.width, parameters.height);
    decoder_ = own(avcodec_alloc_context3(codec));
    check(avcodec_parameters_to_context(decoder_.get(), &parameters), "decode the video");
    decoder_->max_pixels = kMaxImagePixels;
    decoder_->err_recognition = AV_EF_EXPLODE;  // report damage; do not paint over it
    check(avcodec_open2(decoder_.get(), codec, nullptr), "decode the video");
    const AVRational rate = av_guess_frame_rate(format_.get(), stream_, nullptr);
    if (rate.num > 0 && rate.den > 0) period_ = 1 / av_q2d(rate);
  }

  std::optional<VideoFrame> next() {
    waiting_since_ = Clock::now();
    while (true) {
      const int status = avcodec_receive_frame(decoder_.get(), frame_.get());
      if (status == AVERROR_EOF) break;
      if (status >= 0) return take_frame();
      if (status != AVERROR(EAGAIN) || !feed()) return damaged_frame();
    }
    check_end();
    return std::nullopt;
  }

  Image pixels() { return upright(to_rgb(*frame_), orientation_of(*stream_)); }

  [[nodiscard]] int64_t estimated_frames() const {
    return stream_->nb_frames > 0 ? stream_->nb_frames : std::llround(promised_seconds() / period_);
  }

 private:
  static int should_stop(void* state) {
    auto& self = *static_cast<State*>(state);
    const std::chrono::duration<double> waited = Clock::now() - self.waiting_since_;
    self.timed_out_ |= self.remote_ && waited.count() > self.options_.timeout_seconds;
    return self.timed_out_ || self.options_.stop.stop_requested() ? 1 : 0;
  }

  void check_read(int status, std::string_view doing) const {
    if (timed_out_) fail("no answer for {:g} s", options_.timeout_seconds);
    check(status, doing);
  }

  void open(const std::string& source) {
    remote_ = is_url(source);
    AVFormatContext* format = own(avformat_alloc_context()).release();
    format->interrupt_callback = {should_stop, this};
    AVDictionary* settings = nullptr;
    const std::string formats = remote_ ? kContainers + ",rtsp,hls,aac" : kContainers;
    av_dict_set(&settings, "format_whitelist", formats.c_str(), 0);
    av_dict_set(&settings, "protocol_whitelist", remote_ ? kNetworkProtocols : "file", 0);
    av_dict_set(&settings, "rtsp_transport", "tcp", 0);
    av_dict_set(&settings, "tls_verify", "1", 0);
    const std::string address = remote_ ? source : "file:" + source;
    const int status = avformat_open_input(&format, address.c_str(), nullptr, &settings);
    av_dict_free(&settings);
    format_.reset(format);
    check_read(status, "open it as a picture or video");
    // FFmpeg listens to a live stream for a while to learn its layout. That is not silence.
    constexpr std::chrono::seconds kListening{2};
    if (remote_) format->max_analyze_duration = kListening.count() * AV_TIME_BASE;
    waiting_since_ = Clock::now() + kListening;
    check_read(avformat_find_stream_info(format, nullptr), "read the video");
  }

  /// Gives the decoder one more packet, or tells it of the end. False for a damaged packet.
  bool feed() {
    while ((read_status_ = av_read_frame(format_.get(), packet_.get())) >= 0) {
      const AVStream* stream = format_->streams[packet_->stream_index];
      const int64_t time = packet_->pts != AV_NOPTS_VALUE ? packet_->pts : packet_->dts;
      if (time != AV_NOPTS_VALUE) {
        const double end = static_cast<double>(time) + static_cast<double>(packet_->duration);
        read_until_ = std::max(read_until_, end * av_q2d(stream->time_base));
      }
      const bool ours = stream == stream_ && packet_->size > 0;
      const bool sent = ours && (packet_->flags & AV_PKT_FLAG_CORRUPT) == 0 &&
                        avcodec_send_packet(decoder_.get(), packet_.get()) >= 0;
      av_packet_unref(packet_.get());
      if (ours) return sent;
    }
    avcodec_send_packet(decoder_.get(), nullptr);
    return true;
  }

  VideoFrame damaged_frame() {
    tainted_ = true;
    return {frames_++, seconds_, {}, "the frame is damaged"};
  }

  VideoFrame take_frame() {
    const AVFrame& frame = *frame_;
    if (frame.best_effort_timestamp == AV_NOPTS_VALUE) {
      seconds_ = static_cast<double>(frames_) * period_;
    } else {
      const double time =
          static_cast<double>(frame.best_effort_timestamp) * av_q2d(stream_->time_base);
      if (!first_time_) first_time_ = time;
      seconds_ = time - *first_time_;
    }
    if (frame.pict_type == AV_PICTURE_TYPE_I) tainted_ = false;
    if (tainted_ || frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0) {
      return damaged_frame();
    }
    return {frames_++, seconds_, {}, {}};
  }

  Image to_rgb(const AVFrame& frame) {
    const Size size{frame.width, frame.height};
    ffmpeg::set_conversion(scaler_, size, frame.format, size, AV_PIX_FMT_RGB24);
    const int* matrix = sws_getCoefficients(frame.colorspace);
    constexpr int kOne = 1 << 16;
    sws_setColorspaceDetails(scaler_.get(), matrix, frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0,
                             matrix, 1, 0, kOne, kOne);
    // swscale writes past the end of a row, so it gets one of FFmpeg's padded frames.
    const Owned<AVFrame> rgb = own(av_frame_alloc());
    check(sws_scale_frame(scaler_.get(), rgb.get(), &frame), "convert a frame");
    return Image(ImageView{rgb->data[0], size, rgb->linesize[0]});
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
    check_read(read_status_ == AVERROR_EOF ? 0 : read_status_, "read the rest of the video");
    const double promised = promised_seconds();
    if (read_until_ < promised - 2 * period_ - 0.1) {
      fail("the video is cut short: it ends after {:.1f} of {:.1f} s", read_until_, promised);
    }
    if (frames_ == 0) fail("the video has no frames");
  }

  NetworkOptions options_;
  Clock::time_point waiting_since_ = Clock::now();
  bool remote_ = false, timed_out_ = false;
  Owned<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  Owned<AVCodecContext> decoder_;
  Owned<AVPacket> packet_ = own(av_packet_alloc());
  Owned<AVFrame> frame_ = own(av_frame_alloc());
  Owned<SwsContext> scaler_;
  int read_status_ = 0;
  int64_t frames_ = 0;
  double period_ = 1.0 / 25, seconds_ = 0, read_until_ = 0;
  std::optional<double> first_time_;
  bool tainted_ = false;  ///< Frames are built on a damaged one until the next whole picture.
};

VideoReader::VideoReader(const std::string& source, const NetworkOptions& options)
    : state_(std::make_unique<State>(source, options)) {}

VideoReader::~VideoReader() = default;

std::optional<VideoFrame> VideoReader::next(bool pixels) {
  std::optional<VideoFrame> frame = state_->next();
  if (pixels && frame && frame->error.empty()) frame->image = state_->pixels();
  return frame;
}

Image VideoReader::pixels() { return state_->pixels(); }

int64_t VideoReader::estimated_frames() const { return state_->estimated_frames(); }

bool looks_like_video(std::string_view head) {
  ffmpeg::silence();
  std::string padded = std::string(head) + std::string(AVPROBE_PADDING_SIZE, '\0');
  const AVProbeData probe{"", reinterpret_cast<unsigned char*>(padded.data()),
                          static_cast<int>(head.size()), nullptr};
  int score = AVPROBE_SCORE_RETRY;
  const AVInputFormat* format = av_probe_input_format2(&probe, 1, &score);
  return format != nullptr && av_match_list(format->name, kContainers.c_str(), ',') > 0;
}

}  // namespace firesight
