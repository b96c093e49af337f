#include "agent/sample/ring_reader.h"

#include <gtest/gtest.h>
#include <linux/perf_event.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "agent/sample/tally.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

template <typename... Fields>
std::string Bytes(const Fields&... fields) {
  return (std::string(reinterpret_cast<const char*>(&fields), sizeof fields) + ...);
}

// Of thread 8 in process 7.
std::string RecordOf(std::uint32_t type, std::uint16_t misc, std::string body, std::uint64_t time) {
  body.resize((body.size() + 7) / 8 * 8);
  body += Bytes(7U, 8U, time);
  return Bytes(perf_event_header{type, misc, std::uint16_t(body.size() + 8)}) + body;
}

std::string OneOfEach() {
  return RecordOf(PERF_RECORD_COMM, 0, Bytes(7U, 8U) + "worker", 1) +
         RecordOf(PERF_RECORD_MMAP, 0, Bytes(7U, 8U, 0x1000UL, 0x2000UL, 0x300UL) + "/a b", 2) +
         RecordOf(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, Bytes(0x1234UL), 3) +
         RecordOf(PERF_RECORD_THROTTLE, 0, Bytes(0UL, 0UL, 0UL), 4) +
         RecordOf(PERF_RECORD_FORK, 0, Bytes(9U, 7U, 9U, 8U, 5UL), 5) +
         RecordOf(PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, "", 6) +
         RecordOf(PERF_RECORD_LOST, 0, Bytes(0UL, 41UL), 7) +
         RecordOf(PERF_RECORD_EXIT, 0, Bytes(9U, 7U, 9U, 8U, 8UL), 8);
}

Events ReadAt(const std::string& records, std::uint64_t tail, std::size_t ring_bytes = 1024) {
  std::string ring(ring_bytes, '\xff');
  for (std::size_t i = 0; i < records.size(); ++i) ring[(tail + i) % ring.size()] = records[i];
  Events events;
  ReadRing({ring, tail, tail + records.size(), 3}, Nanos(99), events);
  return events;
}

TEST(RingReader, RecordsAreTheSameWhereverTheRingWraps) {
  for (std::uint64_t tail = -1024; tail != 1024; tail += 8) {
    const Events events = ReadAt(OneOfEach(), tail);
    ASSERT_EQ(events.size(), 7) << tail;
    EXPECT_EQ(std::get<Event::Named>(events[0].what).name, "worker");
    EXPECT_EQ(std::get<Event::Mapped>(events[1].what).path, "/a b");
    EXPECT_EQ(std::get<Event::Mapped>(events[1].what).file_offset, 0x300);
    EXPECT_EQ(std::get<Event::Sampled>(events[2].what).address, RunAddress{0x1234});
    EXPECT_EQ(std::tuple(events[2].pid, events[2].tid, events[2].cpu, events[2].time),
              std::tuple(7, 8, 3, Nanos(3)));
    EXPECT_EQ(events[3].pid, 9);
    EXPECT_EQ(std::get<Event::Forked>(events[3].what).parent_tid, 8);
    EXPECT_FALSE(std::get<Event::Switched>(events[4].what).in);
    EXPECT_EQ(std::get<Event::Lost>(events[5].what).count, 41);
    EXPECT_EQ(events[6].tid, 9);
  }
}

TEST(RingReader, AFullRingCountsAsALossWithoutARecordOfOne) {
  std::string records;
  for (int i = 0; i < 32; ++i) records += RecordOf(PERF_RECORD_SAMPLE, 0, Bytes(1UL), i);
  const Events events = ReadAt(records, 0);
  ASSERT_EQ(events.size(), 33);
  EXPECT_TRUE(std::holds_alternative<Event::Lost>(events.back().what));
}

TEST(RingReader, ACutRecordKeepsThoseBeforeIt) {
  const std::string whole = OneOfEach();
  for (std::size_t cut = 1; cut < 48; ++cut) {
    const Events events = ReadAt(whole.substr(0, whole.size() - cut), 0);
    ASSERT_EQ(events.size(), 7);
    EXPECT_EQ(events.back().time, Nanos(99));
  }
}

RC_GTEST_PROP(RingReader, DamagedBytesGiveBoundedEventsThatCanBeTallied, (std::uint64_t seed)) {
  std::mt19937_64 random(seed);
  for (int round = 0; round < 100; ++round) {
    std::string records = OneOfEach() + OneOfEach();
    for (std::uint64_t flips = random() % 12; flips-- > 0;) {
      records[random() % records.size()] = char(random());
    }
    const Events events = ReadAt(records, random());
    RC_ASSERT(events.size() <= 2 * records.size() / 24 + 1);
    Tally tally(Nanos(0), Nanos(1000));
    for (Event event : events) {
      RC_ASSERT(event.time >= Nanos(0));
      event.time %= 1'000'000;
      tally.Add(event);
    }
    const Samples samples = std::move(tally).Finish(Nanos(1'000'000));
    for (const Samples::Site& site : samples.sites) RC_ASSERT(site.module < samples.modules.size());
  }
}

}  // namespace
}  // namespace qaas
