#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "command.hpp"
#include "generate.hpp"
#include "indexer.hpp"

namespace csv {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

struct fixture {
  const char* name;
  std::string text;
  std::int64_t records;
  std::int64_t longest_bytes;
};

// The counts are those of Python's csv module, without its empty rows.
std::vector<fixture> fixtures() {
  return {
      {"empty", "", 0, 0},
      {"only line ends", "\n\r\n\n", 0, 0},
      {"only a byte-order mark", "\xEF\xBB\xBF", 0, 0},
      {"LF", "a,b\n1,22\n", 2, 4},
      {"CRLF", "a,b\r\n1,22\r\n", 2, 4},
      {"CR", "a,b\r1,22\r", 2, 4},
      {"no final line end", "a,b\n1,22", 2, 4},
      {"no final line end after a whole block", "a,b\n" + std::string(60, 'x'), 2, 60},
      {"blank lines", "\na,b\n\n\r\n1,2\n\n", 2, 3},
      {"empty fields", ",\n\"\"\n \n", 3, 2},
      {"quoted comma", "a,\"b,c\",d", 1, 9},
      {"quoted line breaks", "a,b\n1,\"x\n\ny\r\nz\"\n", 2, 11},
      {"doubled quotes", "a,b\n1,\"\"\"x\"\"\n\"\"\"\n2,y\n", 3, 12},
      {"byte-order mark before a quote", "\xEF\xBB\xBF\"a\nb\",c\n1,2\n", 2, 7},
      {"stray quotes", "item,n\n5\" pipe,1\n6\" pipe,2\n", 3, 9},
      {"text after a closing quote", "a,b\n\"5\" pipe\",1\n2,3\n", 3, 11},
      {"semicolons", "item;note\n5\" pipe;\"x\ny\"\n1,5;z\n", 3, 13},
      {"semicolons under a title", "Stock, March\n\nitem;note\na;\"x\ny\"\nb;z\n", 4, 12},
      {"tabs", "item\tnote\n5\" pipe\t\"x\ny\"\nb\tz\n", 3, 13},
      {"bars", "item|note\na|\"x\ny\"\n", 2, 9},
      {"a quote after a semicolon among commas", "a,b\n1,x;\"y\n2,5\"\n", 3, 6},
      {"a quote after a comma among semicolons", "a;b\n1;x,\"y\n2;5\"\n", 3, 6},
      {"Latin-1", "caf\xE9,\xFF\n1,2\n", 2, 6},
  };
}

// A reader written the ordinary way.
file_index read_serially(const std::string& text, char delimiter) {
  file_index found;
  std::int64_t record_start = 0;
  bool may_open_quote = true;
  bool in_quotes = false;
  bool after_quote = false;
  for (std::int64_t offset = 0; offset <= std::ssize(text); ++offset) {
    const char byte = offset < std::ssize(text) ? text[offset] : '\n';
    if (in_quotes) {
      in_quotes = byte != '"';
      after_quote = !in_quotes;
      continue;
    }
    const bool ends_field = byte == delimiter || byte == '\n' || byte == '\r';
    const bool is_stray = byte == '"' ? !may_open_quote : after_quote && !ends_field;
    if (is_stray && !found.stray_quote) found.stray_quote = offset;
    after_quote = false;
    in_quotes = may_open_quote && byte == '"';
    may_open_quote = in_quotes || ends_field;
    if (byte != '\n' && byte != '\r') continue;
    if (offset > record_start) ++found.records;
    if (offset - record_start > found.longest_bytes) {
      found.longest_bytes = offset - record_start;
      found.longest_offset = record_start;
    }
    record_start = offset + 1;
  }
  if (in_quotes) found.unclosed_record = record_start;
  return found;
}

class CsvIndexer : public testing::TestWithParam<jit::backend> {
 protected:
  void SetUp() override {
    try {
      start_backend(GetParam());
    } catch (const std::runtime_error& missing) {
      if (GetParam() != jit::backend::cuda) throw;
      GTEST_SKIP() << missing.what();
    }
  }

  static file_index index_text(const std::string& text, std::int32_t chunk_blocks,
                               std::optional<char> delimiter = std::nullopt) {
    std::istringstream stream(text);
    return index_file(stream, GetParam(), delimiter, chunk_blocks);
  }

  static void compare_with_serial_reader(const std::string& text, std::int32_t chunk_blocks, char delimiter) {
    const auto answer_of = [](const file_index& file) {
      return std::tuple(file.records, file.longest_bytes, file.longest_offset, file.stray_quote,
                        file.unclosed_record);
    };
    EXPECT_EQ(answer_of(index_text(text, chunk_blocks, delimiter)), answer_of(read_serially(text, delimiter)))
        << text;
  }
};

TEST_P(CsvIndexer, ReadsFilesAsPeopleSaveThem) {
  for (const std::int32_t chunk_blocks : {1, 1000}) {
    for (const fixture& file : fixtures()) {
      SCOPED_TRACE(file.name);
      const file_index found = index_text(file.text, chunk_blocks);
      EXPECT_EQ(found.records, file.records);
      EXPECT_EQ(found.longest_bytes, file.longest_bytes);
      EXPECT_EQ(found.bytes, std::ssize(file.text));
      EXPECT_EQ(found.unclosed_record, std::nullopt);
    }
  }
}

TEST_P(CsvIndexer, AgreesWithASerialReaderOnRandomText) {
  // The last has a delimiter above 127, and bytes that differ from the special ones only in their top bit.
  const std::string_view alphabets[] = {",,aaaa\"\"\n\r", ",a\"\"\"\"\"\"\n", "\xA7'\"\n\xA2\x8A\x8D"};
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    const std::string_view alphabet = alphabets[seed % 3];
    std::string text(random() % 1000, ' ');
    for (char& byte : text) byte = alphabet[random() % alphabet.size()];
    compare_with_serial_reader(text, 7, alphabet.front());
  }
}

