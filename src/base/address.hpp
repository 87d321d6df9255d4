/// Where the secrets lie in an address, which need not be a well-formed URL.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "firesight/export.hpp"

namespace firesight {

/// Whether a parameter or variable of this name holds a password, token or key.
FIRESIGHT_API bool names_secret(std::string_view name);
FIRESIGHT_API bool names_password(std::string_view name);
FIRESIGHT_API bool names_user(std::string_view name);

/// Views into the address.
struct AddressParts {
  struct Parameter {
    std::string_view name, value;
    bool in_query = false;  ///< Some cameras take "password=..." in the path.
  };

  std::string_view login{};  ///< "user:password", or a token.
  std::string_view host{};   ///< With its port.
  std::string_view path{};
  std::vector<Parameter> parameters{};
};

/// All empty for text that is no address, such as the name of a file that exists.
FIRESIGHT_API AddressParts split_address(std::string_view address);

}  // namespace firesight
