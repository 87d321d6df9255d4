"""Networks: loading, training and looking inside. Only `_libtorch` loads LibTorch."""
