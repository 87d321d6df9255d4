/// Telling a language model's answer from its thinking.
#pragma once

#include <string>
#include <string_view>

#include "firesight/base/language_model.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// What follows the thinking, or what came before it if nothing follows. Empty if the thinking
/// never ended. It knows the marks of the common model families, and drops their special tokens.
FIRESIGHT_API std::string without_reasoning(std::string_view text);

/// The same for a whole reply. A server that waits in vain for the end of the thinking files all
/// of it as reasoning, so that is read where a finished reply has no other text.
FIRESIGHT_API std::string answer_of(const Reply& reply);

}  // namespace firesight
