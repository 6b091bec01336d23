// Source as people save it, turned into text that can be pasted into a larger file.
#pragma once

#include <string>
#include <string_view>

namespace lanefold::runtime {

// Drops what cannot change the meaning: a byte-order mark, the style of line ends, comments and trailing
// blanks. So the same code is the same cache key, and a careless last line cannot swallow the code that
// follows it. Line numbers are kept. `subject` names the text in errors; null text is empty.
std::string normalize_source(const char* text, std::string_view subject);

// Refuses text that begins with the byte-order mark of UTF-16.
void refuse_utf16(std::string_view text, std::string_view subject);

// Whether `word` occurs in `text` other than as part of a longer identifier.
bool mentions(std::string_view text, std::string_view word);

// The name of the preprocessor directive on this line, or nothing.
std::string_view directive_of(std::string_view line);

// The length of the first lines of `text`, through its last #include and any #if around that.
std::size_t include_section_length(std::string_view text);

}  // namespace lanefold::runtime
