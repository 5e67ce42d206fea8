// A thin wrapper around SQLite. Every failure throws `std::runtime_error`.
#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace hh::server {

struct Blob {
  std::string bytes;
};

// A value to bind to a parameter of a statement. An empty optional binds NULL.
struct Argument : std::variant<std::monostate, std::int64_t, std::string, Blob> {
  using variant::variant;
  template <typename T>
  Argument(const std::optional<T>& value) {  // NOLINT(google-explicit-constructor)
    if (value) *this = Argument(*value);
  }
};

// One column of a result. NULL reads as 0 and as an empty text.
struct Cell {
  std::int64_t number;
  std::string text;
};
using Row = std::vector<Cell>;

class Database {
 public:
  explicit Database(const std::string& path);

  // Runs a statement, and returns its first row, or an empty row if there is none.
  Row Query(const char* sql, std::initializer_list<Argument> arguments = {});
  // Runs a statement that writes. All writes go into one transaction, until `Commit` or `RollBack`.
  void Execute(const char* sql, std::initializer_list<Argument> arguments);
  void Commit();
  void RollBack();

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  void Check(int status) const;
  bool InTransaction() const { return sqlite3_get_autocommit(connection_.get()) == 0; }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> connection_{nullptr, sqlite3_close};
  std::map<const char*, Statement> statements_;
};

}  // namespace hh::server
