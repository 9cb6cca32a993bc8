#include "plans/tuning/entry_text.hpp"

#include <charconv>
#include <stdexcept>

#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/strides.hpp"
#include "plans/problem/validate.hpp"

namespace stagefft::plans {
namespace {

/// Reads words, numbers and marks from left to right.
class Scanner {
 public:
  explicit Scanner(std::string_view words) : rest_(words) {}

  [[nodiscard]] bool done() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    return rest_.empty();
  }

  bool accept(std::string_view word) {
    if (done() || !rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) missing(text("\"", word, "\""));
  }

  std::int64_t number(std::int64_t least, std::int64_t most) {
    if (done()) missing("a number");
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{} || value < least || value > most) {
      missing(text("a number from ", least, " to ", most));
    }
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  /// "=" and a power of two, whose logarithm it returns.
  int bits() {
    expect("=");
    const std::int64_t value = number(1, two_to(20));
    if (value != two_to(ceil_log2(value))) {
      throw std::invalid_argument(text(value, " is not a power of two"));
    }
    return ceil_log2(value);
  }

  [[noreturn]] void missing(const std::string& what) {
    throw std::invalid_argument(text(
        "expected ", what, done() ? " at the end" : text(" at \"", rest_.substr(0, 24), "\"")));
  }

 private:
  std::string_view rest_;
};

/// Version 1 gave a pass as its radix-2 stages, and the points of a thread, 2^register_bits. The
/// steps were as few as would hold the stages. The first took as many as it could, and so did a
/// last one that pairs mirror points. Those between shared the rest evenly.
void set_binary_steps(Tiling& tiling, const Role& role, int stages, int register_bits) {
  const int pairs = int{role.mirrors_share_threads()};
  if (register_bits <= pairs) throw std::invalid_argument("a thread has too few points");
  const bool on_load = role.fix_up == FixUp::on_load;
  auto steps = stages == 0 ? 0 : ceil_divide(stages + pairs, register_bits);
  const int last = pairs > 0 && !on_load && steps > 1 ? register_bits - 1 : 0;
  steps -= int{last > 0};
  for (int left = stages - last; steps > 0; --steps) {
    const auto taken = tiling.radices.empty()
                           ? std::min(left, register_bits - (on_load ? pairs : 0))
                           : static_cast<int>(ceil_divide(left, steps));
    tiling.radices.push_back(1 << taken);
    left -= taken;
  }
  if (last > 0) tiling.radices.push_back(1 << last);
  tiling.threads = threads_for(tiling, role, 1 << register_bits);
}

Tiling parse_tiling(Scanner& scanner, const Role& role) {
  const auto count = [&](const char* name, int least, int most) {
    scanner.expect(name);
    scanner.expect("=");
    return static_cast<int>(scanner.number(least, most));
  };
  Tiling tiling;
  std::optional<int> stages;
  if (scanner.accept("radices")) {
    scanner.expect("=");
    do {
      tiling.radices.push_back(static_cast<int>(scanner.number(1, 64)));
    } while (std::ssize(tiling.radices) <= max_steps_with_stages && scanner.accept("x"));
    std::erase(tiling.radices, 1);
  } else if (scanner.accept("stages")) {
    stages = count("", 0, max_stages);
  } else {
    scanner.missing(R"("radices" or "stages")");
  }
  scanner.expect("lines");
  tiling.line_bits = scanner.bits();
  int register_bits = 0;
  if (stages) {
    scanner.expect("points");
    register_bits = scanner.bits();
  } else {
    tiling.threads = count("threads", 1, max_block_threads);
  }
  tiling.resident_blocks = count("blocks", 1, 32);
  if (scanner.accept("cluster")) tiling.cluster = count("", 1, max_cluster_blocks);
  if (tiling.cluster > 1 && scanner.accept("trade"))
    tiling.steps_before_trade = count("", 1, max_steps_with_stages - 1);
  tiling.whole_cache_lines = scanner.accept("whole");
  tiling.prefetches = scanner.accept("prefetch");
  if (stages) set_binary_steps(tiling, role, *stages, register_bits);
  return tiling;
}

ElementType parse_type(Scanner& scanner, Precision precision) {
  const bool complex = scanner.accept("complex");
  if (!complex && !scanner.accept("real")) scanner.missing(R"("complex" or "real")");
  for (std::size_t each = 0; each < scalar_names.size(); ++each) {
    const auto scalar = static_cast<Scalar>(each);
    if (precision_of(scalar) == precision && scanner.accept(name(scalar))) return {scalar, complex};
  }
  scanner.missing(text("a type that is computed in ", name(precision)));
}

/// "size/in_stride", or nothing, which gives an axis of size 1.
Axis parse_summed(Scanner& scanner, Problem problem) {
  if (scanner.done()) return {};
  problem.shape.push_back(scanner.number(2, INT64_MAX));
  scanner.expect("/");
  problem.in_strides.push_back(scanner.number(INT64_MIN, INT64_MAX));
  transformed_axes(problem);
  strided("in_strides", problem.shape, problem.in_strides);
  return {problem.shape.back(), problem.in_strides.back(), 0};
}

/// The rest of a pipeline's key, after "from". Its output may be cropped, so its strides need not
/// nest, and its axes are taken as they are written.
TuningKey parse_pipeline(Scanner& scanner, const Problem& problem, Precision precision, Kind kind) {
  transformed_axes(problem);
  const Sizes in = strided("in_strides", problem.shape, problem.in_strides).strides;
  const Sizes out = strided("out_strides", problem.shape, problem.out_strides).strides;
  TuningKey key{precision, kind};
  for (std::size_t axis = 0; axis < problem.shape.size(); ++axis) {
    (axis < problem.axes.size() ? key.axes : key.batch)
        .push_back({problem.shape[axis], in[axis], out[axis]});
  }
  const ElementType in_type = parse_type(scanner, precision);
  scanner.expect("to");
  key.types = {in_type, parse_type(scanner, precision)};
  key.convolves = kind != Kind::complex_to_real && scanner.accept("convolved");
  if (scanner.accept("summed")) key.summed = parse_summed(scanner, problem);
  if (!scanner.done()) scanner.missing("\":\"");
  return key;
}

}  // namespace

