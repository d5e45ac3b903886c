#include "tenon/python/native/errors.h"

#include <exception>
#include <new>
#include <string_view>

#include "nanobind/nanobind.h"

namespace tenon::python {
namespace {

namespace nb = nanobind;

// A message may quote a file that is not UTF-8.
nb::object TextOf(std::string_view bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), bytes.size(), "replace"));
}

void SetError(const absl::Status& status) {
  const Location place = DiagnosticsOf(status).front().place;
  const nb::object type = nb::module_::import_("tenon._errors")
                              .attr(absl::IsInternal(status) ? "InternalError" : "Error");
  const nb::object error =
      type(TextOf(status.message()), place.file.empty() ? nb::none() : TextOf(place.file),
           place.line == 0 ? nb::none() : nb::cast(place.line));
  PyErr_SetObject(type.ptr(), error.ptr());
}

}  // namespace

void Raise(const absl::Status& status) {
  SetError(status);
  throw nb::python_error();
}

void TranslateException() {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    SetError(BrokenInvariant(error.what()));
  }
}

}  // namespace tenon::python
