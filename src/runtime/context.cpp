#include "julesz/context.hpp"

#include "runtime/scheduler.hpp"

namespace julesz {

Context::Context(const ContextOptions& options) : scheduler_(std::make_unique<Scheduler>(options)) {}
Context::~Context() = default;
Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;

const DeviceInfo& Context::device() const { return scheduler_->device(); }
int Context::threads() const { return scheduler_->workers().count(); }
std::vector<OperationTime> Context::take_profile() { return scheduler_->take_profile(); }

}  // namespace julesz
