/// Throwing errors with formatted messages.
#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>

#include "firesight/base/error.hpp"

namespace firesight {

template <class E = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw E(fmt::format(format, std::forward<Args>(args)...));
}

/// Throws UsageError unless `value` is from `low` to `high`. NaN never is.
inline void check_range(std::string_view name, double value, double low, double high) {
  if (value >= low && value <= high) return;
  fail<UsageError>("{} must be from {} to {}, not {:g}", name, low, high, value);
}

/// Runs `work` and puts "NAME: " before the message of an Error from it.
template <class Work>
auto naming(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
}

}  // namespace firesight
