#include "agent/nodes/wire.h"

#include <rapidcheck.h>
#include <unistd.h>

#include <random>

#include "common/text.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

std::string RandomBytes(std::mt19937& random) {
  std::string bytes(random() % 5000, '\0');
  for (char& byte : bytes) byte = char(random());
  return bytes;
}

TEST(Wire, AnswersArriveWholeHoweverSrunMixesAndCutsTheirLines) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed) {
    std::mt19937 random(seed);
    const TemporaryFolder folder;
    Strings files;
    std::vector<Strings> lines;
    for (std::size_t sender = 0; sender < 3; ++sender) {
      pb::OutpostAnswer answer;
      answer.set_error(std::string(900 * sender, 'x'));
      files.push_back("." + RandomBytes(random));
      std::string text;
      WriteAnswer(sender, answer, Put(folder.path() / "sent", files.back()),
                  [&](std::string_view bytes) { text += bytes; });
      lines.push_back(Split(text, '\n'));
    }
    std::string mixed = "a prolog's banner\n";
    while (!lines.empty()) {
      const auto sender = lines.begin() + long(random() % lines.size());
      RC_ASSERT(sender->front().size() < std::size_t{1024});
      mixed += sender->front() + "\n";
      sender->erase(sender->begin());
      if (sender->empty()) lines.erase(sender);
    }
    AnswerReader reader(3, folder.path());
    for (std::size_t at = 0, size = 0; at < mixed.size(); at += size) {
      RC_ASSERT(!reader.complete());
      size = 1 + random() % 2000;
      reader.Feed(mixed.substr(at, size));
    }
    RC_ASSERT(reader.complete());
    for (std::size_t sender = 0; sender < 3; ++sender) {
      RC_ASSERT(ReadFile(reader.answers()[sender].file) == files[sender]);
      RC_ASSERT(reader.answers()[sender].answer.error().size() == 900 * sender);
    }
  }));
}

TEST(Wire, AnOrderThatIsCutShortIsNone) {
  const TemporaryFolder folder;
  pb::OutpostOrder order;
  order.set_blob("digest");
  std::string bytes;
  WriteOrder(order, Put(folder.path() / "sent", "content"),
             [&](std::string_view part) { bytes += part; });
  const Descriptor input = MemoryFile(bytes + bytes.substr(0, bytes.size() - 1));
  EXPECT_EQ(ReadOrder(input, folder.path() / "got").value().blob(), "digest");
  EXPECT_EQ(ReadFile(folder.path() / "got"), "content");
  EXPECT_FALSE(ReadOrder(input, folder.path() / "got"));
}

}  // namespace
}  // namespace qaas
