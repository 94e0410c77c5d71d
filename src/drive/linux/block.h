/* Linux's block layer. core/block.h says what each function does. */
#pragma once

#include "core/block.h"

/* block_io.c */
extern const struct block_ops linux_block;
void block_close(struct block_io *io);

/* scratch.c */
struct block_io *block_open_scratch(struct backend *, const char *directory,
				    const atomic_int *stop_signal, struct scratch_file *file,
				    struct error *error);

/* queue_settings.c */
int block_set_queue(struct backend *, const struct queue_settings *settings, struct error *error);
