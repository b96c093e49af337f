#include "controller/dashboard/https_server.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <openssl/ssl.h>

#include <csignal>
#include <future>
#include <optional>

#include "common/files.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::size_t kMoreThanSocketsHold = 48 << 20;
// So that a connection that a test sees closed was closed for the reason under test.
constexpr HttpLimits kPatient{.handshake = 1h, .request = 1h, .response = 1h};

Descriptor Connect(int port) {
  Descriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{AF_INET, htons(std::uint16_t(port)), {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            0);
  return connection;
}

class TlsCaller {
 public:
  explicit TlsCaller(int port, int version = TLS1_3_VERSION) : socket_(Connect(port)) {
    SSL_set_security_level(tls_.get(), 0);
    SSL_set_min_proto_version(tls_.get(), version);
    SSL_set_max_proto_version(tls_.get(), version);
    SSL_set_fd(tls_.get(), socket_.get());
    connected_ = SSL_connect(tls_.get()) == 1;
  }

  bool connected() const { return connected_; }
  void Send(const std::string& text) { SSL_write(tls_.get(), text.data(), int(text.size())); }
  // Empty once the server has closed.
  std::string ReadSome() {
    std::string text(1 << 14, '\0');
    text.resize(std::max(0, SSL_read(tls_.get(), text.data(), int(text.size()))));
    return text;
  }
  std::string ReadToEnd() {
    std::string all;
    for (std::string part = ReadSome(); !part.empty(); part = ReadSome()) all += part;
    return all;
  }

 private:
  Descriptor socket_;
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_{SSL_CTX_new(TLS_client_method()),
                                                             SSL_CTX_free};
  std::unique_ptr<SSL, decltype(&SSL_free)> tls_{SSL_new(context_.get()), SSL_free};
  bool connected_ = false;
};

std::string LastGet(const std::string& target) {
  return "GET " + target + " HTTP/1.1\r\nConnection: close\r\n\r\n";
}

class HttpsServing : public testing::Test {
 protected:
  HttpsServing() { std::signal(SIGPIPE, SIG_IGN); }

  int Start(const HttpLimits& limits = kPatient, int port = 0) {
    const auto handler = [this](const HttpRequest& request) { return Handle(request); };
    return server_.emplace("127.0.0.1", port, keys_, handler, limits).port();
  }

  std::string Exchange(const std::string& request) {
    TlsCaller caller(server_->port());
    caller.Send(request);
    return caller.ReadToEnd();
  }

  const KeyPair keys_ = MakeKeyPair({"localhost"});
  std::promise<void> blocked_;
  std::promise<void> released_;
  std::optional<HttpsServer> server_;

 private:
  HttpResponse Handle(const HttpRequest& request) {
    if (request.target == "/large") return {.body = std::string(kMoreThanSocketsHold, 'x') + "end"};
    if (request.target == "/blocks") {
      blocked_.set_value();
      released_.get_future().wait();
    }
    return {.body = "<" +
                    Join(Strings{request.method, request.target, request.authorization}, ",") +
                    (request.has_body ? ",body>" : ">")};
  }
};

TEST_F(HttpsServing, AnswersSeveralRequestsOnOneConnection) {
  Start();
  EXPECT_THAT(Exchange("GET /a HTTP/1.1\r\nauthorization: Bearer t\r\n\r\n" + LastGet("/b?c")),
              AllOf(StartsWith("HTTP/1.1 200 OK"), HasSubstr("<GET,/a,Bearer t>HTTP/1.1 200 OK"),
                    EndsWith("<GET,/b?c,>")));
}

TEST_F(HttpsServing, NeverTakesABodyForARequest) {
  Start();
  for (const std::string header : {"Content-Length: 99999999999", "Transfer-Encoding: chunked"}) {
    EXPECT_THAT(Exchange("POST /a HTTP/1.1\r\n" + header + "\r\n\r\n" + LastGet("/b")),
                EndsWith("<POST,/a,,body>"));
  }
}

TEST_F(HttpsServing, RefusesALargeHeaderAndWhatIsNoRequest) {
  Start();
  EXPECT_THAT(Exchange(LastGet("/" + std::string(20'000, 'a'))), StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(Exchange("good morning\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(Exchange(LastGet("/a")), EndsWith("<GET,/a,>"));
}

TEST_F(HttpsServing, SpeaksNothingBelowTls12) {
  const int port = Start();
  EXPECT_TRUE(TlsCaller(port, TLS1_2_VERSION).connected());
  EXPECT_FALSE(TlsCaller(port, TLS1_1_VERSION).connected());
  const Descriptor plain = Connect(port);
  WriteAll(plain, LastGet("/a"));
  EXPECT_THAT(ReadAll(plain), AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("https://")));
}

TEST_F(HttpsServing, ClosesOnACallerWhoStartsNoHandshake) {
  HttpLimits limits = kPatient;
  limits.handshake = 20ms;
  EXPECT_EQ(ReadAll(Connect(Start(limits))), "");
}

TEST_F(HttpsServing, ClosesOnACallerWhoFinishesNoRequest) {
  HttpLimits limits = kPatient;
  limits.request = 20ms;
  Start(limits);
  EXPECT_EQ(Exchange("GET /a HTTP/1.1\r\n"), "");
}

TEST_F(HttpsServing, SilentCallersMakeWayButOneThatIsBeingAnsweredDoesNot) {
  HttpLimits limits = kPatient;
  limits.connections = 3;
  const int port = Start(limits);
  TlsCaller waiting(port);
  waiting.Send(LastGet("/blocks"));
  blocked_.get_future().wait();
  const Descriptor oldest_silent = Connect(port);
  const Descriptor silent = Connect(port);

  EXPECT_THAT(Exchange(LastGet("/a")), EndsWith("<GET,/a,>"));
  EXPECT_EQ(ReadAll(oldest_silent), "");
  released_.set_value();
  EXPECT_THAT(waiting.ReadToEnd(), EndsWith("<GET,/blocks,>"));
}

TEST_F(HttpsServing, ResponsesThatNobodyReadsDoNotPileUp) {
  HttpLimits limits = kPatient;
  limits.unsent_bytes = 1 << 20;
  TlsCaller stalled(Start(limits));
  stalled.Send(LastGet("/large"));
  EXPECT_THAT(stalled.ReadSome(), StartsWith("HTTP/1.1 200"));
  EXPECT_GT(Exchange(LastGet("/large")).size(), kMoreThanSocketsHold);
  EXPECT_FALSE(stalled.ReadToEnd().ends_with("end"));
}

TEST_F(HttpsServing, OneResponseMayHaveAnySize) {
  HttpLimits limits = kPatient;
  limits.unsent_bytes = 1 << 20;
  TlsCaller slow(Start(limits));
  slow.Send(LastGet("/large"));
  EXPECT_THAT(slow.ReadSome(), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(Exchange(LastGet("/a")), EndsWith("<GET,/a,>"));
  EXPECT_TRUE(slow.ReadToEnd().ends_with("end"));
}

TEST_F(HttpsServing, APortIsRefusedWhileTakenAndFreeAtOnceAfterwards) {
  const int port = Start();
  EXPECT_THAT([&] { const HttpsServer second("127.0.0.1", port, keys_, nullptr); },
              testing::ThrowsMessage<std::runtime_error>(
                  HasSubstr(std::to_string(port) + " of 127.0.0.1: Address already in use")));
  TlsCaller left_open(port);
  Start(kPatient, port);
  EXPECT_EQ(left_open.ReadToEnd(), "");
  EXPECT_THAT(Exchange(LastGet("/a")), EndsWith("<GET,/a,>"));
}

int InheritableDescriptors() {
  int count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd"))
    count += (fcntl(std::stoi(entry.path().filename()), F_GETFD) & FD_CLOEXEC) == 0 ? 1 : 0;
  return count;
}

TEST_F(HttpsServing, NoChildWouldInheritItsSockets) {
  const int before = InheritableDescriptors();
  const TlsCaller caller(Start());
  ASSERT_TRUE(caller.connected());
  EXPECT_EQ(InheritableDescriptors(), before);
}

}  // namespace
}  // namespace qaas
