// The one file that includes Asio and Beast, which are slow to compile.
#include "controller/dashboard/https_server.h"

#include <sys/socket.h>

#include <algorithm>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <list>
#include <optional>
#include <thread>
#include <utility>

#include "common/errors.h"

namespace qaas {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using boost::system::error_code;

class Connection;

// What the connections share. Only the thread that runs `io` touches them, or `open`.
struct Site {
  HttpsServer::Handler handler;
  HttpLimits limits;
  // The one that has been quiet longest comes first.
  std::list<Connection*> open;
  asio::ssl::context tls{asio::ssl::context::tls_server};
  asio::io_context io{1};
  // Two, so that one large report keeps nobody else waiting.
  asio::thread_pool workers{2};

  void MakeRoom();
};

// Lives as long as one of its operations is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Site& site, tcp::socket socket)
      : site_(site),
        stream_(std::move(socket), site.tls),
        place_(site.open.insert(site.open.end(), this)) {}
  ~Connection() { site_.open.erase(place_); }

  void Start() {
    Allow(site_.limits.handshake);
    stream_.async_handshake(asio::ssl::stream_base::server,
                            [self = shared_from_this()](error_code error) {
                              if (!error) return self->Read();
                              if (IsPlainHttp(error)) self->RefusePlainHttp();
                            });
  }

  bool is_open() const { return stream_.next_layer().socket().is_open(); }
  bool is_with_handler() const { return with_handler_; }
  std::size_t unsent_bytes() const { return response_.body().size(); }
  void Close() { stream_.next_layer().close(); }

 private:
  static bool IsPlainHttp(error_code error) {
    return error.category() == asio::error::get_ssl_category() &&
           ERR_GET_REASON(error.value()) == SSL_R_HTTP_REQUEST;
  }

  // Starts a step that waits for the caller.
  void Allow(std::chrono::milliseconds time) {
    stream_.next_layer().expires_after(time);
    site_.open.splice(site_.open.end(), site_.open, place_);
  }

  void RefusePlainHttp() {
    static constexpr std::string_view kAnswer =
        "HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n"
        "this port speaks only HTTPS; write https:// in the address\n";
    asio::async_write(stream_.next_layer(), asio::buffer(kAnswer),
                      [self = shared_from_this()](error_code, std::size_t) { self->Linger(); });
  }

  void Read() {
    parser_.emplace();
    parser_->header_limit(site_.limits.header_bytes);
    // No body is ever read, so its size is the handler's to refuse.
    parser_->body_limit(UINT64_MAX);
    Allow(site_.limits.request);
    http::async_read_header(
        stream_, buffer_, *parser_,
        [self = shared_from_this()](error_code error, std::size_t) { self->OnRead(error); });
  }

  void OnRead(error_code error) {
    if (!error) return Handle();
    if (error == http::error::header_limit || error == http::error::buffer_overflow)
      return Write(ErrorResponse(431, "the request's header is too large"), false);
    if (error == http::error::end_of_stream) return Finish();
    if (error.category() == make_error_code(http::error::bad_method).category())
      Write(ErrorResponse(400, "this is not an HTTP request"), false);
  }

  void Handle() {
    const auto& header = parser_->get();
    HttpRequest request{std::string(header.method_string()), std::string(header.target()),
                        std::string(header[http::field::authorization]), !parser_->is_done()};
    // After HEAD, the caller would take the response's body for the next response.
    const bool keep_alive =
        parser_->keep_alive() && !request.has_body && header.method() != http::verb::head;
    with_handler_ = true;
    asio::post(site_.workers, [&site = site_, self = shared_from_this(),
                               request = std::move(request), keep_alive]() mutable {
      // `self` is moved, so that no connection ends on this thread.
      asio::post(site.io,
                 [self = std::move(self), response = site.handler(request), keep_alive]() mutable {
                   self->with_handler_ = false;
                   self->Write(std::move(response), keep_alive);
                 });
    });
  }

  void Write(HttpResponse response, bool keep_alive) {
    response_.result(response.status);
    for (const auto& [name, value] : response.headers) response_.set(name, value);
    response_.body() = std::move(response.body);
    response_.keep_alive(keep_alive);
    response_.prepare_payload();
    Allow(site_.limits.response);
    http::async_write(stream_, response_,
                      [self = shared_from_this(), keep_alive](error_code error, std::size_t) {
                        // Assigning an empty one would keep the body's memory.
                        std::exchange(self->response_, {});
                        if (!error) keep_alive ? self->Read() : self->Finish();
                      });
    site_.MakeRoom();
  }

  void Finish() {
    Allow(site_.limits.handshake);
    stream_.async_shutdown([self = shared_from_this()](error_code) { self->Linger(); });
  }

