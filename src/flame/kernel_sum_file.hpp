/// What the files of SVDD and flame models share. docs/flame.md describes them.
#pragma once

#include "base/json.hpp"
#include "firesight/base/tensor_file.hpp"
#include "firesight/kernel_sum.hpp"

namespace firesight {

/// A file with the sum's tensors, and under `key` its numbers, the version and `about`.
TensorFile store_sum(const KernelSum& sum, const std::string& key, Json about);

/// The reverse. `kind` names the model in errors.
std::pair<KernelSum, Json> read_sum(const TensorFile& file, const std::string& key,
                                    const char* kind);

void store_doubles(TensorFile& file, const std::string& name, std::vector<int64_t> shape,
                   const double* values);
std::vector<double> read_doubles(const TensorFile& file, const std::string& name);

}  // namespace firesight
