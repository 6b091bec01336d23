#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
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
      {"no final line end after a whole block", "a,b\n123456,89012", 2, 12},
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

// A reader of comma-separated text, written the ordinary way.
file_index read_serially(const std::string& text) {
  file_index found;
  std::int64_t record_start = 0;
  bool may_open_quote = true;
  bool in_quotes = false;
  for (std::int64_t offset = 0; offset <= std::ssize(text); ++offset) {
    const char byte = offset < std::ssize(text) ? text[offset] : '\n';
    if (in_quotes) {
      in_quotes = byte != '"';
      continue;
    }
    in_quotes = may_open_quote && byte == '"';
    may_open_quote = in_quotes || byte == ',' || byte == '\n' || byte == '\r';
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

file_index index_text(indexer& reader, const std::string& text,
                      std::optional<char> delimiter = std::nullopt) {
  std::istringstream stream(text);
  return reader.index(stream, delimiter);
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
};

TEST_P(CsvIndexer, ReadsFilesAsPeopleSaveThem) {
  for (const std::int64_t chunk_blocks : {1, 1000}) {
    indexer reader(GetParam(), chunk_blocks);
    for (const fixture& file : fixtures()) {
      SCOPED_TRACE(file.name);
      const file_index found = index_text(reader, file.text);
      EXPECT_EQ(found.records, file.records);
      EXPECT_EQ(found.longest_bytes, file.longest_bytes);
      EXPECT_EQ(found.bytes, std::ssize(file.text));
      EXPECT_EQ(found.unclosed_record, std::nullopt);
    }
  }
}

TEST_P(CsvIndexer, AgreesWithASerialReaderOnRandomText) {
  constexpr std::string_view alphabet = "aaaa,,\"\"\n\r";
  indexer reader(GetParam(), 7);
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    std::string text(random() % 500, ' ');
    for (char& byte : text) byte = alphabet[random() % alphabet.size()];

    SCOPED_TRACE(text);
    const file_index expected = read_serially(text);
    const file_index found = index_text(reader, text, ',');
    ASSERT_EQ(found.records, expected.records);
    ASSERT_EQ(found.longest_bytes, expected.longest_bytes);
    ASSERT_EQ(found.longest_offset, expected.longest_offset);
    ASSERT_EQ(found.unclosed_record, expected.unclosed_record);
  }
}

TEST_P(CsvIndexer, CarriesStateAcrossChunksOfManyTiles) {
  const generated_file made = generate_file(4 << 20);
  indexer reader(GetParam(), 100'003);
  const file_index found = index_text(reader, made.text);
  EXPECT_EQ(found.records, made.records);
  EXPECT_EQ(found.longest_bytes, made.longest_bytes);
  EXPECT_EQ(found.longest_offset, made.longest_offset);
  EXPECT_EQ(found.stray_quote, std::nullopt);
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
