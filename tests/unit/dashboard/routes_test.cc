#include "controller/dashboard/routes.h"

#include <gmock/gmock.h>

#include "common/refusal.h"

namespace qaas {
namespace {

using Kind = Refusal::Kind;
using testing::HasSubstr;

void Check(const std::string& token) {
  if (token != "secret") throw Refusal(Kind::kUnknownToken, "unknown token");
}

pb::Overview AlicesOverview(const std::string& token) {
  Check(token);
  pb::Overview overview;
  overview.set_user("alice");
  return overview;
}

pb::Report ReportWithId(const std::string& token, const std::string& id) {
  Check(token);
  pb::Report report;
  report.mutable_campaign()->set_id(id);
  return report;
}

HttpResponse Send(const HttpRequest& request) {
  return Respond(request, {AlicesOverview, ReportWithId});
}

HttpResponse Get(const std::string& target, const std::string& authorization = "Bearer secret") {
  return Send({"GET", target, authorization});
}

template <typename Error>
HttpResponse ResponseTo(const Error& error) {
  return Respond({"GET", "/api/overview", "Bearer secret"},
                 {.overview = [&](const std::string&) -> pb::Overview { throw error; }});
}

TEST(DashboardRoutes, ThePageNeedsNoTokenAndAsksTheControllerNothing) {
  const HttpResponse page = Respond({"GET", "/?report=heat-1"}, {});
  EXPECT_EQ(page.status, 200);
  EXPECT_THAT(page.body, testing::StartsWith("<!doctype html>"));
  EXPECT_THAT(page.headers.at("Content-Security-Policy"),
              testing::MatchesRegex("default-src 'none'; script-src 'sha256-[^']+'; .*"
                                    "connect-src 'self'; .*frame-ancestors 'none'"));
}

TEST(DashboardRoutes, GiveWhatTheSourceHas) {
  EXPECT_THAT(Get("/api/overview").body, HasSubstr(R"("user":"alice")"));
  EXPECT_THAT(Get("/api/reports/heat-1").body, HasSubstr(R"("id":"heat-1")"));
  const HttpResponse metrics = Get("/metrics");
  EXPECT_THAT(metrics.body, HasSubstr("\nqaas_trouble 0\n"));
  EXPECT_THAT(metrics.headers.at("Content-Type"), HasSubstr("version=0.0.4"));
}

TEST(DashboardRoutes, AllDataNeedsTheTokenInItsHeader) {
  for (const std::string path : {"/api/overview", "/api/reports/heat-1", "/metrics"}) {
    for (const char* header : {"", "Bearer", "Bearer ", "Bearer wrong", "secret", "Basic secret"})
      EXPECT_EQ(Get(path, header).status, 401) << path << " with " << header;
    EXPECT_EQ(Get(path + "?access_token=secret", "").status, 401);
    EXPECT_EQ(Get(path, "bearer  secret").status, 200);
  }
}

TEST(DashboardRoutes, SayHowToSendAToken) {
  const HttpResponse response = Get("/metrics", "");
  EXPECT_THAT(response.body, HasSubstr("Authorization: Bearer"));
  EXPECT_THAT(response.headers.at("WWW-Authenticate"), HasSubstr("Bearer"));
  EXPECT_EQ(Get("/metrics", "Bearer wrong").body, "unknown token\n");
}

TEST(DashboardRoutes, EachRefusalHasItsStatusAndReason) {
  EXPECT_EQ(ResponseTo(Refusal(Kind::kForbidden, "")).status, 403);
  EXPECT_EQ(ResponseTo(Refusal(Kind::kOverLimit, "")).status, 403);
  EXPECT_EQ(ResponseTo(Refusal(Kind::kOtherVersion, "")).status, 400);
  EXPECT_EQ(ResponseTo(UserError("")).status, 404);
  EXPECT_EQ(ResponseTo(ConnectionLost("")).status, 503);
  EXPECT_EQ(ResponseTo(std::runtime_error("")).status, 500);
  const HttpResponse too_fast = ResponseTo(Refusal(Kind::kTooFast, "slow \x1b[down"));
  EXPECT_EQ(too_fast.status, 429);
  EXPECT_EQ(too_fast.headers.at("Retry-After"), "1");
  EXPECT_EQ(too_fast.body, "slow [down\n");
}

TEST(DashboardRoutes, KnowNoOtherAddress) {
  for (const char* target : {"", "/index.html", "/metrics/", "/api/reports/", "/api/reports/..",
                             "/api/reports/a/b", "/api/reports/%2e", "/../controller.key"}) {
    EXPECT_EQ(Get(target).status, 404) << target;
  }
}

TEST(DashboardRoutes, TakeOnlyGetWithoutABody) {
  for (const char* method : {"POST", "PUT", "DELETE", "HEAD", "OPTIONS"})
    EXPECT_EQ(Send({method, "/api/overview", "Bearer secret"}).status, 405) << method;
  EXPECT_EQ(Send({"GET", "/api/overview", "Bearer secret", true}).status, 413);
}

TEST(DashboardRoutes, NoResponseMayBeStoredSniffedOrFramed) {
  for (const HttpResponse& response :
       {Get("/"), Get("/api/overview"), Get("/metrics"), Get("/metrics", ""), Get("/none")}) {
    EXPECT_EQ(response.headers.at("Cache-Control"), "no-store");
    EXPECT_EQ(response.headers.at("X-Content-Type-Options"), "nosniff");
    EXPECT_THAT(response.headers.at("Content-Security-Policy"),
                HasSubstr("frame-ancestors 'none'"));
  }
}

}  // namespace
}  // namespace qaas
