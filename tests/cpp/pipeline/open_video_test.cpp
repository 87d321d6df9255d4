#include "firesight/pipeline/open_video.hpp"

#include <doctest/doctest.h>

#include "firesight/base/login.hpp"
#include "loopback.hpp"
#include "pipeline/made_files.hpp"
#include "scratch.hpp"

using namespace firesight;

TEST_CASE("a video opens from a file, over HTTP and as Motion JPEG") {
  const Scratch folder;
  const std::string file = made::video_file(folder.path / "clip.mp4", ".F.");
  std::string parts;
  for (const bool fire : {false, true, false}) {
    parts += "--next\r\nContent-Type: image/jpeg\r\n\r\n";
    parts += encode_thumbnail(made::frame(0, 0, fire), made::kSize.width) + "\r\n";
  }
  Loopback site;
  site.server.set_keep_alive_max_count(1);
  site.serve("/clip", read_file(file, 1 << 20), "video/mp4");
  site.serve("/live", parts + "--next--\r\n", "multipart/x-mixed-replace; boundary=next");
  site.server.Get("/locked", [](auto&, httplib::Response& response) { response.status = 401; });

  for (const std::string& source : {file, site.url + "/clip", site.url + "/live"}) {
    CAPTURE(source);
    VideoReader video = open_video(source);
    std::string plot;
    while (const auto frame = video.next())
      plot += made::RedSquares().detect(frame->image).empty() ? '.' : 'F';
    CHECK(plot == ".F.");
  }
  CHECK_THROWS_AS(open_video(site.url + "/locked"), LoginError);
  CHECK_THROWS_AS(open_video(file, {.certificate = std::string(64, 'a')}), UsageError);
}
