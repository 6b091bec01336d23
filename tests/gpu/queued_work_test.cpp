// Calls whose work has to wait, or to share the card.
#include <algorithm>
#include <chrono>
#include <future>

#include "gpu/support/blocker.hpp"
#include "gpu/support/route_test.hpp"

namespace lanefold::test {
namespace {

using QueuedWork = RouteTest;

// Runs `destroy` while the blocker holds work back, then releases it. Destruction may wait for that work.
template <class Function>
void destroy_then_release(Function destroy, blocker& gate) {
  std::future<void> destroyed = std::async(std::launch::async, destroy);
  destroyed.wait_for(std::chrono::milliseconds(200));
  EXPECT_TRUE(gate.release());
  destroyed.get();
}

TEST_P(QueuedWork, WarmCallsReturnWithoutWaitingForTheirStream) {
  workload work(many_tiles);
  ASSERT_TRUE(runs_right(work, stream()));

  blocker gate(stream());
  // The future init is written behind the gate, so a call that read it early would get the old one.
  work.run(jobs(), 1, {stream()});
  EXPECT_TRUE(gate.release()) << "a call waited for the GPU";
  EXPECT_TRUE(work.was_right(stream()));
}

// A tile that waited for one that has not started would never end here.
TEST_P(QueuedWork, TwoScansFinishBesideAKernelThatHoldsMostOfTheCard) {
  const owned_stream second_stream = make_stream();
  const owned_stream blocked_stream = make_stream();
  workload first(many_waves);
  workload second(many_waves);
  ASSERT_TRUE(runs_right(first, stream()));
  ASSERT_TRUE(runs_right(second, second_stream.get()));

  const int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
  blocker occupant(blocked_stream.get(), multiprocessors - std::max(1, multiprocessors / 32));
  for (std::uint32_t seed = 1; seed <= 3; ++seed) {
    first.run(jobs(), seed, {stream()});
    second.run(jobs(), 100 + seed, {second_stream.get()});
  }
  EXPECT_TRUE(first.was_right(stream()));
  EXPECT_TRUE(second.was_right(second_stream.get()));
  EXPECT_TRUE(occupant.release()) << "the scans did not finish until the card was free";
}

TEST_P(QueuedWork, OutlivesItsPlans) {
  workload work(many_tiles);
  std::unique_ptr<route> short_lived = make_route();
  work.run(*short_lived, 1, {stream()});
  ASSERT_TRUE(work.was_right(stream()));

  blocker gate(stream());
  work.run(*short_lived, 2, {stream()});
  destroy_then_release([&] { short_lived.reset(); }, gate);
  EXPECT_TRUE(work.was_right(stream()));
}

// The next stream may get the same handle, and must not get the same scratch.
TEST_P(QueuedWork, OutlivesItsStream) {
  workload earlier(many_waves);
  workload later(many_waves);
  owned_stream short_lived = make_stream();
  ASSERT_TRUE(runs_right(earlier, short_lived.get()));

  blocker gate(short_lived.get());
  for (std::uint32_t seed = 1; seed <= 10; ++seed) earlier.run(jobs(), seed, {short_lived.get()});
  destroy_then_release([&] { short_lived.reset(); }, gate);
  const owned_stream successor = make_stream();
  for (std::uint32_t seed = 11; seed <= 20; ++seed) later.run(jobs(), seed, {successor.get()});

  must(cudaDeviceSynchronize());
  EXPECT_TRUE(earlier.was_right(stream()));
  EXPECT_TRUE(later.was_right(stream()));
}

INSTANTIATE_TEST_SUITE_P(, QueuedWork, both_routes(), route_name);

}  // namespace
}  // namespace lanefold::test
