#pragma once

/// Marks the public names. Every other symbol of the shared libraries is hidden.
#define FIRESIGHT_API __attribute__((visibility("default")))
