/// The error for a refused login.
#pragma once

#include "firesight/base/error.hpp"

namespace firesight {

/// A server refused the user and password, or wants some. Asking again may lock the account.
class FIRESIGHT_API LoginError : public Error {
 public:
  using Error::Error;
};

}  // namespace firesight
