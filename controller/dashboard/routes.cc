#include "controller/dashboard/routes.h"

#include <strings.h>

#include <boost/lexical_cast/try_lexical_convert.hpp>

#include "aggregator/export/export.h"
#include "common/names.h"
#include "common/refusal.h"
#include "common/text.h"
#include "controller/dashboard/metrics.h"
#include "controller/dashboard/page.h"

namespace qaas {
namespace {

std::string TokenOf(const HttpRequest& request) {
  const std::string scheme = "Bearer ";
  if (strncasecmp(request.authorization.c_str(), scheme.c_str(), scheme.size()) != 0) return "";
  return std::string(Trim(request.authorization.substr(scheme.size())));
}

HttpResponse PageResponse() {
  const std::string_view page = DashboardPage();
  HttpResponse response = GuardedResponse("text/html; charset=utf-8", std::string(page));
  // The page's own policy names its script's digest, but only a header can forbid framing.
  constexpr std::string_view kMark = R"("Content-Security-Policy" content=")";
  const std::string_view policy = page.substr(page.find(kMark) + kMark.size());
  response.headers["Content-Security-Policy"] =
      std::string(policy.substr(0, policy.find('"'))) + "; frame-ancestors 'none'";
  return response;
}

HttpResponse JsonResponse(const google::protobuf::Message& message) {
  return GuardedResponse("application/json", JsonOf(message, false));
}

HttpResponse Get(const std::string& path, const std::string& token, const DashboardSource& source) {
  constexpr std::string_view kReports = "/api/reports/";
  if (path == "/") return PageResponse();
  if (path == "/api/overview") return JsonResponse(source.overview(token));
  if (path == "/metrics") {
    return GuardedResponse("text/plain; version=0.0.4; charset=utf-8",
                           PrometheusText(source.overview(token)));
  }
  if (path.starts_with(kReports) && IsPlainName(path.substr(kReports.size())))
    return JsonResponse(source.report(token, path.substr(kReports.size())));
  constexpr std::string_view kHistories = "/api/histories/";
  if (std::int64_t number = 0;
      path.starts_with(kHistories) &&
      boost::conversion::try_lexical_convert(path.substr(kHistories.size()), number))
    return JsonResponse(source.history(token, number));
  return ErrorResponse(404, "there is nothing at this address");
}

HttpResponse ErrorWithHeader(unsigned status, const std::string& reason, const std::string& header,
                             const std::string& value) {
  HttpResponse response = ErrorResponse(status, reason);
  response.headers[header] = value;
  return response;
}

HttpResponse Refused(const Refusal& refusal, bool has_token) {
  switch (refusal.kind()) {
    case Refusal::Kind::kUnknownToken:
      // The gate's advice to a caller without a token is for the command line.
      return ErrorWithHeader(
          401, has_token ? refusal.what() : "this needs the header `Authorization: Bearer TOKEN`",
          "WWW-Authenticate", R"(Bearer realm="qaas")");
    case Refusal::Kind::kTooFast:
      return ErrorWithHeader(429, refusal.what(), "Retry-After", "1");
    case Refusal::Kind::kOtherVersion:
      return ErrorResponse(400, refusal.what());
    case Refusal::Kind::kForbidden:
    case Refusal::Kind::kOverLimit:
      break;
  }
  return ErrorResponse(403, refusal.what());
}

}  // namespace

HttpResponse Respond(const HttpRequest& request, const DashboardSource& source) {
  if (request.method != "GET")
    return ErrorWithHeader(405, "the dashboard is read-only, and takes only GET", "Allow", "GET");
  if (request.has_body) return ErrorResponse(413, "a request may have no body");
  const std::string token = TokenOf(request);
  try {
    return Get(request.target.substr(0, request.target.find('?')), token, source);
  } catch (const Refusal& refusal) {
    return Refused(refusal, !token.empty());
  } catch (const UserError& error) {
    // The one mistake that a reader can make is a campaign's id, or a history's number.
    return ErrorResponse(404, error.what());
  } catch (const ConnectionLost& error) {
    return ErrorResponse(503, error.what());
  } catch (const std::exception& error) {
    return ErrorResponse(500, error.what());
  }
}

}  // namespace qaas
