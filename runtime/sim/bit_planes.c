/* Moves a field that is stored as bit planes (see mc_planes) to and from a byte for each cell, some rows at a time. */
#include <stdlib.h>

#include "kernels/bit_planes.h"
#include "sim/columns.h"

#define BATCH_BYTES ((size_t)1 << 20)
#define EACH_BYTE UINT64_C(0x0101010101010101)

static size_t plane_bytes(mc_planes planes) { return (size_t)planes.words * sizeof(uint32_t); }

static size_t row_bytes(mc_planes planes) { return (size_t)planes.count * plane_bytes(planes); }

/* The eight cells from a multiple of 8 on, a byte each. Every host is little-endian. */
static uint64_t unpack_eight(mc_planes planes, const uint8_t *row, size_t x) {
    uint64_t values = 0;
    for (int32_t plane = 0; plane < planes.count; plane++, row += plane_bytes(planes)) {
        uint64_t own_bits = row[x / 8] * EACH_BYTE & UINT64_C(0x8040201008040201);
        values |= ((own_bits + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE) << plane;
    }
    return values;
}

static void unpack_row(mc_planes planes, const uint8_t *row, size_t x, size_t count, uint8_t *out) {
    for (size_t end = x + count, taken = 0; x < end; x += taken, out += taken) {
        uint64_t values = unpack_eight(planes, row, x) >> x % 8 * 8;
        taken = mc_min_size(8 - x % 8, end - x);
        if (taken == sizeof values) memcpy(out, &values, sizeof values);
        else memcpy(out, &values, taken);
    }
}

/* The product gathers the lowest bit of each byte in its top byte. */
static void pack_row(mc_planes planes, const uint8_t *values, size_t count, uint8_t *row) {
    for (size_t x = 0; x < count; x += 8) {
        uint64_t eight = 0;
        if (count - x >= sizeof eight) memcpy(&eight, values + x, sizeof eight);
        else memcpy(&eight, values + x, count - x);
        for (size_t plane = 0; plane < (size_t)planes.count; plane++)
            row[plane * plane_bytes(planes) + x / 8] =
                (eight >> plane & EACH_BYTE) * UINT64_C(0x0102040810204080) >> 56;
    }
}

/* Whole rows only. A grid's cells fill all of theirs. */
static size_t rows_in_batch(mc_planes planes, size_t count) {
    return mc_min_size(BATCH_BYTES / row_bytes(planes), count / (size_t)planes.width) + 1;
}

mc_status mc_read_planes(mc_sim *sim, const mc_field *field, size_t first, size_t count, uint8_t *out, mc_error *err) {
    mc_planes planes = field->planes;
    size_t width = (size_t)planes.width, bytes = row_bytes(planes), most = rows_in_batch(planes, count);
    uint8_t *batch = mc_host_allocate(most, bytes, err);
    mc_status status = batch ? MC_OK : MC_DEVICE_ERROR;
    for (size_t at = first, end = first + count; status == MC_OK && at < end;) {
        size_t rows = mc_min_size(most, (end - 1) / width + 1 - at / width);
        status = mc_download(sim, batch, field->buffer, at / width * bytes, rows * bytes, err);
        for (size_t row = 0, cells = 0; status == MC_OK && row < rows; row++, at += cells) {
            cells = mc_min_size(width - at % width, end - at);
            unpack_row(planes, batch + row * bytes, at % width, cells, out + (at - first));
        }
    }
    free(batch);
    return status;
}

mc_status mc_write_planes(mc_sim *sim, const mc_field *field, size_t count, const uint8_t *values, mc_error *err) {
    mc_planes planes = field->planes;
    size_t width = (size_t)planes.width, bytes = row_bytes(planes), most = rows_in_batch(planes, count);
    uint8_t *batch = mc_host_allocate(most, bytes, err);
    mc_status status = batch ? MC_OK : MC_DEVICE_ERROR;
    for (size_t first = 0, rows = 0; status == MC_OK && first < count / width; first += rows) {
        rows = mc_min_size(most, count / width - first);
        for (size_t row = 0; row < rows; row++)
            pack_row(planes, values + (first + row) * width, width, batch + row * bytes);
        status = mc_upload(sim, sim->buffers.addresses[field->buffer], first * bytes, batch, rows * bytes, err);
    }
    free(batch);
    return status;
}
