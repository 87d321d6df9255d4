#include <cmath>

#include "firesight/base/file.hpp"
#include "firesight/media/video.hpp"
#include "media/ffmpeg.hpp"

namespace firesight {

using ffmpeg::check;
using ffmpeg::own;
using ffmpeg::Owned;

class VideoWriter::State {
 public:
  State(const std::filesystem::path& path, Size size)
      : name(path.string()),
        file_(path, OutputKind::kDrawing),
        size_{(size.width + 1) / 2 * 2, (size.height + 1) / 2 * 2} {}  // 4:2:0 needs even sides

  void open() {
    ffmpeg::silence();
    const AVCodec* codec = avcodec_find_encoder(AV_CODEC_ID_H264);
    if (codec == nullptr) fail("this FFmpeg has no H.264 encoder");
    encoder_ = own(avcodec_alloc_context3(codec));
    encoder_->width = size_.width;
    encoder_->height = size_.height;
    encoder_->pix_fmt = AV_PIX_FMT_YUV420P;
    encoder_->colorspace = AVCOL_SPC_SMPTE170M;  // what swscale converts to
    encoder_->time_base = {1, kTicksPerSecond};
    encoder_->framerate = {25, 1};  // only a hint for the level; frames keep their own times
    encoder_->max_b_frames = 0;
    encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    av_opt_set(encoder_->priv_data, "preset", "superfast", 0);
    check(avcodec_open2(encoder_.get(), codec, nullptr), "encode video");

    AVFormatContext* format = nullptr;
    check(avformat_alloc_output_context2(&format, nullptr, "mp4", nullptr), "write MP4");
    format_.reset(format);
    stream_ = avformat_new_stream(format, nullptr);
    if (stream_ == nullptr) throw std::bad_alloc();
    stream_->time_base = encoder_->time_base;
    check(avcodec_parameters_from_context(stream_->codecpar, encoder_.get()), "write MP4");
    const std::string address = "file:" + file_.temporary().string();
    check(avio_open(&format->pb, address.c_str(), AVIO_FLAG_WRITE), "write");
    check(avformat_write_header(format, nullptr), "write");
  }

  void write(const ImageView& image, double seconds) {
    // swscale reads past the end of a row, so it gets one of FFmpeg's padded frames.
    const Owned<AVFrame> rgb = own(av_frame_alloc());
    rgb->width = image.size.width;
    rgb->height = image.size.height;
    rgb->format = AV_PIX_FMT_RGB24;
    check(av_frame_get_buffer(rgb.get(), 0), "hold a frame");
    for (int y = 0; y < rgb->height; ++y) {
      std::copy_n(image.row(y), 3 * rgb->width, rgb->data[0] + ptrdiff_t{y} * rgb->linesize[0]);
    }
    const Owned<AVFrame> frame = own(av_frame_alloc());
    ffmpeg::set_conversion(scaler_, image.size, AV_PIX_FMT_RGB24, size_, AV_PIX_FMT_YUV420P);
    check(sws_scale_frame(scaler_.get(), frame.get(), rgb.get()), "convert a frame");
    frame->pts = std::max<int64_t>(last_tick_ + 1, std::llround(seconds * kTicksPerSecond));
    if (last_tick_ >= 0) last_gap_ = frame->pts - last_tick_;
    last_tick_ = frame->pts;
    encode(frame.get());
  }

  void finish(bool partial) {
    encode(nullptr);
    check(av_write_trailer(format_.get()), "write");
    check(avio_closep(&format_->pb), "write");
    file_.commit(partial);
  }

  std::string name;

 private:
  static constexpr int kTicksPerSecond = 1000;

  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(encoder_.get(), frame), "encode video");
    while (true) {
      const int status = avcodec_receive_packet(encoder_.get(), packet_.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
      check(status, "encode video");
      packet_->duration = last_gap_;  // without one, players drop the last frame
      av_packet_rescale_ts(packet_.get(), encoder_->time_base, stream_->time_base);
      check(av_interleaved_write_frame(format_.get(), packet_.get()), "write");
    }
  }

  AtomicFile file_;
  Size size_;
  Owned<AVCodecContext> encoder_;
  Owned<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  Owned<AVPacket> packet_ = own(av_packet_alloc());
  Owned<SwsContext> scaler_;
  int64_t last_tick_ = -1, last_gap_ = 40;
};

VideoWriter::VideoWriter(const std::filesystem::path& path, Size size)
    : state_(std::make_unique<State>(path, size)) {
  naming(state_->name, [&] { state_->open(); });
}

VideoWriter::~VideoWriter() = default;

void VideoWriter::write(const ImageView& frame, double seconds) {
  naming(state_->name, [&] { state_->write(frame, seconds); });
}

void VideoWriter::finish(bool partial) {
  naming(state_->name, [&] { state_->finish(partial); });
}

}  // namespace firesight
