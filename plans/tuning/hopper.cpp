#include "plans/tuning/hopper.hpp"

#include <string_view>

#include "plans/base/text.hpp"
#include "plans/tuning/entry_text.hpp"

namespace stagefft::plans {

std::optional<TuningEntry> hopper_entry(const TuningKey& key) {
  // Parsing the whole table would take longer than the rest of a plan. So this parses its heading,
  // and the lines that start with the transform's precision, kind and first length.
  const EmbeddedFile& file = hopper_files().front();
  const std::string_view all = file.text;
  const std::string words = to_text(key);
  const std::string start = text("\n", words.substr(0, words.find('/') + 1));
  std::string chosen(all.substr(0, all.find("\nfp")));
  for (auto at = all.find(start); at != std::string_view::npos; at = all.find(start, at + 1)) {
    chosen += all.substr(at, all.find('\n', at + 1) - at);
  }
  for (const TuningEntry& entry : TuningTable::parse(chosen + "\nend", file.path).entries) {
    if (entry.key.family() == key.family()) return entry;
  }
  return std::nullopt;
}

}  // namespace stagefft::plans
