#include "nn/augment/painting.hpp"

#include <doctest/doctest.h>

#include "firesight/media/draw.hpp"

using namespace firesight;

TEST_CASE("a painted plume's box holds nearly all that it changed") {
  const Image clear = render_scene({320, 240}, 0, /*smoke=*/false).image;
  int painted = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Canvas canvas{Image(clear.view())};
    const std::optional<Box> box = add_plume(canvas, random);
    double all = 0;
    double inside = 0;
    for (int y = 0; y < 240; ++y) {
      for (int x = 0; x < 320; ++x) {
        const int change =
            std::abs(canvas.frame.row(y)[3 * x + 1] - clear.view().row(y)[3 * x + 1]);
        const Box pixel = Box{0, 0, 1, 1}.shifted(static_cast<float>(x), static_cast<float>(y));
        all += change;
        inside += box && intersection(*box, pixel).area() > 0 ? change : 0;
      }
    }
    CHECK(inside >= 0.98 * all);
    painted += all > 0 ? 1 : 0;
  }
  CHECK(painted > 20);
}

TEST_CASE("painting keeps to pictures of any size") {
  for (const Size size : {Size{1, 1}, Size{2, 300}, Size{300, 1}, Size{9, 7}}) {
    for (uint64_t seed = 0; seed < 12; ++seed) {
      Random random(seed);
      Image frame(size);
      std::generate_n(frame.row(0), 3 * size.width * size.height,
                      [&] { return random.below(256); });
      Canvas canvas{frame, drifted(frame, size.bounds(), random)};
      change_light(canvas, random);
      add_weather(canvas, random);
      const Box box = add_plume(canvas, random, RealPlume{frame, *canvas.reference, size.bounds()})
                          .value_or(Box{});
      CHECK(intersection(box, size.bounds()).area() == box.area());
    }
  }
}
