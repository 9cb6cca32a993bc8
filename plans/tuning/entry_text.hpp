// The two halves of an entry in a tuning file; docs/tuning.md has the grammar.
#pragma once

#include <string>
#include <string_view>

#include "plans/recipe/recipe.hpp"
#include "plans/tuning/key.hpp"

namespace stagefft::plans {

/// Such as "fp32 4096/1/1 1000/4096/4096" or "fp64 r2c 64/64/33 x 64/1/1".
std::string to_text(const TuningKey& key);
/// Such as "radices=20x20 lines=8 threads=160 blocks=4".
std::string to_text(const Recipe& recipe);

// These take lower case and any spacing. They throw std::invalid_argument with the cause.

TuningKey parse_key(std::string_view words);
Recipe parse_recipe(std::string_view words, const Outline& outline);

}  // namespace stagefft::plans
