/// Addresses, tokens and keys as people write them in the watcher's file.
#pragma once

#include <string>
#include <string_view>

namespace firesight {

/// The value of the setting `key`, with ${NAME} replaced by that environment variable. In a URL,
/// passwords are percent-encoded. Its secrets are made known. Throws UsageError without its text.
std::string expand_setting(std::string_view key, std::string_view value);

}  // namespace firesight
