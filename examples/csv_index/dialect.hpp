// What the start of a file shows about its encoding and its delimiter.
#pragma once

#include <string>
#include <string_view>

namespace csv {

// Throws for UTF-16, UTF-32 and binary files, whose bytes would give a wrong count.
void refuse_unless_plain_text(std::string_view sample);

// Turns UTF-8's byte-order mark into blank lines, which keeps every offset and is never counted.
void blank_out_byte_order_mark(std::string& sample);

// The comma, semicolon, tab or bar that splits the most records into equally many well-formed fields.
// It matters because a quote opens a quoted field only straight after the delimiter.
char detect_delimiter(std::string_view sample);

}  // namespace csv
