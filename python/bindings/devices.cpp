// Sessions, and arrays in a GPU's memory. Addresses cross as integers.
#include <bit>

#include "julesz/gpu_memory.hpp"
#include "python/bindings/module.hpp"

namespace julesz::python {
namespace {

using Address = std::uintptr_t;
using Axes = std::vector<std::int64_t>;

constexpr OptionFields<ContextOptions> kContextFields([](const auto& field, ContextOptions& options) {
  field("device", options.device);
  field("threads", options.threads);
  field("instruction_set", options.instruction_set);
  field("memory_limit", options.memory_limit);
});

void* at_address(Address address) { return std::bit_cast<void*>(address); }

NumberType number_type(const nb::tuple& code_and_bits) {
  return {static_cast<NumberType::Kind>(nb::cast<int>(code_and_bits[0])), nb::cast<int>(code_and_bits[1])};
}

nb::object describe_device(const DeviceInfo& device) {
  return record("id"_a = device.id, "name"_a = device.name, "processors"_a = device.processors,
                "memory"_a = device.memory, "architecture"_a = device.architecture, "problem"_a = device.problem);
}

nb::object import_capsule(const nb::ndarray<nb::ro>& array) {
  if (array.dtype().lanes != 1) throw nb::type_error("an array's items must be single numbers");
  return record("owner"_a = owner_of(array), "address"_a = std::bit_cast<Address>(array.data()),
                "shape"_a = nb::tuple(nb::cast(Axes(array.shape_ptr(), array.shape_ptr() + array.ndim()))),
                "strides"_a = nb::tuple(nb::cast(Axes(array.stride_ptr(), array.stride_ptr() + array.ndim()))),
                "number"_a = nb::make_tuple(array.dtype().code, array.dtype().bits));
}

nb::object export_array(nb::handle owner, Address address, const Axes& shape, const nb::tuple& number, int gpu) {
  const std::vector<std::size_t> sides(shape.begin(), shape.end());
  const NumberType type = number_type(number);
  return nb::ndarray<nb::array_api>(at_address(address), sides.size(), sides.data(), owner, nullptr,
                                    {std::to_underlying(type.kind), static_cast<std::uint8_t>(type.bits), 1},
                                    nb::device::cuda::value, gpu)
      .cast(nb::rv_policy::reference);
}

nb::tuple allocate_array(Session& session, std::int64_t bytes) {
  const auto memory = session.run([=](Context& context) { return allocate_on_device(context, bytes); });
  return nb::make_tuple(owner_of(memory), std::bit_cast<Address>(memory.get()));
}

void copy_array(Session& session, Address to, Address from, std::int64_t bytes) {
  session.run([=](Context& context) { copy_bytes(context, at_address(to), at_address(from), bytes); });
}

bool convert_strided(Session& session, Address from, const nb::tuple& from_number, const Axes& shape,
                     const Axes& strides, Address to, const nb::tuple& to_number) {
  const StridedArray array{at_address(from), number_type(from_number), shape, strides};
  const NumberType type = number_type(to_number);
  return session.run([&](Context& context) { return convert_array(context, array, type, at_address(to)); });
}

}  // namespace

void bind_devices(nb::module_& module) {
  module.attr("CONTEXT") = kContextFields.defaults();
  nb::class_<Session>(module, "Session")
      .def("__init__", [](Session* self, const nb::dict& options) { new (self) Session(kContextFields.read(options)); })
      .def_prop_ro("device", [](Session& self) { return self.context().device().id; })
      .def_prop_ro("stream", [](Session& self) { return std::bit_cast<Address>(stream_of(self.context())); })
      .def("watch", &Session::watch, "progress"_a.none(), "stop_on_sigint"_a)
      .def("wait", [](Session& self) { self.run(wait_for); })
      .def("allocate", allocate_array)
      .def("copy", copy_array)
      .def("convert", convert_strided);
  module.def("list_devices", [] { return list_of(without_gil(list_devices), describe_device); });
  module.def("list_instruction_sets", list_instruction_sets);
  module.def("current_gpu", current_gpu);
  module.def("set_current_gpu", set_current_gpu);
  module.def("import_capsule", import_capsule);
  module.def("export_array", export_array);
}

}  // namespace julesz::python
