// A strict reader of JSON.
#pragma once

#include <string>
#include <vector>

namespace observe {

struct Json {
  std::string key;   // within an object
  std::string text;  // a string's value, or the spelling of a number, true, false or null
  double number = 0;
  std::vector<Json> items;

  // Throws if there is no such member.
  const Json& operator[](const char* name) const;
};

// Throws unless all of the text is one value.
Json parse_json(const std::string& text);

}  // namespace observe
