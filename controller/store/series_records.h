// Each campaign name's references and nights. They outlive the campaigns that they came from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "controller/store/database.h"
#include "proto/queue.pb.h"
#include "proto/series.pb.h"

namespace qaas {

class SeriesRecords {
 public:
  // The number of one owner's series of one campaign name.
  using Book = std::int64_t;

  explicit SeriesRecords(Database& database) : database_(database) {}

  std::optional<Book> Find(const std::string& owner, const std::string& name) const;
  Book FindOrAdd(const std::string& owner, const std::string& name);
  void Delete(Book book);
  // An empty owner is anybody. By name.
  std::vector<pb::HistoryEntry> List(const std::string& owner) const;

  // These are for a book that exists.
  pb::References References(Book book) const;
  void SetReferences(Book book, const pb::References& references);
  std::optional<pb::SeriesHistory> Night(Book book, const std::string& campaign) const;
  // In the order in which they were added.
  std::vector<pb::SeriesHistory> Nights(Book book) const;
  // It has at least one point.
  void PutNight(Book book, const pb::SeriesHistory& night);

 private:
  Database& database_;
};

}  // namespace qaas
