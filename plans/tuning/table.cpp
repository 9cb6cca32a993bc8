#include "plans/tuning/table.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "plans/base/text.hpp"
#include "plans/tuning/entry_text.hpp"

namespace stagefft::plans {
namespace {

constexpr std::string_view magic = "stagefft tuning";
constexpr int version = 2;
/// From version 2 on this line closes a file, so one that was cut short cannot pass for whole.
constexpr std::string_view last_line = "end";

/// Trimmed, with one space between words.
std::string tidy(std::string_view line) {
  std::istringstream words{std::string(line)};
  words.imbue(std::locale::classic());
  std::string joined;
  for (std::string word; words >> word;) joined += (joined.empty() ? "" : " ") + word;
  return joined;
}

std::string lower(std::string words) {
  for (char& letter : words) letter = std::tolower(letter, std::locale::classic());
  return words;
}

/// Takes the first line off. It may end in LF, CRLF or CR.
std::string_view take_line(std::string_view& contents) {
  const std::string_view line = contents.substr(0, contents.find_first_of("\r\n"));
  contents.remove_prefix(line.size());
  if (contents.starts_with('\r')) contents.remove_prefix(1);
  if (contents.starts_with('\n')) contents.remove_prefix(1);
  return line;
}

int version_in(const std::string& header) {
  if (!header.starts_with(magic)) {
    throw std::invalid_argument(text("a tuning file starts with \"", magic, " ", version, "\""));
  }
  const std::string found = tidy(header.substr(magic.size()));
  for (int known = 1; known <= version; ++known) {
    if (found == text(known)) return known;
  }
  throw std::invalid_argument(text("the format version is \"", found.substr(0, 24),
                                   "\", and this library reads versions 1 to ", version));
}

TuningEntry parse_entry(std::string_view line, const std::string& device) {
  const std::size_t colon = line.find(':');
  const TuningKey key = parse_key(line.substr(0, colon));
  if (colon == std::string_view::npos) throw std::invalid_argument("expected \":\" and the passes");
  if (device.empty()) throw std::invalid_argument("a \"device\" line must come before any entry");
  return {device, key, parse_recipe(line.substr(colon + 1), key.outline())};
}

/// The last entry with this key, or null. Device names match in any letter case and spacing.
auto* find_exact(auto& entries, std::string_view device, const TuningKey& key) {
  const auto found =
      std::ranges::find_if(entries.rbegin(), entries.rend(), [&](const TuningEntry& entry) {
        return entry.key == key && lower(tidy(entry.device)) == lower(tidy(device));
      });
  return found == entries.rend() ? nullptr : &*found;
}

}  // namespace

TuningTable TuningTable::parse(std::string_view contents, const std::string& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::string_view device_word = "device ";
  if (contents.starts_with(byte_order_mark)) contents.remove_prefix(byte_order_mark.size());

  TuningTable table;
  bool has_header = false;
  bool awaits_end = false;
  std::string device;
  const std::string cut_short =
      text("the file is cut short: the line \"", last_line, "\" is missing after its entries");
  int number = 0;
  while (!contents.empty()) {
    ++number;
    const std::string line = tidy(take_line(contents));
    const std::string words = lower(line);
    const std::string origin = text(path, ", line ", number);
    try {
      if (line.find('\0') != std::string::npos) {
        throw std::invalid_argument(
            "it holds a zero byte; the file must be UTF-8 text, not UTF-16");
      }
      if (line.empty()) continue;
      if (line.starts_with('#')) {
        table.comments.push_back(line);
      } else if (!has_header || words.starts_with(magic)) {  // files may be joined end to end
        if (awaits_end) fail(origin, ": ", cut_short);
        awaits_end = version_in(words) >= 2;
        has_header = true;
        device.clear();
      } else if (words == last_line) {
        awaits_end = false;
      } else if (words.starts_with(device_word)) {
        device = line.substr(device_word.size());
      } else {
        TuningEntry entry = parse_entry(words, device);
        entry.origin = origin;
        table.entries.push_back(entry);
      }
    } catch (const std::invalid_argument& cause) {
      fail(origin, ": ", awaits_end && contents.empty() ? cut_short + "; " : "", cause.what());
    }
  }
  if (!has_header) fail(path, ", line 1: the file is empty, without \"", magic, " ", version, "\"");
  if (awaits_end) fail(path, ", line ", number, ": ", cut_short);
  return table;
}

std::string TuningTable::format() const {
  std::string contents = text(magic, " ", version, "\n");
  for (const std::string& comment : comments) contents += comment + "\n";
  std::string device;
  std::vector<TuningEntry> sorted = entries;
  std::ranges::stable_sort(sorted, {}, [](const TuningEntry& entry) {
    return std::tuple(entry.device, entry.key.family());
  });
  for (const TuningEntry& entry : sorted) {
    if (entry.device != device) contents += text("\ndevice ", device = entry.device, "\n");
    contents += text(to_text(entry.key), ": ", to_text(entry.recipe), "\n");
  }
  return text(contents, "\n", last_line, "\n");
}

const TuningEntry* TuningTable::find(std::string_view device, const TuningKey& key) const {
  const TuningEntry* entry = find_exact(entries, device, key);
  if (entry != nullptr || !key.summed) return entry;
  // Version 1 did not record the summed axis, so its entries serve any sum.
  TuningKey any_sum = key;
  any_sum.summed = Axis{};
  return find_exact(entries, device, any_sum);
}

void TuningTable::add(const TuningEntry& entry) {
  if (TuningEntry* old = find_exact(entries, entry.device, entry.key)) {
    *old = entry;
  } else {
    entries.push_back(entry);
  }
}

void TuningTable::merge(const TuningTable& other) {
  for (const std::string& comment : other.comments) {
    if (std::ranges::count(comments, comment) == 0) comments.push_back(comment);
  }
  for (const TuningEntry& entry : other.entries) add(entry);
}

}  // namespace stagefft::plans
