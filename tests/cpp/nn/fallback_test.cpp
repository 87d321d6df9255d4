#include <doctest/doctest.h>

#include "nn/infer/box_agreement.hpp"
#include "nn/kernels/device_choice.hpp"

namespace firesight {
namespace {

TEST_CASE("auto passes over a GPU without kernels, and says why") {
  const auto first_is_old = [](int index) { return index == 0 ? "no kernel image" : ""; };
  const std::vector<std::string> why{"the installed torch cannot use cuda:0: no kernel image"};
  CHECK(choose_among("auto", 1, first_is_old).device == "cpu");
  CHECK(choose_among("auto", 1, first_is_old).fallbacks == why);
  CHECK(choose_among("auto", 3, first_is_old).device == "cuda:1");
  CHECK(choose_among("auto", 3, first_is_old).fallbacks == why);
  CHECK(choose_among("auto", 0, first_is_old).fallbacks.empty());
  CHECK(choose_among("cpu", 2, first_is_old).fallbacks.empty());
  CHECK(choose_among("cuda", 2, first_is_old).device == "cuda:1");
  CHECK(choose_among("cuda:2", 3, first_is_old).device == "cuda:2");
  CHECK_THROWS_WITH_AS(choose_among("cuda:0", 2, first_is_old), why[0].c_str(), Error);
  CHECK_THROWS_WITH_AS(choose_among("cuda", 1, first_is_old), why[0].c_str(), Error);
  CHECK_THROWS_AS(choose_among("cuda:2", 2, first_is_old), UsageError);
}

TEST_CASE("a box has changed if it is lost, gained, moved or relabelled") {
  const Box here{0, 0, 10, 10}, there{20, 0, 30, 10};
  const auto changed = [](const Detections& first, const Detections& second) {
    BoxAgreement agreement(0.5F);
    agreement.add(first, second);
    CHECK(agreement.holds() == (agreement.changed() == 0));
    return agreement.changed();
  };
  CHECK(changed({{here, 0.9F}}, {{here.shifted(1, 1), 0.6F}}) == 0);
  CHECK(changed({{here, 0.51F}}, {{here, 0.48F}}) == 0);
  CHECK(changed({{here, 0.45F}}, {}) == 0);
  CHECK(changed({{here, 0.9F}}, {{here, 0.48F}}) == 1);
  CHECK(changed({}, {{here, 0.6F}}) == 1);
  CHECK(changed({{here, 0.9F}}, {{there, 0.9F}}) == 2);
  CHECK(changed({{here, 0.9F, 0}}, {{here, 0.9F, 1}}) == 2);
}

}  // namespace
}  // namespace firesight
