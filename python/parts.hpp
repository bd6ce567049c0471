// The parts of volute._native. Each adds its names to the module, and volute/_native.pyi has their
// types.
#pragma once

#include "python/objects.hpp"

namespace volute::python {

void define_generator(PyObject* module);
void define_plans(PyObject* module);
void define_dispatcher(PyObject* module);

}  // namespace volute::python
