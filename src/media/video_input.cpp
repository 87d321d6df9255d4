#include "media/video_input.hpp"

#include <cstdlib>
#include <utility>

#include "base/text.hpp"
#include "firesight/base/login.hpp"
#include "firesight/base/secrets.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

namespace firesight {
namespace {

// Containers that hold their own video. A playlist on disk could name any other file.
const std::string kContainers =
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,h264,hevc,mjpeg,mpjpeg,ivf,yuv4mpegpipe,dhav";

/// Whether an RTSP server that failed so may only have refused TCP. Few answer 461 as they should.
bool may_want_udp(int status) {
  constexpr std::array kRefusals{AVERROR(EPROTONOSUPPORT), AVERROR_INVALIDDATA,
                                 AVERROR_HTTP_BAD_REQUEST, AVERROR_HTTP_OTHER_4XX,
                                 AVERROR_HTTP_SERVER_ERROR};
  return std::ranges::count(kRefusals, status) > 0;
}

}  // namespace

VideoInput::VideoInput(VideoRoute route, NetworkOptions options)
    : route_(std::move(route)), options_(std::move(options)), remote_(is_url(route_.source)) {
  ffmpeg::silence();
  if (route_.next_jpeg) {
    check(open_mjpeg(), "open the stream");
    return;
  }
  check(remote_ ? open_url() : open("file:" + route_.source), "open it as a picture or video");
  // FFmpeg listens to a live stream for a while to learn its layout. That is not silence.
  constexpr int64_t kListeningSeconds = 2;
  if (remote_) format_->max_analyze_duration = kListeningSeconds * AV_TIME_BASE;
  waiting_since_ = steady_seconds() + kListeningSeconds;
  check(avformat_find_stream_info(format_.get(), nullptr), "read the video");
}

void VideoInput::check(int status, std::string_view doing) const {
  if (mjpeg_error_) std::rethrow_exception(mjpeg_error_);
  if (timed_out_) fail("no answer for {:g} s", options_.timeout_seconds);
  if (status == AVERROR_HTTP_UNAUTHORIZED || status == AVERROR_HTTP_FORBIDDEN) {
    fail<LoginError>("the server refused the login, or wants one (status {})",
                     status == AVERROR_HTTP_UNAUTHORIZED ? 401 : 403);
  }
  ffmpeg::check(status, doing);
}

int VideoInput::open_url() {
  std::string url = route_.source;
  add_secrets_of(url);
  const std::string scheme = lower(url.substr(0, url.find(':')));
  url.replace(0, scheme.size(), scheme);
  if (scheme == "rtsps" || (!options_.certificate.empty() && scheme.ends_with('s')))
    fail("FFmpeg cannot check this server's certificate; open it with open_video");
  const int status = open(url);
  // TCP comes first, as it loses no packets and passes firewalls.
  return scheme == "rtsp" && !timed_out_ && may_want_udp(status) ? open(url, "udp") : status;
}

int VideoInput::open_mjpeg() {
  constexpr int kBufferBytes = 1 << 16;
  mjpeg_io_ = ffmpeg::own(avio_alloc_context(static_cast<uint8_t*>(av_malloc(kBufferBytes)),
                                             kBufferBytes, 0, this, read_mjpeg, nullptr, nullptr));
  return open("");
}

int VideoInput::open(const std::string& address, const char* rtsp_transport) {
  start_waiting();
  AVFormatContext* format = ffmpeg::own(avformat_alloc_context()).release();
  format->interrupt_callback = {should_stop, this};
  format->pb = mjpeg_io_.get();
  format->opaque = this;
  usual_open_ = std::exchange(format->io_open, open_nested);
  // FFmpeg's own TLS is left out where it would check nothing, or not the pin.
  const bool rtsp = address.starts_with("rtsp:");
  const char* protocols = !remote_ ? "file"
                          : rtsp   ? "tcp,rtp,udp"
                          : !options_.certificate.empty()
                              ? "http,tcp,crypto,rtmp"
                              : "http,https,httpproxy,tcp,tls,crypto,rtp,udp,rtmp,rtmps";
  const std::string formats = kContainers + (rtsp ? ",rtsp" : remote_ ? ",hls,aac" : "");
  AVDictionary* settings = nullptr;
  av_dict_set(&settings, "format_whitelist", formats.c_str(), 0);
  av_dict_set(&settings, "protocol_whitelist", protocols, 0);
  if (rtsp) {
    av_dict_set(&settings, "rtsp_transport", rtsp_transport, 0);
    av_dict_set_int(&settings, "buffer_size", 4 << 20, 0);  // a key frame comes in one burst
  }
  const int status = avformat_open_input(
      &format, address.c_str(), mjpeg_io_ ? av_find_input_format("mpjpeg") : nullptr, &settings);
  av_dict_free(&settings);
  format_.reset(format);
  return status;
}

void VideoInput::set_network_settings(AVDictionary** settings) const {
  av_dict_set(settings, "tls_verify", "1", 0);
  if (const char* file = std::getenv("SSL_CERT_FILE"); file != nullptr && *file != '\0')
    av_dict_set(settings, "ca_file", file, 0);
  if (route_.server.empty()) return;
  av_dict_set(settings, "http_proxy", "", 0);
  av_dict_set(settings, "headers", fmt::format("Host: {}\r\n", route_.server).c_str(), 0);
}

/// FFmpeg opens the address through this, and also a playlist's parts, to which it would not pass
/// the demand for a trusted certificate.
int VideoInput::open_nested(AVFormatContext* format, AVIOContext** io, const char* url, int flags,
                            AVDictionary** settings) {
  const auto& input = *static_cast<const VideoInput*>(format->opaque);
  AVDictionary* none = nullptr;
  if (settings == nullptr) settings = &none;
  input.set_network_settings(settings);
  const int status = input.usual_open_(format, io, url, flags, settings);
  av_dict_free(&none);
  return status;
}

int VideoInput::should_stop(void* self) {
  auto& input = *static_cast<VideoInput*>(self);
  const double waited = steady_seconds() - input.waiting_since_;
  input.timed_out_ |= input.remote_ && waited > input.options_.timeout_seconds;
  return input.timed_out_ || input.options_.stop.stop_requested() ? 1 : 0;
}

/// Gives FFmpeg the stream in the one strict form that it reads.
int VideoInput::read_mjpeg(void* self, uint8_t* buffer, int size) {
  auto& input = *static_cast<VideoInput*>(self);
  std::string& part = input.mjpeg_part_;
  try {
    if (part.empty()) {
      const std::optional<std::string> jpeg =
          input.mjpeg_error_ ? std::nullopt : input.route_.next_jpeg();
      if (!jpeg) return AVERROR_EOF;
      part = fmt::format("--part\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}",
                         jpeg->size(), *jpeg);
    }
  } catch (...) {
    input.mjpeg_error_ = std::current_exception();
    return AVERROR_EOF;
  }
  const size_t count = part.copy(reinterpret_cast<char*>(buffer), static_cast<size_t>(size));
  part.erase(0, count);
  return static_cast<int>(count);
}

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
