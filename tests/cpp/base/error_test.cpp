#include "firesight/base/error.hpp"

#include <doctest/doctest.h>

#include <type_traits>

#include "firesight/base/login.hpp"

using namespace firesight;

TEST_CASE("one handler catches every kind of error, and can tell a wrong call from the rest") {
  CHECK_THROWS_WITH_AS(throw UsageError("out of range"), "out of range", Error);
  CHECK_THROWS_WITH_AS(throw LoginError("refused"), "refused", Error);
  static_assert(std::is_base_of_v<std::runtime_error, Error>);
  static_assert(!std::is_base_of_v<UsageError, LoginError>);
}
