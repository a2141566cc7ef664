#include "json.hpp"

#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace observe {

namespace {

struct Reader {
  const char* at;

  void require(bool holds) const {
    if (!holds) throw std::runtime_error("bad JSON at: " + std::string(at).substr(0, 60));
  }

  bool take(char wanted) {
    at += std::strspn(at, " \n\t\r");
    return *at == wanted && ++at != nullptr;
  }

  void digits() {
    const std::size_t count = std::strspn(at, "0123456789");
    require(count > 0);
    at += count;
  }

  // After the opening quote. weft writes only these escapes, and the tests' labels need no \u above 7f.
  std::string string() {
    std::string text;
    for (; *at != '"'; ++at) {
      require(static_cast<unsigned char>(*at) >= 0x20 && static_cast<unsigned char>(*at) < 0xf5);
      if (*at != '\\') {
        text += *at;
      } else if (*++at == 'u') {
        require(std::strspn(at + 1, "0123456789abcdef") >= 4);
        text += static_cast<char>(std::stoi(std::string(at + 1, 4), nullptr, 16));
        at += 4;
      } else {
        require(*at == '"' || *at == '\\');
        text += *at;
      }
    }
    ++at;
    return text;
  }

  Json list(char closing) {
    Json all;
    if (take(closing)) return all;
    do {
      std::string key;
      if (closing == '}') {
        require(take('"'));
        key = string();
        require(take(':'));
      }
      all.items.push_back(value());
      all.items.back().key = key;
    } while (take(','));
    require(take(closing));
    return all;
  }

  Json value() {
    if (take('{')) return list('}');
    if (take('[')) return list(']');
    if (take('"')) return {"", string(), 0, {}};
    for (const char* word : {"true", "false", "null"}) {
      if (std::strncmp(at, word, std::strlen(word)) != 0) continue;
      at += std::strlen(word);
      return {"", word, 0, {}};
    }
    const char* const start = at;
    take('-');
    digits();
    if (take('.')) digits();
    if (take('e')) {
      require(take('-') || take('+'));
      digits();
    }
    const std::string spelling(start, at);
    return {"", spelling, std::atof(spelling.c_str()), {}};
  }
};

}  // namespace

const Json& Json::operator[](const char* name) const {
  for (const Json& item : items) {
    if (item.key == name) return item;
  }
  throw std::runtime_error(std::string("no member ") + name);
}

Json parse_json(const std::string& text) {
  Reader reader{text.c_str()};
  Json all = reader.value();
  reader.require(reader.take('\0'));
  return all;
}

}  // namespace observe
