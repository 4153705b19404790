// Reads the flags and links that waLBerla gave, from the folder REFERENCE_FOLDER.
#pragma once

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace limen::test {

/// x, y, z and direction of a link, then 1 if it is in the inner part.
using Row = std::array<int, 5>;
using Rows = std::vector<Row>;

inline Rows read_csv(const std::string& name) {
  std::ifstream file(REFERENCE_FOLDER "/" + name);
  Rows rows;
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream numbers(line);
    Row row{};
    if (!(numbers >> row[0])) continue;
    numbers >> row[1] >> row[2] >> row[3] >> row[4];
    rows.push_back(row);
  }
  return rows;
}

}  // namespace limen::test
