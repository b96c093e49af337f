// Users, and the tokens that callers show. Only a token's digest is kept.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "controller/store/database.h"

namespace qaas {

struct Caller {
  // Stored by number.
  enum class Role { kAdmin = 1, kUser = 2, kAgent = 3 };

  Role role = Role::kUser;
  // For an agent, whom alone it serves; or empty.
  std::string user;
  // For an agent, the name of the one Slurm job that it may run in; or empty.
  std::string allocation;

  bool operator==(const Caller&) const = default;
};

class UserRecords {
 public:
  explicit UserRecords(Database& database) : database_(database) {}

  // Each one's Unix account, by name.
  std::map<std::string, std::string> Accounts() const;
  std::optional<std::string> AccountOf(const std::string& user) const;
  void Add(const std::string& user, const std::string& account);
  // With their tokens, and those of their agents.
  void Remove(const std::string& user);

  // By digest.
  std::map<std::string, Caller> Tokens() const;
  // In place of that caller's earlier one.
  std::string NewToken(const Caller& caller);
  void RevokeToken(const Caller& caller);

 private:
  Database& database_;
};

}  // namespace qaas
