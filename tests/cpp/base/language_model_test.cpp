#include "firesight/base/language_model.hpp"

#include <doctest/doctest.h>

using namespace firesight;

TEST_CASE("a reply that is cut short has not failed, and one that failed is not cut short") {
  const Reply cut{.text = "The sm", .finish_reason = "length"};
  const Reply lost{.error = "timed out"};
  CHECK(cut.truncated());
  CHECK_FALSE(cut.failed());
  CHECK(lost.failed());
  CHECK_FALSE(lost.truncated());
}
