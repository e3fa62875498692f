// .npy files, and the model folders that they make up.
#include "julesz/npy.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "io/folder_test.hpp"
#include "io/npy_files.hpp"
#include "julesz/errors.hpp"
#include "julesz/inference_io.hpp"

namespace julesz::testing {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Npy : public FolderTest {
 protected:
  template <class T>
  static std::vector<T> read(const std::string& file) {
    put("a.npy", file);
    const Array<T> array = read_npy<T>("a.npy");
    return {array.values.begin(), array.values.end()};
  }

  template <class T>
  static void expect_refusal(const std::string& file, const std::string& cause) {
    EXPECT_THAT([&] { read<T>(file); }, ThrowsMessage<InvalidArgument>(AllOf(HasSubstr("'a.npy'"), HasSubstr(cause))));
  }
};

TEST_F(Npy, WritesTheBytesThatNumPyWrites) {
  const std::vector<std::int32_t> values = {1, -2, 3, 4, 5, 6};
  write_npy<std::int32_t>("a.npy", values, {2, 3});
  EXPECT_EQ(contents("a.npy"), "\x93NUMPY\x01\0v\0{'descr': '<i4', 'fortran_order': False, 'shape': (2, 3), }"s +
                                   std::string(58, ' ') + '\n' + raw_bytes(values));
  write_npy<double>("a.npy", std::vector{0.1}, {1});
  EXPECT_THAT(contents("a.npy"), HasSubstr("'<f8', 'fortran_order': False, 'shape': (1,), }"));
  EXPECT_THROW(write_npy<std::int32_t>("b.npy", values, {2, 2}), InvalidArgument);
  EXPECT_THAT(files(), ElementsAre("a.npy"));
}

TEST_F(Npy, ReadsEveryTypeInEitherByteOrder) {
  const std::tuple<const char*, std::string, double> cases[] = {{"b1", "\x01", 1},
                                                                {"i1", "\xfe", -2},
                                                                {"u1", "\xfe", 254},
                                                                {"i2", "\xff\xfe", -2},
                                                                {"u2", "\xff\xfe", 65534},
                                                                {"i4", "\xff\xff\xff\xfe", -2},
                                                                {"u4", "\xff\xff\xff\xfe", 4294967294},
                                                                {"i8", "\xff\xff\xff\xff\xff\xff\xff\xfe", -2},
                                                                {"u8", "\0\0\0\x01\0\0\0\x02"s, 4294967298},
                                                                {"f2", "\xc1\0"s, -2.5},
                                                                {"f2", "\0\x03"s, 0x3p-24},
                                                                {"f2", "\x7c\0"s, HUGE_VAL},
                                                                {"f4", "\xc0\x20\0\0"s, -2.5},
                                                                {"f8", "\xc0\x04\0\0\0\0\0\0"s, -2.5}};
  for (const auto& [type, big_endian, value] : cases) {
    const std::string little_endian(big_endian.rbegin(), big_endian.rend());
    EXPECT_THAT(read<double>(file_of(">"s + type, "(2,)", big_endian + big_endian)), ElementsAre(value, value)) << type;
    EXPECT_THAT(read<double>(file_of("<"s + type, "()", little_endian)), ElementsAre(value)) << type;
  }
}

TEST_F(Npy, ReadsFortranOrderAcrossSeveralPieces) {
  std::vector<std::int32_t> stored;
  for (int k = 0; k < 7; ++k) {
    for (int j = 0; j < 101; ++j) {
      for (int i = 0; i < 103; ++i) stored.push_back((i * 101 + j) * 7 + k);
    }
  }
  const auto values = read<std::int32_t>(file_of("<i4", "(103, 101, 7)", raw_bytes(stored), true));
  EXPECT_TRUE(read<std::int32_t>(file_of("<i4", "(103, 101, 7)", raw_bytes(stored))) == stored);
  std::ranges::sort(stored);
  EXPECT_TRUE(values == stored);
  EXPECT_TRUE(read<float>(file_of("<i4", "(3, 0)", "", true)).empty());
}

TEST_F(Npy, ReadsEveryVersionAndOtherWritersHeaders) {
  for (const char version : {'\1', '\2', '\3'}) {
    const std::string header = R"({"shape":(1L,2L),"fortran_order":False,"descr":"|u1"})";
    EXPECT_THAT(read<float>(file_with(header, "\x07\x08", version)), ElementsAre(7, 8));
  }
}

TEST_F(Npy, RefusesAValueThatWouldChange) {
  const auto of_int64 = [](std::int64_t value) { return file_of("<i8", "(2,)", raw_bytes<std::int64_t>({0, value})); };
  const auto of_double = [](double value) { return file_of("<f8", "(2,)", raw_bytes<double>({0, value})); };
  expect_refusal<std::int32_t>(of_int64(2147483648), "2147483648 at flat index 1");
  expect_refusal<double>(of_int64((std::int64_t{1} << 53) + 1), "9007199254740993");
  expect_refusal<float>(of_int64(16777217), "16777217");
  expect_refusal<float>(of_double(-1e39), "overflows float32");
  expect_refusal<std::int32_t>(of_double(0.5), "not a whole number");
  expect_refusal<std::int32_t>(of_double(NAN), "not a whole number");
  EXPECT_THAT(read<std::int32_t>(of_int64(-2147483648)), ElementsAre(0, INT32_MIN));
  for (const double value : {0.1, 1e9, HUGE_VAL})
    EXPECT_EQ(read<float>(of_double(value))[1], static_cast<float>(value));
}

TEST_F(Npy, RefusesDamagedFiles) {
  const std::string sound = file_of("<i2", "(2, 1)", "abcd");
  for (std::size_t length = 0; length < sound.size(); ++length)
    expect_refusal<float>(sound.substr(0, length), "truncated");
  expect_refusal<float>(sound + "e", "too long");
  expect_refusal<float>("PK\3\4 and so on", ".npz");
  expect_refusal<float>("1, 2, 3, 4", "not a .npy");
  expect_refusal<float>(file_with("{}", "", 4), "version");
  expect_refusal<float>("\x93NUMPY\2\0\xff\xff\xff\xff"s, "damaged");
  expect_refusal<float>(file_with("{'descr': '<i4', 'shape': ()}", "abcd"), "damaged");
  expect_refusal<float>(file_with("{'descr': [('a', '<i4')]}", ""), "records");
  expect_refusal<float>(file_of("<i4", "(1000000, 1000000)", ""), "truncated");
  expect_refusal<float>(file_of("<i4", "(4294967296, 4294967296)", ""), "impossible");
  for (const char* shape : {"(-1,)", "(1 1)", "(,)", "(1", "1"})
    expect_refusal<float>(file_of("<i4", shape, ""), "damaged");
  for (const char* type : {"|O", "<c8", "<U1", ""}) expect_refusal<float>(file_of(type, "()", ""), "dtype");
}

class ModelFolder : public FolderTest {
 protected:
  /// Two rows of three sites, with two labels.
  void SetUp() override {
    FolderTest::SetUp();
    std::vector<std::int64_t> unary(12, 5);
    unary[1] = INT32_MAX;
    put("unary.npy", file_of("<i8", "(2, 3, 2)", raw_bytes(unary)));
    put("pairwise.npy", file_of("|b1", "(2, 2)", "\0\1\1\0"s));
  }

