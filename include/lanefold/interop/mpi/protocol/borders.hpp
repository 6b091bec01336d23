// Finds where each rank must cut its sorted keys, so that what comes before the cuts is a given number of the
// lowest of all. It is a quickselect across ranks: for each border, every rank keeps a window of the places
// where its cut may yet be, and each pivot narrows all of those.
#pragma once

#include <algorithm>
#include <optional>
#include <random>

#include <lanefold/interop/mpi/protocol/link.hpp>

namespace lanefold::detail {

// The places from `first` up to `end` among one rank's keys.
struct key_window {
  std::int64_t first;
  std::int64_t end;
};

// All ranks hold the same state, and so choose the same pivots.
class border_search {
 public:
  struct pivot {
    std::size_t rank;
    std::int64_t place;
  };

  // If it `keeps_ties_together`, equal keys go wherever the first of them does.
  border_search(const std::vector<std::int64_t>& counts, std::int64_t target, bool keeps_ties_together)
      : target_(target), keeps_ties_together_(keeps_ties_together) {
    for (const std::int64_t count : counts) windows_.push_back({0, count});
  }

  // The middle of one window, which is drawn by its size. There is none once the cuts are known.
  [[nodiscard]] std::optional<pivot> choose_pivot(std::uint64_t draw) const {
    std::int64_t open = 0;
    for (const key_window& window : windows_) open += window.end - window.first;
    if (open == 0) return {};
    auto left = static_cast<std::int64_t>(draw % static_cast<std::uint64_t>(open));
    std::size_t rank = 0;
    while ((left -= windows_[rank].end - windows_[rank].first) >= 0) ++rank;
    return pivot{rank, (windows_[rank].first + windows_[rank].end) / 2};
  }

  // `ties` has each rank's keys that are equal to the pivot. Even by an order that makes no sense the pivot
  // leaves its window, so the search ends.
  void narrow(const pivot& chosen, std::vector<key_window> ties) {
    std::int64_t before = 0;
    for (std::size_t rank = 0; rank < ties.size(); ++rank) {
      key_window& moving = ties[rank];
      if (rank == chosen.rank) {
        moving = {chosen.place, chosen.place + 1};
      } else if (!keeps_ties_together_) {
        // The ties of lower ranks come first.
        moving.first = moving.end = rank < chosen.rank ? moving.end : moving.first;
      }
      moving.first = std::clamp(moving.first, windows_[rank].first, windows_[rank].end);
      moving.end = std::clamp(moving.end, moving.first, windows_[rank].end);
      before += moving.first;
    }
    for (std::size_t rank = 0; rank < ties.size(); ++rank) {
      if (before < target_) {
        windows_[rank].first = ties[rank].end;
      } else {
        windows_[rank].end = ties[rank].first;
      }
    }
  }

  [[nodiscard]] std::int64_t cut_of(std::size_t rank) const { return windows_[rank].first; }

 private:
  std::int64_t target_;
  bool keeps_ties_together_;
  std::vector<key_window> windows_;
};

// Narrows every search by one pivot, and gives false if none needs that. key_at(place) gives one of this
// rank's keys, and find_ties(keys) the window of each among them.
template <class KeyAt, class FindTies>
bool narrow_borders(const rank_link& ranks, std::vector<border_search>& borders, std::mt19937_64& draws,
                    const KeyAt& key_at, const FindTies& find_ties) {
  std::vector<std::pair<border_search*, border_search::pivot>> open;
  for (border_search& border : borders) {
    if (const auto chosen = border.choose_pivot(draws())) open.emplace_back(&border, *chosen);
  }
  if (open.empty()) return false;

  // The pivots' keys come in the order of their ranks.
  std::ranges::stable_sort(open, {}, [](const auto& each) { return each.second.rank; });
  message own_keys;
  for (const auto& [border, chosen] : open) {
    if (chosen.rank == ranks.rank()) own_keys += packed({key_at(chosen.place)});
  }
  message keys;
  for (const message& of_rank : ranks.tell_all(own_keys)) keys += of_rank;

  const std::vector<message> answers = ask_every_rank(ranks, [&] {
    const std::vector<key_window> ties = find_ties(unpacked(keys));
    return message(reinterpret_cast<const char*>(ties.data()), ties.size() * sizeof(key_window));
  });
  for (std::size_t index = 0; index < open.size(); ++index) {
    std::vector<key_window> ties(answers.size());
    for (std::size_t rank = 0; rank < answers.size(); ++rank)
      std::memcpy(&ties[rank], answers[rank].data() + index * sizeof(key_window), sizeof(key_window));
    open[index].first->narrow(open[index].second, std::move(ties));
  }
  return true;
}

}  // namespace lanefold::detail