std::string to_text(const TuningKey& key) {
  std::string words = name(key.precision);
  if (key.kind == Kind::real_to_complex) words += " r2c";
  if (key.kind == Kind::complex_to_real) words += " c2r";
  const auto add = [&](const char* separator, const Axis& axis) {
    words += text(separator, axis.size, "/", axis.in_stride, "/", axis.out_stride);
  };
  for (const Axis& axis : key.axes) add(&axis == key.axes.data() ? " " : " x ", axis);
  for (const Axis& axis : key.batch) add(" ", axis);
  if (key.types) words += text(" from ", name(key.types->first), " to ", name(key.types->second));
  if (key.convolves) words += " convolved";
  if (key.summed) words += " summed";
  if (key.summed && key.summed->size > 1) {
    words += text(" ", key.summed->size, "/", key.summed->in_stride);
  }
  return words;
}

std::string to_text(const Recipe& recipe) {
  std::string words;
  for (const Tiling& tiling : recipe.passes) {
    words += text(words.empty() ? "" : ", ", "radices=", tiling.radices_text(),
                  " lines=", two_to(tiling.line_bits), " threads=", tiling.threads,
                  " blocks=", tiling.resident_blocks);
    if (tiling.cluster > 1) words += text(" cluster=", tiling.cluster);
    if (tiling.steps_before_trade > 1) words += text(" trade=", tiling.steps_before_trade);
    if (tiling.whole_cache_lines) words += " whole";
    if (tiling.prefetches) words += " prefetch";
  }
  if (recipe.joined) words += ", joined";
  if (recipe.joined && recipe.width > 1) words += text(" width=", recipe.width);
  return words;
}

TuningKey parse_key(std::string_view words) {
  Scanner scanner(words);
  const bool single = scanner.accept("fp32");
  if (!single && !scanner.accept("fp64")) scanner.missing(R"("device", "fp32" or "fp64")");
  Kind kind = Kind::complex;
  Problem problem;
  if (scanner.accept("r2c")) {
    kind = Kind::real_to_complex;
  } else if (scanner.accept("c2r")) {
    kind = Kind::complex_to_real;
    problem.direction = Direction::inverse;
  }
  bool fused = false;
  while (problem.shape.empty() || !(scanner.done() || (fused = scanner.accept("from")))) {
    // The transformed axes come first.
    if (problem.shape.empty() ||
        (problem.axes.size() == problem.shape.size() && scanner.accept("x"))) {
      problem.axes.push_back(static_cast<int>(problem.shape.size()));
    }
    problem.shape.push_back(scanner.number(1, INT64_MAX));
    for (auto* strides : {&problem.in_strides, &problem.out_strides}) {
      scanner.expect("/");
      strides->push_back(scanner.number(INT64_MIN, INT64_MAX));
    }
  }
  try {
    const Precision precision = single ? Precision::fp32 : Precision::fp64;
    return fused ? parse_pipeline(scanner, problem, precision, kind)
                 : TuningKey::of(validate(problem, precision, kind));
  } catch (const Error& error) {
    throw std::invalid_argument(text("no plan has this layout (", error.what(), ")"));
  }
}

Recipe parse_recipe(std::string_view words, const Outline& outline) {
  Scanner scanner(words);
  // A pass's role depends on how many there are, and each has one "lines".
  int count = 0;
  for (auto at = words.find("lines"); at != std::string_view::npos;
       at = words.find("lines", at + 1))
    ++count;

  Recipe recipe;
  do {
    recipe.joined = recipe.count() > 0 && scanner.accept("joined");
    if (recipe.joined) break;
    recipe.passes.push_back(parse_tiling(scanner, outline.role(recipe.count(), count)));
  } while (scanner.accept(","));
  if (recipe.joined && scanner.accept("width")) {
    scanner.expect("=");
    recipe.width = static_cast<int>(scanner.number(1, two_to(20)));
  }
  if (!scanner.done()) scanner.missing("the end of the line");
  if (const char* rule = why_invalid(recipe, outline)) {
    throw std::invalid_argument(text("the passes break a rule: ", rule));
  }
  return recipe;
}

}  // namespace stagefft::plans
