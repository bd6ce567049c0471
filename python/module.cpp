// volute._native, for the package's own modules.
#define VOLUTE_OWNS_NUMPY_API
#include "python/arrays.hpp"
#include "python/parts.hpp"

PyMODINIT_FUNC PyInit__native() {
  using namespace volute::python;
  return for_python([] {
    static PyModuleDef definition{PyModuleDef_HEAD_INIT, "volute._native", nullptr, -1};
    check_status(_import_array());
    Object module = owned(PyModule_Create(&definition));
    check_status(PyModule_AddStringConstant(module.get(), "version", VOLUTE_VERSION));
    check_status(PyModule_AddObjectRef(module.get(), "Unavailable", unavailable_type()));
    define_generator(module.get());
    define_plans(module.get());
    define_dispatcher(module.get());
    return module;
  });
}
