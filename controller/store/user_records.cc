#include "controller/store/user_records.h"

#include "common/blobs/digest.h"

namespace qaas {

std::map<std::string, std::string> UserRecords::Accounts() const {
  std::map<std::string, std::string> accounts;
  for (SqlRows rows = database_.Read("SELECT name, account FROM users"); rows.Next();)
    accounts[rows.Text(0)] = rows.Text(1);
  return accounts;
}

std::optional<std::string> UserRecords::AccountOf(const std::string& user) const {
  SqlRows row = database_.Read("SELECT account FROM users WHERE name = ?", {user});
  return row.Next() ? std::optional(row.Text(0)) : std::nullopt;
}

void UserRecords::Add(const std::string& user, const std::string& account) {
  database_.Write("INSERT INTO users VALUES (?, ?)", {user, account});
}

void UserRecords::Remove(const std::string& user) {
  database_.Write("DELETE FROM users WHERE name = ?", {user});
  database_.Write("DELETE FROM tokens WHERE user = ?", {user});
}

std::map<std::string, Caller> UserRecords::Tokens() const {
  std::map<std::string, Caller> tokens;
  for (SqlRows rows = database_.Read("SELECT digest, role, user, allocation FROM tokens");
       rows.Next();)
    tokens[rows.Text(0)] = {Caller::Role(rows.Integer(1)), rows.Text(2), rows.Text(3)};
  return tokens;
}

std::string UserRecords::NewToken(const Caller& caller) {
  std::string token = "qaas_" + RandomHex();
  RevokeToken(caller);
  database_.Write("INSERT INTO tokens VALUES (?, ?, ?, ?)",
                  {DigestOf(token), caller.role, caller.user, caller.allocation});
  return token;
}

void UserRecords::RevokeToken(const Caller& caller) {
  database_.Write("DELETE FROM tokens WHERE role = ? AND user = ? AND allocation = ?",
                  {caller.role, caller.user, caller.allocation});
}

}  // namespace qaas
