/* The scene "row:": under an empty root, tile n from 1 to ROW_TILES lies at x = n * ROW_SPACING. */
#ifndef SL_TEST_PLUGIN_ROW_H
#define SL_TEST_PLUGIN_ROW_H

enum {
    ROW_TILES = 40,
    ROW_SPACING = 10,
    ROW_TILE_SPLATS = 500,
    ROW_TILE_BYTES = 2 * 8192,
    ROW_SOURCE_BYTES = 1000
};

#endif
