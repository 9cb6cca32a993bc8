// Reads the arguments that the Python files pass.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <stagefft/elements.hpp>

#include "plans/base/text.hpp"

namespace stagefft::python {

namespace nb = nanobind;
using Sizes = std::vector<std::int64_t>;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

inline ElementType type_of(const std::string& name) {
  using enum Scalar;
  static const std::map<std::string, ElementType> types = {
      {"int8", {int8, false}},      {"complex_int8", {int8}},     {"int16", {int16, false}},
      {"complex_int16", {int16}},   {"int32", {int32, false}},    {"complex_int32", {int32}},
      {"uint8", {uint8, false}},    {"complex_uint8", {uint8}},   {"uint16", {uint16, false}},
      {"complex_uint16", {uint16}}, {"float16", {fp16, false}},   {"complex32", {fp16}},
      {"bfloat16", {bf16, false}},  {"complex_bfloat16", {bf16}}, {"float32", {fp32, false}},
      {"complex64", {fp32}},        {"float64", {fp64, false}},   {"complex128", {fp64}},
      {"complex_int4", {int4}}};
  const auto found = types.find(name);
  if (found == types.end()) throw nb::type_error(text("stagefft has no type ", name).c_str());
  return found->second;
}

/// Of an integer, or of an object with the buffer protocol, which the caller keeps alive.
inline void* address_of(nb::handle array) {
  if (PyLong_Check(array.ptr()) != 0) return PyLong_AsVoidPtr(array.ptr());
  Py_buffer view;
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
  void* const address = view.buf;
  PyBuffer_Release(&view);
  return address;
}

template <class Type>
Type field(nb::handle object, const char* name) {
  const nb::object value = object.attr(name);
  if (Type converted{}; nb::try_cast(value, converted)) return converted;
  throw nb::type_error(text(nb::inst_name(object).c_str(), " cannot have ", nb::repr(value).c_str(),
                            " as its ", name)
                           .c_str());
}

/// Adds the class of distributed.cpp.
void add_distributed_plan(nb::module_& module);

}  // namespace stagefft::python
