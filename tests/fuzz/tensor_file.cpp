// The container, and the SVDD that it may hold.
#include "firesight/svdd.hpp"
#include "fuzz.hpp"

using namespace firesight;

void fuzz(std::string_view input) {
  refusable([&] {
    const TensorFile file = TensorFile::parse(input, "input");
    const std::string written = file.serialise();
    bool same = false;
    refusable([&] { same = TensorFile::parse(written, "copy").serialise() == written; });
    require(same, "what was read survives writing and reading");
    static_cast<void>(Svdd::from_file(file).radius());
  });
}
