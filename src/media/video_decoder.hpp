/// A decoder that reports damage, and does not paint over it.
#pragma once

#include "media/ffmpeg.hpp"
#include "media/nal_units.hpp"

namespace firesight {

class VideoDecoder {
 public:
  enum class Packet : uint8_t {
    kTaken,
    kDamaged,
    kLacksEarlier,  ///< It is built on frames that were lost, or were sent before we came.
  };

  VideoDecoder(const AVCodec* codec, const AVCodecParameters& parameters);

  /// Call it only once `receive` has asked for more.
  Packet send(const AVPacket& packet);
  void send_end() { avcodec_send_packet(context_.get(), nullptr); }
  /// Gives FFmpeg's status.
  int receive(AVFrame& frame) { return avcodec_receive_frame(context_.get(), &frame); }

  /// Whether a first frame that is predicted from others is whole all the same. The H.264 and H.265
  /// paths hold back those that are not.
  [[nodiscard]] bool starts_whole() const { return units_.has_value(); }

 private:
  bool decode(const AVPacket& packet);

  ffmpeg::Owned<AVCodecContext> context_;
  std::optional<NalUnits> units_;
  bool awaits_key_frame_;
};

}  // namespace firesight
