/* The simulated back end: a drive and its host, in virtual time. See docs/simulator.md. */
#pragma once

#include "core/backend.h"

/* The default serial number. Several simulated drives may take it as consent. */
#define SIM_SERIAL "SIM0001"

bool sim_is_named(const char *name);
/* `name` is sim:NAME[,KEY=VALUE]... The same name and seed give the same drive. */
int sim_check_name(const char *name, struct error *error);
struct backend *sim_open(const char *name, uint64_t seed, struct error *error);
