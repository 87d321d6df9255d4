/// What firesight throws. Messages name the file or value at fault and the cause.
#pragma once

#include <stdexcept>

#include "firesight/export.hpp"

namespace firesight {

/// Input that cannot be read or output that cannot be written.
class FIRESIGHT_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A wrong call, such as an option out of range. The command line exits with status 2.
class FIRESIGHT_API UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace firesight
