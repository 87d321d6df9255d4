#include "firesight/pipeline/open_video.hpp"

#include "base/text.hpp"
#include "net/mjpeg.hpp"
#include "net/tls_tunnel.hpp"

namespace firesight {

VideoReader open_video(const std::string& source, const NetworkOptions& options) {
  check_certificate(options.certificate, source);
  VideoRoute route{.source = source};
  if (is_http_url(source)) {
    HttpStream stream(source, options);
    route.source = stream.url();
    if (MjpegStream::is_at(stream)) {
      const auto mjpeg = std::make_shared<MjpegStream>(std::move(stream), options.timeout_seconds);
      route.next_jpeg = [mjpeg] { return mjpeg->next(); };
      return {std::move(route), options};
    }
  }
  const std::string start = lower(route.source.substr(0, 8));
  if (start == "rtsps://" || (!options.certificate.empty() && !start.starts_with("http:"))) {
    const auto tunnel = std::make_shared<TlsTunnel>(route.source, options);
    route = {.source = tunnel->url(), .server = tunnel->server(), .tunnel = tunnel};
  }
  return {std::move(route), options};
}

}  // namespace firesight
