#include "firesight/data/results.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "made_datasets.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Contains;

TEST_CASE("a frame is one line of JSON, and one that failed says so") {
  CHECK(to_jsonl({"a.mp4", 3, 0.125, {64, 48}, {{{1, 2.504F, 11, 22}, 0.75F, 1}}, ""},
                 {"smoke", "fire"}) ==
        R"({"source":"a.mp4","frame":3,"status":"ok","error":null,)"
        R"("boxes":[{"xyxy":[1.0,2.5,11.0,22.0],"score":0.75,"label":"fire"}],)"
        R"("width":64,"height":48,"seconds":0.125,"version":1})"
        "\n");
  CHECK(to_jsonl({"b.jpg", 0, {}, {}, {}, "cut"}, {}) ==
        R"({"source":"b.jpg","frame":0,"status":"error","error":"cut","boxes":[],"version":1})"
        "\n");
}

TEST_CASE("a CSV row has the best box, tells no smoke from unreadable, and holds no formula") {
  CHECK(csv_header() ==
        "source,frame,seconds,status,area_ratio,boxes,score,x1,y1,x2,y2,error,version\n");
  CHECK(
      to_csv({"a,b.mp4", 3, 0.125, {64, 48}, {{{1, 2.5F, 11, 22}, 0.75F}, {{}, 0.5F}}, "", 0.5}) ==
      "\"a,b.mp4\",3,0.125,ok,0.50000000,2,0.75,1,2.5,11,22,\"\",1\n");
  CHECK(to_csv({"a.jpg", 0, {}, {64, 48}, {}, ""}) == "\"a.jpg\",0,,ok,,0,,,,,,\"\",1\n");
  CHECK(to_csv({"=1+1", 0, {}, {}, {}, "cut"}) == "\"'=1+1\",0,,error,,,,,,,,\"cut\",1\n");
}

TEST_CASE("COCO results take the truth's ids, by file and class name") {
  const Scratch folder;
  Dataset truth = made::dataset_of({"a.jpg", "day/a.jpg"});
  truth.category_ids = {7};
  CocoResultsWriter writer(folder.path / "r.json", {{"cloud", "smoke"}, {1, 2}}, &truth);
  CHECK(writer.knows("/copy/a.jpg"));
  CHECK_FALSE(writer.knows("/copy/aa.jpg"));
  const Detections found{{{0, 0, 9, 9}, 0.9F, 0}, {{1, 2, 4, 8}, 0.75F, 1}};
  writer.add({"/copy/day/a.jpg", 0, {}, {}, found, ""});
  CHECK_THROWS_WITH_AS(writer.add({"b.jpg", 0, {}, {}, found, ""}), Contains("b.jpg: the ann"),
                       Error);
  writer.finish();
  CHECK(read_file(folder.path / "r.json", 999) ==
        "[\n"
        R"({"image_id":1,"category_id":7,"bbox":[1.0,2.0,3.0,6.0],"score":0.75,)"
        R"("file_name":"/copy/day/a.jpg"})"
        "\n]\n");
}

TEST_CASE("COCO results without a truth count images from 1, and may be kept as partial") {
  const Scratch folder;
  CocoResultsWriter writer(folder.path / "r.json", {{"smoke"}, {5}});
  writer.add({"a.jpg", 0, {}, {}, {}, ""});
  writer.add({"b.jpg", 0, {}, {}, {{{1, 2, 4, 8}, 0.75F, 0}}, ""});
  writer.finish(/*partial=*/true);
  CHECK(read_file(folder.path / "r.partial.json", 999)
            .starts_with("[\n{\"image_id\":2,\"category_id\":5,"));
  CHECK_FALSE(std::filesystem::exists(folder.path / "r.json"));
}
