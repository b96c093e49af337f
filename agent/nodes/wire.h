// How orders and answers pass through one srun. It copies its input to every task, but mixes their
// outputs line by line, so answers are lines of text that each name their sender.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/files.h"
#include "proto/outpost.pb.h"

namespace qaas {

using ByteSink = std::function<void(std::string_view)>;

// `file` may be empty, here and below.
void WriteOrder(const pb::OutpostOrder& order, const fs::path& file, const ByteSink& sink);
// Leaves the order's file as `file`. Absent at the end of the input.
std::optional<pb::OutpostOrder> ReadOrder(const Descriptor& input, const fs::path& file);

void WriteAnswer(std::size_t sender, const pb::OutpostAnswer& answer, const fs::path& file,
                 const ByteSink& sink);

struct Arrived {
  pb::OutpostAnswer answer;
  // Need not exist.
  fs::path file;
  // When it was whole.
  std::optional<std::chrono::steady_clock::time_point> at;
};

// One answer from each sender.
class AnswerReader {
 public:
  // Their files go to `folder`.
  AnswerReader(std::size_t senders, const fs::path& folder);

  // Passes over other lines, such as a site's prolog prints.
  void Feed(std::string_view bytes);
  bool complete() const;
  const std::vector<Arrived>& answers() const { return answers_; }

 private:
  void TakeLine(const std::string& line);

  std::vector<Arrived> answers_;
  std::vector<std::string> messages_;
  std::vector<std::string> unwritten_;
  std::string unfinished_;
};

}  // namespace qaas
