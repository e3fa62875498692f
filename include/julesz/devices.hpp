#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace julesz {

struct DeviceInfo {
  std::string id;            ///< "cpu" or "cuda:N", as `ContextOptions::device` takes it.
  std::string name;          ///< The maker's name for the processor.
  int processors = 0;        ///< Hardware threads of a CPU, or multiprocessors of a GPU.
  std::int64_t memory = 0;   ///< Bytes installed.
  std::string architecture;  ///< The CPU's best instruction set, or the GPU's compute capability.
  std::string problem;       ///< Why the device cannot be used; empty when it can.
};

/// The CPU, then every GPU. With no GPU, a last entry whose id is "cuda" says why.
std::vector<DeviceInfo> list_devices();

/// The instruction sets that the CPU path can use on this machine, best first. The last is "scalar".
std::vector<std::string> list_instruction_sets();

}  // namespace julesz
