#pragma once

#include <stdexcept>

namespace julesz {

/// Base of everything that julesz throws. `what()` is one line that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option, an array or a file that the caller can put right.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A job that does not fit. The message names the bytes needed.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A GPU that is missing or that failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A job stopped through `ContextOptions::cancel`. The context stays usable.
class Cancelled : public Error {
 public:
  Cancelled() : Error("interrupted") {}
};

}  // namespace julesz
