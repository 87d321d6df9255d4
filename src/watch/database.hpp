/// SQLite with parameters, rows and exceptions.
#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <memory>

#include "base/fail.hpp"

namespace firesight {

/// The file is no database, is corrupt, or lacks a table or column. Trying again will not help.
class DamagedDatabase : public Error {
 public:
  using Error::Error;
};

struct Blob {
  std::string_view bytes;
};

class Statement {
 public:
  Statement(sqlite3* database, const char* sql) : database_(database) {
    sqlite3_stmt* made = nullptr;
    check(sqlite3_prepare_v2(database, sql, -1, &made, nullptr));
    handle_.reset(made);
  }

  /// Text and bytes are not copied.
  void bind(int at, std::string_view text) {
    check(sqlite3_bind_text64(get(), at, text.empty() ? "" : &text.front(), text.size(), nullptr,
                              SQLITE_UTF8));
  }
  void bind(int at, Blob blob) {
    if (!blob.bytes.empty())
      check(sqlite3_bind_blob64(get(), at, blob.bytes.data(), blob.bytes.size(), nullptr));
  }
  void bind(int at, double number) { check(sqlite3_bind_double(get(), at, number)); }

  /// Whether there is another row.
  bool step() { return check(sqlite3_step(get())) == SQLITE_ROW; }
  [[nodiscard]] double number(int column) const { return sqlite3_column_double(get(), column); }
  [[nodiscard]] std::string text(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(get(), column));
    return {bytes, bytes + sqlite3_column_bytes(get(), column)};
  }

 private:
  [[nodiscard]] sqlite3_stmt* get() const { return handle_.get(); }
  int check(int code) {
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
        code == SQLITE_CONSTRAINT) {
      fail<DamagedDatabase>("{}", sqlite3_errmsg(database_));
    }
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE)
      fail("{}", sqlite3_errmsg(database_));
    return code;
  }

  sqlite3* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_{nullptr, sqlite3_finalize};
};

class Database {
 public:
  Database(const std::filesystem::path& path, int flags) {
    sqlite3* made = nullptr;
    const int code =
        sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &made, flags, nullptr);
    handle_.reset(made);
    if (code != SQLITE_OK) fail("{}", sqlite3_errstr(code));
    // Alerts wait while a writer does.
    sqlite3_busy_timeout(made, (flags & SQLITE_OPEN_READONLY) != 0 ? 2000 : 200);
    // The log's space stays ours between runs, for when the disk fills.
    int keep = 1;
    sqlite3_file_control(made, "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
  }

  /// Keeps closing from writing the log into the file.
  void leave_untouched() const {
    sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  }

  /// Calls `use` with each row.
  template <class Use, class... Values>
  void each(const Use& use, const char* sql, const Values&... values) const {
    Statement statement(handle_.get(), sql);
    [[maybe_unused]] int at = 0;
    (statement.bind(++at, values), ...);
    while (statement.step()) use(statement);
  }

  template <class... Values>
  void run(const char* sql, const Values&... values) const {
    each([](const Statement&) {}, sql, values...);
  }

  /// The first value of the last row, or 0.
  template <class... Values>
  [[nodiscard]] double number(const char* sql, const Values&... values) const {
    double result = 0;
    each([&](const Statement& row) { result = row.number(0); }, sql, values...);
    return result;
  }

  template <class Work>
  void transaction(const Work& work) const {
    run("BEGIN IMMEDIATE");
    try {
      work();
      run("COMMIT");
    } catch (...) {
      sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

}  // namespace firesight
