// Requests and responses as plain values, so that only the server needs Beast.
#pragma once

#include <map>
#include <string>

namespace qaas {

struct HttpRequest {
  std::string method;
  // The path, with any query.
  std::string target;
  std::string authorization;
  bool has_body = false;
};

struct HttpResponse {
  unsigned status = 200;
  std::map<std::string, std::string> headers;
  std::string body;
};

// With the headers that keep a browser from storing, framing, running or second-guessing it.
HttpResponse GuardedResponse(const std::string& content_type, std::string body);
// One line of plain text.
HttpResponse ErrorResponse(unsigned status, const std::string& reason);

}  // namespace qaas
