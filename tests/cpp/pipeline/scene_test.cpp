#include "firesight/pipeline/scene.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "loopback.hpp"
#include "pipeline/made_files.hpp"
#include "scratch.hpp"

using namespace firesight;

TEST_CASE("a connected model shrinks its pictures and asks its endpoint") {
  const Scratch folder;
  Loopback site;
  site.server.Post("/v1/chat/completions", [](auto&, httplib::Response& response) {
    response.body = R"({"choices": [{"message": {"content": "Fog."}}]})";
  });
  const Endpoint endpoint{.url = site.url, .model = "m", .max_tokens = 7};
  const LanguageModel model = scene::connect(endpoint, {.concurrency = 3, .max_side = 40});
  CHECK(model.name == "m");
  CHECK(model.settings == "max_tokens 7, max_side 40");
  CHECK(model.concurrency == 3);
  const auto picture = model.encode(made::picture_file(folder.path / "a.png", false));
  CHECK(*picture == *jpeg_data_url(encode_thumbnail(made::frame(0, 0), 40)));
  CHECK(model.ask({"Smoke?", picture}, {}).text == "Fog.");
  CHECK_THROWS_AS(scene::connect(endpoint, {.concurrency = 0}), UsageError);
}

TEST_CASE("a picture's scenario is its first folder, unless one is given") {
  const Scratch folder;
  const std::filesystem::path deep = made::picture_file(folder.path / "Forest/day/1.jpg", true);
  made::picture_file(folder.path / "Candle/2.jpg", true);
  const std::vector images = scene::list_images(folder.path);
  REQUIRE(images.size() == 2);
  CHECK(images[0].scenario == "Candle");
  CHECK(images[1].scenario == "Forest");
  CHECK(images[1].id == "Forest/day/1.jpg");
  CHECK(images[1].path == deep);
  CHECK(scene::list_images(folder.path / "Candle", "Torch").at(0).scenario == "Torch");
  CHECK_THROWS_AS(scene::list_images(folder.path / "Candle"), UsageError);
}
