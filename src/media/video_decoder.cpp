#include "media/video_decoder.hpp"

#include <algorithm>
#include <cstdarg>

namespace firesight {
namespace {

using ffmpeg::check;

thread_local bool missed_reference = false;

/// For a frame that H.265 lacks, FFmpeg 5 makes up a grey one, and says so nowhere but in its log.
void watch_log(void* source, int level, const char* format, va_list arguments) {
  missed_reference |= std::string_view(format).starts_with("Could not find ref with POC");
  av_log_default_callback(source, level, format, arguments);
}

std::string_view as_text(const uint8_t* data, int size) {
  return {reinterpret_cast<const char*>(data), static_cast<size_t>(size)};
}

}  // namespace

VideoDecoder::VideoDecoder(const AVCodec* codec, const AVCodecParameters& parameters)
    : context_(ffmpeg::own(avcodec_alloc_context3(codec))),
      awaits_key_frame_(parameters.codec_id == AV_CODEC_ID_HEVC) {
  const bool h265 = parameters.codec_id == AV_CODEC_ID_HEVC;
  if (h265 || parameters.codec_id == AV_CODEC_ID_H264)
    units_.emplace(h265, as_text(parameters.extradata, parameters.extradata_size));
  static std::once_flag once;
  if (h265) std::call_once(once, av_log_set_callback, watch_log);
  check(avcodec_parameters_to_context(context_.get(), &parameters), "decode the video");
  context_->max_pixels = kMaxImagePixels;
  check(avcodec_open2(context_.get(), codec, nullptr), "decode the video");
  // Only now, as the header may hold a malformed note too.
  context_->err_recognition = AV_EF_EXPLODE;
}

VideoDecoder::Packet VideoDecoder::send(const AVPacket& packet) {
  if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0) return Packet::kDamaged;
  if (awaits_key_frame_)
    awaits_key_frame_ = !units_->starts_h265(as_text(packet.data, packet.size));
  // A skipped packet is still read for its parameter sets.
  context_->skip_frame = awaits_key_frame_ ? AVDISCARD_ALL : AVDISCARD_DEFAULT;
  missed_reference = false;
  const bool decoded = decode(packet);
  if (missed_reference) {
    avcodec_flush_buffers(context_.get());
    awaits_key_frame_ = true;
  }
  if (awaits_key_frame_) return Packet::kLacksEarlier;
  return decoded ? Packet::kTaken : Packet::kDamaged;
}

bool VideoDecoder::decode(const AVPacket& packet) {
  const std::optional<std::string> bytes =
      units_ ? units_->without_notes(as_text(packet.data, packet.size)) : std::nullopt;
  if (!bytes) return avcodec_send_packet(context_.get(), &packet) >= 0;
  if (bytes->find_first_not_of('\0') == bytes->npos) return true;  // it held nothing else
  const ffmpeg::Owned<AVPacket> clean = ffmpeg::own(av_packet_alloc());
  check(av_new_packet(clean.get(), static_cast<int>(bytes->size())), "decode the video");
  check(av_packet_copy_props(clean.get(), &packet), "decode the video");
  std::ranges::copy(*bytes, clean->data);
  return avcodec_send_packet(context_.get(), clean.get()) >= 0;
}

}  // namespace firesight
