// The items that one workgroup of group.glsl takes in the radix sort. With 15 for a thread, its
// counts fit in 4 bits each, and neighbours in shared memory fall in different banks.
const uint EACH = 15u;
const uint BLOCK = GROUP * EACH;

// Neighbouring threads get neighbouring items.
uint sl_block_index(uint i) { return i * GROUP + THREAD; }
uint sl_block_item(uint i) { return gl_WorkGroupID.x * BLOCK + sl_block_index(i); }
