#include "core/quantity.hpp"

#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

TEST_CASE("sizes are read as people type them") {
  for (const auto& [text, bytes] :
       std::vector<std::pair<std::string, Bytes>>{{"1e6", 1'000'000},
                                                  {"1_000_000", 1'000'000},
                                                  {"2GiB", 2 * kGiB},
                                                  {"2 gib", 2 * kGiB},
                                                  {"1.5 MB", 1'500'000},
                                                  {"0.1 kB", 100},
                                                  {"2.5", 3},
                                                  {".5 KiB", 512},
                                                  {"0x100", 256},
                                                  {"12 bytes", 12},
                                                  {"9007199254740993", 9'007'199'254'740'993}}) {
    CAPTURE(text);
    CHECK(parse_size(text) == bytes);
  }
}

TEST_CASE("a size that could be misread is refused") {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{{"2G", "is not a size"},
                                                                                      {"4 b", "is not a size"},
                                                                                      {"1,024", "write thousands"},
                                                                                      {"010", "leading zero"},
                                                                                      {"-1", "negative"},
                                                                                      {"1e30", "overflow"},
                                                                                      {"99999 TiB", "overflow"},
                                                                                      {"", "expected a number"}}) {
    CHECK_HAS(error_of([&, &given = text] { parse_size(given); }), message);
  }
}

TEST_CASE("an allowance is a size or a share") {
  CHECK(Allowance::parse("2.5%").of(1000) == 25);
  CHECK(Allowance::parse("4 MiB").of(1000) == 4 * kMiB);
  CHECK_HAS(error_of([] { Allowance::parse("101%"); }), "more than 100%");
}

}  // namespace
}  // namespace vramplan::testing
