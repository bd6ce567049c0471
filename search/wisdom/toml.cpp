// The one copy of toml++'s parser and formatter, so that no library of Volute's needs its own.
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
