/// The one place that knows the process's passwords, tokens and keys, and takes them out of text.
/// Any thread may call these functions. They throw nothing of their own.
#pragma once

#include <string>
#include <string_view>

#include "firesight/export.hpp"

namespace firesight {

/// From now on, `remove_secrets` removes this. The 100,000 that were added last are always known.
FIRESIGHT_API void add_secret(std::string_view secret);

/// Adds what is secret in an address, even a mistyped one: its password, and parameters that are
/// named or look like keys. Every address that firesight reads from a file or connects to is added.
FIRESIGHT_API void add_secrets_of(std::string_view address);

/// Adds the path of a URL whose path may be its key, as a webhook's often is.
FIRESIGHT_API void add_secret_path(std::string_view url);

/// Puts "***" for each known secret, be it plain, cut short after 12 bytes or more, in base64, or
/// escaped as in a URL, JSON or HTML. Any address in the text is redacted too.
///
/// So that ordinary text stays readable, a secret of under 8 bytes goes only where it is a whole
/// word, and one of under 5 only after a word such as "password". Use it on prose, such as an error
/// or a server's answer, before that is shortened, and not on a document that a program will parse.
FIRESIGHT_API std::string remove_secrets(std::string_view text);

}  // namespace firesight
