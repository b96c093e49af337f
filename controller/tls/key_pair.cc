#include "controller/tls/key_pair.h"

#include <arpa/inet.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <stdexcept>
#include <vector>

namespace qaas {
namespace {

template <auto Free, typename Object>
auto Own(Object* object) {
  return std::unique_ptr<Object, decltype([](Object* owned) { Free(owned); })>(object);
}

using Certificate = std::shared_ptr<X509>;

void Require(bool done) {
  if (!done) throw std::runtime_error("OpenSSL cannot make a certificate");
}

auto Reading(const std::string& text) {
  return Own<BIO_free>(BIO_new_mem_buf(text.data(), int(text.size())));
}

template <typename Write>
std::string Written(const Write& write) {
  const auto text = Own<BIO_free>(BIO_new(BIO_s_mem()));
  Require(write(text.get()) == 1);
  char* start = nullptr;
  const long size = BIO_get_mem_data(text.get(), &start);
  return {start, std::size_t(size)};
}

std::vector<Certificate> CertificatesIn(const std::string& pem) {
  std::vector<Certificate> all;
  const auto text = Reading(pem);
  while (X509* next = PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr))
    all.emplace_back(next, X509_free);
  return all;
}

bool IsIpAddress(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

void Extend(X509* certificate, int kind, const std::string& value) {
  const auto extension =
      Own<X509_EXTENSION_free>(X509V3_EXT_nconf_nid(nullptr, nullptr, kind, value.c_str()));
  Require(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
}

}  // namespace

KeyPair MakeKeyPair(const Strings& hosts) {
  constexpr long kDay = 86400;
  const auto key = Own<EVP_PKEY_free>(EVP_EC_gen("P-256"));
  const auto owned = Own<X509_free>(X509_new());
  const auto serial = Own<BN_free>(BN_new());
  X509* certificate = owned.get();
  Require(key && owned && BN_rand(serial.get(), 127, BN_RAND_TOP_ANY, BN_RAND_BOTTOM_ANY) == 1);
  X509_set_version(certificate, X509_VERSION_3);
  BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate));
  // A node's clock may be behind.
  X509_gmtime_adj(X509_getm_notBefore(certificate), -kDay);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 20 * 365 * kDay);
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(hosts.at(0).c_str()), -1, -1,
                             0);
  X509_set_issuer_name(certificate, name);
  X509_set_pubkey(certificate, key.get());

  Strings names;
  names.reserve(hosts.size());
  for (const std::string& host : hosts)
    names.push_back((IsIpAddress(host) ? "IP:" : "DNS:") + host);
  Extend(certificate, NID_subject_alt_name, Join(names, ","));
  Extend(certificate, NID_basic_constraints, "critical,CA:FALSE");
  Extend(certificate, NID_ext_key_usage, "serverAuth");
  Require(X509_sign(certificate, key.get(), EVP_sha256()) > 0);
  return {Written([&](BIO* text) { return PEM_write_bio_X509(text, certificate); }),
          Written([&](BIO* text) {
            return PEM_write_bio_PrivateKey(text, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

std::string CertificatesAlone(const std::string& pem) {
  std::string alone;
  for (const Certificate& certificate : CertificatesIn(pem))
    alone += Written([&](BIO* text) { return PEM_write_bio_X509(text, certificate.get()); });
  return alone;
}

std::string FaultIn(const KeyPair& keys) {
  const std::vector<Certificate> chain = CertificatesIn(keys.certificates);
  if (chain.empty()) return "the certificate is not in PEM form";
  const auto no_password = [](char*, int, int, void*) { return -1; };
  const auto key = Own<EVP_PKEY_free>(
      PEM_read_bio_PrivateKey(Reading(keys.key).get(), nullptr, no_password, nullptr));
  if (!key) return "the key is not in PEM form, or has a password";
  if (X509_check_private_key(chain[0].get(), key.get()) != 1)
    return "the key is not that of the first certificate";
  return "";
}

std::string WhyUntrusted(const KeyPair& keys, const std::string& authority,
                         const std::string& host) {
  const auto trusted = Own<X509_STORE_free>(X509_STORE_new());
  if (authority.empty()) X509_STORE_set_default_paths(trusted.get());
  for (const Certificate& root : CertificatesIn(authority))
    X509_STORE_add_cert(trusted.get(), root.get());

  const std::vector<Certificate> chain = CertificatesIn(keys.certificates);
  const auto links = Own<OPENSSL_sk_free>(OPENSSL_sk_new_null());
  for (const Certificate& link : chain) OPENSSL_sk_push(links.get(), link.get());
  const auto check = Own<X509_STORE_CTX_free>(X509_STORE_CTX_new());
  X509_STORE_CTX_init(check.get(), trusted.get(), chain.at(0).get(),
                      reinterpret_cast<STACK_OF(X509)*>(links.get()));
  X509_VERIFY_PARAM* rules = X509_STORE_CTX_get0_param(check.get());
  if (IsIpAddress(host)) {
    X509_VERIFY_PARAM_set1_ip_asc(rules, host.c_str());
  } else {
    X509_VERIFY_PARAM_set1_host(rules, host.c_str(), 0);
  }
  return X509_verify_cert(check.get()) == 1
             ? ""
             : X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get()));
}

}  // namespace qaas
