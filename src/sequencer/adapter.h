/* The drives of one adapter. They run together what does not interfere, and take turns at the rest.
 */
#pragma once

struct adapter;

/* Exactly `drives` sessions must be given it, each in a thread of its own. */
struct adapter *adapter_new(unsigned drives);
void adapter_free(struct adapter *adapter);
