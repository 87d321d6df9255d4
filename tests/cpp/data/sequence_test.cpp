// The seconds are those of Python's datetime and zoneinfo.
#include "firesight/data/sequence.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "made_datasets.hpp"

using namespace firesight;
using doctest::Contains;

TEST_CASE("a frame's name gives its camera and time") {
  for (const char* name :
       {"a/cam_1465072800.jpg", "a/cam_1465072800000.png", "a/cam_2016-06-04T20-40-00.jpg",
        "a/cam_20160604_204000.jpg", "a/cam_201606042040.jpg"}) {
    CAPTURE(std::string(name));
    const FrameName frame = parse_frame_name(name).value();
    CHECK(frame.camera == "a/cam_");
    CHECK(frame.time == 1465072800);
    CHECK_FALSE(frame.seconds_from_ignition);
  }
  CHECK(parse_frame_name("1465072800_-00060.jpg").value().seconds_from_ignition == -60);
  CHECK(parse_frame_name("2608141305.jpg").value().time == 1786712700);
  CHECK(parse_frame_name("20160604_204000.jpg").value().zoneless);
  CHECK_FALSE(parse_frame_name("20160604T204000Z.jpg").value().zoneless);
  for (const char* name : {"", "IMG_0042.jpg", "2016-02-30T20-40-00.jpg"})
    CHECK_FALSE(parse_frame_name(name));
}

TEST_CASE("a local time follows summer time, and the hour that comes twice goes by nearness") {
  CHECK(from_local_time(1768395900, "Europe/Madrid", 0) == 1768392300);  // January
  CHECK(from_local_time(1786712700, "Europe/Madrid", 0) == 1786705500);  // August
  CHECK(from_local_time(1792895400, "Europe/Madrid", 1792889000) == 1792888200);
  CHECK(from_local_time(1792895400, "Europe/Madrid", 1792891000) == 1792891800);
  CHECK_THROWS_WITH_AS(from_local_time(0, "Europe/Atlantis", 0), Contains("Atlantis"), UsageError);
}

TEST_CASE("earlier frames are of one camera and size, and the reference is 8 minutes old") {
  std::vector sets{made::dataset_of({"a_20160604_1200.jpg", "a_20160604_1159.jpg",
                                     "a_20160604_1029.jpg", "b_20160604_1152.jpg", "IMG_1.jpg"}),
                   made::dataset_of({"a_20160604_1152.jpg", "a_20160604_1150.jpg",
                                     "a_20160604_1030.jpg", "a_20160604_1201.jpg"})};
  sets[1].images[0].size = {32, 24};
  const EarlierFrames earlier(sets);
  made::Strings names;
  for (const EarlierFrames::Frame& frame : earlier.before(sets[0].images[0]))
    names.push_back(frame.image->file_name);
  CHECK(names ==
        made::Strings{"a_20160604_1030.jpg", "a_20160604_1150.jpg", "a_20160604_1159.jpg"});
  const ImageInSet reference = earlier.reference_for(sets[0].images[0]).value();
  CHECK(reference.data == &sets[1]);
  CHECK(reference.image->file_name == "a_20160604_1150.jpg");
  CHECK_FALSE(earlier.reference_for(sets[0].images[2]));
  CHECK(earlier.before(sets[0].images[4]).empty());
}
