// The scanners that take output byte for byte: `contains`, `lacks` and the exact `same`.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "agent/check/excerpt.h"
#include "agent/check/near.h"
#include "agent/check/notes.h"
#include "agent/check/scanner.h"
#include "common/blobs/digest.h"

namespace qaas {
namespace {

class PhraseScanner : public Scanner {
 public:
  explicit PhraseScanner(const pb::Check& check)
      : wanted_(check.has_contains()),
        phrase_(wanted_ ? check.contains() : check.lacks()),
        source_(SourceOf(check.in())) {}

  void Feed(std::string_view bytes) override {
    if (found_) return;
    recent_ += bytes;
    found_ = memmem(recent_.data(), recent_.size(), phrase_.data(), phrase_.size()) != nullptr;
    recent_.erase(0, recent_.size() - std::min(recent_.size(), phrase_.size()));
  }

  void EndFile(const std::string& name) override {
    recent_.clear();
    if (found_ && found_in_.empty()) found_in_ = name;
  }

  std::string Fault() override {
    if (found_ == wanted_) return "";
    return wanted_ ? fmt::format("{} does not contain '{}'", source_, phrase_)
                   : fmt::format("{} contains '{}'", found_in_, phrase_);
  }

 private:
  bool wanted_;
  std::string phrase_;
  std::string source_;
  // The phrase may straddle two pieces.
  std::string recent_;
  bool found_ = false;
  std::string found_in_;
};

// The digest decides. The start of the file serves to show the difference.
struct Fingerprint {
  std::string name;
  std::string digest;
  std::size_t size = 0;
  std::string head;
};

std::vector<Fingerprint> ReadFingerprints(std::string_view notes) {
  const auto next = [&] { return std::string(TakeNote(notes).value()); };
  std::vector<Fingerprint> files;
  while (!notes.empty()) files.push_back({next(), next(), std::stoull(next()), next()});
  return files;
}

Strings NamesOf(const std::vector<Fingerprint>& files) {
  Strings names;
  for (const Fingerprint& file : files) names.push_back(file.name);
  return names;
}

std::string Difference(const Fingerprint& file, const Fingerprint& expected) {
  const std::size_t at = std::ranges::mismatch(file.head, expected.head).in1 - file.head.begin();
  const std::size_t begin = std::string_view(file.head).substr(0, at).rfind('\n') + 1;
  // Only a whole line of text is fit to show.
  const auto line = [&](const Fingerprint& of) -> std::string {
    const std::size_t end = of.head.find('\n', at);
    if (end == of.head.npos && of.head.size() < of.size) return "";
    if (begin == of.size) return "missing";
    const std::string text = of.head.substr(begin, end - begin);
    return text == Printable(text) ? Excerpt(text) : "";
  };
  if (!line(file).empty() && !line(expected).empty() && line(file) != line(expected)) {
    return fmt::format("line {} of {} is {}, but the baseline's is {}",
                       1 + std::ranges::count(file.head.substr(0, at), '\n'), file.name, line(file),
                       line(expected));
  }
  return fmt::format("{} ({} bytes) differs from the baseline's ({} bytes) at or after byte {}",
                     file.name, file.size, expected.size, at + 1);
}

class BytesScanner : public Scanner {
 public:
  BytesScanner(const pb::Check& check, BaselineNotes baseline)
      : source_(SourceOf(check.in())), baseline_(std::move(baseline)) {}

  void Feed(std::string_view bytes) override {
    hasher_.Feed(bytes);
    current_.size += bytes.size();
    const std::string_view head = bytes.substr(0, room_for_heads_);
    current_.head += head;
    room_for_heads_ -= head.size();
  }

  void EndFile(const std::string& name) override {
    current_.name = name;
    current_.digest = std::exchange(hasher_, Hasher()).Finish();
    files_.push_back(std::exchange(current_, {}));
  }

  std::string Fault() override {
    if (!baseline_) {
      return std::ranges::any_of(files_, &Fingerprint::size) ? "" : EmptyReference(source_);
    }
    const std::vector<Fingerprint> expected = ReadFingerprints(*baseline_);
    std::string fault = CompareNames(NamesOf(files_), NamesOf(expected));
    for (std::size_t i = 0; fault.empty() && i < files_.size(); ++i) {
      if (files_[i].digest != expected[i].digest) fault = Difference(files_[i], expected[i]);
    }
    return fault;
  }

  std::string Notes() const override {
    std::string notes;
    for (const Fingerprint& file : files_) {
      for (const auto& note : {file.name, file.digest, std::to_string(file.size), file.head}) {
        AddNote(notes, note);
      }
    }
    return notes;
  }

 private:
  std::string source_;
  BaselineNotes baseline_;
  std::size_t room_for_heads_ = 1 << 20;
  Hasher hasher_;
  Fingerprint current_;
  std::vector<Fingerprint> files_;
};

}  // namespace

std::unique_ptr<Scanner> ScanPhrase(const pb::Check& check) {
  return std::make_unique<PhraseScanner>(check);
}

std::unique_ptr<Scanner> ScanBytes(const pb::Check& check, BaselineNotes baseline) {
  return std::make_unique<BytesScanner>(check, std::move(baseline));
}

}  // namespace qaas
