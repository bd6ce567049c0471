#pragma once

#ifdef __cplusplus
extern "C" {
#endif
double cos(double);
double sin(double);
#ifdef __cplusplus
}
#endif
