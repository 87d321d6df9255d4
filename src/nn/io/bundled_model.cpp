#include "nn/io/bundled_model.hpp"

asm(".pushsection .rodata\n"
    "firesight_model_begin:\n"
    ".incbin \"" FIRESIGHT_BUNDLED_MODEL
    "\"\n"
    "firesight_model_end:\n"
    ".popsection");

extern "C" __attribute__((visibility("hidden"))) const char firesight_model_begin[],
    firesight_model_end[];

namespace firesight {

std::string_view bundled_model_bytes() { return {firesight_model_begin, firesight_model_end}; }

}  // namespace firesight
