// What every Database must do.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "broker/store/memory_database.h"
#include "broker/store/rocks_database.h"
#include "tests/harness/temp_folder.h"

namespace tenure::broker {
namespace {

class StoreContract : public ::testing::TestWithParam<std::string> {
 protected:
  static std::vector<std::string> Rows(const Store& store, Table table, std::string_view begin = "",
                                       std::string_view end = "") {
    std::vector<std::string> rows;
    const auto collect = [&](std::string_view key, std::string_view value) {
      rows.push_back(std::string(key).append("=").append(value));
      return value != "stop";
    };
    EXPECT_TRUE(store.Scan(table, begin, end, collect).ok());
    return rows;
  }

  void Commit(const std::vector<Write>& writes) { ASSERT_TRUE(store_->Commit(writes).ok()); }

  harness::TempFolder folder_;
  std::unique_ptr<Database> database_ =
      GetParam() == "memory" ? NewMemoryDatabase() : OpenRocksDatabase(folder_.path()).value();
  std::unique_ptr<Store> store_ = database_->OpenStore("a");
};

TEST_P(StoreContract, AppliesWritesInOrder) {
  Commit({Write::Put(Table::kLog, "1", "x"), Write::Put(Table::kLog, "2", "x"),
          Write::Put(Table::kLog, "3", "x"), Write::Put(Table::kLog, "4", "x"),
          Write::DeleteRange(Table::kLog, "1", "3"), Write::Put(Table::kLog, "1", ""),
          Write::Delete(Table::kLog, "4")});
  const std::vector<std::string> keys = {"3", "2", "1", "4"};
  EXPECT_THAT(store_->Get(Table::kLog, keys).value(),
              ::testing::ElementsAre("x", std::nullopt, "", std::nullopt));
}

TEST_P(StoreContract, ScansAHalfOpenRangeInUnsignedOrder) {
  Commit({Write::Put(Table::kLog, "\xff", "5"), Write::Put(Table::kLog, "c", "4"),
          Write::Put(Table::kLog, "b", "stop"), Write::Put(Table::kLog, "a", "1")});
  EXPECT_THAT(Rows(*store_, Table::kLog, "a", "b"), ::testing::ElementsAre("a=1"));
  EXPECT_THAT(Rows(*store_, Table::kLog), ::testing::ElementsAre("a=1", "b=stop"));
  EXPECT_THAT(Rows(*store_, Table::kLog, "bb"), ::testing::ElementsAre("c=4", "\xff=5"));
}

TEST_P(StoreContract, KeepsTablesAndStoresApart) {
  Commit({Write::Put(Table::kLog, "bc", "mine")});
  EXPECT_THAT(Rows(*store_, Table::kKeys), ::testing::IsEmpty());
  EXPECT_THAT(Rows(*database_->OpenStore("ab"), Table::kLog), ::testing::IsEmpty());
  EXPECT_THAT(Rows(*database_->OpenStore(""), Table::kLog), ::testing::IsEmpty());
  EXPECT_THAT(Rows(*database_->OpenStore("a"), Table::kLog), ::testing::ElementsAre("bc=mine"));
}

INSTANTIATE_TEST_SUITE_P(Databases, StoreContract, ::testing::Values("memory", "rocksdb"),
                         [](const auto& test) { return test.param; });

TEST(RocksFolder, IsPrivateAndForOneBrokerAtATime) {
  const harness::TempFolder parent;
  const std::filesystem::path folder = parent.path() + "/new/data";
  auto first = OpenRocksDatabase(folder);
  ASSERT_TRUE(first.ok()) << first.status();
  EXPECT_EQ(std::filesystem::status(folder).permissions(), std::filesystem::perms::owner_all);
  EXPECT_THAT(OpenRocksDatabase(folder).status().ToString(),
              ::testing::HasSubstr("already in use"));
  first->reset();
  EXPECT_TRUE(OpenRocksDatabase(folder).ok());
}

}  // namespace
}  // namespace tenure::broker
