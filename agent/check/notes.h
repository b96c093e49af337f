#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace qaas {

// What one check keeps of the baseline's run: a list of byte strings, each after its length.
void AddNote(std::string& notes, std::string_view note);
// Takes the first off the list. Nothing at its end.
std::optional<std::string_view> TakeNote(std::string_view& notes);
std::size_t CountNotes(std::string_view notes);

}  // namespace qaas
