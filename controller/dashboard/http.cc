#include "controller/dashboard/http.h"

#include "common/text.h"

namespace qaas {

HttpResponse GuardedResponse(const std::string& content_type, std::string body) {
  return {.headers = {{"Content-Type", content_type},
                      {"Cache-Control", "no-store"},
                      {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"},
                      {"Cross-Origin-Opener-Policy", "same-origin"},
                      {"Cross-Origin-Resource-Policy", "same-origin"},
                      {"Referrer-Policy", "no-referrer"},
                      {"X-Content-Type-Options", "nosniff"},
                      {"X-Frame-Options", "DENY"}},
          .body = std::move(body)};
}

HttpResponse ErrorResponse(unsigned status, const std::string& reason) {
  HttpResponse response = GuardedResponse("text/plain; charset=utf-8", Printable(reason) + "\n");
  response.status = status;
  return response;
}

}  // namespace qaas
