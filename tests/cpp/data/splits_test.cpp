#include "firesight/data/splits.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/configuration.hpp"
#include "made_datasets.hpp"

using namespace firesight;

TEST_CASE("no split is both trained on and scored, unless it is the only one") {
  struct Case {
    made::Strings all, trained, scored;
  };
  for (const Case& each : std::vector<Case>{{{"train", "val", "test"}, {"train"}, {"val"}},
                                            {{"test", "train"}, {"train"}, {"test"}},
                                            {{"Training", "valid"}, {"Training"}, {"valid"}},
                                            {{"", "val"}, {""}, {"val"}},
                                            {{"train", "north"}, {"train"}, {"north"}},
                                            {{"test"}, {"test"}, {"test"}}}) {
    CHECK(training_split(made::dataset_with_splits(each.all)).splits() == each.trained);
    CHECK(configure(made::dataset_with_splits(each.all), "sc").splits() == each.trained);
    CHECK(scored_split(made::dataset_with_splits(each.all)).splits() == each.scored);
  }
  CHECK(validation_split(made::dataset_with_splits({"train", "val"})).value().splits() ==
        made::Strings{"val"});
  CHECK_FALSE(validation_split(made::dataset_with_splits({"train", "test"})));
  CHECK_FALSE(validation_split(made::dataset_with_splits({"val"})));
  CHECK_THROWS_AS(training_split(made::dataset_with_splits({"val", "test"})), UsageError);
}

TEST_CASE("the scored images are told by their places in the whole dataset") {
  CHECK(scored_images(made::dataset_with_splits({"val", "train", "test", "val"})) ==
        std::vector<int64_t>{0, 3});
  CHECK(scored_images(made::dataset_with_splits({"train", "train"})) == std::vector<int64_t>{0, 1});
  CHECK(scored_images(Dataset{}).empty());
}
