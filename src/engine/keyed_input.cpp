#include "engine/keyed_input.hpp"

#include "engine/sampling.hpp"
#include "io/array_ends.hpp"

namespace ckn {

KeyedInput::KeyedInput(Request& request, std::string_view name, Key& key)
    : source_(&request.input(name)) {
  const Layout& layout = source_->layout();
  const Array* array = source_->array();
  if (array == nullptr || !array->on_host() || array->span_bytes() > layout.bytes()) {
    values_ = landing_pool(request.context(), *source_).take(layout);
    source_->read({}, values_);
    copy_ = array_source(request.cpu(), nullptr, values_);
    source_ = copy_.get();
    array = &values_;
  }
  key.add(layout.type(), layout.rank());
  for (const auto& [axis, extent] : layout.dimensions()) key.add(axis, extent, array->stride(axis));
  key.borrow(
      {static_cast<const std::byte*>(array->data), static_cast<std::size_t>(array->span_bytes())});
}

}  // namespace ckn