  static void expect_refusal(const std::string& cause) {
    EXPECT_THAT([] { read_grid_model("."); }, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  }
};

TEST_F(ModelFolder, IntegersStayIntegers) {
  put("weight_down_left.npy", file_of("|u1", "(1, 2)", "\3\4"));
  const auto loaded = std::get<LoadedGridModel<std::int32_t>>(read_grid_model("."));
  const GridModel<std::int32_t>& model = loaded.model;
  EXPECT_EQ(model.size, (Size{3, 2}));
  EXPECT_EQ(model.labels, 2);
  EXPECT_EQ(model.unary[1], kForbidden<std::int32_t>);
  EXPECT_THAT(std::vector(model.weight_down_left.begin(), model.weight_down_left.end()), ElementsAre(3, 4));
  EXPECT_TRUE(model.weight_right.empty() && model.weight_down.empty() && model.weight_down_right.empty());
}

TEST_F(ModelFolder, OneFileOfFloatsMakesAllFloatsAndKeepsLabelsForbidden) {
  put("weight_down.npy", file_of("<f8", "(1, 3)", raw_bytes<double>({1, 2, 0.5})));
  const auto loaded = std::get<LoadedGridModel<float>>(read_grid_model("."));
  EXPECT_EQ(loaded.model.unary[0], 5);
  EXPECT_EQ(loaded.model.unary[1], kForbidden<float>);
  EXPECT_EQ(loaded.model.weight_down[2], 0.5F);
}

TEST_F(ModelFolder, NamesWhatIsWrong) {
  put("weight_right.npy", file_of("|u1", "(4, 1)", "abcd"));
  expect_refusal("weight_right.npy': its shape is (4, 1), but must be (2, 2)");
  std::filesystem::rename("weight_right.npy", "weights_right.npy");
  expect_refusal("weights_right.npy': weights must be named weight_right.npy");
  std::filesystem::remove("weights_right.npy");
  std::filesystem::remove("pairwise.npy");
  expect_refusal("pairwise.npy': No such file");
  put("unary.npy", file_of("|u1", "(2, 2)", "abcd"));
  expect_refusal("(height, width, labels)");
  put("unary.npy", file_of("|u1", "(0, 2, 2)", ""));
  expect_refusal("sites");
  put("unary.npy", file_of("|u1", "(1, 1, 1025)", std::string(1025, 'a')));
  expect_refusal("1 to 1024 labels");
}

}  // namespace
}  // namespace julesz::testing
