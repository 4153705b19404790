// The start of every benchmark program: `PROGRAM [CASE [PART-OF-NAME]]`.
#include <iostream>
#include <limen/device/error.hpp>

#include "report.hpp"

int main(int argc, char** argv) try {
  limen::benchmark::Report report(argc, argv);
  add_rows(report);
  return report.exit_status();
} catch (const limen::Error& error) {
  std::cerr << argv[0] << ": " << error.what() << '\n';
  return 2;
}