TEST_P(CsvIndexer, ReadsRunsOfQuotesAcrossTheEndOfABlock) {
  for (const std::string before : {"a,", "ab", "\"a"}) {
    for (const int quotes : {1, 2, 3, 64, 65}) {
      for (int start = 61; start <= 64; ++start) {
        const std::string text =
            std::string(start - 2, '\n') + before + std::string(quotes, '"') + "x\ny\"\nz";
        compare_with_serial_reader(text, 1 + start % 2, ',');
      }
    }
  }
}

TEST_P(CsvIndexer, CarriesStateAcrossChunksOfManyTiles) {
  const auto [text, answer] = generate_file(4 << 20);
  const file_index found = index_text(text, 25'003);
  EXPECT_EQ(found.records, answer.records);
  EXPECT_EQ(found.longest_bytes, answer.longest_bytes);
  EXPECT_EQ(found.longest_offset, answer.longest_offset);
  EXPECT_EQ(found.stray_quote, std::nullopt);
}

TEST_P(CsvIndexer, RefusesANulByteAlikeWhereverItIs) {
  for (const int offset : {0, 5, 70'000, 128'000, 199'999}) {
    std::string text(200'000, 'a');
    text[offset] = '\0';
    EXPECT_THAT([&] { return index_text(text, 2000).records; },
                testing::ThrowsMessage<std::runtime_error>(testing::AllOf(
                    HasSubstr("byte " + std::to_string(offset) + " is NUL"), Not(HasSubstr("UTF-16")))));
  }
}

INSTANTIATE_TEST_SUITE_P(, CsvIndexer, testing::Values(jit::backend::host, jit::backend::cuda),
                         [](const auto& test) { return test.param == jit::backend::host ? "host" : "cuda"; });

class CsvCommand : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  int run(std::vector<std::string_view> arguments) {
    arguments.insert(arguments.begin(), "--backend=host");
    out.str("");
    errors.str("");
    return run_command(arguments, out, errors);
  }

  int run_on(const std::string& text, std::vector<std::string_view> arguments = {}) {
    std::ofstream(path, std::ios::binary) << text;
    arguments.emplace_back(path);
    return run(arguments);
  }

  std::string path = testing::TempDir() + "csv index " + std::to_string(getpid()) + ".csv";
  std::ostringstream out;
  std::ostringstream errors;
};

TEST_F(CsvCommand, ReportsTheRecords) {
  EXPECT_EQ(run_on("a;b\n1;\"x\ny\"\n"), 0);
  EXPECT_THAT(out.str(), testing::StartsWith("records: 2\nlongest record: 7 bytes, from byte 4\n"
                                             "delimiter: ';'\nback end: host\nbuild time: "));
  EXPECT_THAT(out.str(), HasSubstr("GB/s"));
  EXPECT_EQ(errors.str(), "");
}

TEST_F(CsvCommand, ChecksItsAnswerOnTheGeneratedFile) {
  EXPECT_EQ(run({}), 0);
  EXPECT_THAT(out.str(), HasSubstr("check: this is the right answer"));
}

TEST_F(CsvCommand, PointsOutAStrayQuoteAndTakesAnotherDelimiter) {
  const std::string text = "a:b\r\n1:\"x\ny\"\n";
  EXPECT_EQ(run_on(text), 0);
  EXPECT_THAT(errors.str(), HasSubstr("line 2 (byte 7)"));
  EXPECT_EQ(run_on(text, {"--delimiter=:"}), 0);
  EXPECT_THAT(out.str(), HasSubstr("records: 2\n"));
  EXPECT_EQ(errors.str(), "");
}

TEST_F(CsvCommand, GivesNoCountForAFileThatItCannotTrust) {
  const std::pair<std::string, const char*> cases[] = {
      {"a,b\n1,2\n3,\"x\n4,y\n", "record at line 3 (byte 8) is never closed"},
      {"\"", "record at line 1 (byte 0) is never closed"},
      {"\xFF\xFE,\0\n\0"s, "it is UTF-16"},
      {"\xFE\xFF\0,\0\n"s, "it is UTF-16"},
      {"\xFF\xFE\0\0,\0\0\0"s, "it is UTF-32"},
      {"a\0,\0b\0\n\0"s, "byte 1 is NUL"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_EQ(run_on(text), 1);
    EXPECT_THAT(errors.str(), HasSubstr(message));
    EXPECT_EQ(out.str(), "");
  }
}

TEST_F(CsvCommand, NamesAPathThatIsNoFile) {
  EXPECT_EQ(run({path}), 1);
  EXPECT_THAT(errors.str(), HasSubstr(path + ": No such file"));
  EXPECT_EQ(run({testing::TempDir()}), 1);
  EXPECT_THAT(errors.str(), HasSubstr("is a folder"));
}

TEST_F(CsvCommand, ShowsItsUsageForWrongArguments) {
  for (const std::string_view wrong : {"--backend=abacus", "--delimiter=ab", "--delimiter=\"", "--fast"}) {
    EXPECT_EQ(run({wrong}), 2);
    EXPECT_THAT(errors.str(), HasSubstr("usage:"));
  }
  EXPECT_EQ(run({"one.csv", "two.csv"}), 2);
  EXPECT_EQ(run({"--help"}), 0);
  EXPECT_THAT(out.str(), HasSubstr("usage:"));
}

}  // namespace
}  // namespace csv
