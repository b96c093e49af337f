#include "agent/check/notes.h"

#include <charconv>
#include <stdexcept>

namespace qaas {

void AddNote(std::string& notes, std::string_view note) {
  notes.append(std::to_string(note.size())).append(":").append(note);
}

std::optional<std::string_view> TakeNote(std::string_view& notes) {
  if (notes.empty()) return std::nullopt;
  std::size_t size = 0;
  const char* colon = std::from_chars(notes.data(), notes.data() + notes.size(), size).ptr;
  const std::size_t begin = colon - notes.data() + 1;
  if (begin + size > notes.size()) throw std::runtime_error("the reference is damaged");
  const std::string_view note = notes.substr(begin, size);
  notes.remove_prefix(begin + size);
  return note;
}

std::size_t CountNotes(std::string_view notes) {
  std::size_t count = 0;
  while (TakeNote(notes)) ++count;
  return count;
}

}  // namespace qaas