  // Closing with input unread would reset the connection, and the caller could lose the response.
  void Linger() {
    ::shutdown(stream_.next_layer().socket().native_handle(), SHUT_WR);
    buffer_.clear();
    asio::async_read(stream_.next_layer(), buffer_.prepare(buffer_.max_size()),
                     [self = shared_from_this()](error_code, std::size_t) {});
  }

  Site& site_;
  asio::ssl::stream<beast::tcp_stream> stream_;
  std::list<Connection*>::iterator place_;
  beast::flat_buffer buffer_{std::size_t(2) * site_.limits.header_bytes};
  std::optional<http::request_parser<http::empty_body>> parser_;
  http::response<http::string_body> response_;
  bool with_handler_ = false;
};

void Site::MakeRoom() {
  std::size_t count = 0;
  std::size_t bytes = 0;
  std::size_t largest = 0;
  for (const Connection* connection : open) {
    if (!connection->is_open()) continue;
    ++count;
    bytes += connection->unsent_bytes();
    largest = std::max(largest, connection->unsent_bytes());
  }
  for (Connection* connection : open) {
    // Closing one of these would not take its request out of the workers' queue.
    if (!connection->is_open() || connection->is_with_handler()) continue;
    const std::size_t unsent = connection->unsent_bytes();
    const bool holds_too_much = unsent > 0 && bytes > limits.unsent_bytes + largest;
    if (count <= limits.connections && !holds_too_much) continue;
    connection->Close();
    --count;
    bytes -= unsent;
  }
}

void SetUpTls(asio::ssl::context& tls, const KeyPair& keys) {
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(tls.native_handle(), "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(tls.native_handle(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(tls.native_handle(), SSL_SESS_CACHE_OFF);
  tls.use_certificate_chain(asio::buffer(keys.certificates));
  tls.use_private_key(asio::buffer(keys.key), asio::ssl::context::pem);
}

}  // namespace

// It makes its sockets itself, since Asio's are not close-on-exec.
class HttpsServer::Listener {
 public:
  Listener(const std::string& host, int port, const KeyPair& keys, Handler handler,
           const HttpLimits& limits)
      : site_{std::move(handler), limits} {
    SetUpTls(site_.tls, keys);
    try {
      Listen(host, port);
    } catch (const boost::system::system_error& error) {
      throw std::runtime_error("cannot serve HTTPS on port " + std::to_string(port) + " of " +
                               host + ": " + error.code().message());
    }
    AwaitCaller();
    thread_ = std::thread([this] { site_.io.run(); });
  }

  ~Listener() {
    site_.io.stop();
    thread_.join();
    site_.workers.stop();
    site_.workers.join();
  }

  int port() const { return endpoint_.port(); }

 private:
  void Listen(const std::string& host, int port) {
    endpoint_ = *tcp::resolver(site_.io)
                     .resolve(host, std::to_string(port), tcp::resolver::numeric_service)
                     .begin();
    const int fd = socket(endpoint_.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) ThrowErrno("cannot open a socket for " + host);
    acceptor_.assign(endpoint_.protocol(), fd);
    acceptor_.non_blocking(true);
    // Or the connections of a server that was killed would keep the port for a minute.
    acceptor_.set_option(tcp::acceptor::reuse_address(true));
    acceptor_.bind(endpoint_);
    acceptor_.listen();
    endpoint_ = acceptor_.local_endpoint();
  }

  void AwaitCaller() {
    acceptor_.async_wait(tcp::acceptor::wait_read, [this](error_code) { Accept(); });
  }

  void Accept() {
    const int fd = accept4(acceptor_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
    if (fd >= 0) {
      Serve(fd);
      asio::post(site_.io, [this] { Accept(); });
    } else if (errno == EAGAIN) {
      AwaitCaller();
    } else {
      // Out of descriptors, say. The caller is still there, so waiting for one would spin.
      pause_.expires_after(std::chrono::milliseconds(100));
      pause_.async_wait([this](error_code) { Accept(); });
    }
  }

  void Serve(int fd) {
    tcp::socket caller(site_.io);
    error_code error;
    if (caller.assign(endpoint_.protocol(), fd, error)) {
      close(fd);
      return;
    }
    // Header and body are written apart, and the second must not wait for an acknowledgement.
    if (caller.set_option(tcp::no_delay(true), error)) return;
    std::make_shared<Connection>(site_, std::move(caller))->Start();
    site_.MakeRoom();
  }

  Site site_;
  tcp::endpoint endpoint_;
  tcp::acceptor acceptor_{site_.io};
  asio::steady_timer pause_{site_.io};
  std::thread thread_;
};

HttpsServer::HttpsServer(const std::string& host, int port, const KeyPair& keys, Handler handler,
                         const HttpLimits& limits)
    : listener_(std::make_unique<Listener>(host, port, keys, std::move(handler), limits)) {}

HttpsServer::~HttpsServer() = default;

int HttpsServer::port() const { return listener_->port(); }

}  // namespace qaas
