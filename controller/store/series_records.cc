#include "controller/store/series_records.h"

#include <algorithm>

#include "proto/outcome.h"

namespace qaas {

std::optional<SeriesRecords::Book> SeriesRecords::Find(const std::string& owner,
                                                       const std::string& name) const {
  SqlRows row =
      database_.Read("SELECT number FROM books WHERE owner = ? AND name = ?", {owner, name});
  return row.Next() ? std::optional(row.Integer(0)) : std::nullopt;
}

SeriesRecords::Book SeriesRecords::FindOrAdd(const std::string& owner, const std::string& name) {
  if (const std::optional<Book> book = Find(owner, name)) return *book;
  return database_.WriteReturning(
      "INSERT INTO books (owner, name, \"references\") VALUES (?, ?, x'') RETURNING number",
      {owner, name});
}

void SeriesRecords::Delete(Book book) {
  database_.Write("DELETE FROM books WHERE number = ?", {book});
}

std::vector<pb::HistoryEntry> SeriesRecords::List(const std::string& owner) const {
  std::vector<pb::HistoryEntry> entries;
  // SQLite takes `alarms` from the row that has the maximum.
  SqlRows rows = database_.Read(
      "SELECT books.number, name, owner, count(*), max(submitted), alarms FROM books "
      "JOIN nights INDEXED BY nights_by_time ON nights.book = books.number WHERE ? IN ('', owner) "
      "GROUP BY books.number ORDER BY name, owner",
      {owner});
  while (rows.Next()) {
    pb::HistoryEntry& entry = entries.emplace_back();
    entry.set_number(rows.Integer(0));
    entry.set_name(rows.Text(1));
    entry.set_owner(rows.Text(2));
    entry.set_nights(rows.Integer(3));
    entry.set_last_night(rows.Text(4));
    entry.set_regressions(rows.Integer(5));
  }
  return entries;
}

pb::References SeriesRecords::References(Book book) const {
  SqlRows row = database_.Read("SELECT \"references\" FROM books WHERE number = ?", {book});
  row.Next();
  return row.Parsed<pb::References>(0);
}

void SeriesRecords::SetReferences(Book book, const pb::References& references) {
  database_.Write("UPDATE books SET \"references\" = ? WHERE number = ?", {references, book});
}

std::optional<pb::SeriesHistory> SeriesRecords::Night(Book book,
                                                      const std::string& campaign) const {
  SqlRows row = database_.Read("SELECT series_history FROM nights WHERE book = ? AND campaign = ?",
                               {book, campaign});
  return row.Next() ? std::optional(row.Parsed<pb::SeriesHistory>(0)) : std::nullopt;
}

std::vector<pb::SeriesHistory> SeriesRecords::Nights(Book book) const {
  std::vector<pb::SeriesHistory> nights;
  SqlRows rows = database_.Read(
      "SELECT series_history FROM nights WHERE number IN "
      "(SELECT number FROM nights WHERE book = ?) ORDER BY number",
      {book});
  while (rows.Next()) nights.push_back(rows.Parsed<pb::SeriesHistory>(0));
  return nights;
}

void SeriesRecords::PutNight(Book book, const pb::SeriesHistory& night) {
  const pb::SeriesHistory::Point& first = night.series().at(0).points().at(0);
  const auto alarms = std::ranges::count_if(
      night.series(), [](const auto& series) { return IsAlarm(series.points().at(0).outcome()); });
  database_.Write(
      "INSERT INTO nights (book, campaign, submitted, alarms, series_history) VALUES (?, ?, ?, ?, "
      "?) "
      "ON CONFLICT DO UPDATE SET series_history = excluded.series_history",
      {book, first.campaign_id(), first.submitted(), alarms, night});
}

}  // namespace qaas
