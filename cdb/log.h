/* Parses the SCSI log pages that speak of health. Each returns false if the figure is absent. */
#pragma once

#include "cdb/scsi.h"

bool log_is_listed(struct bytes supported, enum log_page page);
bool parse_failure_prediction(struct bytes reply, bool *failing);
bool parse_temperature(struct bytes reply, int *celsius);
/* `page` is LOG_READ_ERRORS or LOG_WRITE_ERRORS. */
bool parse_uncorrected_errors(struct bytes reply, enum log_page page, uint64_t *count);
/* Invalid dwords over all SAS phys: what a bad cable does there. */
bool parse_link_errors(struct bytes reply, uint64_t *count);
