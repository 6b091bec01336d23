// A sort or a group-by across ranks. Each rank sorts or groups its own items, and sends every rank a range of
// those. Then it does the same with what it got, which arrives in the order of the ranks and so stays stable.
// Only that last step writes to the caller's memory.
#pragma once

#include <lanefold/interop/mpi/protocol/borders.hpp>
#include <lanefold/interop/mpi/protocol/summary.hpp>

namespace lanefold::detail {

// A rank's sorted rows in host memory, as a column of bytes for each array. The keys' columns come first.
struct sorted_rows {
  std::vector<message> columns;
  std::vector<std::size_t> item_bytes;
  std::size_t key_columns = 1;
};

// What one rank does, in this order.
class sort_steps {
 public:
  // Checks the call, and sorts or groups this rank's items.
  virtual call_summary sort_items(sorted_rows& rows) = 0;
  // Where the rows' keys are equal to each of some others, which come as columns. It is called many times.
  virtual std::vector<key_window> find_ties(const std::vector<message>& keys) = 0;
  virtual void write_results(const std::vector<message>& columns, const message& init) = 0;

 protected:
  ~sort_steps() = default;
};

// Rank r sends its rows from cuts[r][s] up to cuts[r][s + 1] to rank s.
using cut_table = std::vector<std::vector<std::int64_t>>;

// Each rank gets as many rows as it has. Where ties stay together, it gets at most that many distinct keys.
inline cut_table find_cuts(const rank_link& ranks, sort_steps& steps, const sorted_rows& rows,
                           const std::vector<std::int64_t>& counts, bool keeps_ties_together) {
  std::vector<border_search> borders;
  std::int64_t target = 0;
  for (std::size_t rank = 0; rank + 1 < counts.size(); ++rank)
    borders.emplace_back(counts, target += counts[rank], keeps_ties_together);

  const auto key_at = [&](std::int64_t place) {
    std::vector<message> fields;
    for (std::size_t column = 0; column < rows.key_columns; ++column) {
      const std::size_t bytes = rows.item_bytes[column];
      fields.push_back(rows.columns[column].substr(static_cast<std::size_t>(place) * bytes, bytes));
    }
    return packed(fields);
  };
  const auto find_ties = [&](const std::vector<message>& keys) {
    std::vector<message> columns(rows.key_columns);
    for (const message& key : keys) {
      const std::vector<message> fields = unpacked(key);
      for (std::size_t column = 0; column < columns.size(); ++column) columns[column] += fields[column];
    }
    return counts[ranks.rank()] > 0 ? steps.find_ties(columns) : std::vector<key_window>(keys.size());
  };
  std::mt19937_64 draws;  // NOLINT(cert-msc32-c,cert-msc51-cpp): all ranks must draw alike
  while (narrow_borders(ranks, borders, draws, key_at, find_ties)) {
  }

  cut_table cuts(counts.size(), {0});
  for (std::size_t rank = 0; rank < counts.size(); ++rank) {
    for (const border_search& border : borders) cuts[rank].push_back(border.cut_of(rank));
    cuts[rank].push_back(counts[rank]);
    if (!std::ranges::is_sorted(cuts[rank]))
      refuse({"the ranks do not agree on the order of the keys, or it is no strict weak order"});
  }
  return cuts;
}

// Replaces a column by the rows that this rank gets. They go in pieces, since MPI counts bytes in 32 bits.
inline void trade_column(const rank_link& ranks, const cut_table& cuts, std::size_t item_bytes,
                         message& column) {
  const std::size_t size = cuts.size();
  const std::size_t piece_bytes = std::min<std::size_t>(1 << 20, (1 << 30) / size);
  const auto byte_at = [&](std::size_t from, std::size_t cut) {
    return static_cast<std::size_t>(cuts[from][cut]) * item_bytes;
  };
  const auto bytes_sent = [&](std::size_t from, std::size_t to) {
    return byte_at(from, to + 1) - byte_at(from, to);
  };
  std::vector<std::size_t> starts{0};
  std::size_t longest = 0;
  for (std::size_t from = 0; from < size; ++from) {
    starts.push_back(starts.back() + bytes_sent(from, ranks.rank()));
    for (std::size_t to = 0; to < size; ++to) longest = std::max(longest, bytes_sent(from, to));
  }

  message received;
  on_every_rank(ranks, [&] { received.resize(starts.back()); });
  for (std::size_t done = 0; done < longest; done += piece_bytes) {
    std::vector<message> pieces(size);
    for (std::size_t to = 0; to < size; ++to) {
      if (const std::size_t all = bytes_sent(ranks.rank(), to); done < all)
        pieces[to] = column.substr(byte_at(ranks.rank(), to) + done, std::min(piece_bytes, all - done));
    }
    pieces = ranks.tell_each(pieces);
    for (std::size_t from = 0; from < size; ++from) {
      if (!pieces[from].empty())
        pieces[from].copy(received.data() + starts[from] + done, pieces[from].size());
    }
  }
  column = std::move(received);
}

inline void sort_across(const rank_link& ranks, sort_steps& steps) {
  sorted_rows rows;
  const std::vector<call_summary> calls = agree_on_call(ranks, [&] { return steps.sort_items(rows); });
  // One rank may hold in a struct what another has in a tuple of arrays.
  std::vector<message> widths{message_of(static_cast<std::int64_t>(rows.key_columns))};
  for (const std::size_t bytes : rows.item_bytes)
    widths.push_back(message_of(static_cast<std::int64_t>(bytes)));
  const std::vector<message> layouts = ranks.tell_all(packed(widths));
  std::vector<std::int64_t> counts;
  for (std::size_t rank = 0; rank < calls.size(); ++rank) {
    if (layouts[rank] != layouts.front())
      refuse({"rank ", rank, " has its fields in other arrays than rank 0"});
    counts.push_back(calls[rank].count);
  }

  const cut_table cuts = find_cuts(ranks, steps, rows, counts, calls.front().algorithm == "group_by");
  for (std::size_t column = 0; column < rows.columns.size(); ++column)
    trade_column(ranks, cuts, rows.item_bytes[column], rows.columns[column]);
  on_every_rank(ranks, [&] { steps.write_results(rows.columns, calls.front().value); });
}

}  // namespace lanefold::detail
