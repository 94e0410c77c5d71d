/* The drives of one adapter, which take turns at the loads that would interfere. */
#pragma once

struct adapter;

/* Exactly `drives` sessions must be given it, each in a thread of its own. */
struct adapter *adapter_new(unsigned drives);
void adapter_free(struct adapter *adapter);
