#ifndef SHT3X_H
#define SHT3X_H
#include <stdint.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef int (*sht3x_read_fn)(void* context, uint8_t* buffer, int size);
uint8_t sht3x_crc(const uint8_t* data, int size);
int sht3x_read(sht3x_read_fn read, void* context, float* celsius);
#ifdef __cplusplus
}
#endif
#endif
