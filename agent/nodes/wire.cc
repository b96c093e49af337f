#include "agent/nodes/wire.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "common/text.h"

namespace qaas {
namespace {

// Of the message, and of the file.
using Sizes = std::array<std::uint64_t, 2>;

// Slurm keeps a line whole only up to 1,024 bytes.
constexpr std::size_t kBytesInLine = 720;
constexpr std::string_view kMark = "qaas";

std::string ReadExactly(const Descriptor& input, std::size_t count) {
  std::string bytes;
  while (bytes.size() < count) {
    const std::string more = ReadSome(input, count - bytes.size());
    if (more.empty()) break;
    bytes += more;
  }
  return bytes;
}

void ForEachPart(const fs::path& file, const ByteSink& sink) {
  if (file.empty()) return;
  const Descriptor opened = Open(file, O_RDONLY);
  for (std::string part; !(part = ReadSome(opened)).empty();) sink(part);
}

std::string ToBase64(std::string_view bytes) {
  std::string text(2 * bytes.size() + 4, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              int(bytes.size())));
  return text;
}

std::string FromBase64(const std::string& text) {
  std::string bytes(text.size(), '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()), int(text.size()));
  if (size < 0) throw std::runtime_error("an answer from another node is damaged");
  return bytes.substr(0, size - std::ranges::count(text, '='));
}

std::string LinesOf(std::size_t sender, char kind, std::string_view bytes) {
  std::string lines;
  for (std::size_t at = 0; at < bytes.size(); at += kBytesInLine) {
    lines +=
        fmt::format("{} {} {} {}\n", kMark, sender, kind, ToBase64(bytes.substr(at, kBytesInLine)));
  }
  return lines;
}

}  // namespace

void WriteOrder(const pb::OutpostOrder& order, const fs::path& file, const ByteSink& sink) {
  const Sizes sizes = {order.ByteSizeLong(), file.empty() ? 0 : fs::file_size(file)};
  std::string head(sizeof sizes, '\0');
  std::memcpy(head.data(), sizes.data(), sizeof sizes);
  sink(head + order.SerializeAsString());
  ForEachPart(file, sink);
}

std::optional<pb::OutpostOrder> ReadOrder(const Descriptor& input, const fs::path& file) {
  Sizes sizes{};
  const std::string head = ReadExactly(input, sizeof sizes);
  if (head.size() < sizeof sizes) return std::nullopt;
  std::memcpy(sizes.data(), head.data(), sizeof sizes);
  pb::OutpostOrder order;
  const std::string message = ReadExactly(input, sizes[0]);
  if (message.size() < sizes[0] || !order.ParseFromString(message)) return std::nullopt;
  const Descriptor written =
      sizes[1] > 0 ? Open(file, O_WRONLY | O_CREAT | O_TRUNC, 0600) : Descriptor();
  for (std::uint64_t left = sizes[1]; left > 0;) {
    const std::string part = ReadSome(input, std::min<std::uint64_t>(left, 1 << 16));
    if (part.empty()) return std::nullopt;
    WriteAll(written, part);
    left -= part.size();
  }
  return order;
}

void WriteAnswer(std::size_t sender, const pb::OutpostAnswer& answer, const fs::path& file,
                 const ByteSink& sink) {
  ForEachPart(file, [&](std::string_view part) { sink(LinesOf(sender, 'f', part)); });
  sink(LinesOf(sender, 'm', answer.SerializeAsString()) + LinesOf(sender, 'e', "."));
}

AnswerReader::AnswerReader(std::size_t senders, const fs::path& folder)
    : messages_(senders), unwritten_(senders) {
  for (std::size_t sender = 0; sender < senders; ++sender)
    answers_.push_back({.file = folder / std::to_string(sender)});
}

void AnswerReader::Feed(std::string_view bytes) {
  unfinished_ += bytes;
  const std::size_t whole = unfinished_.rfind('\n') + 1;
  for (const std::string& line : Split(unfinished_.substr(0, whole), '\n')) TakeLine(line);
  unfinished_.erase(0, whole);
}

bool AnswerReader::complete() const {
  return std::ranges::all_of(answers_,
                             [](const Arrived& arrived) { return arrived.at.has_value(); });
}

void AnswerReader::TakeLine(const std::string& line) {
  const Strings words = Split(line, ' ');
  if (words.size() != 4 || words[0] != kMark) return;
  const std::size_t sender = std::stoul(words[1]);
  Arrived& arrived = answers_.at(sender);
  const bool last = words[2] == "e";
  std::string& unwritten = unwritten_[sender];
  if (!last) (words[2] == "f" ? unwritten : messages_[sender]) += FromBase64(words[3]);
  if (unwritten.size() > (last ? 0U : 1U << 16))
    WriteAll(Open(arrived.file, O_WRONLY | O_CREAT | O_APPEND, 0600), std::exchange(unwritten, {}));
  if (!last) return;
  if (!arrived.answer.ParseFromString(messages_[sender]))
    throw std::runtime_error("an answer from another node is damaged");
  arrived.at = std::chrono::steady_clock::now();
}

}  // namespace qaas
